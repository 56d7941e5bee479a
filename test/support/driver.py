"""A sensor driver with habits, and the tf of the arm that holds it, on real rclpy."""

import time
from contextlib import ExitStack

import numpy as np
import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation

from auto_calibrate.ros.graph import LATCHED, open_graph, spinning

MASS_KG, COM_M = 1.2, np.array([0.01, -0.02, 0.06])
GRAVITY = np.array([0.0, 0.0, -9.80665])


def stamp(seconds):
    whole, rest = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=rest)


class Driver(ExitStack):
    """Publishes, best-effort and at 200 Hz, what a tool weighs at `orientation`.

    Attributes:
        graph: The calibrator's side.
        stamping: From the true time to the wrench's stamp.
        habit: From the true wrench to the published one.
        frames: For tf, as (parent, child, turn, height in m). The turn is True to follow
            `orientation`, or a fixed Rotation, or None.
    """

    def __init__(self, topic="/ft/wrench", frame_id="ft_sensor", frames=(), timeout_s=30.0):
        super().__init__()
        self.topic, self.frame_id, self.frames = topic, frame_id, frames
        self.orientation = Rotation.from_euler("x", 180, degrees=True)
        self.stamping = self.habit = lambda value: value
        self._timeout_s, self._random = timeout_s, np.random.default_rng(0)

    def __enter__(self):
        context = rclpy.Context()
        context.init()
        self.callback(context.try_shutdown)
        self.node = Node("driver", context=context)
        self.callback(self.node.destroy_node)
        self._wrench = self.node.create_publisher(
            WrenchStamped, self.topic, qos_profile_sensor_data
        )
        if self.frames:
            from tf2_msgs.msg import TFMessage

            self._tf = self.node.create_publisher(TFMessage, "/tf", 10)
            self._static = self.node.create_publisher(TFMessage, "/tf_static", LATCHED)
            self._static.publish(self._transforms(turning=False, seconds=0.0))
        self.node.create_timer(0.005, self._publish)
        self.enter_context(spinning(self.node))
        self.graph = self.enter_context(open_graph(self.node, self._timeout_s))
        return self

    def _transforms(self, turning, seconds):
        from geometry_msgs.msg import TransformStamped
        from tf2_msgs.msg import TFMessage

        message = TFMessage()
        for parent, child, turns, height in self.frames:
            if (turns is True) == turning:
                item = TransformStamped(child_frame_id=child)
                item.header.frame_id, item.header.stamp = parent, stamp(seconds)
                turn, q = self.orientation if turning else turns, item.transform.rotation
                q.x, q.y, q.z, q.w = (turn or Rotation.identity()).as_quat().tolist()
                item.transform.translation.z = height
                message.transforms.append(item)
        return message

    def _publish(self):
        now = time.time()
        if self.frames:
            self._tf.publish(self._transforms(turning=True, seconds=now))
        weight = MASS_KG * self.orientation.inv().apply(GRAVITY)
        noise = self._random.normal(0.0, [0.02] * 3 + [0.0005] * 3)
        wrench = np.concatenate([weight, np.cross(COM_M, weight)]) + noise
        message = WrenchStamped()
        message.header.frame_id, message.header.stamp = self.frame_id, stamp(self.stamping(now))
        force, torque = message.wrench.force, message.wrench.torque
        force.x, force.y, force.z, torque.x, torque.y, torque.z = self.habit(wrench).tolist()
        self._wrench.publish(message)
