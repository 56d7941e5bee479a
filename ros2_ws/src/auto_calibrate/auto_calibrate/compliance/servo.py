"""The mode servo: MoveIt Servo's parameters, its controller's, and which commands reach it."""

from typing import Any

import numpy as np

from auto_calibrate.compliance.admittance import top_speeds
from auto_calibrate.compliance.arm import Arm
from auto_calibrate.compliance.options import ComplianceOptions
from auto_calibrate.planner import Chain
from ft_payload_estimator.arrays import Floats

PERIOD_S = 0.01
COMMAND_TIMEOUT_S = 0.2
_HALT_MARGIN, _SLOW_MARGIN = 0.1, 0.3  # rad or m from a joint's limit
_SLOWEST = 0.1
_RELEASE_SHARE = 0.5
_RETREAT_COSINE = 0.5
_POSITION_GAIN = 10.0  # 1/s


def servo_parameters(group: str, velocity_topic: str, joint_states_topic: str) -> dict[str, Any]:
    """The parameters of ``servo_node``, but for the robot's description."""
    values = {
        "move_group_name": group,
        "publish_period": PERIOD_S,
        "incoming_command_timeout": COMMAND_TIMEOUT_S,
        "command_in_type": "speed_units",
        "scale.linear": 0.0,  # no limit, because `TwistGate` has one that keeps the direction
        "scale.rotational": 0.0,
        "command_out_topic": velocity_topic,
        "command_out_type": "std_msgs/Float64MultiArray",
        "publish_joint_positions": False,
        "publish_joint_velocities": True,
        "joint_topic": joint_states_topic,
        "joint_limit_margins": [_HALT_MARGIN],
        "use_smoothing": False,  # a filter delays the halt
    }
    return {f"moveit_servo.{name}": value for name, value in values.items()}


def trajectory_parameters(arm: Arm) -> dict[str, Any]:
    """The parameters of the joint_trajectory_controller that integrates Servo's velocities."""
    gains = {"p": _POSITION_GAIN, "ff_velocity_scale": 1.0}
    by_velocity = arm.joints if arm.command_interface == "velocity" else ()
    return {
        "joints": list(arm.joints),
        "allow_integration_in_goal_trajectories": True,
        "interpolate_from_desired_state": True,
        "command_interfaces": [arm.command_interface],
        "state_interfaces": ["position", "velocity"] if by_velocity else ["position"],
        **{f"gains.{joint}.{name}": gain for joint in by_velocity for name, gain in gains.items()},
    }


def velocity_profile(velocities: Floats, update_rate_hz: float) -> list[tuple[int, Floats]]:
    """(nanoseconds, velocities) of a ramp, and of a halt unless the next profile comes in time.

    The controller gains one cycle's travel with each new trajectory, and gets one every `PERIOD_S`.
    """
    corrected = velocities / (1.0 + min(1.0, 1.0 / (PERIOD_S * update_rate_hz)))
    return [(20_000_000, corrected), (80_000_000, corrected), (110_000_000, 0.0 * corrected)]


class CommandFrames:
    """Brings a twist of the tool frame's origin from the user's axes to what Servo takes.

    Attributes:
        names: The links that can give the axes: those that stand still or move with the tool.
    """

    def __init__(self, arm: Arm, tip: str) -> None:
        """``tip`` is the link that Servo moves."""
        urdf = arm.urdf
        self._chain = Chain(arm.urdf_text, arm.joints, arm.tool_frame)
        tool_T_root = np.linalg.inv(urdf.root_T_link(arm.tool_frame, {}))
        self._tip = (tool_T_root @ urdf.root_T_link(tip, {}))[:3, 3]
        self._root_R_link, self._tool_R_link = {}, {}
        for link in urdf.links:
            moved = tuple(urdf.moving_joints(link))
            if not moved:
                self._root_R_link[link] = urdf.root_T_link(link, {})[:3, :3]
            elif moved == arm.joints:
                self._tool_R_link[link] = (tool_T_root @ urdf.root_T_link(link, {}))[:3, :3]
        self.names = (*self._root_R_link, *self._tool_R_link)

    def in_tool(self, twist: Floats, link: str, joints: Floats) -> Floats:
        """(6,) the ``twist`` along the axes of ``link``, along those of the tool frame."""
        if (tool_R_link := self._tool_R_link.get(link)) is None:
            tool_R_link = self._chain.base_T_sensor(joints)[:3, :3].T @ self._root_R_link[link]
        return np.asarray(twist.reshape(2, 3) @ tool_R_link.T).ravel()

    def at_tip(self, twist: Floats) -> Floats:
        """(6,) the same motion at the tip, along the tool frame's axes: v + ω × r."""
        return np.concatenate([twist[:3] + np.cross(twist[3:], self._tip), twist[3:]])


class TwistGate:
    """Limits a commanded twist's speed, halts it on contact, and slows it near a joint's limit.

    Twists and wrenches are (6,), linear part first, along the tool frame's axes.

    Attributes:
        in_contact: From when the wrench passes a limit until it is back below half of both.
    """

    def __init__(self, options: ComplianceOptions, arm: Arm) -> None:
        self.in_contact = False
        self._limits = np.array([options.contact_force_N, options.contact_torque_Nm])
        self._speeds = top_speeds(options)
        self._lower, self._upper = arm.joint_limits()

    def passed(self, twist: Floats, wrench: Floats, joints: Floats) -> Floats:
        """What is left of ``twist``. In contact, that is a part within 60° of the push, if any."""
        pushes, parts = wrench.reshape(2, 3), twist.reshape(2, 3)
        parts = parts / max(1.0, *np.linalg.norm(parts, axis=1) / self._speeds)
        sizes = np.linalg.norm(pushes, axis=1)
        felt = sizes > _RELEASE_SHARE * self._limits
        self.in_contact = bool((sizes > self._limits).any() or (self.in_contact and felt.any()))
        if self.in_contact:
            along = (pushes * parts).sum(axis=1)
            retreats = along > _RETREAT_COSINE * sizes * np.linalg.norm(parts, axis=1)
            # A force off the origin has a torque too, and backing away along it relieves both.
            parts = parts * (retreats & felt)[:, None]
        room = np.minimum(joints - self._lower, self._upper - joints).min()
        share = (room - _HALT_MARGIN) / (_SLOW_MARGIN - _HALT_MARGIN)
        return np.asarray(parts.ravel() * np.clip(share, _SLOWEST, 1.0))
