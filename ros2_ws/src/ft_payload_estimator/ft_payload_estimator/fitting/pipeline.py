"""From samples to a calibration."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis import (
    Diagnosis,
    diagnose,
    input_findings,
    model_findings,
    pose_findings,
)
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import (
    FitOptions,
    Readings,
    judged,
    pose_means,
    pose_numbers,
)
from ft_payload_estimator.fitting.to_calibration import described, held_out, plain
from ft_payload_estimator.model import Calibration, Finding, Samples, fit_rigid

MOST_POSES = 500
_LARGEST_READING = 1e9


def fit(samples: Samples, options: FitOptions | None = None) -> Calibration:
    """Calibrate. A wrong set-up or too few poses gives blocking findings, not an exception.

    Validation rows are first judged by a fit that has not seen them. If they pass, the ``auto``
    model then uses them too. Of more than 500 poses, 500 are used, evenly spaced.

    Raises:
        InputError: There is no still pose, or the options do not suit the samples.
    """
    options = options or FitOptions()
    poses = pose_means(samples)
    if len(poses) > MOST_POSES:
        poses = poses[np.linspace(0, len(poses) - 1, MOST_POSES).round().astype(int)]
    if np.abs(poses.wrench).max() > _LARGEST_READING:
        problem = f"a wrench of {np.abs(poses.wrench).max():.3g} is no sensor's reading"
        raise InputError(problem, advice="Check which columns hold the force and the torque.")
    fitted = np.ones(len(poses), bool) if poses.validation is None else ~poses.validation

    readings = Readings.of(poses, options, options)
    if unusable := input_findings(poses, fitted, options):
        return _refused(readings, fitted, options, unusable)
    found = diagnose(poses, fitted, options)
    if found.refusal:
        return _refused(readings, fitted, options, list(found.refusal))
    calibration = _validated(found, poses, fitted, options)
    findings = sorted((*found.findings, *calibration.findings), key=lambda f: not f.blocking)
    return replace(calibration, findings=tuple(findings))


def _blocks(findings: list[Finding]) -> bool:
    return any(finding.blocking for finding in findings)


def _refused(
    readings: Readings, used: Bools, options: FitOptions, findings: list[Finding]
) -> Calibration:
    """The rigid fit of the data as stated, for the record."""
    rows = used if used.any() else ~used
    rigid = fit_rigid(readings.gravity[rows], readings.wrench[rows])
    residuals = readings.wrench - rigid.wrench(readings.gravity)
    rigidly = replace(options, model="rigid")
    calibration = plain(readings, used, rigid, residuals, options.conventions, rigidly)
    return replace(calibration, findings=tuple(findings))


def _validated(found: Diagnosis, poses: Samples, fitted: Bools, options: FitOptions) -> Calibration:
    calibration, residuals = _calibration(found, poses, fitted, options)
    if fitted.all():
        return calibration
    verdict = judged(calibration, poses[~fitted], residuals[~fitted])
    if verdict.accepted and calibration.accepted and options.model == "auto":
        calibration, _ = _calibration(found, poses, np.ones(len(poses), bool), options)
    return replace(
        calibration,
        findings=(*verdict.findings, *calibration.findings),
        held_out=held_out(verdict.residuals, "validation_poses"),
    )


def _calibration(
    found: Diagnosis, poses: Samples, offered: Bools, options: FitOptions
) -> tuple[Calibration, Floats]:
    """From the poses ``offered``, less the spoiled ones; and the residuals at all poses."""
    readings, used = found.model.readings, found.usable(offered)
    poor = pose_findings(readings.gravity[used] / readings.g)
    if _blocks(poor):
        refused = _refused(readings, used, replace(options, **vars(found.conventions)), poor)
        return refused, refused.compensate(poses.wrench, poses.orientation)
    model, passing = found.refit(offered)
    calibration, residuals = described(model, passing, found.conventions, options)
    diagnostics = {
        **calibration.diagnostics,
        "left_out": pose_numbers(poses)[offered & ~used].tolist(),
    }
    findings = (*poor, *calibration.findings, *model_findings(model, found.conventions, options))
    return replace(calibration, diagnostics=diagnostics, findings=findings), residuals
