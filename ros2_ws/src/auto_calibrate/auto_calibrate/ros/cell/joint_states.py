"""The measured joint states."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from auto_calibrate.ros.cell.controllers import joint_states_advice
from auto_calibrate.ros.graph import Graph
from auto_calibrate.routine import JointSamples, Latest
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import silence, subscribe

_KEPT = 20_000  # messages: 10 s at 2 kHz
_JUMP_S = 0.25  # a stamp that is older by less is only out of order


class JointStates:
    """The newest finite position of every joint. An arm and its gripper often publish apart."""

    def __init__(
        self, graph: Graph, topic: str, clock: Callable[[], float], *, with_samples: bool = False
    ) -> None:
        """Only ``with_samples`` are the messages kept for `samples`."""
        self._graph, self._clock, self.topic = graph, clock, topic
        self._with_samples = with_samples
        self._newest: dict[str, tuple[float, float]] = {}
        self._heard = False
        self._lock = threading.Lock()
        # For each list of names that is published: stamps, positions and velocities.
        self._history: dict[tuple[str, ...], deque[tuple[float, Any, Any]]] = {}
        qos = QoSProfile(depth=25, reliability=ReliabilityPolicy.BEST_EFFORT)
        subscribe(graph.streams, JointState, topic, self._receive, qos)

    def latest(self, names: Sequence[str]) -> Latest | None:
        """The positions of ``names`` with the age of the oldest, or None until all have come."""
        if not all(name in self._newest for name in names):
            return None
        positions, arrivals = np.array([self._newest[name] for name in names]).T
        return Latest(positions, self._clock() - float(arrivals.min()))

    def samples(self, names: Sequence[str], since_stamp: float = -math.inf) -> JointSamples:
        """The recent messages that hold all of ``names`` and are stamped after ``since_stamp``."""
        with self._lock:
            whole = [order for order in self._history if set(names) <= set(order)]
            order = max(whole, key=lambda key: self._history[key][-1][0], default=tuple(names))
            newest_first = reversed(self._history.get(order, ()))
            rows = list(takewhile(lambda row: row[0] > since_stamp, newest_first))[::-1]
        columns = [order.index(name) for name in names]
        positions, velocities = (
            np.reshape([row[part] for row in rows], (-1, len(order)))[:, columns] for part in (1, 2)
        )
        finite = np.isfinite(positions).all(axis=1)
        stamps = np.array([row[0] for row in rows])
        return JointSamples(stamps[finite], positions[finite], velocities[finite])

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
        if self._with_samples and len(message.position) == len(message.name):
            self._keep(message)

    def _keep(self, message: Any) -> None:
        stamp = message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec
        if stamp <= 0:
            stamp = 1e-9 * self._graph.streams.get_clock().now().nanoseconds
        names, velocities = tuple(message.name), message.velocity
        if len(velocities) != len(names):
            velocities = [math.nan] * len(names)
        with self._lock:
            history = self._history.setdefault(names, deque(maxlen=_KEPT))
            if history and stamp < history[-1][0] - _JUMP_S:
                history.clear()
            if not history or stamp > history[-1][0]:
                history.append((stamp, message.position, velocities))
