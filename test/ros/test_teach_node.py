"""The teach_poses node, with a robot that only publishes its description and its joints."""

import subprocess
import sys
import time

import numpy as np
import pytest
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from auto_calibrate.poses import load_pose_set
from auto_calibrate.sim import demo
from ft_payload_estimator.nodes import LATCHED
from support.ros import environment, ros_node
from support.waiting import wait_until

HOME = np.array(demo.START_JOINTS["floor"])
POSES = HOME + np.pad([(0, 0, 0), (0.8, 0.3, 0), (-0.5, 0.7, 0.2)], ((0, 0), (3, 0)))
MAIN = "from auto_calibrate.ros.nodes.teach import main; main()"


@pytest.fixture
def start(tmp_path):
    processes = []

    def started():
        arguments = ["--ros-args", "-r", "__ns:=/taught", "-p", f"output:={tmp_path / 'set.yaml'}"]
        with (tmp_path / "log").open("w") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log, "bufsize": 0}
            command = [sys.executable, "-c", MAIN, *arguments]
            processes.append(subprocess.Popen(command, env=environment(), **streams))
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def test_poses_at_rest_are_kept_by_joint_name(start, tmp_path):
    process, log = start(), (tmp_path / "log").read_text
    with ros_node(namespace="/taught") as robot:
        description = robot.create_publisher(String, "robot_description", LATCHED)
        description.publish(String(data=demo.urdf_path().read_text()))
        states = robot.create_publisher(JointState, "joint_states", 10)

        def publish(joints):
            states.publish(JointState(name=demo.JOINT_NAMES[::-1], position=joints[::-1].tolist()))
            time.sleep(0.01)

        def press_enter(step, answer):
            for _ in range(20):
                step()
            process.stdin.write(b"\n")
            wait_until(lambda: answer in log(), step, explain=log)

        wait_until(lambda: "Jog the arm" in log(), lambda: publish(HOME), explain=log)
        press_enter(lambda: publish(HOME + 0.1 * time.monotonic()), "the arm is moving")
        press_enter(lambda: time.sleep(0.01), "is silent")
        for number, joints in enumerate(POSES, 1):
            press_enter(lambda joints=joints: publish(joints), f"Pose {number}:")
        process.stdin.write(b"q\n")
        assert process.wait(60) == 0, log()
    poses = load_pose_set(tmp_path / "set.yaml").poses
    assert {pose.joint_names for pose in poses} == {demo.JOINT_NAMES}
    np.testing.assert_allclose([pose.joints for pose in poses], POSES, atol=1e-5)


def test_an_existing_file_is_left_alone(start, tmp_path):
    (tmp_path / "set.yaml").write_text("mine")
    assert start().wait(60) == 2
    assert "set.yaml exists" in (tmp_path / "log").read_text()
    assert (tmp_path / "set.yaml").read_text() == "mine"
