"""From samples to a calibration."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis import (
    UNKNOWN_PRESET,
    Diagnosis,
    diagnose,
    input_findings,
    model_findings,
    pose_findings,
    tool_findings,
)
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions, held_out, judge, pose_means, pose_numbers
from ft_payload_estimator.fitting.to_calibration import rejected, to_calibration
from ft_payload_estimator.model import Calibration, Samples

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
    calibration = _fit(samples, options)
    findings = calibration.findings + (UNKNOWN_PRESET,) * options.preset_is_unknown
    return replace(calibration, findings=tuple(sorted(findings, key=lambda f: not f.blocking)))


def _fit(samples: Samples, options: FitOptions) -> Calibration:
    poses = _poses(samples)
    fitted = np.ones(len(poses), bool) if poses.validation is None else ~poses.validation
    if unusable := input_findings(poses, fitted, options):
        return rejected(poses, fitted, options, unusable)

    diagnosis = diagnose(poses, fitted, options)
    if diagnosis.refusal:
        return rejected(poses, fitted, options, diagnosis.refusal)

    calibration, residuals = _calibrate(diagnosis, poses, fitted, options)
    findings = diagnosis.findings
    if not fitted.all():
        verdict = judge(calibration, poses[~fitted], residuals[~fitted])
        if verdict.accepted and calibration.accepted and options.model == "auto":
            calibration, _ = _calibrate(diagnosis, poses, np.ones(len(poses), bool), options)
        else:
            pooled = held_out(verdict.residuals, calibration.held_out)
            calibration = replace(calibration, held_out=pooled)
        findings += verdict.findings
    return replace(calibration, findings=findings + calibration.findings)


def _poses(samples: Samples) -> Samples:
    poses = pose_means(samples)
    if len(poses) > MOST_POSES:
        poses = poses[np.linspace(0, len(poses) - 1, MOST_POSES).round().astype(int)]
    if (largest := np.abs(poses.wrench).max()) > _LARGEST_READING:
        problem = f"a wrench of {largest:.3g} is no sensor's reading"
        raise InputError(problem, advice="Check which columns hold the force and the torque.")
    return poses


def _calibrate(
    diagnosis: Diagnosis, poses: Samples, offered: Bools, options: FitOptions
) -> tuple[Calibration, Floats]:
    """The calibration from the usable poses among those ``offered``, and residuals at all poses."""
    conventions, used = diagnosis.conventions, diagnosis.usable(offered)
    findings = pose_findings(diagnosis.model.readings.directions[used])
    if any(finding.blocking for finding in findings):
        calibration = rejected(poses, used, replace(options, **vars(conventions)), findings)
        return calibration, calibration.compensate(poses.wrench, poses.orientation)

    model, transient = diagnosis.refit(offered)
    estimate = to_calibration(model, transient, conventions, options)
    calibration, mass_kg = estimate.calibration, estimate.calibration.total_mass_kg
    findings += tool_findings(mass_kg, estimate.width_kg, estimate.has_com, options)
    findings += model_findings(model, conventions, options)
    left_out = pose_numbers(poses)[offered & ~used].tolist()
    figures = {**calibration.diagnostics, "left_out": left_out}
    return replace(calibration, diagnostics=figures, findings=tuple(findings)), estimate.residuals
