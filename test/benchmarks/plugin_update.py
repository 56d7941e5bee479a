"""The time of the PayloadCompensator's update() at 1 kHz, beside the stock broadcaster's.

Both run in one process, on the same readings of an arm that moves, and publish in every cycle. The
broadcaster has its gravity filter, which gets the arm's frames from tf.
"""

import os
import sys
import tempfile
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

RATE_HZ, SECONDS, WARM_UP_S = 1000, 30, 2
TF_EVERY = 20  # cycles
PUSH_N = 100.0
STOCK = "force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster"


def transforms(urdf, positions, t):
    from geometry_msgs.msg import TransformStamped
    from tf2_msgs.msg import TFMessage

    messages = []
    for joint, position in zip(urdf.chain("sensor"), [*positions, 0.0], strict=True):
        pose, message = joint.parent_T_child(position), TransformStamped(child_frame_id=joint.child)
        message.header.frame_id = joint.parent
        message.header.stamp.sec, message.header.stamp.nanosec = divmod(int(1e9 * (t + 1)), 10**9)
        p, q = message.transform.translation, message.transform.rotation
        p.x, p.y, p.z = pose[:3, 3].tolist()
        q.x, q.y, q.z, q.w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
        messages.append(message)
    return TFMessage(transforms=messages)


def measure(folder):
    """Each controller's rows, and the cycles at which a push of one cycle was added."""
    from geometry_msgs.msg import WrenchStamped
    from tf2_msgs.msg import TFMessage

    from ft_payload_estimator.export import compensator_parameters, export
    from ft_payload_estimator.robot import Urdf
    from support import motion_logs
    from support.calibrations import BIAS
    from support.compensator_vectors import FRAMES
    from support.hosted_compensator import PLUGIN, named_states
    from support.hosted_plugins import HostedPlugins
    from support.joint_streams import joint_stream

    random = np.random.default_rng(0)
    tool, motion = motion_logs.Tool.random(random, 1.5), motion_logs.sweep(random)
    stream = joint_stream(random, motion.joints, WARM_UP_S + SECONDS, rate_hz=RATE_HZ)
    raw = tool.wrench(motion, stream.t - 0.008) + BIAS + random.normal(0, 0.05, (len(stream.t), 6))
    pushed = np.arange(WARM_UP_S * RATE_HZ, len(raw), 97)
    raw[pushed, 0] += PUSH_N
    calibration = motion_logs.calibration_of(tool, BIAS, wrench_delay_s=0.008)
    calibration = replace(calibration, provenance=FRAMES)
    (gravity_filter,) = yaml.safe_load(export(calibration, "gravity-filter").text).values()
    ours = {"sensor.name": "ft", "use_velocities": True, "limits.speed_m_s": 10.0}
    stock = {"sensor_name": "ft", "frame_id": "sensor", **gravity_filter["ros__parameters"]}
    controllers = {
        "ours": (PLUGIN, ours | compensator_parameters(calibration)),
        "stock": (STOCK, stock),
    }
    states = named_states(raw, stream.positions, stream.velocities)
    urdf, first = Urdf(motion_logs.urdf(), "arm"), {name: v[0] for name, v in states.items()}
    starts = range(0, len(raw), TF_EVERY)
    frames = [transforms(urdf, stream.positions[i], stream.t[i]) for i in starts]
    parts, filtered = [], []
    with HostedPlugins(folder, motion_logs.urdf(), controllers, first, RATE_HZ, True) as host:
        tf = host.node.create_publisher(TFMessage, "/tf", 100)
        host.wait(tf.get_subscription_count)
        topic = "stock/wrench_filtered"  # silent unless the filter finds its frames
        listener = host.node.create_subscription(WrenchStamped, topic, filtered.append, 1)
        host.wait(lambda: tf.publish(frames[0]) or (host.run() and filtered))
        host.node.destroy_subscription(listener)
        for start, frame in zip(starts, frames, strict=True):
            tf.publish(frame)
            parts.append(host.run({k: v[start : start + TF_EVERY] for k, v in states.items()}))
    rows = {
        name: {key: np.concatenate([part[name][key] for part in parts]) for key in parts[0][name]}
        for name in controllers
    }
    return rows, pushed


def main():
    if not os.environ.get("ROS_DISTRO") or find_spec("controller_manager") is None:
        print("plugin update: skipped, as it needs ros2_control")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        rows, pushed = measure(folder)
    counted, medians = slice(WARM_UP_S * RATE_HZ, None), {}
    print(f"{len(rows['ours']['error'][counted])} cycles, at a load of {os.getloadavg()[0]:.1f}")
    for name, row in rows.items():
        for clock in ("wall", "cpu"):
            figures = np.percentile(row[f"{clock}_us"][counted], [50, 99, 99.9, 100])
            medians[name, clock] = figures[0]
            words = "median {:.1f}, 99% {:.1f}, 99.9% {:.1f}, worst {:.0f} µs".format(*figures)
            print(f"{name:5} {clock:4} {words}")
        heap, locks = (row[key][counted].mean() for key in ("heap_calls", "lock_calls"))
        print(f"{name:5} {heap:.1f} calls to the heap and {locks:.1f} blocking locks in a cycle")
    shown = np.flatnonzero(rows["ours"]["ours/external/force.x"] > PUSH_N / 2)
    late = len(np.setxor1d(shown, pushed))
    print(f"{late} of {len(pushed)} pushes are not exported in their own cycle (target: 0)")
    slower = any(medians["ours", clock] > medians["stock", clock] for clock in ("wall", "cpu"))
    print(f"ours is {'slower' if slower else 'no slower'} at the median (target: no slower)")
    return int(slower or late > 0)


if __name__ == "__main__":
    sys.exit(main())
