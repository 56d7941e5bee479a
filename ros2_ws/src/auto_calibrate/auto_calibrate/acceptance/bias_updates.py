"""A new bias for the active calibration, from a check's few poses or from one pose at rest."""

from dataclasses import replace

import numpy as np

from auto_calibrate.acceptance.gates import GateOptions, tool_change
from auto_calibrate.store import Lineage, timestamp
from ft_payload_estimator import Calibration, Finding, Samples
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import MotionLog, pose_means, rank
from ft_payload_estimator.model import fit_rigid, specific_force, stated_error
from ft_payload_estimator.signals import magnitudes

# A check's pose may be off by this much (N, N·m), plus this many of the fit's own RMS errors.
CHECK_FLOOR = np.array([0.5, 0.03])
CHECK_RMS_ERRORS = 5.0


def from_check(
    samples: Samples, active: Calibration, gates: GateOptions
) -> tuple[Calibration, list[Finding], dict[str, float]]:
    """Is it still this tool? Then the few poses also give the bias, however far it has moved.

    A check that has replayed a sweep gives its log in place of poses.

    Returns:
        The calibration with that bias, what speaks against it, and `Record.measured`.
    """
    if samples.position is None:
        poses = pose_means(samples)
        gravity = active.affine().gravity(poses.orientation)
    else:
        poses, gravity = _as_poses(samples, active)
    lineage = replace(
        Lineage.of(active), bias_moved_N=0.0, bias_moved_Nm=0.0, checked_time=timestamp()
    )
    calibration = lineage.onto(active.rebiased(poses))
    return calibration, *_compare(calibration, poses, gravity, gates)


def from_rest(
    samples: Samples, active: Calibration, gates: GateOptions, accept_change: bool
) -> tuple[Calibration, list[Finding]]:
    """Take the bias from one pose. A touch looks the same, so the sum of updates is bounded."""
    calibration, lineage = active.rebiased(samples), Lineage.of(active)
    if not active.bias_valid:  # there is nothing to compare with
        return calibration, []
    step_N, step_Nm = bias_step(active, samples)
    found = []
    if not within_bias_bound(active, (step_N, step_Nm), gates):
        message = (
            f"The reading at rest is off by {step_N:.2f} N and {step_Nm:.3f} N·m, after updates "
            f"of {lineage.bias_moved_N:.2f} N and {lineage.bias_moved_Nm:.3f} N·m; in sum "
            f"{gates.max_bias_change_N:g} N and {gates.max_bias_change_Nm:g} N·m are allowed."
        )
        advice = "Run a check: only several poses tell a new bias from a touch or another tool."
        found.append(Finding("bias_jump", message, advice, blocking=not accept_change))
    lineage = replace(
        lineage,
        bias_moved_N=lineage.bias_moved_N + step_N,
        bias_moved_Nm=lineage.bias_moved_Nm + step_Nm,
    )
    return lineage.onto(calibration), found


def bias_step(calibration: Calibration, samples: Samples) -> tuple[float, float]:
    """How far, in N and N·m, readings at rest lie from what ``calibration`` expects."""
    external = calibration.compensate(samples.wrench, samples.orientation)
    force, torque = magnitudes(external.mean(axis=0))
    return float(force), float(torque)


def within_bias_bound(active: Calibration, step: tuple[float, float], gates: GateOptions) -> bool:
    """May the bias move by ``step`` more without a multi-pose run?"""
    lineage = Lineage.of(active)
    return (
        lineage.bias_moved_N + step[0] <= gates.max_bias_change_N
        and lineage.bias_moved_Nm + step[1] <= gates.max_bias_change_Nm
    )


def _as_poses(samples: Samples, active: Calibration) -> tuple[Samples, Floats]:
    """A sweep's windows as poses at rest, each with what ``active`` leaves of its wrench.

    With them comes gravity less the acceleration of the tool's centre, (n, 3) in m/s².
    """
    log, delay_s, model = MotionLog(samples), active.wrench_delay_s or 0.0, active.affine()
    known = log.known(delay_s)
    gravity, terms, left = (rows[known] for rows in log.left_by(active))
    orientation = log.trajectory.at(log.t[known] - delay_s, model).orientation
    felt = gravity + terms @ specific_force(active.total_com_m).T
    return Samples(replace(model, bias=model.bias + left).raw(orientation), orientation), felt


def _compare(
    calibration: Calibration, poses: Samples, gravity: Floats, gates: GateOptions
) -> tuple[list[Finding], dict[str, float]]:
    """Fit a rigid load to what ``calibration`` leaves at ``poses``: it is the tool's change."""
    if rank(gravity / calibration.conventions.gravity) < 10:
        message = "The check reached fewer than three distinct poses."
        return [Finding("poor_poses", message, "Make a full run.", blocking=True)], {}
    # Fitting what is left, and not the readings, keeps the sensor's gain errors out of it.
    residuals = calibration.compensate(poses.wrench, poses.orientation)
    extra = fit_rigid(gravity, residuals)
    limits = CHECK_FLOOR + CHECK_RMS_ERRORS * stated_error(calibration)
    # Each pose against the bias that the others give, so that it cannot hide part of its error.
    worst = magnitudes(residuals).max(axis=0) * len(poses) / (len(poses) - 1)
    unexplained = magnitudes(residuals - extra.wrench(gravity)).max(axis=0)
    mass_kg = calibration.total_mass_kg + extra.mass
    moment_kgm = calibration.total_mass_kg * calibration.total_com_m + extra.moment
    measured = {"worst_force_N": float(worst[0]), "worst_torque_Nm": float(worst[1])}
    if (unexplained <= limits + 0.1 * worst).all():  # else no tool explains the poses
        measured["mass_kg"] = float(mass_kg)
        for changed in tool_change(calibration, mass_kg, moment_kgm, gates):
            advice = "If the change is intended, make a supervised full run with accept_change."
            return [replace(changed, advice=f"{changed.advice} {advice}")], measured
    if (worst <= limits).all():
        return [], measured
    message = (
        f"A pose is off by {worst[0]:.2f} N and {worst[1]:.3f} N·m, where {limits[0]:.2f} N and "
        f"{limits[1]:.3f} N·m are allowed."
    )
    return [
        Finding("check_disagrees", message, "Look for a cable, then make a full run.", True)
    ], measured
