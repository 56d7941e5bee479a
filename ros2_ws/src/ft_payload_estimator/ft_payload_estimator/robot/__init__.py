"""The sensor on a robot: URDF chains, the mounting, and holding torques."""

from ft_payload_estimator.robot.carried_tool import impedance_parameters
from ft_payload_estimator.robot.mounting import (
    UR_TCP,
    Body,
    flange_payload,
    flange_preset,
    for_tf,
    pose_matrix,
    preset_is_unknown,
    recorded_flange_T_sensor,
    recorded_frame,
    require_accepted,
    require_flange_T_sensor,
    sensor_on_link,
    whole_tool,
    with_preset_centre,
)
from ft_payload_estimator.robot.options import ArmOptions
from ft_payload_estimator.robot.urdf import MAX_URDF_BYTES, Joint, Urdf, parse_robot

__all__ = [
    "MAX_URDF_BYTES",
    "UR_TCP",
    "ArmOptions",
    "Body",
    "Joint",
    "Urdf",
    "flange_payload",
    "flange_preset",
    "for_tf",
    "impedance_parameters",
    "parse_robot",
    "pose_matrix",
    "preset_is_unknown",
    "recorded_flange_T_sensor",
    "recorded_frame",
    "require_accepted",
    "require_flange_T_sensor",
    "sensor_on_link",
    "whole_tool",
    "with_preset_centre",
]
