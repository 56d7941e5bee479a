"""The stock admittance_controller's parameters for the modes admittance, guide and force."""

import math
from typing import Any

import numpy as np

from auto_calibrate.compliance.arm import Arm
from auto_calibrate.compliance.options import ComplianceOptions
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import stated_error

SPEED_SHARE = 0.8  # of a speed limit, at which the largest wrench or command moves the tool
_RESPONSE_S = 0.04  # M / D
_FILTER_S = 0.004  # contact with a stiffness k is stable while k × (all delays) < D
_PSEUDO_INVERSE_DAMPING = 0.005  # α: near a singularity, a joint turns by 1 / (2 √α) rad per m
_LEAST_PRESSING_DAMPING = 1000.0  # N·s/m: on 10 kN/m the force loop then crosses over at 10 rad/s
_HOLDING_RAD_S = 10.0  # the natural frequency of an axis that does not yield
_GUIDING = (20.0, 2.0)  # N and N·m, with which a hand moves the tool at full speed
_DEAD_BAND_FLOOR = (1.0, 0.1)  # N and N·m, for the bias that drifts after the calibration
_DEAD_BAND_SIGMAS = 4.0  # the norm of three normal errors passes 4 σ once in a thousand


def dead_band(calibration: Calibration) -> tuple[float, float]:
    """The force (N) and torque (N·m) that the calibration's own error may leave: floor + 4 σ.

    σ is the RMS error per axis at poses that the fit had not seen, or else at its own poses.
    """
    force, torque = stated_error(calibration).tolist()
    return (
        _DEAD_BAND_FLOOR[0] + _DEAD_BAND_SIGMAS * force,
        _DEAD_BAND_FLOOR[1] + _DEAD_BAND_SIGMAS * torque,
    )


def top_speeds(options: ComplianceOptions) -> Floats:
    """(2,) m/s and rad/s that a mode may ask of the tool, short of the limits that end it."""
    limits: Floats = np.array([options.max_speed_m_s, options.max_angular_speed_rad_s])
    return SPEED_SHARE * limits


def damping(options: ComplianceOptions) -> Floats:
    """(6,) D in N·s/m and N·m·s/rad. A wrench F moves a free tool at F / D.

    D is such that the `largest_wrench` stays within the speed limits.
    """
    linear, angular = largest_wrench(options) / top_speeds(options)
    if options.mode == "force":
        linear = max(linear, _LEAST_PRESSING_DAMPING)
    return np.repeat([linear, angular], 3)


def largest_wrench(options: ComplianceOptions) -> Floats:
    """(2,) the force (N) and torque (N·m) beyond which the tool yields no further or faster."""
    limits = np.array([options.max_force_N, options.max_torque_Nm])
    return np.minimum(limits, _GUIDING) if options.mode == "guide" else limits


def command_parameters(options: ComplianceOptions, calibration: Calibration) -> dict[str, Any]:
    """How the compensator makes the admittance's input from the external wrench."""
    force, torque = largest_wrench(options).tolist()
    values: dict[str, Any] = {"command.max_force_N": force, "command.max_torque_Nm": torque}
    if options.mode == "guide":
        values["command.dead_band_N"], values["command.dead_band_Nm"] = dead_band(calibration)
    if options.mode == "force":
        values |= {
            "set_point.force_N": options.force_N,
            "set_point.axis": options.force_direction.tolist(),
            "set_point.axis_frame": "output",
            "set_point.approach_force_N": options.approach_speed_m_s * float(damping(options)[0]),
        }
    return values


def admittance_parameters(options: ComplianceOptions, arm: Arm, sensor: str) -> dict[str, Any]:
    """The parameters of M ẍ + D ẋ + K x = F along the tool frame's axes, with F from ``sensor``.

    The controller's own damping is 2 ζ √(M K), which vanishes with the stiffness. So D is given as
    ``joint_damping`` = D / M, and ζ only adds what a stiff spring lacks of critical damping.
    """
    period_s = 1.0 / arm.update_rate_hz
    response_s = max(_RESPONSE_S, 2 * period_s)  # it integrates explicitly
    viscous = damping(options)
    mass = viscous * response_s
    yielding = np.array(options.selected_axes, dtype=bool)
    if options.mode == "force":
        yielding = np.append(options.force_direction != 0, [False] * 3)
    spring = np.repeat([options.stiffness_N_m, options.stiffness_Nm_rad], 3)
    stiffness = np.where(
        yielding, spring * (options.mode == "admittance"), mass * _HOLDING_RAD_S**2
    )
    critical = np.maximum(2 * np.sqrt(mass * stiffness), viscous)
    return {
        "joints": list(arm.joints),
        "command_interfaces": [arm.command_interface],
        # It would keep the velocity that it reads on activation as its reference.
        "state_interfaces": ["position"],
        "kinematics.plugin_name": "kinematics_interface_kdl/KinematicsInterfaceKDL",
        "kinematics.plugin_package": "kinematics_interface",
        "kinematics.base": arm.urdf.root,
        "kinematics.tip": arm.tool_frame,
        "kinematics.alpha": _PSEUDO_INVERSE_DAMPING,
        "ft_sensor.name": sensor,
        "ft_sensor.frame.id": arm.tool_frame,
        "ft_sensor.filter_coefficient": 1.0 - math.exp(-period_s / _FILTER_S),
        "control.frame.id": arm.tool_frame,
        "fixed_world_frame.frame.id": arm.urdf.root,
        "gravity_compensation.frame.id": arm.tool_frame,
        "gravity_compensation.CoG.pos": [0.0, 0.0, 0.0],
        "gravity_compensation.CoG.force": 0.0,
        "admittance.selected_axes": yielding.tolist(),
        "admittance.mass": mass.tolist(),
        "admittance.stiffness": stiffness.tolist(),
        "admittance.damping_ratio": (1.0 - viscous / critical).tolist(),
        "admittance.joint_damping": 1.0 / response_s,
    }
