"""A sensor driver with habits, and the tf of the arm that holds it, on real rclpy."""

import time
from contextlib import ExitStack

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation

from auto_calibrate.ros.graph import LATCHED, open_graph, spinning
from support.calibrations import reading
from support.ros import ros_node, stamp, transform_message, wrench_message  # noqa: F401

MASS_KG, COM_M = 1.2, np.array([0.01, -0.02, 0.06])
GRAVITY = np.array([0.0, 0.0, -9.80665])


class Driver(ExitStack):
    """Publishes, best-effort and at 200 Hz, what a tool weighs at `orientation`.

    Attributes:
        graph: The calibrator's side.
        stamping: From the true time to the wrench's stamp.
        habit: From the true wrench to the published one.
        frames: For tf, as (parent, child, rotation, height in m). The rotation is True to follow
            `orientation`, or a fixed Rotation, or None.
    """

    def __init__(self, topic="/ft/wrench", frame_id="ft_sensor", frames=(), timeout_s=30.0):
        super().__init__()
        self.topic, self.frame_id, self.frames = topic, frame_id, frames
        self.orientation = Rotation.from_euler("x", 180, degrees=True)
        self.stamping = self.habit = lambda value: value
        self._timeout_s, self._random = timeout_s, np.random.default_rng(0)

    def __enter__(self):
        self.node = self.enter_context(ros_node("driver"))
        self._wrench = self.node.create_publisher(
            WrenchStamped, self.topic, qos_profile_sensor_data
        )
        if self.frames:
            from tf2_msgs.msg import TFMessage

            self._tf = self.node.create_publisher(TFMessage, "/tf", 10)
            self._static = self.node.create_publisher(TFMessage, "/tf_static", LATCHED)
            self._static.publish(self._transforms(moving=False, seconds=0.0))
        self.node.create_timer(0.005, self._publish)
        self.enter_context(spinning(self.node))
        self.graph = self.enter_context(open_graph(self.node, self._timeout_s))
        return self

    def _transforms(self, moving, seconds):
        from tf2_msgs.msg import TFMessage

        message = TFMessage()
        for parent, child, fixed, height in self.frames:
            if (fixed is True) == moving:
                rotation = self.orientation if moving else fixed or Rotation.identity()
                xyz = (0.0, 0.0, height)
                message.transforms.append(transform_message(parent, child, rotation, xyz, seconds))
        return message

    def _publish(self):
        now = time.time()
        if self.frames:
            self._tf.publish(self._transforms(moving=True, seconds=now))
        noise = self._random.normal(0.0, [0.02] * 3 + [0.0005] * 3)
        wrench = self.habit(reading(self.orientation.as_quat(), MASS_KG, COM_M, bias=noise))
        self._wrench.publish(wrench_message(wrench, self.stamping(now), self.frame_id))
