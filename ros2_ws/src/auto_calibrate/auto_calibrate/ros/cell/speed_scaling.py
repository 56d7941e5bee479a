"""By how much the robot slows our trajectories: a pendant's slider, or a pause."""

import math
from collections.abc import Sequence
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, Float64

from auto_calibrate.ros.graph import LATCHED, Graph

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def program_topics(graph: Graph, namespace: str) -> list[str]:
    """Where a UR's driver says whether its External Control program is playing."""
    return _beside(graph, namespace, "std_msgs/msg/Bool", "robot_program_running")


class SpeedScaling:
    """Follows UR's speed_scaling_state_broadcaster, or else the trajectory controllers' own state.

    Args:
        controllers: Their absolute names. The broadcaster must be in the same namespace.
    """

    def __init__(self, graph: Graph, controllers: Sequence[str]) -> None:
        self._node = graph.streams
        self._factors: dict[str, Any] = {}
        self._playing = True
        self._subscriptions: list[Any] = []
        namespace = controllers[0].rpartition("/")[0]
        for topic in program_topics(graph, namespace):
            self._subscribe(Bool, topic, lambda m: setattr(self, "_playing", m.data), LATCHED)
        broadcast = _beside(graph, namespace, "std_msgs/msg/Float64", "speed_scaling")
        for topic in broadcast:
            self._follow(Float64, topic, lambda message: message.data / 100)  # it is in per cent
        states = graph.topics("control_msgs/msg/JointTrajectoryControllerState")
        for topic in (
            () if broadcast else {f"{c}/controller_state" for c in controllers} & {*states}
        ):
            from control_msgs.msg import JointTrajectoryControllerState as State

            self._follow(State, topic, lambda state: getattr(state, "speed_scaling_factor", 1.0))

    def factor(self) -> float:
        """From 0, while paused, to 1, which is also the value when nothing is reported."""
        factors = [read() for read in list(self._factors.values())]
        return min([float(self._playing), *(max(f, 0.0) for f in factors if math.isfinite(f))])

    def close(self) -> None:
        """Unsubscribe."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _follow(self, kind: Any, topic: str, factor: Any) -> None:
        def keep(data: bytes) -> None:  # these come at the controller's rate, and few are read
            self._factors[topic] = lambda: factor(deserialize_message(data, kind))

        self._subscribe(kind, topic, keep, _NEWEST, raw=True)

    def _subscribe(self, *arguments: Any, raw: bool = False) -> None:
        self._subscriptions.append(self._node.create_subscription(*arguments, raw=raw))


def _beside(graph: Graph, namespace: str, kind: str, name: str) -> list[str]:
    """The topics ``namespace/CONTROLLER/name``."""
    parts = {topic: topic.rsplit("/", 2) for topic in graph.topics(kind)}
    return [topic for topic, p in parts.items() if (p[0], p[-1]) == (namespace.rstrip("/"), name)]
