"""Judging a calibration at poses that its fit has not seen."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding
from ft_payload_estimator.estimation.poses import pose_means
from ft_payload_estimator.estimation.rigid import rms
from ft_payload_estimator.estimation.samples import Samples


@dataclass(frozen=True, eq=False)
class Validation:
    """The compensated wrench at each pose, and the verdict.

    Attributes:
        poses: One row a pose.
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
    poses = pose_means(samples)
    residuals = calibration.compensate(poses.wrench, poses.orientation)
    weight = abs(calibration.total_mass_kg) * calibration.conventions.gravity
    if force_limit_N is None:
        force_limit_N = 0.5 + 0.1 * weight
    if torque_limit_Nm is None:
        torque_limit_Nm = 0.03 + 0.1 * weight * float(np.linalg.norm(calibration.total_com_m))
    sizes = np.linalg.norm(residuals.reshape(-1, 2, 3), axis=2)
    passed = (sizes <= [force_limit_N, torque_limit_Nm]).all(axis=1)
    findings = () if passed.all() else (Finding("validation_failed", "A pose failed.", "", True),)
    return Validation(
        poses, residuals, *rms(residuals), force_limit_N, torque_limit_Nm, passed, findings
    )
