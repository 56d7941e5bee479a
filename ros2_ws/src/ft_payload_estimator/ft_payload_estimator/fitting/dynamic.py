"""From a log in motion to a calibration."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import (
    MOST_POSES_FOR_WINDOWS,
    NARROW_ORIENTATIONS,
    NEAR_ZERO_KG,
    axis_findings,
    channel_findings,
    diagnose,
    disturbed_findings,
    excitation_findings,
    frozen_findings,
    held_out_findings,
    input_findings,
    mismatch_findings,
    model_findings,
    pose_findings,
    precision_findings,
    shows_drift,
    tool_findings,
)
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import (
    FitOptions,
    MotionLog,
    MotionModel,
    fit_motion,
    motion_errors,
)
from ft_payload_estimator.fitting.dynamic_calibration import dynamic_estimate
from ft_payload_estimator.fitting.to_calibration import rejected
from ft_payload_estimator.model import Affine, Calibration, Finding, Samples, specific_force

_POSES = MOST_POSES_FOR_WINDOWS  # among more, a pull that comes and goes is not looked for
_MOST_SETUPS = 3


def fit_dynamic(samples: Samples, options: FitOptions) -> Calibration:
    """As `fit`, with the tool's inertia and the wrench's delay.

    Raises:
        InputError: The samples are no log in motion, or the options do not suit them.
    """
    if options.preset_is_unknown:
        raise InputError(
            "the sensor subtracts a payload's weight, but the whole tool's inertia acts on it",
            advice="State it as preset_mass_kg and preset_com_m, or use the static model.",
        )
    log, static = MotionLog(samples), replace(options, model="auto")
    model, findings = None, channel_findings(samples)
    if not findings:
        model, findings = _diagnosed(log, static)
    if model is None:
        rows = samples[np.linspace(0, len(samples) - 1, _POSES).astype(int)]
        return rejected(rows, np.ones(_POSES, bool), static, findings)

    errors = motion_errors(model)
    estimate = dynamic_estimate(model, errors)
    calibration = estimate.calibration
    findings += mismatch_findings(model) + disturbed_findings(model, findings)
    findings += held_out_findings(model, errors) or precision_findings(
        calibration.total_mass_kg, errors.width_kg
    )
    findings += tool_findings(calibration, estimate.width_kg, estimate.has_com, options)
    calibration = replace(calibration, findings=(*findings, *calibration.findings))
    if calibration.accepted:
        return calibration
    findings += frozen_findings(samples)
    # A fit that failed says nothing of the inertia, nor of what the motion lacks for it.
    return replace(
        calibration,
        findings=tuple(sorted(findings, key=lambda finding: not finding.blocking)),
        inertia_com_kgm2=None,
        partial_inertia_kgm2={},
    )


def _diagnosed(log: MotionLog, options: FitOptions) -> tuple[MotionModel | None, list[Finding]]:
    """The model under the set-up that may be used, if any may; and the static diagnosis.

    That diagnosis is given poses from which the inertial load was taken. This load depends on the
    set-up, so the two are found in turn.
    """
    conventions = options.conventions
    means = log.means(0.0, conventions, options)
    gravity = means.sensor_R_base @ conventions.gravity_base
    if poor := excitation_findings(gravity - means.terms[:, :3], conventions.gravity):
        return None, poor
    model = fit_motion(log, conventions, options)
    if means.wrench[:, :3].std(axis=0).sum() < NEAR_ZERO_KG * gravity.std(axis=0).sum():
        return model, []  # without a weight, any set-up explains the sensor's own errors
    if any(f.blocking for f in pose_findings(gravity[model.used] / conventions.gravity)):
        return model, [NARROW_ORIENTATIONS, *axis_findings(model)]
    whole = options  # the poses hold the whole tool: the motion has settled what a sign leaves open
    if options.preset_mass_kg:
        whole = replace(options, preset_mass_kg=0.0, preset_com_m=(0, 0, 0), preset_is_zero=True)
    for _ in range(_MOST_SETUPS):
        poses = _poses_at_rest(model)
        everyone = np.ones(len(poses), bool)
        if unusable := input_findings(poses, poses, everyone, whole):
            return None, unusable
        diagnosis = diagnose(poses, everyone, whole)
        if diagnosis.setups[0] == model.conventions:
            break
        model = fit_motion(log, diagnosis.setups[0], options)
    findings = [f for f in diagnosis.findings if f.code != "outlier_pose"]
    if diagnosis.extent != "values":
        return None, findings + mismatch_findings(model)
    if pulls := [d.poses for d in diagnosis.disturbances if d.kind == "pull" and d.is_brief]:
        assert poses.t is not None
        pulled = np.interp(log.t, poses.t, np.any(pulls, axis=0)) > 0
        model = fit_motion(log, model.conventions, options, without=pulled)
    findings += model_findings(diagnosis.model, model.conventions, whole)
    return model, [f for f in findings if f.code != "drift" or shows_drift(model)]


def _poses_at_rest(model: MotionModel) -> Samples:
    """Some of the windows as poses, with what the driver would have reported there at rest."""
    log, frames, point = model.log, Affine.of(model.conventions), model.point
    rows = np.flatnonzero(model.used)
    rows = np.unique(rows[np.linspace(0, len(rows) - 1, _POSES).round().astype(int)])
    orientation = log.trajectory.at(log.t[rows] - point.delay_s, frames).orientation
    means = model.means
    smoothed: Floats = means.sensor_R_base @ model.gravity_base
    felt = (smoothed + means.terms @ specific_force(point.centre + point.origin).T)[rows]
    wrench = (means.wrench - model.effect("inertia", "response", "felt"))[
        rows
    ] - felt @ model.load.T
    tilted = replace(frames, gravity_base=model.gravity_base)
    wrench += tilted.gravity(orientation) @ model.load.T
    driver = replace(frames, bias=wrench)
    names = np.array([f"at {seconds:.1f} s" for seconds in log.seconds[rows]], object)
    return Samples(driver.raw(orientation), orientation, log.t[rows], rows + 1, name=names)
