"""A model fitted in motion as a calibration, which claims only what the motion has shown."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import (
    DELAY_UNKNOWN,
    NEAR_ZERO_KG,
    inertia_findings,
    origin_findings,
)
from ft_payload_estimator.estimation import (
    DRIFTS,
    LASTING,
    UNKNOWN_COM_M,
    WINDOW_S,
    MotionErrors,
    MotionModel,
    PoseReadings,
    inertia_claim,
    preset_load,
)
from ft_payload_estimator.fitting.to_calibration import Estimate, has_centre, rigid_calibration
from ft_payload_estimator.model import INERTIA_ENTRIES, Calibration, Corrections, rms

_WIDEST_DELAY_S = (0.005, 0.015)  # between these, a third of the delay
_RIDGE = 0.003  # of the windows: their worth of belief that nothing is to be added


def dynamic_estimate(model: MotionModel, errors: MotionErrors) -> Estimate:
    """The calibration, with findings on what it lacks. Its errors are those of what it stores."""
    point, used, options = model.point, model.used, model.options
    gravity_base = np.array(model.conventions.gravity_base)
    readings = PoseReadings(
        model.means.wrench, model.specific, None, gravity_base, model.log.seconds
    )
    calibration = rigid_calibration(
        readings, used, point.rigid, model.residuals, model.conventions, options, errors.width_kg
    )
    has_com = has_centre(point.rigid.mass, point.rigid.moment, errors.width_kg)
    ci95 = errors.ci95 if has_com else replace(errors.ci95, com_sensor_m=np.full(3, UNKNOWN_COM_M))
    stated, (load, offset) = replace(calibration, corrections=None).affine(), _lasting(model)
    corrections = Corrections(
        model.gravity_base - gravity_base,
        model.load + load - preset_load(options) - stated.load,
        point.rigid.bias + offset - stated.bias,
    )
    calibration = _with_motion(
        replace(calibration, corrections=corrections, ci95=ci95), model, errors
    )

    residuals = _left_by(calibration, model)
    figures = {k: v for k, v in calibration.diagnostics.items() if k not in ("poses", "left_out")}
    seconds = round(float(used.sum()) * WINDOW_S / 2, 2)
    own, unseen = (
        dict(zip(("force_rmse_N", "torque_rmse_Nm"), rms(rows[used]), strict=True), seconds=seconds)
        for rows in (residuals, residuals + errors.unseen)
    )
    calibration = replace(
        calibration,
        diagnostics={**figures, **own, "model": "dynamic"},
        held_out={**unseen, "method": "leave_one_part_out"},
    )
    return Estimate(calibration, residuals, errors.width_kg, has_com)


def _with_motion(calibration: Calibration, model: MotionModel, errors: MotionErrors) -> Calibration:
    point, widths, delay_width = (
        model.point,
        errors.ci95.inertia_com_kgm2,
        errors.ci95.wrench_delay_s,
    )
    assert widths is not None and delay_width is not None and calibration.ci95 is not None
    claim = inertia_claim(point.inertia, widths, errors.inertia_covariance)
    whole, widest = claim.shown.all(), np.clip(abs(point.delay_s) / 3, *_WIDEST_DELAY_S)
    timed = delay_width < widest and abs(point.rigid.mass) > NEAR_ZERO_KG
    findings = origin_findings(point.origin, errors.origin_ci95_m) + inertia_findings(claim, widths)
    partial = {
        INERTIA_ENTRIES[i]: {"value": float(claim.entries[i]), "ci95": float(widths[i])}
        for i in np.flatnonzero(claim.shown)
    }
    return replace(
        calibration,
        inertia_com_kgm2=claim.entries if whole else None,
        partial_inertia_kgm2={} if whole else partial,
        wrench_delay_s=point.delay_s if timed else None,
        sensor_origin_m=point.origin,
        ci95=replace(
            calibration.ci95,
            inertia_com_kgm2=widths if whole else None,
            wrench_delay_s=delay_width if timed else None,
        ),
        findings=tuple(findings if timed else [*findings, DELAY_UNKNOWN]),
    )


def _lasting(model: MotionModel) -> tuple[Floats, Floats]:
    """The (6, 3) load and the (6,) offset that stand in best for the cable and the nonlinearity."""
    specific, lasting = model.specific[model.used], model.effect(*LASTING)[model.used]
    centred = specific - specific.mean(axis=0)
    ridge = _RIDGE * len(specific) * model.conventions.gravity**2 * np.eye(3)
    load = np.linalg.solve(centred.T @ centred + ridge, centred.T @ lasting).T
    return load, lasting.mean(axis=0) - load @ specific.mean(axis=0)


def _left_by(calibration: Calibration, model: MotionModel) -> Floats:
    """(n, 6) what ``calibration`` leaves of each window, with the bias of that window's time."""
    affine = calibration.affine()
    means = model.log.means(calibration.wrench_delay_s or 0.0, model.conventions, model.options)
    load = affine.load + preset_load(model.options)
    weight = means.sensor_R_base @ affine.gravity_base @ load.T + affine.bias
    inertial = means.terms @ calibration.inertial_load().T
    return np.asarray(means.wrench - weight - inertial - model.effect(*DRIFTS))
