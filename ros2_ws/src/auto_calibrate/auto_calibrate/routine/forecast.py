"""What can be said of the tool and of a planned route before anything moves."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner import TourOptions
from auto_calibrate.routine.guard import Excitation
from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import RunError
from ft_payload_estimator import Calibration, Finding, FitOptions
from ft_payload_estimator.arrays import Floats

GAIN_AND_BIAS = 0.1  # of the weight
ASSUMED_LEVER_M = 0.15  # along the sensor's z axis, where the first reading cannot show it


def with_expected_tool(
    options: TourOptions, fit: FitOptions, previous: Calibration | None
) -> TourOptions:
    """What the user has not said of the tool comes from its last calibration, or the preset."""
    if previous:
        mass_kg, com_m = abs(previous.total_mass_kg), previous.total_com_m
    elif fit.preset_mass_kg:
        mass_kg, com_m = fit.preset_mass_kg, np.array(fit.preset_com_m)
    else:
        return options
    default = TourOptions()
    if options.expected_mass_kg == default.expected_mass_kg:
        options = replace(options, expected_mass_kg=max(mass_kg, 0.01))
    if options.expected_lever_m == default.expected_lever_m:
        options = replace(options, expected_lever_m=min(float(np.linalg.norm(com_m)), 1.0))
    return options


def require_range(
    reading: Floats, moves: list[Excitation], options: GuardOptions, *, tares: bool
) -> None:
    """Raise RunError if a tool that weighs what the first ``reading`` shows would overload."""
    directions = np.vstack([move.directions for move in moves])
    along_N = float(reading[:3] @ directions[0])
    weight_N, bias_N = abs(along_N), float(np.linalg.norm(reading[:3] - along_N * directions[0]))
    inertia = max((move.accelerations @ [1.0, ASSUMED_LEVER_M]).max() for move in moves)
    share = 1.0
    if tares:  # the sensor then reads the change of gravity, which can be twice the weight
        share, bias_N = np.linalg.norm(directions - directions[0], axis=1).max(), 0.0
    force_N = bias_N + weight_N * (share + inertia + GAIN_AND_BIAS)
    sine = np.linalg.norm(directions[:, :2], axis=1).max()
    torque_Nm = weight_N * ASSUMED_LEVER_M * (sine + inertia)
    # A limit that the user has lowered says that the tool's lever is shorter than we assume.
    if force_N > options.max_force_N or (
        torque_Nm > options.max_torque_Nm >= GuardOptions().max_torque_Nm
    ):
        message = (
            f"The sensor reads {weight_N:.0f} N along gravity. A tool of that weight can reach "
            f"{force_N:.0f} N on the way, and {torque_Nm:.0f} N·m if its centre is "
            f"{ASSUMED_LEVER_M:g} m out; the limits are {options.max_force_N:g} N and "
            f"{options.max_torque_Nm:g} N·m."
        )
        advice = (
            "Raise max_force_N and max_torque_Nm within the sensor's rating. If the reading is "
            "mostly bias, zero the sensor first."
        )
        raise RunError(Finding("tool_too_heavy", message, advice))
