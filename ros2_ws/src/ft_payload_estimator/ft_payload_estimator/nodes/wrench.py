"""The wrench subscription, for drivers as they are."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.nodes.wiring import any_publisher, silence, subscribe

QUEUE_LENGTH = 60_000  # a minute at 1 kHz; the oldest go first

Wrench = tuple[float, float, float, float, float, float]


class WrenchInput:
    """Queues ``geometry_msgs/WrenchStamped`` messages. One thread may spin while another drains.

    The subscription is best-effort, which hears a publisher of any QoS. A zero or negative stamp
    is replaced by the node's time of arrival.

    Args:
        clock: Gives arrival times, in monotonic seconds.
        on_wrench: Called with (message, stamp in seconds, wrench) in place of queueing.
        depth: How many messages may wait for a busy node.

    Attributes:
        frame_id: That of the newest message, which may be empty.
        last_arrival: When it came, or None before the first.
    """

    def __init__(
        self,
        node: Any,
        topic: str,
        *,
        clock: Callable[[], float] = time.monotonic,
        on_wrench: Callable[[Any, float, Wrench], None] | None = None,
        depth: int = 1000,
    ) -> None:
        self.frame_id = ""
        self.last_arrival: float | None = None
        self._node, self._clock, self._on_wrench = node, clock, on_wrench
        self._queue: deque[tuple[float, ...]] = deque(maxlen=QUEUE_LENGTH)
        qos = any_publisher(depth)
        self._subscription = subscribe(node, WrenchStamped, topic, self._receive, qos)
        self.topic: str = self._subscription.topic_name

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def drain(self) -> tuple[Floats, Floats, Floats]:
        """Arrival times (n,), stamps (n,) and wrenches (n, 6) since the last call, as received."""
        rows = np.array([self._queue.popleft() for _ in range(len(self._queue))]).reshape(-1, 8)
        return rows[:, 0], rows[:, 1], rows[:, 2:]

    def why_silent(self) -> str:
        """What the ROS graph says about a topic on which nothing arrives."""
        return silence(self._node, self.topic, "geometry_msgs/msg/WrenchStamped")

    def _receive(self, message: Any) -> None:
        header, force, torque = message.header, message.wrench.force, message.wrench.torque
        stamp = header.stamp.sec + 1e-9 * header.stamp.nanosec
        self.frame_id = header.frame_id.lstrip("/")
        if stamp <= 0:
            stamp = 1e-9 * self._node.get_clock().now().nanoseconds
        self.last_arrival = arrival = self._clock()
        wrench = (force.x, force.y, force.z, torque.x, torque.y, torque.z)
        if self._on_wrench is None:
            self._queue.append((arrival, stamp, *wrench))
        else:
            self._on_wrench(message, stamp, wrench)
