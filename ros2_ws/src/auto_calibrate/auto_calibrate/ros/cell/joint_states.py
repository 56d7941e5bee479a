"""The measured joint positions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from auto_calibrate.ros.graph import Graph
from auto_calibrate.routine import Latest
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import silence, subscribe


class JointStates:
    """The newest finite position of every joint. An arm and its gripper often publish apart."""

    def __init__(self, graph: Graph, topic: str, clock: Callable[[], float]) -> None:
        self._graph, self._clock, self.topic = graph, clock, topic
        self._newest: dict[str, tuple[float, float]] = {}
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
        if latest := self._graph.wait(lambda: self.latest(names)):
            return latest
        problem = silence(self._graph.node, self.topic, "sensor_msgs/msg/JointState")
        if self._newest:
            missing = [name for name in names if name not in self._newest]
            problem = f"{self.topic} has no finite position for {', '.join(missing)}"
        advice = "Activate joint_state_broadcaster, or set joint_states_topic."
        raise InputError(problem, advice=advice)

    def positions(self) -> dict[str, float]:
        """Every joint that has been heard of."""
        return {name: position for name, (position, _) in self._newest.copy().items()}

    def _receive(self, message: Any) -> None:
        now = self._clock()
        pairs = zip(message.name, message.position, strict=False)
        self._newest.update({name: (q, now) for name, q in pairs if math.isfinite(q)})
