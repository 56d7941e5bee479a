"""From samples to a calibration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis import (
    PUSHES,
    UNKNOWN_PRESET,
    Diagnosis,
    Push,
    diagnose,
    input_findings,
    judge_pushes,
    model_findings,
    pose_findings,
    pushes_alike,
    tool_findings,
    without_consequences,
)
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import (
    REQUIRED_RANK,
    FitOptions,
    held_out,
    judge,
    motion_findings,
    pose_means,
    pose_numbers,
    rank,
)
from ft_payload_estimator.fitting.dynamic import fit_dynamic
from ft_payload_estimator.fitting.to_calibration import rejected, to_calibration
from ft_payload_estimator.model import Calibration, Samples

MOST_POSES = 500
_LARGEST_READING = 1e9


def fit(samples: Samples, options: FitOptions | None = None) -> Calibration:
    """Calibrate. A wrong set-up or too few poses gives blocking findings, not an exception.

    Validation rows are first judged by a fit that has not seen them. If they pass, the ``auto``
    model then uses them too. Of more than 500 poses, 500 are used, evenly spaced. The
    ``dynamic`` model takes a continuous log with positions instead of poses.

    Raises:
        InputError: There is no still pose, or the options do not suit the samples.
    """
    options = options or FitOptions()
    if options.model == "dynamic":
        _check_readings(samples)
        return fit_dynamic(samples, options)
    means = pose_means(samples)
    calibration = _fit(samples, means, options)
    findings = [*calibration.findings, *motion_findings(means)]
    findings += [UNKNOWN_PRESET] * options.preset_is_unknown
    return replace(calibration, findings=tuple(sorted(findings, key=lambda f: not f.blocking)))


def settle_by_pushes(
    samples: Samples,
    options: FitOptions,
    pushes: Sequence[Push],
    directions: Sequence[str] = PUSHES,
    point_m: Sequence[float] | None = None,
) -> FitOptions:
    """``options`` with the one set-up that fits both the poses and the pushes, if there is one.

    Without ``point_m``, a set-up that puts the pushes behind the sensor is not taken: its torques
    may be reversed.
    """
    poses, fitted = _selected(pose_means(samples))
    if input_findings(samples, poses, fitted, options):
        return options
    setups = diagnose(poses, fitted, options).setups
    tests = [(setup, judge_pushes(setup, pushes, directions, point_m)) for setup in setups]
    anywhere = point_m is not None or options.sensor_compensates  # a UR's frame is at its TCP
    confirmed = [setup for setup, test in tests if test.passed and (anywhere or test.in_front)]
    if confirmed and pushes_alike(confirmed, poses, in_base_only=True):
        return replace(options, **vars(confirmed[0]))
    return options


def _fit(samples: Samples, means: Samples, options: FitOptions) -> Calibration:
    poses, fitted = _selected(means)
    if unusable := input_findings(samples, poses, fitted, options):
        return rejected(poses, fitted, options, unusable)

    diagnosis = diagnose(poses, fitted, options)
    if diagnosis.extent == "none":
        return rejected(poses, fitted, options, diagnosis.findings)

    calibration, residuals = _calibrate(diagnosis, poses, fitted, options)
    findings = diagnosis.findings
    if diagnosis.extent == "findings":
        return rejected(poses, fitted, options, findings + calibration.findings)
    if not fitted.all():
        verdict = judge(calibration, poses[~fitted], residuals[~fitted])
        if verdict.accepted and calibration.accepted and options.model == "auto":
            calibration, _ = _calibrate(diagnosis, poses, np.ones(len(poses), bool), options)
        else:
            pooled = held_out(verdict.residuals, calibration.held_out)
            calibration = replace(calibration, held_out=pooled)
        findings += verdict.findings
    return replace(calibration, findings=findings + calibration.findings)


def _selected(poses: Samples) -> tuple[Samples, Bools]:
    """The poses to use, and which of them are not for validation."""
    if len(poses) > MOST_POSES:
        poses = poses[np.linspace(0, len(poses) - 1, MOST_POSES).round().astype(int)]
    _check_readings(poses)
    return poses, np.ones(len(poses), bool) if poses.validation is None else ~poses.validation


def _check_readings(samples: Samples) -> None:
    if (largest := np.abs(samples.wrench).max(initial=0.0)) > _LARGEST_READING:
        problem = f"a wrench of {largest:.3g} is no sensor's reading"
        raise InputError(problem, advice="Check which columns hold the force and the torque.")


def _calibrate(
    diagnosis: Diagnosis, poses: Samples, offered: Bools, options: FitOptions
) -> tuple[Calibration, Floats]:
    """The calibration from the usable poses among those ``offered``, and residuals at all poses."""
    conventions, used = diagnosis.setups[0], diagnosis.usable(offered)
    directions = diagnosis.model.readings.directions[used]
    findings = pose_findings(directions)
    if rank(directions) < REQUIRED_RANK:
        calibration = rejected(poses, used, replace(options, **vars(conventions)), findings)
        return calibration, calibration.compensate(poses.wrench, poses.orientation)

    model, transient = diagnosis.refit(offered)
    estimate = to_calibration(model, transient, conventions, options)
    calibration = estimate.calibration
    findings += model_findings(model, conventions, options)
    findings += tool_findings(calibration, estimate.width_kg, estimate.has_com, options)
    findings = without_consequences(findings, diagnosis.findings)
    left_out = pose_numbers(poses)[offered & ~used].tolist()
    figures = {**calibration.diagnostics, "left_out": left_out}
    return replace(calibration, diagnostics=figures, findings=tuple(findings)), estimate.residuals
