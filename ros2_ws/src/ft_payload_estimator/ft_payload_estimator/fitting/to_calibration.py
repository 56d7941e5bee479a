"""A fitted model as a calibration: the best rigid description, and what remains on top."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis import LONGEST_LEVER_M, NEAR_ZERO_KG, tool_findings
from ft_payload_estimator.estimation import (
    UNKNOWN_COM_M,
    FitOptions,
    Model,
    Readings,
    information,
    intervals,
    preset_load,
)
from ft_payload_estimator.model import (
    Calibration,
    Conventions,
    Corrections,
    Precompensated,
    Rigid,
    fit_rigid,
    rigid_design,
    rigid_load,
    rms,
)
from ft_payload_estimator.version import __version__

_FEWEST_TO_LEAVE_ONE_OUT = 5
_LIGHTEST_KG = 0.002


def described(
    model: Model, passing: Floats, conventions: Conventions, options: FitOptions
) -> tuple[Calibration, Floats]:
    """The calibration, and its residuals (n, 6) at every pose at that pose's own time.

    ``passing`` (n, 6) is the part of the readings that is gone by the run's end.
    """
    readings, used = model.readings, model.used
    shift: Floats = np.zeros(3)
    residuals: Floats
    leverage: Floats
    if options.model == "rigid":
        rigid = fit_rigid(readings.gravity[used], readings.wrench[used])
        residuals = readings.wrench - rigid.wrench(readings.gravity)
        design = rigid_design(readings.gravity[used])
        flat = design.reshape(-1, 10)
        leverage = design @ np.linalg.pinv(flat.T @ flat) @ design.swapaxes(1, 2)
        load, bias = rigid.load, rigid.bias
    else:
        rigid = fit_rigid(readings.gravity[used], (readings.wrench - passing)[used])
        residuals, design = model.residuals, model.regression.design[used]
        leverage = design @ model.posterior.covariance @ design.swapaxes(1, 2)
        leverage /= model.posterior.scales.noise
        load, bias = model.load, model.point.rigid.bias
        shift = model.gravity_base - readings.gravity_base

    ci95, width_kg = intervals(model, rigid, options.gain_tolerance)
    calibration = plain(readings, used, rigid, residuals, conventions, options, width_kg)
    has_com = _has_com(rigid.mass, rigid.moment, width_kg)
    stated = replace(calibration, corrections=None).affine()
    corrections = Corrections(shift, load - preset_load(options) - stated.load, bias - stated.bias)
    needed = options.model == "auto" or calibration.corrections is not None
    calibration = replace(
        calibration,
        ci95=ci95 if has_com else replace(ci95, com_sensor_m=np.full(3, UNKNOWN_COM_M)),
        corrections=corrections if needed else None,
        findings=tuple(tool_findings(rigid.mass, width_kg, has_com, options)),
        held_out=_leave_one_out(residuals[used], leverage),
    )
    return calibration, residuals


def plain(
    readings: Readings,
    used: Bools,
    rigid: Rigid,
    residuals: Floats,
    conventions: Conventions,
    options: FitOptions,
    width_kg: float = 0.0,
) -> Calibration:
    """The values and diagnostics of ``rigid``, whose mass is known to ±``width_kg``."""
    preset = options.preset_mass_kg
    mass, moment = rigid.mass - preset, rigid.moment - preset * np.array(options.preset_com_m)
    com, bias, corrections = _com(mass, moment, width_kg), rigid.bias, None
    if not _has_com(mass, moment, width_kg) and used.any():
        # A first moment without a mass has no centre, but still has its torque.
        load = rigid_load(0.0, moment)
        mean = load @ readings.gravity[used].mean(axis=0)
        bias, corrections = bias + mean, Corrections(load=load, offset=-mean)
    directions = readings.gravity[used] / readings.g
    force_rmse, torque_rmse = rms(residuals[used] if used.any() else residuals)
    total_com = _com(rigid.mass, rigid.moment, width_kg)
    return Calibration(
        mass,
        com,
        bias[:3],
        bias[3:],
        diagnostics={
            "rank": information.rank(directions),
            "required_rank": information.REQUIRED_RANK,
            "condition_number": information.condition_number(directions, readings.g),
            "force_rmse_N": force_rmse,
            "torque_rmse_Nm": torque_rmse,
            "model": options.model,
            "poses": int(used.sum()),
            "left_out": [],
        },
        conventions=conventions,
        corrections=corrections,
        precompensated=Precompensated(preset, np.array(options.preset_com_m), total_com)
        if preset
        else None,
        provenance={
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "gravity_base": list(conventions.gravity_base),
            "gain_tolerance": options.gain_tolerance,
            "version": __version__,
        },
    )


def _has_com(mass: float, moment: Floats, width_kg: float) -> bool:
    near = abs(mass) > NEAR_ZERO_KG or np.linalg.norm(moment) < LONGEST_LEVER_M * abs(mass) / 3
    return bool(abs(mass) > 2.0 * width_kg + _LIGHTEST_KG and near)


def _com(mass: float, moment: Floats, width_kg: float) -> Floats:
    return moment / mass if _has_com(mass, moment, width_kg) else np.zeros(3)


def _leave_one_out(residuals: Floats, leverage: Floats) -> dict[str, object]:
    """Each pose's error had it been left out, with the shrinkage unchanged."""
    if len(residuals) < _FEWEST_TO_LEAVE_ONE_OUT:
        return {}
    errors = np.linalg.pinv(np.eye(6) - leverage, 1e-9) @ residuals[:, :, None]
    return held_out(errors[:, :, 0], "leave_one_out")


def held_out(errors: Floats, method: str) -> dict[str, object]:
    """The plain values of `Calibration.held_out` for (n, 6) errors."""
    force, torque = rms(errors)
    return {"force_rmse_N": force, "torque_rmse_Nm": torque, "poses": len(errors), "method": method}
