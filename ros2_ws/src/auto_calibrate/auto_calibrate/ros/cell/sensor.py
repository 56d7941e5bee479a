"""The routine's wrench stream, orientation and tare, on a driver as it is."""

from collections.abc import Callable

from std_srvs.srv import Trigger

from auto_calibrate.ros.graph import Graph, resolve, wait_for
from auto_calibrate.routine import CellError, Latest, Readings
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import NODE_NAME as COMPENSATOR
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import TfOrientation, WrenchInput

TARE_TIMEOUT_S = 10.0


class TopicWrench:
    """A `WrenchStream` on which messages have begun to arrive.

    Args:
        topic: Empty for the only wrench topic in or below ``namespace``.

    Raises:
        InputError: The topic is silent, or there is not exactly one candidate.
    """

    def __init__(
        self, graph: Graph, topic: str, namespace: str, clock: Callable[[], float]
    ) -> None:
        topic = resolve(namespace, topic) if topic else _only_wrench_topic(graph, namespace)
        self.input = WrenchInput(graph.streams, topic, clock=clock)
        if not graph.wait(lambda: self.input.last_arrival is not None):
            advice = "Start the sensor's driver, or set wrench_topic."
            raise InputError(self.input.why_silent(), advice=advice)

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


class Tare:
    """Zeroes the sensor through a ``std_srvs/Trigger``.

    Raises:
        InputError: Nothing serves ``service``. This is found out before anything moves.
    """

    def __init__(self, graph: Graph, service: str, timeout_s: float = TARE_TIMEOUT_S) -> None:
        self._timeout_s = timeout_s

        def offered() -> list[str]:
            return graph.services("std_srvs/srv/Trigger")

        if not graph.wait(lambda: service in offered()):
            advice = f"Set tare_service to one of: {', '.join(offered())}." if offered() else ""
            problem = f"no std_srvs/Trigger is served at {service}"
            raise InputError(problem, where="tare_service", advice=advice or "Leave it empty.")
        self._client = graph.node.create_client(Trigger, service)

    def __call__(self) -> None:
        """Raises CellError if the driver refuses or does not answer."""
        response = None
        if wait_for(self._client.service_is_ready, 1.0):
            response = self._client.call(Trigger.Request(), timeout_sec=self._timeout_s)
        if response is None or not response.success:
            problem = f"refused ({response.message})" if response else "got no answer"
            advice = "Read the driver's log, or leave tare_service empty."
            raise CellError(f"the tare {problem}", where=self._client.service_name, advice=advice)


def _only_wrench_topic(graph: Graph, namespace: str) -> str:
    def published() -> list[str]:
        topics = graph.topics("geometry_msgs/msg/WrenchStamped")
        return [topic for topic in topics if not topic.endswith(f"/{COMPENSATOR}/wrench")]

    def nearby() -> list[str]:
        return [topic for topic in published() if topic.startswith(resolve(namespace, ""))]

    graph.wait(nearby)
    if len(topics := graph.discovered(nearby)) == 1:
        return topics[0]
    problem = f"{len(topics)} topics below {namespace} carry geometry_msgs/WrenchStamped"
    advice = "Start the sensor's driver."
    if candidates := topics or published():
        advice = f"Set wrench_topic to the raw sensor's, one of: {', '.join(candidates)}."
    raise InputError(problem, where="wrench_topic", advice=advice)
