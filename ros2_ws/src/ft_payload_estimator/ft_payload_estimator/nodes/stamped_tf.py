"""tf2 for a stream of wrenches: how far it has come, and the transforms at a stamp."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import SensorState, wrench_transform
from ft_payload_estimator.nodes.orientation import TfOrientation, quaternion_of

_LATEST = Time()


class StampedTf(TfOrientation):
    """Calls ``on_update`` after each message on /tf.

    Attributes:
        newest: The stamp up to which all is known; infinite if nothing moves, None if a frame
            is missing.
    """

    def __init__(self, node: Any, output_frame: str, on_update: Callable[[], None]) -> None:
        super().__init__(node, "")
        self.newest: float | None = None
        self._output_frame, self._problem = output_frame.lstrip("/"), ""
        self._fixed_move: Floats | None = None
        self._newest_transform: tuple[float, Any] = (0.0, None)
        store = self._listener.callback

        def receive(message: Any) -> None:
            store(message)
            self._look_ahead()
            on_update()

        self._listener.tf_sub.callback = receive

    def follow(self, sensor_frame: str, base_frame: str) -> None:
        """Use these frames from now on, and take in what /tf_static has brought."""
        if (sensor_frame, base_frame) != (self.sensor_frame, self.base_frame):
            self.sensor_frame, self.base_frame, self._root = sensor_frame, base_frame, ""
        self._fixed_move = None
        self._look_ahead()

    def close(self) -> None:
        self._listener.unregister()

    def state(self, stamp: float) -> SensorState | None:
        """The sensor's frame at a stamp, if tf knows it."""
        # A stamp has lost its last nanoseconds as a float, and must not land beyond the newest.
        latest = self.newest == math.inf or stamp == self.newest
        when = _LATEST if latest else Time(nanoseconds=round(stamp * 1e9))
        known = (
            self._newest_transform[1]
            if latest and self._newest_transform[0] == self.newest
            else None
        )
        if (transform := known or self._lookup(when)) is None:
            return None
        move = self._fixed_move
        if self._output_frame and move is None:
            if (output := self._output(when)) is None:
                return None
            move = _move(output)
        return SensorState(quaternion_of(transform), move)

    def why_silent(self) -> str:
        if not self.sensor_frame:
            return "the sensor's frame is not known; set sensor_frame or orientation_topic"
        return self._problem or super().why_silent()

    def _look_ahead(self) -> None:
        self.newest, self._problem = None, ""
        if not self.sensor_frame or (transform := self._lookup(_LATEST)) is None:
            return
        newest = _stamp(transform)
        self._newest_transform = newest, transform
        if newest == math.inf and not self.base_frame:
            # Until /tf arrives, the last moving link looks like the root.
            self._problem = f"nothing moves {self.sensor_frame!r}; if that is so, set base_frame"
            self._root = ""
            return
        if self._output_frame and self._fixed_move is None:
            if (output := self._output(_LATEST)) is None:
                return
            if _stamp(output) == math.inf:
                self._fixed_move = _move(output)
            newest = min(newest, _stamp(output))
        self.newest = newest

    def _output(self, when: Any) -> Any:
        try:
            return self.buffer.lookup_transform_core(self._output_frame, self.sensor_frame, when)
        except self._failure as error:
            self._problem = f"output_frame: {str(error).strip()}"
            return None


def _stamp(transform: Any) -> float:
    stamp = transform.header.stamp
    return float(stamp.sec + 1e-9 * stamp.nanosec) or math.inf


def _move(transform: Any) -> Floats:
    matrix, origin = np.eye(4), transform.transform.translation
    matrix[:3, :3] = Rotation.from_quat(quaternion_of(transform)).as_matrix()
    matrix[:3, 3] = origin.x, origin.y, origin.z
    return wrench_transform(matrix)
