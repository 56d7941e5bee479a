"""Real rclpy for tests: a node, messages, and the command line of one of our nodes."""

import os
import sys
from contextlib import contextmanager

import numpy as np
import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped, WrenchStamped


@contextmanager
def ros_node(name="robot", **options):
    """A node in a context of its own."""
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node(name, context=context, **options)
    try:
        yield node
    finally:
        node.destroy_node()
        context.try_shutdown()


def node_command(module, *ros_args, entry="main", **parameters):
    code = f"import sys, ft_payload_estimator.nodes.{module} as m; sys.exit(m.{entry}())"
    settings = [word for k, v in parameters.items() for word in ("-p", f"{k}:={v}")]
    return [sys.executable, "-c", code, "--ros-args", *ros_args, *settings]


def environment(**more):
    """For a child process: this one's, with its imports."""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return os.environ | {"PYTHONPATH": path, **more}


def stamp(seconds):
    whole, rest = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=rest)


def values(message):
    force, torque = message.wrench.force, message.wrench.torque
    return np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])


def wrench_message(wrench, seconds=0.0, frame_id=""):
    message = WrenchStamped()
    message.header.stamp, message.header.frame_id = stamp(seconds), frame_id
    force, torque = message.wrench.force, message.wrench.torque
    force.x, force.y, force.z, torque.x, torque.y, torque.z = map(float, wrench)
    return message


def transform_message(parent, child, rotation, xyz=(0.0, 0.0, 0.0), seconds=0.0):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, stamp(seconds)
    q, p = message.transform.rotation, message.transform.translation
    q.x, q.y, q.z, q.w = rotation.as_quat().tolist()
    p.x, p.y, p.z = map(float, xyz)
    return message
