"""The routine's wrench stream and orientation, on a driver as it is."""

from collections.abc import Callable

from auto_calibrate.ros.cell.wrench_topic import find_wrench_topic, require_measured, sensor_name
from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.routine import Latest, Readings
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import TfOrientation, WrenchInput


class TopicWrench:
    """A `WrenchStream` on which messages have begun to arrive.

    Args:
        topic: Empty for the only wrench topic in or below ``namespace``.

    Attributes:
        sensor: The name of the ros2_control sensor behind it, or empty.

    Raises:
        InputError: The topic is silent or no sensor's, or there is not exactly one candidate.
    """

    def __init__(
        self, graph: Graph, topic: str, namespace: str, clock: Callable[[], float]
    ) -> None:
        topic = resolve(namespace, topic) if topic else find_wrench_topic(graph, namespace)
        self.input = WrenchInput(graph.streams, topic, clock=clock)
        if not graph.wait(lambda: self.input.last_arrival is not None, topic):
            advice = "Start the sensor's driver, or set wrench_topic."
            raise InputError(self.input.why_silent(), advice=advice)
        self.sensor = sensor_name(graph, topic)
        require_measured(topic, self.sensor)

    def drain(self) -> Readings:
        return Readings(*self.input.drain())


class SensorOrientation:
    """An `Orientation` from tf2."""

    def __init__(self, tf: TfOrientation) -> None:
        self._tf = tf

    def latest(self) -> Latest | None:
        latest = self._tf.latest()
        return None if latest is None else Latest(*latest)

    def at(self, stamps: Floats) -> Floats:
        """(n, 4) quaternions, NaN where tf has not caught up with the wrench."""
        return self._tf.at(stamps)
