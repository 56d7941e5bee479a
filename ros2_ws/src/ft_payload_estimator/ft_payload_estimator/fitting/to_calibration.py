"""A fitted model as a calibration: the best rigid description, and what remains on top."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis import LONGEST_LEVER_M, NEAR_ZERO_KG
from ft_payload_estimator.estimation import (
    CABLE,
    REQUIRED_RANK,
    UNKNOWN_COM_M,
    FitOptions,
    PoseReadings,
    SensorModel,
    affine_part,
    condition_number,
    fit_model,
    held_out,
    intervals,
    preset_load,
    rank,
    rigid_part,
)
from ft_payload_estimator.model import (
    Calibration,
    Conventions,
    Corrections,
    Finding,
    Precompensated,
    Provenance,
    Rigid,
    Samples,
    fit_rigid,
    rigid_load,
    rms,
)
from ft_payload_estimator.version import __version__

_LIGHTEST_KG = 0.002
_FEWEST_TO_LEAVE_ONE_OUT = 5


@dataclass(frozen=True, eq=False)
class Estimate:
    """A calibration without its findings, and what judging it takes.

    Attributes:
        residuals: (n, 6) at every pose, at that pose's own time.
        width_kg: The half-width of the mass's interval if the sensor's gains were exact.
        has_com: Whether the whole tool is heavy enough to have a centre of mass.
    """

    calibration: Calibration
    residuals: Floats
    width_kg: float
    has_com: bool


def to_calibration(
    model: SensorModel, transient: Floats, conventions: Conventions, options: FitOptions
) -> Estimate:
    """The rigid fit of the readings without cable and ``transient``, and the rest as corrections.

    ``transient`` (n, 6) is the part of the readings that is gone by the run's end.
    """
    readings, used, auto = model.readings, model.used, options.model == "auto"
    foreign = transient + model.effect(*CABLE) if auto else 0.0
    rigid = fit_rigid(readings.gravity[used], (readings.wrench - foreign)[used])
    part = affine_part(model) if auto else rigid_part(model)
    ci95, width_kg = intervals(model, rigid, options)
    calibration = rigid_calibration(
        readings, used, rigid, part.residuals, conventions, options, width_kg
    )
    has_com = has_centre(rigid.mass, rigid.moment, width_kg)
    stated = replace(calibration, corrections=None).affine()
    load = part.load - preset_load(options) - stated.load
    corrections = Corrections(part.shift, load, part.bias - stated.bias)
    calibration = replace(
        calibration,
        ci95=ci95 if has_com else replace(ci95, com_sensor_m=np.full(3, UNKNOWN_COM_M)),
        corrections=corrections if auto or np.abs(load).max() > 1e-9 else None,
        held_out=held_out(part.unseen[used], {}) if used.sum() >= _FEWEST_TO_LEAVE_ONE_OUT else {},
    )
    return Estimate(calibration, part.residuals, width_kg, has_com)


def rejected(
    poses: Samples, used: Bools, options: FitOptions, findings: Sequence[Finding]
) -> Calibration:
    """The rigid fit under the stated conventions, with intervals if the poses allow any."""
    readings, options = PoseReadings.of(poses, options, options), replace(options, model="rigid")
    if rank(readings.directions[used]) == REQUIRED_RANK:
        model, nothing = fit_model(readings, used), np.zeros(readings.wrench.shape)
        calibration = to_calibration(model, nothing, options.conventions, options).calibration
    else:
        rows = used if used.any() else ~used
        rigid = fit_rigid(readings.gravity[rows], readings.wrench[rows])
        residuals = readings.wrench - rigid.wrench(readings.gravity)
        calibration = rigid_calibration(
            readings, used, rigid, residuals, options.conventions, options, 0.0
        )
    return replace(calibration, findings=tuple(findings))


def rigid_calibration(
    readings: PoseReadings,
    used: Bools,
    rigid: Rigid,
    residuals: Floats,
    conventions: Conventions,
    options: FitOptions,
    width_kg: float,
) -> Calibration:
    """The values and diagnostics of ``rigid``, whose mass is known to ±``width_kg``."""
    preset = options.preset_mass_kg
    mass, moment = rigid.mass - preset, rigid.moment - preset * np.array(options.preset_com_m)
    com, bias, corrections = _com(mass, moment, width_kg), rigid.bias, None
    if not has_centre(mass, moment, width_kg) and used.any():
        # A first moment without a mass has no centre, but still has its torque.
        load = rigid_load(0.0, moment)
        mean = load @ readings.gravity[used].mean(axis=0)
        bias, corrections = bias + mean, Corrections(load=load, offset=-mean)
    directions = readings.directions[used]
    force_rmse, torque_rmse = rms(residuals[used] if used.any() else residuals)
    total_com = _com(rigid.mass, rigid.moment, width_kg)
    provenance = Provenance(
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        gravity_base=list(conventions.gravity_base),
        gain_tolerance=options.gain_tolerance,
        version=__version__,
    )
    if options.wrench_gain_tolerance:
        provenance["wrench_gain_tolerance"] = options.wrench_gain_tolerance
    return Calibration(
        mass,
        com,
        bias[:3],
        bias[3:],
        diagnostics={
            "rank": rank(directions),
            "required_rank": REQUIRED_RANK,
            "condition_number": condition_number(directions, readings.g),
            "force_rmse_N": force_rmse,
            "torque_rmse_Nm": torque_rmse,
            "model": options.model,
            "poses": int(used.sum()),
            "left_out": [],
        },
        conventions=conventions,
        corrections=corrections,
        precompensated=Precompensated(preset, np.array(options.preset_com_m), total_com)
        if options.preset_is_stated
        else None,
        provenance=provenance,
    )


def has_centre(mass: float, moment: Floats, width_kg: float) -> bool:
    """Is a mass that is known to ±``width_kg`` large enough to divide its first moment by?"""
    near = abs(mass) > NEAR_ZERO_KG or np.linalg.norm(moment) < LONGEST_LEVER_M * abs(mass) / 3
    return bool(abs(mass) > 2.0 * width_kg + _LIGHTEST_KG and near)


def _com(mass: float, moment: Floats, width_kg: float) -> Floats:
    return moment / mass if has_centre(mass, moment, width_kg) else np.zeros(3)
