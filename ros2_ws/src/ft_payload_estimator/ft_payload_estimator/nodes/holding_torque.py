"""Publishes the torques that would hold the arm where it is. It commands nothing."""

import time
from typing import Any

import rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import load_calibration, read_text
from ft_payload_estimator.nodes.wiring import LATCHED, any_publisher, declare, run_node, subscribe
from ft_payload_estimator.robot import MAX_URDF_BYTES
from ft_payload_estimator.robot.holding import HoldingModel, HoldingOptions, JointFollower

WARNING_PERIOD_S = 5.0


class HoldingTorque:
    """``joint_states`` in; ``~/torque`` and ``~/current`` out, each in a JointState's effort."""

    def __init__(self, node: Any) -> None:
        self._node, self._log = node, node.get_logger()
        self._options = options = declare(node, HoldingOptions)
        if not options.calibration_file:
            raise InputError("is not set", where="parameter: calibration_file")
        self._calibration = load_calibration(options.calibration_file)
        self._follower: JointFollower | None = None
        if options.urdf_file:
            self._describe(read_text(options.urdf_file, MAX_URDF_BYTES), options.urdf_file)
        else:
            topic = "robot_description"
            subscribe(node, String, topic, lambda m: self._describe(m.data, topic), LATCHED)
        self._torque = node.create_publisher(JointState, "~/torque", 100)
        if options.gear_ratios:
            self._current = node.create_publisher(JointState, "~/current", 100)
        subscribe(node, JointState, "joint_states", self._follow, any_publisher(100))
        node.create_timer(WARNING_PERIOD_S, self._explain_silence)

    def _describe(self, urdf: str, where: str) -> None:
        frame, share = self._options.sensor_frame, self._options.gravity_compensation
        model = HoldingModel(self._calibration, urdf, frame, where, share)
        self._follower = JointFollower(model, self._options)
        if not model.arm_has_mass and share == "whole_arm":
            self._log.warning("the URDF gives the arm no mass; the torques are the tool's share")

    def _follow(self, message: Any) -> None:
        if self._follower is None:
            return
        if hold := self._follower.update(message.name, message.position, time.monotonic()):
            out = JointState(header=message.header, name=self._follower.joints)
            out.effort = hold.torques.tolist()
            self._torque.publish(out)
            if hold.currents is not None:
                out.effort = hold.currents.tolist()
                self._current.publish(out)
            if hold.clamped:
                self._log.warning(
                    f"clamped to the effort limit: {', '.join(hold.clamped)}",
                    throttle_duration_sec=WARNING_PERIOD_S,
                )

    def _explain_silence(self) -> None:
        if self._follower is None:
            self._log.warning("waiting for robot_description; or set urdf_file")
        elif missing := self._follower.missing(time.monotonic()):
            self._log.warning(f"joint_states has no position for {', '.join(missing)}")


def main() -> int:
    def spin() -> None:
        node = rclpy.create_node("holding_torque")
        HoldingTorque(node)
        rclpy.spin(node)

    return run_node(spin)
