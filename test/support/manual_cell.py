"""A sensor and an arm that publish over real rclpy, and a person at the keyboard of a node."""

import queue
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64MultiArray

from support.calibrations import reading
from support.ros import environment, node_command, wrench_message
from support.waiting import wait_until

WRENCH_TOPIC = "/bus0/ft_sensor0/ft_sensor_readings/wrench"
ORIENTATION_TOPIC = "/gravity_compensation/data_impedance"
POSES = [(0, 0), (60, 0), (-60, 0), (0, 60), (0, -60), (40, 40), (-40, -40)]


def quaternion(roll_deg, pitch_deg):
    """From the sensor's z axis pointing down."""
    return Rotation.from_euler("XY", [180 + roll_deg, pitch_deg], degrees=True).as_quat()


class Robot:
    """Publishes best-effort and unstamped, as the least careful drivers do."""

    def __init__(self, node, publish_orientation=None):
        self.angles, self.turning, self.sign, self.extra = (0, 0), False, 1.0, np.zeros(6)
        self.sensor_on = self.orientation_on = True
        self._wrench = node.create_publisher(WrenchStamped, WRENCH_TOPIC, qos_profile_sensor_data)
        if publish_orientation is None:
            topic = node.create_publisher(Float64MultiArray, ORIENTATION_TOPIC, 10)

            def publish_orientation(q):
                topic.publish(Float64MultiArray(data=q.tolist()))

        self._publish_orientation = publish_orientation
        self._rng = np.random.default_rng(0)

    def wait_for_listener(self):
        """On a busy computer, DDS may take longer to connect than a test's short timeout_s."""
        wait_until(self._wrench.get_subscription_count)

    def publish(self):
        if self.turning:
            self.angles = (self.angles[0] + 0.2, self.angles[1])
        q = quaternion(*self.angles)
        noise = self._rng.normal(0, np.repeat([0.01, 0.0002], 3))
        message = wrench_message(self.sign * reading(q) + self.extra + noise)
        if self.orientation_on:
            self._publish_orientation(q)
        if self.sensor_on:
            self._wrench.publish(message)


@contextmanager
def publishing(robot):
    done = threading.Event()

    def loop():
        while not done.wait(0.004):
            robot.publish()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield robot
    finally:
        done.set()
        thread.join()


class Person:
    """Runs a manual node in ``folder``, reads what it says and types the answers."""

    def __init__(self, entry, folder, *ros_args, command=None, **parameters):
        words = node_command("manual", *ros_args, entry=entry, **parameters)
        self.process = subprocess.Popen(
            [*command, *words[words.index("--ros-args") :]] if command else words,
            cwd=folder,
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.heard = ""
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(timeout=20)
        finally:
            self.process.kill()

    def _listen(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put("")

    def wait_for(self, text):
        """The next line that holds ``text``."""
        deadline = time.monotonic() + 60
        while line := self._lines.get(timeout=max(0.0, deadline - time.monotonic())):
            self.heard += line
            if text in line:
                return line
        raise AssertionError(f"the node ended without saying {text!r}:\n{self.heard}")

    def type(self, text=""):
        self.process.stdin.write(text + "\n")
        self.process.stdin.flush()

    def record(self, robot, angles):
        self.wait_for("press Enter")
        robot.angles = angles
        self.type()

    def exit_status(self):
        while line := self._lines.get(timeout=60):
            self.heard += line
        assert "Traceback" not in self.heard, self.heard
        return self.process.wait(timeout=20)


def push(person, robot, point_m):
    """Follow the push test's two prompts, with one finger at ``point_m`` in the sensor frame."""
    for prompt, force_base in (("down", [0, 0, -15.0]), ("the base's +x", [15.0, 0, 0])):
        person.wait_for(prompt)
        time.sleep(0.3)  # to read it. Two pushes within 0.1 s of each other count as one
        force = Rotation.from_quat(quaternion(*robot.angles)).inv().apply(force_base)
        robot.extra = robot.sign * np.concatenate([force, np.cross(point_m, force)])
        time.sleep(0.8)
        robot.extra = np.zeros(6)
