"""From samples to a calibration."""

from datetime import UTC, datetime

import numpy as np

from ft_payload_estimator.estimation import information
from ft_payload_estimator.estimation.affine import Affine
from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.estimation.poses import pose_means
from ft_payload_estimator.estimation.records import Values
from ft_payload_estimator.estimation.rigid import fit_rigid, rms
from ft_payload_estimator.estimation.samples import Samples
from ft_payload_estimator.version import __version__


def fit(samples: Samples, options: FitOptions | None = None) -> Calibration:
    """Calibrate. A wrong set-up or too few poses gives blocking findings, not an exception."""
    options = options or FitOptions()
    poses, frames = pose_means(samples), Affine.of(options)
    gravity = frames.gravity(poses.orientation)
    wrench = frames.sensor_wrench(poses.wrench, poses.orientation)
    rigid = fit_rigid(gravity, wrench)
    force, torque = rms(wrench - rigid.wrench(gravity))
    directions = gravity / options.gravity
    rank, findings = information.rank(directions), []
    accuracy = information.expected_accuracy(directions, rigid.mass, force, torque)
    if rank < 10:
        findings.append(Finding("poor_poses", f"The rank is {rank}.", "Add poses.", True))
    elif rigid.mass < -accuracy.mass_kg:
        findings.append(Finding("reaction_sign", "The mass is negative.", "", True))
    widths = Values(
        min(accuracy.mass_kg, 1e3),
        np.minimum(accuracy.com_m, 1.0),
        np.full(3, force),
        np.full(3, torque),
    )
    return Calibration(
        rigid.mass,
        rigid.moment / rigid.mass if abs(rigid.mass) > accuracy.mass_kg else np.zeros(3),
        rigid.bias[:3],
        rigid.bias[3:],
        diagnostics={
            "rank": rank,
            "required_rank": 10,
            "condition_number": information.condition_number(directions, options.gravity),
            "force_rmse_N": force,
            "torque_rmse_Nm": torque,
            "model": "rigid",
            "poses": len(poses),
            "left_out": [],
        },
        ci95=widths,
        conventions=options.conventions,
        findings=tuple(findings),
        provenance={
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "gravity_base": list(options.gravity_base),
            "version": __version__,
        },
    )
