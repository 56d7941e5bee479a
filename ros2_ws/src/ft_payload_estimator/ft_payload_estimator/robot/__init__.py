"""The sensor on a robot: URDF chains, the mounting, and holding torques."""

from ft_payload_estimator.robot.mounting import (
    Body,
    pose_matrix,
    recorded_flange_T_sensor,
    recorded_frame,
    require_accepted,
    whole_tool,
)
from ft_payload_estimator.robot.options import ArmOptions
from ft_payload_estimator.robot.urdf import MAX_URDF_BYTES, Joint, Urdf, parse_robot

__all__ = [
    "MAX_URDF_BYTES",
    "ArmOptions",
    "Body",
    "Joint",
    "Urdf",
    "parse_robot",
    "pose_matrix",
    "recorded_flange_T_sensor",
    "recorded_frame",
    "require_accepted",
    "whole_tool",
]
