"""The compensator at 1 kHz beside a bare rclpy relay: messages lost, and CPU for each message.

Each is a process of its own, and gets the same stream in turn. The arm turns throughout, and tf
or the joint states carry a chain of six joints. Loss means something only on a machine with two
idle cores.

Usage: compensator.py [topic] [tf] [joints]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 40)
for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(name, None)

RATE_HZ = 1000
SECONDS = 10
TARGET_RATIO = 2.0
CASES = [("topic", 100), ("topic", 1000), ("tf", 100), ("tf", 500)]
CASES += [("joints", 100), ("joints", 500), ("joints", 1000)]
TOPICS = {"topic": "orientation", "tf": "/tf", "joints": "joint_states"}
SOURCES = {
    "topic": ["orientation_topic:=orientation"],
    "tf": ["sensor_frame:=link6"],
    "joints": ["sensor_frame:=sensor", "motion:=always", "urdf_file:={folder}/arm.urdf"],
}

RELAY = """
import rclpy
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
node = rclpy.create_node("payload_compensator")
publisher = node.create_publisher(WrenchStamped, "~/wrench", 1000)
qos = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
node.create_subscription(WrenchStamped, "wrench", publisher.publish, qos)
rclpy.spin(node)
"""
COMPENSATOR = "from ft_payload_estimator.nodes.compensator import main; main()"


def cpu_s(process):
    """User and system time of all its threads."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Source:
    """A sensor on a turning arm, and the count of what comes back."""

    def __init__(self, node, kind, orientation_hz):
        from geometry_msgs.msg import TransformStamped, WrenchStamped
        from sensor_msgs.msg import JointState
        from std_msgs.msg import Float64MultiArray

        self.node, self.kind, self.every = node, kind, RATE_HZ // orientation_hz
        self.wrench = WrenchStamped()
        self.wrenches = node.create_publisher(WrenchStamped, "wrench", 1000)
        if kind == "tf":
            from tf2_msgs.msg import TFMessage

            self.turn = TFMessage(
                transforms=[TransformStamped(child_frame_id=f"link{i + 1}") for i in range(6)]
            )
            for i, joint in enumerate(self.turn.transforms):
                joint.header.frame_id = f"link{i}"
        elif kind == "joints":
            self.turn = JointState(name=[f"joint{i + 1}" for i in range(6)])
        else:
            self.turn = Float64MultiArray()
        self.turns = node.create_publisher(type(self.turn), TOPICS[kind], 100)
        self.output = node.create_subscription(
            WrenchStamped, "payload_compensator/wrench", print, 4000, raw=True
        )

    def stream(self, seconds):
        """Send for this long, and return how many messages were left unanswered."""
        start, count = time.monotonic(), round(seconds * RATE_HZ)
        lost = count
        for i in range(count + RATE_HZ // 5):
            time.sleep(max(0.0, start + i / RATE_HZ - time.monotonic()))
            stamp = self.node.get_clock().now().to_msg()
            if i < count:
                self.wrench.header.stamp = stamp
                self.wrench.wrench.force.z = 10.0 + math.sin(i)
                self.wrenches.publish(self.wrench)
            if i % self.every == 0:
                self._turn(stamp, 1e-4 * i)
            if i % 10 == 9:
                lost -= taken(self.output)
        return lost

    def _turn(self, stamp, angle):
        if self.kind == "tf":
            for joint in self.turn.transforms:
                joint.header.stamp, rotation = stamp, joint.transform.rotation
                rotation.x, rotation.w = math.sin(angle), math.cos(angle)
        elif self.kind == "joints":
            self.turn.header.stamp, t = stamp, stamp.sec + 1e-9 * stamp.nanosec
            self.turn.position, self.turn.velocity = [math.sin(t)] * 6, [math.cos(t)] * 6
        else:
            self.turn.data = [math.sin(angle), 0.0, 0.0, math.cos(angle)]
        self.turns.publish(self.turn)


def taken(subscription):
    """Empty its queue and count, at less cost than spinning."""
    count = 0
    while subscription.handle.take_message(subscription.msg_type, True):
        count += 1
    return count


def compensator(kind, calibration):
    source = [value.format(folder=calibration.parent) for value in SOURCES[kind]]
    values = [*source, "wrench_topic:=wrench", f"calibration_file:={calibration}"]
    options = (word for value in values for word in ("-p", value))
    return [COMPENSATOR, "--ros-args", "--log-level", "error", *options]


def measure(program, kind, orientation_hz):
    """Messages lost, and µs of CPU for each that was answered."""
    import rclpy

    process = subprocess.Popen([sys.executable, "-c", *program])
    node = rclpy.create_node("source")
    try:
        source = Source(node, kind, orientation_hz)
        for _ in range(30):  # until it has started and is discovered
            if source.stream(0.3) == 0:
                break
        before = cpu_s(process)
        lost = source.stream(SECONDS)
        return lost, 1e6 * (cpu_s(process) - before) / max(SECONDS * RATE_HZ - lost, 1)
    finally:
        process.terminate()
        process.wait()
        node.destroy_node()


def main():
    if find_spec("rclpy") is None:
        print("compensator: skipped, as it needs rclpy")
        return 0
    import numpy as np
    import rclpy

    from ft_payload_estimator.io import save_calibration
    from support.calibrations import random_corrections, rigid
    from support.motion_logs import urdf

    rclpy.init()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        calibration = Path(folder) / "calibration.yaml"
        corrections = random_corrections(np.random.default_rng(0))
        save_calibration(rigid(corrections=corrections), calibration)
        (Path(folder) / "arm.urdf").write_text(urdf())
        for kind, orientation_hz in CASES:
            if kind not in (sys.argv[1:] or TOPICS):
                continue
            case = f"orientation from {kind} at {orientation_hz} Hz"
            if kind == "tf" and find_spec("tf2_ros") is None:
                print(f"{case}: skipped, as it needs tf2_ros")
                continue
            relay_lost, relay_us = measure([RELAY], kind, orientation_hz)
            lost, us = measure(compensator(kind, calibration), kind, orientation_hz)
            missed |= lost != 0 or us > TARGET_RATIO * relay_us
            print(
                f"{case}: lost {lost} of {SECONDS * RATE_HZ} (target 0; the relay {relay_lost}), "
                f"{us:.0f} µs of CPU a message against {relay_us:.0f} µs: "
                f"{us / relay_us:.2f} times (target {TARGET_RATIO:g})",
                flush=True,
            )
    rclpy.shutdown()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
