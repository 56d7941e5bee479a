"""The sensor's orientation ``base_R_sensor`` (``xyzw``), from tf2 or from a topic. Never blocks."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import yaml
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64MultiArray

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.nodes.wiring import any_publisher, silence, subscribe
from ft_payload_estimator.robot import recorded_flange_T_sensor, recorded_frame

NORM_TOLERANCE = 0.05
_STAMPS_KEPT = 5000

Quaternion = tuple[float, float, float, float]


class TopicOrientation:
    """From a ``std_msgs/Float64MultiArray`` that holds ``[qx, qy, qz, qw]``."""

    def __init__(self, node: Any, topic: str) -> None:
        self._node = node
        self._newest: tuple[Floats, float] | None = None
        self._fault = ""
        qos = any_publisher(1)
        self.topic: str = subscribe(node, Float64MultiArray, topic, self._receive, qos).topic_name

    def latest(self) -> tuple[Floats, float] | None:
        """The newest valid unit quaternion and its age in seconds, or None before the first."""
        newest = self._newest
        return None if newest is None else (newest[0], time.monotonic() - newest[1])

    def why_silent(self) -> str:
        return self._fault or silence(self._node, self.topic, "std_msgs/msg/Float64MultiArray")

    def _receive(self, message: Any) -> None:
        values = message.data[:4]  # controllers append values of their own
        norm = math.hypot(*values)
        if len(values) == 4 and abs(norm - 1) < NORM_TOLERANCE:
            self._newest, self._fault = (np.array(values) / norm, time.monotonic()), ""
        else:
            self._fault = f"{self.topic} holds {list(values)}, no unit quaternion [qx, qy, qz, qw]"


class TfOrientation:
    """From tf2. An empty ``base_frame`` stands for the root of the sensor frame's tree.

    Attributes:
        buffer: The ``tf2_ros.Buffer``, for other lookups. Frames may be changed at any time.
    """

    def __init__(
        self,
        node: Any,
        sensor_frame: str,
        base_frame: str = "",
        *,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        import tf2_ros  # not needed, and perhaps not installed, with the orientation topic

        self.sensor_frame, self.base_frame = sensor_frame.lstrip("/"), base_frame.lstrip("/")
        self.buffer = tf2_ros.Buffer(node=node)
        self._clock, self._failure = clock, tf2_ros.TransformException
        self._fault, self._root = "", ""
        self._arrivals: OrderedDict[tuple[int, int], float] = OrderedDict()
        self._newest = ((0, 0), -math.inf)
        self._listener = tf2_ros.TransformListener(self, node)

    def set_transform(self, transform: Any, authority: str) -> None:
        """For the listener. Notes when each stamp first came, so that age needs no ROS clock."""
        stamp = transform.header.stamp
        self._arrivals.setdefault((stamp.sec, stamp.nanosec), self._clock())
        if len(self._arrivals) > _STAMPS_KEPT:
            self._arrivals.popitem(last=False)
        self.buffer.set_transform(transform, authority)

    def set_transform_static(self, transform: Any, authority: str) -> None:
        self.buffer.set_transform_static(transform, authority)
        self._root = ""

    def add_sensor_frame(self, calibration: Calibration) -> None:
        """If the run's sensor frame was not on tf, hang it on the flange, in this buffer only."""
        if calibration.provenance.get("sensor_frame_on_tf") is not False:
            return
        message = TransformStamped(child_frame_id=recorded_frame(calibration, "sensor_frame"))
        message.header.frame_id = recorded_frame(calibration, "flange_frame")
        with suppress(InputError):  # the frame is then named as missing
            if (pose := recorded_flange_T_sensor(calibration)) is not None:
                q, p = message.transform.rotation, message.transform.translation
                q.x, q.y, q.z, q.w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
                p.x, p.y, p.z = pose[:3, 3].tolist()
                self.set_transform_static(message, "calibration")

    def latest(self) -> tuple[Floats, float] | None:
        """The newest quaternion and its age in seconds, or None. A static chain has no age."""
        if (transform := self._lookup(Time())) is None:
            return None
        stamp = (transform.header.stamp.sec, transform.header.stamp.nanosec)
        if stamp == (0, 0):
            self._root = ""  # the moving part of the tree may be still to come
            return np.array(quaternion_of(transform)), 0.0
        if stamp != self._newest[0]:
            self._newest = (stamp, self._arrivals.get(stamp, -math.inf))
        return np.array(quaternion_of(transform)), self._clock() - self._newest[1]

    def at(self, stamps: Floats) -> Floats:
        """(n, 4) at stamps in seconds, with NaN in the rows that tf does not know (yet)."""
        rows = np.full((len(stamps), 4), math.nan)
        for row, stamp in zip(rows, stamps, strict=True):
            if transform := self._lookup(Time(nanoseconds=max(1, round(stamp * 1e9)))):
                row[:] = quaternion_of(transform)
        return rows

    def parents(self) -> dict[str, str]:
        """The parent of each frame that has one."""
        frames = yaml.load(self.buffer.all_frames_as_yaml(), yaml.BaseLoader) or {}
        return {name: frame["parent"] for name, frame in frames.items()}

    def _reference_frame(self) -> str:
        """``base_frame``, or else the root above the sensor frame: empty while tf has none."""
        if not self.base_frame and not self._root:
            parents, frame = self.parents(), self.sensor_frame
            while frame in parents:
                self._root = frame = parents.pop(frame)
        return self.base_frame or self._root

    def why_silent(self) -> str:
        parents = self.parents()
        known = sorted({*parents, *parents.values()})
        if not known:
            return "nothing arrives on /tf or /tf_static"
        for frame in (self.sensor_frame, self.base_frame):
            if frame and frame not in known:
                return f"tf has no frame {frame!r}; it has {', '.join(known)}"
        return self._fault or f"tf no longer updates {self.sensor_frame!r}"

    def _lookup(self, when: Any) -> Any:
        if not (base := self._reference_frame()):
            self._fault = f"{self.sensor_frame!r} has no parent on tf"
            return None
        try:
            transform = self.buffer.lookup_transform_core(base, self.sensor_frame, when)
        except self._failure as error:
            self._fault = str(error).strip().rstrip(".")
            return None
        self._fault = ""
        return transform


def quaternion_of(transform: Any) -> Quaternion:
    """The unit quaternion of a ``geometry_msgs/TransformStamped``."""
    q = transform.transform.rotation
    norm = math.hypot(q.x, q.y, q.z, q.w)
    return q.x / norm, q.y / norm, q.z / norm, q.w / norm
