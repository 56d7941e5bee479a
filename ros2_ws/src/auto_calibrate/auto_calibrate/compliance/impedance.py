"""The ImpedanceController's parameters for the mode impedance."""

from typing import Any

import numpy as np

from auto_calibrate.compliance.arm import Arm
from auto_calibrate.compliance.options import ComplianceOptions
from ft_payload_estimator import Calibration
from ft_payload_estimator.robot import impedance_parameters

_APPARENT_INERTIA = (10.0, 0.1)  # kg and kg·m², as a small arm has at its tool
_JOINT_DAMPING = 2.0  # N·m·s/rad, so that a floating arm comes to rest


def spring_parameters(
    options: ComplianceOptions, arm: Arm, calibration: Calibration
) -> dict[str, Any]:
    """A Cartesian spring at the tool frame's starting pose, damped with D = 2 √(K m)."""
    held = {"arm": "whole_arm", "tool": "tool_only"}[options.gravity_compensation]
    stiffness = np.repeat([options.stiffness_N_m, options.stiffness_Nm_rad], 3)
    return impedance_parameters(calibration, arm.urdf_text, held) | {
        "joint.damping": [_JOINT_DAMPING],
        "cartesian.frame": arm.tool_frame,
        "cartesian.stiffness": stiffness.tolist(),
        "cartesian.damping": (2 * np.sqrt(stiffness * np.repeat(_APPARENT_INERTIA, 3))).tolist(),
        "limits.force_N": options.max_force_N,
        "limits.moment_Nm": options.max_torque_Nm,
        "limits.speed_m_s": options.max_speed_m_s,
        "heartbeat_timeout_s": options.heartbeat_timeout_s,
        "stop_on_fault": True,
    }
