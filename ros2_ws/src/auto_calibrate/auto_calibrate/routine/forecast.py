"""What can be said of the tool and of a planned route before anything moves."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner import TourOptions, expected_of_sweep
from auto_calibrate.routine.guard import Excitation, GuardedLoop
from auto_calibrate.routine.job import Job
from auto_calibrate.routine.route import Route
from auto_calibrate.routine.settings import GuardOptions, Settings
from auto_calibrate.routine.stops import RunError
from ft_payload_estimator import Calibration, Finding, FitOptions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import NoiseFloor

TYPICAL_SETTLING_S = 0.7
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
    inertia = previous.inertia_com_kgm2 if previous else None
    if inertia is not None and options.expected_gyration_m == default.expected_gyration_m:
        gyration_m = np.sqrt(inertia[:3].max() / options.expected_mass_kg)
        options = replace(options, expected_gyration_m=float(gyration_m.clip(0.001, 5.0)))
    return options


def forecast(
    loop: GuardedLoop, route: Route, noise: NoiseFloor, settings: Settings, job: Job
) -> dict[str, object]:
    """Entries for `RunResult.checks`. Raises RunError if the tool may overload the sensor."""
    moving_s = sum(leg.trajectory.duration_s for leg in route.legs)
    resting_s = route.poses * (TYPICAL_SETTLING_S + noise.window_s)
    checks: dict[str, object] = {"expected_duration_s": round(moving_s + resting_s, 1)}
    cell = loop.cell
    trajectories = [leg.trajectory for leg in route.legs if leg.trajectory.moves]
    moves = [Excitation.of(cell.arm.chain, t, cell.gravity_base) for t in trajectories]
    if not moves:
        return checks
    weight_N = settings.tour.expected_mass_kg * settings.fit.gravity
    checks["noticed_push_N"] = loop.contact_model.forecast(moves, weight_N)
    if job.previous is None:
        reading = loop.at_rest().wrench.mean(axis=0)
        tares = cell.tare is not None and job.mode == "full"
        require_range(reading, moves, settings.guard, tares=tares)
    if job.dry_run and (sweep := route.sweep) is not None:  # it costs a fit
        block_s = sweep.times[1]
        checks["expected_of_sweep"] = expected_of_sweep(
            cell.arm.chain,
            sweep.times,
            sweep.positions,
            cell.arm.limits,
            noise.change * np.sqrt(noise.window_s / block_s / 12),  # change² is 12 σ² / rows
            settings.tour,
            settings.fit,
        )
    return checks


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
