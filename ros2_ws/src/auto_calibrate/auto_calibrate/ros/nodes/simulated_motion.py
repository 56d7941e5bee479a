"""How a mock arm moves, for the simulated sensor.

Mock hardware jumps from command to command, and the jitter of its loop would show as accelerations.
So the velocities and accelerations are those of the trajectory controller's reference.
"""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.qos import QoSProfile, ReliabilityPolicy

from auto_calibrate.ros.graph import Graph
from ft_payload_estimator.arrays import Floats

_KIND = "control_msgs/msg/JointTrajectoryControllerState"
_SEARCH_EVERY_S = 1.0
_SILENT_S = 0.2
_RESTING_WAIT_S = 0.03
_KEPT_STATES = 400


class ControllerMotion:
    """The recent states of whichever trajectory controller moves the joints ``names``.

    Times are on ``time.monotonic``.
    """

    def __init__(self, graph: Graph, names: Sequence[str]) -> None:
        self._graph, self._names = graph, names
        self._topics: set[str] = set()
        self._searched = -np.inf
        self._states: deque[Floats] = deque(maxlen=_KEPT_STATES)

    def known_until(self, now: float) -> float:
        """The time of the newest state. A controller at rest is not waited for long."""
        if now - self._searched > _SEARCH_EVERY_S:
            self._searched = now
            self._subscribe()
        if not self._states or now - self._states[-1][0] > _SILENT_S:
            return now
        newest = self._states[-1]
        wait_s = _SILENT_S if newest[1 + len(self._names) :].any() else _RESTING_WAIT_S
        return float(np.clip(newest[0], now - wait_s, now))

    def at(self, t: Floats) -> Floats | None:
        """(3, n, dof) positions, velocities and accelerations at rising times; None if silent."""
        rows = []
        for state in reversed(self._states.copy()):
            rows.append(state)
            if state[0] <= t[0]:
                break
        if not rows or t[-1] - rows[0][0] > _SILENT_S:
            return None
        times, *columns = np.array(rows[::-1]).T
        values = np.column_stack([np.interp(t, times, column) for column in columns])
        return np.array(np.hsplit(values, 3))

    def _subscribe(self) -> None:
        qos = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        for topic in set(self._graph.topics(_KIND)) - self._topics:
            self._topics.add(topic)
            self._graph.streams.create_subscription(
                JointTrajectoryControllerState, topic, self._receive, qos
            )

    def _receive(self, message: Any) -> None:
        names, stamp = list(message.joint_names), message.header.stamp
        if not set(self._names) <= set(names):
            return
        now_ns = self._graph.streams.get_clock().now().nanoseconds
        t = time.monotonic() - (now_ns - stamp.sec * 10**9 - stamp.nanosec) / 1e9
        reference, scaling = message.reference, message.speed_scaling_factor
        parts = message.feedback.positions, reference.velocities, reference.accelerations
        state = np.array([part or [0.0] * len(names) for part in parts])
        state = state[:, [names.index(name) for name in self._names]]
        moving = state[1].any()  # a controller holds a path's last point with its acceleration
        state *= [[1.0], [scaling], [moving * scaling**2]]
        if np.isfinite(state).all() and (not self._states or t > self._states[-1][0]):
            self._states.append(np.r_[t, state.ravel()])
