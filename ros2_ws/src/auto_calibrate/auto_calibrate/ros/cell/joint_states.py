"""The measured joint positions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from auto_calibrate.ros.cell.controllers import joint_states_advice
from auto_calibrate.ros.graph import Graph
from auto_calibrate.routine import Latest
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import silence, subscribe


class JointStates:
    """The newest finite position of every joint. An arm and its gripper often publish apart."""

    def __init__(self, graph: Graph, topic: str, clock: Callable[[], float]) -> None:
        self._graph, self._clock, self.topic = graph, clock, topic
        self._newest: dict[str, tuple[float, float]] = {}
        self._heard = False
        qos = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
        subscribe(graph.streams, JointState, topic, self._receive, qos)

    def latest(self, names: Sequence[str]) -> Latest | None:
        """The positions of ``names`` with the age of the oldest, or None until all have come."""
        if not all(name in self._newest for name in names):
            return None
        positions, arrivals = np.array([self._newest[name] for name in names]).T
        return Latest(positions, self._clock() - float(arrivals.min()))

    def require(self, names: Sequence[str]) -> Latest:
        """Wait for `latest`, or raise InputError."""
        if latest := self._graph.wait(lambda: self.latest(names), self.topic):
            return latest
        missing = [name for name in names if name not in self._newest]
        raise self._failure(f"{self.topic} has no finite position for {', '.join(missing)}")

    def require_any(self) -> None:
        """Wait for the first message, or raise InputError."""
        if not self._graph.wait(lambda: self._heard, self.topic):
            raise self._failure("")

    def positions(self) -> dict[str, float]:
        """Every joint that has been heard of."""
        return {name: position for name, (position, _) in self._newest.copy().items()}

    def _failure(self, problem: str) -> InputError:
        if not self._heard:
            problem = silence(self._graph.node, self.topic, "sensor_msgs/msg/JointState")
        advice = joint_states_advice(self._graph, self.topic.rpartition("/")[0])
        return InputError(problem, advice=advice)

    def _receive(self, message: Any) -> None:
        now, self._heard = self._clock(), True
        pairs = zip(message.name, message.position, strict=False)
        self._newest.update({name: (q, now) for name, q in pairs if math.isfinite(q)})
