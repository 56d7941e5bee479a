"""Judging a calibration at poses that its fit has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation.averaging import named, pose_means, pose_names
from ft_payload_estimator.model import Calibration, Finding, Samples, lengths, rms, weights

_ERRORS = ("force_rmse_N", "torque_rmse_Nm")


@dataclass(frozen=True, eq=False)
class Validation:
    """The compensated wrench at each pose, and the verdict.

    Attributes:
        residuals: (n, 6) N and N·m.
        force_limit_N, torque_limit_Nm: The longest residual vectors that pass.
        passed: (n,) for each pose.
    """

    poses: Samples
    residuals: Floats
    force_rmse_N: float
    torque_rmse_Nm: float
    force_limit_N: float
    torque_limit_Nm: float
    passed: Bools
    findings: tuple[Finding, ...]

    @property
    def accepted(self) -> bool:
        """Did every pose pass?"""
        return bool(self.passed.all())


def validate(
    calibration: Calibration,
    samples: Samples,
    force_limit_N: float | None = None,
    torque_limit_Nm: float | None = None,
) -> Validation:
    """Judge every pose in ``samples``. A limit that is not given follows from the calibration."""
    poses = pose_means(samples, fewest=1)
    residuals = calibration.compensate(poses.wrench, poses.orientation)
    return judge(calibration, poses, residuals, (force_limit_N, torque_limit_Nm))


def judge(
    calibration: Calibration, poses: Samples, residuals: Floats, given: Sequence[float | None] = ()
) -> Validation:
    """The verdict on (n, 6) ``residuals`` at ``poses``, with the limits ``given`` if any are."""
    limits = _default_limits(calibration)
    for part, limit in enumerate(given):
        if limit is not None:
            if not limit > 0:
                raise InputError(f"a validation limit must be above zero, not {limit}")
            limits[part] = limit
    sizes = lengths(residuals)
    passed = (sizes <= limits).all(axis=1)
    findings: tuple[Finding, ...] = ()
    if not passed.all():
        force, torque = sizes[~passed].max(axis=0)
        message = (
            f"At {named(pose_names(poses)[~passed])} the error reaches {force:.2f} N and "
            f"{torque:.3f} N·m. The limits are {limits[0]:.2f} N and {limits[1]:.3f} N·m."
        )
        advice = "Look for a cable, a touch or a loose part, and check that the tool is the same."
        if len(poses) > 1 and (lengths(residuals - residuals.mean(axis=0)) <= limits / 2).all():
            advice = "The error is the same at every pose, so the bias has moved. Measure it again."
        findings = (Finding("validation_failed", message, advice, blocking=True),)
    force_limit, torque_limit = limits.tolist()
    return Validation(
        poses, residuals, *rms(residuals), force_limit, torque_limit, np.asarray(passed), findings
    )


def _default_limits(calibration: Calibration) -> Floats:
    """(2,) the longest force and torque residuals that pass.

    They are six times the error per axis that the calibration expects of itself, but no less than
    0.5 N, 0.03 N·m and 2% of the tool's weight, and no more than three times that and 20%.
    """
    mass, gravity = calibration.total_mass_kg, calibration.conventions.gravity
    scale = weights(mass, mass * calibration.total_com_m, gravity)
    expected = [
        max(calibration.held_out.get(key, 0.0), calibration.diagnostics.get(key, 0.0))
        for key in _ERRORS
    ]
    least = np.array([0.5, 0.03])
    low, high = least + 0.02 * scale, 3.0 * least + 0.2 * scale
    return np.asarray(np.clip(6.0 * np.array(expected), low, high))


def leave_one_out(residuals: Floats, leverage: Floats, used: Bools) -> Floats:
    """(n, 6) the error eᵢ = (I − Hᵢᵢ)⁻¹ rᵢ of each pose ``used``, had the fit not seen it.

    rᵢ are the (n, 6) residuals, and Hᵢᵢ the (n, 6, 6) diagonal blocks of the hat matrix. This is
    Allen's PRESS identity, which is exact while the shrinkage stays the same.
    """
    kept = np.eye(6) - leverage * used[:, None, None]
    return np.asarray(np.linalg.pinv(kept, 1e-9) @ residuals[:, :, None])[:, :, 0]


def held_out(errors: Floats, others: Mapping[str, Any]) -> dict[str, object]:
    """`Calibration.held_out` for (n, 6) errors at unseen poses, pooled with that of ``others``."""
    before = others.get("poses", 0)
    squares = [np.square(rms(errors)), np.square([others.get(key, 0.0) for key in _ERRORS])]
    pooled = np.sqrt(np.average(squares, axis=0, weights=[len(errors), before]))
    figures = dict(zip(_ERRORS, pooled.tolist(), strict=True))
    return {**figures, "poses": len(errors) + before, "method": "leave_one_out"}
