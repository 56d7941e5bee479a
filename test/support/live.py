"""A node in a process of its own, and a probe that talks to it over real rclpy.

Tests send and then wait for the answer, so that a slow machine makes them slow but not wrong.
"""

import os
import signal
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, suppress

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import WrenchStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from support.ros import environment, ros_node, values
from support.waiting import wait_until


class Probe(ExitStack):
    """``heard`` holds the messages of each topic that it listens to."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.heard, self._logs = folder, defaultdict(list), []

    def __enter__(self):
        self.node = self.enter_context(ros_node("probe"))
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._executor.add_node(self.node)
        return self

    def start(self, command):
        """A process, which ends with the probe. Its children do too."""
        self._logs.append(self.folder / f"process-{len(self._logs)}.log")
        with self._logs[-1].open("w") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=environment(ROS_HOME=str(self.folder / "ros_home")),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self.callback(_end, process)
        return process

    @property
    def output(self):
        return "\n".join(log.read_text(errors="replace") for log in self._logs)

    def listen(self, kind, topic):
        self.node.create_subscription(kind, topic, self.heard[topic].append, 1000)
        return self.heard[topic]

    def until(self, condition, doing=lambda: None):
        """Call ``doing`` about 100 times a second until ``condition`` holds."""

        def step():
            doing()
            pause = time.monotonic() + 0.01
            for _ in range(1000):  # until nothing more has come
                count = sum(map(len, self.heard.values()))
                self._executor.spin_once(max(0.0, pause - time.monotonic()))
                if time.monotonic() > pause and count == sum(map(len, self.heard.values())):
                    break

        return wait_until(condition, step, explain=lambda: self.output)

    def during(self, seconds, doing=lambda: None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, doing)

    def call(self, client, doing=lambda: None):
        self.until(client.service_is_ready, doing)
        future = client.call_async(client.srv_type.Request())
        self.until(future.done, doing)
        return future.result()


class CompensatorProbe(Probe):
    """Hears all that the compensator says, and sends it best-effort wrenches on ``wrench``."""

    def __enter__(self):
        super().__enter__()
        self.wrenches = self.listen(WrenchStamped, "payload_compensator/wrench")
        self.contact = self.listen(Bool, "payload_compensator/contact")
        self.valid = self.listen(Bool, "payload_compensator/valid")
        self.diagnostics = self.listen(DiagnosticArray, "/diagnostics")
        self.sensor = self.node.create_publisher(WrenchStamped, "wrench", qos_profile_sensor_data)
        return self

    def says(self, text, doing=lambda: None):
        """The next diagnostic status that holds ``text``."""
        self.diagnostics.clear()

        def found():
            return [s for report in self.diagnostics for s in report.status if text in s.message]

        return self.until(found, doing)[-1]

    def publishes(self, wrench, doing):
        """The next output that equals ``wrench``."""
        self.wrenches.clear()
        self.until(lambda: self.wrenches and np.allclose(values(self.wrenches[-1]), wrench), doing)
        return self.wrenches[-1]

    def flags(self, messages, state, doing=lambda: None):
        messages.clear()
        self.until(lambda: messages and messages[-1].data == state, doing)


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
