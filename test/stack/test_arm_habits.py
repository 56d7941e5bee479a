"""Healthy arms with habits, on the real controller manager. None of them is a controller_fault."""

import math
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from control_msgs.msg import SpeedScalingFactor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from auto_calibrate.ros.graph import LATCHED
from auto_calibrate.ros.launch import demo_config
from auto_calibrate.sim import urdf_path
from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import load_calibration
from support.stack import FAST, Stack

QUICK = ("pose_set:=quick", *FAST)


def assert_accepted(run):
    assert run.wait() == 0, run.output
    result = load_calibration(run.folder / "payload_estimate.yaml")
    assert result.mass_kg == pytest.approx(Payload().mass_kg, rel=0.005)


def edited_robot(stack, edit):
    """Start the demo arm, after ``edit(urdf, controllers)``."""
    urdf = ElementTree.parse(urdf_path())
    controllers = yaml.safe_load((demo_config() / "ros2_controllers.yaml").read_text())
    edit(urdf, controllers)
    urdf.write(stack.folder / "arm.urdf")
    (stack.folder / "controllers.yaml").write_text(yaml.safe_dump(controllers))
    files = (f"urdf:={stack.folder}/arm.urdf", f"controllers:={stack.folder}/controllers.yaml")
    return stack.demo_robot("preset:=ideal", *files)


def test_a_continuous_joint_that_is_reported_within_half_a_turn(tmp_path):
    def continuous(urdf, controllers):
        urdf.find("joint[@name='wrist_3_joint']").set("type", "continuous")
        urdf.find("ros2_control/joint[@name='wrist_3_joint']//param").text = "3.13"
        controllers["/**/joint_state_broadcaster"] = {"ros__parameters": {"use_local_topics": True}}

    with Stack(tmp_path) as stack:
        publisher = stack.node.create_publisher(JointState, "joint_states", 10)

        def wrap(message):
            message.position = [math.remainder(q, math.tau) for q in message.position]
            publisher.publish(message)

        topic = "joint_state_broadcaster/joint_states"
        stack.node.create_subscription(JointState, topic, wrap, qos_profile_sensor_data)
        edited_robot(stack, continuous)
        assert_accepted(stack.calibrate(*QUICK))
        reported = np.array([positions["wrist_3_joint"] for _, positions in stack.states])
    assert (np.abs(np.diff(reported)) > 6).sum() >= 2


def test_an_arm_that_ends_every_move_beside_its_goal(tmp_path):
    def offset(urdf, _):
        hardware = urdf.find("ros2_control/hardware")
        hardware.remove(hardware.find("param[@name='calculate_dynamics']"))
        ElementTree.SubElement(
            hardware, "param", name="position_state_following_offset"
        ).text = "0.045"

    with Stack(tmp_path) as stack:
        edited_robot(stack, offset)
        run = stack.calibrate(*QUICK)
        names, moves = stack.planned_moves()
        assert_accepted(run)
        np.testing.assert_allclose(stack.joints(names) - moves[-1].positions[-1], 0.045, atol=0.005)


def test_a_pause_and_a_slider_at_two_per_cent(tmp_path):
    with Stack(tmp_path) as stack:
        stack.demo_robot("preset:=ideal")
        topic = "arm_controller/speed_scaling_input"
        slider = stack.node.create_publisher(SpeedScalingFactor, topic, LATCHED)
        run = stack.calibrate("pose_set:=quick", "stall_timeout_s:=2.0")
        stack.wait_until_moving()
        slider.publish(SpeedScalingFactor(factor=0.0))
        paused = stack.wait_until_still(4.0)
        run.wait_for_output("Play")
        slider.publish(SpeedScalingFactor(factor=0.02))
        time.sleep(4.0)
        assert 0 < np.abs(stack.joints() - paused).max() < 0.1
        slider.publish(SpeedScalingFactor(factor=1.0))
        assert_accepted(run)
