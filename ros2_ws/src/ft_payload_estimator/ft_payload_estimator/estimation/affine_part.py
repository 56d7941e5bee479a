"""What a calibration, which is affine in gravity, can take over from a model that is not."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.sensor_errors import LASTING, tilt_axes
from ft_payload_estimator.estimation.sensor_model import SensorModel
from ft_payload_estimator.estimation.validation import leave_one_out
from ft_payload_estimator.model import fit_rigid, rigid_design, rms

_RIDGE = 0.03  # poses' worth of belief that nothing is to be added
_SHIFT_M_S2 = 0.3  # the tilt that may be added, about 2°


@dataclass(frozen=True, eq=False)
class AffinePart:
    """wrench = load · sensor_R_base · (gravity_base + shift) + bias, and its errors (n, 6).

    Attributes:
        residuals: At each pose, with the bias of that pose's own time.
        unseen: The same if the fit had not seen that pose.
    """

    shift: Floats
    load: Floats
    bias: Floats
    residuals: Floats
    unseen: Floats


def rigid_part(model: SensorModel) -> AffinePart:
    """The least-squares fit of a rigid tool to the readings of ``model``."""
    readings, used = model.readings, model.used
    rigid = fit_rigid(readings.gravity[used], readings.wrench[used])
    residuals = readings.wrench - rigid.wrench(readings.gravity)
    design = rigid_design(readings.gravity)
    covariance = np.linalg.pinv(np.tensordot(design[used], design[used], ([0, 1], [0, 1])))
    unseen = leave_one_out(residuals, design @ covariance @ design.swapaxes(1, 2), used)
    return AffinePart(np.zeros(3), rigid.load, rigid.bias, residuals, unseen)


def affine_part(model: SensorModel) -> AffinePart:
    """The model's affine terms, plus a ridge regression of its cable and nonlinearity on them.

    What that regression misses, and all hysteresis, stays in a compensated wrench. So it counts
    among the errors, although the model explains it.
    """
    readings, used = model.readings, model.used
    lasting, mean = model.effect(*LASTING), readings.gravity[used].mean(axis=0)
    size = np.repeat(rms(lasting[used]), 3) + 1e-12
    features = np.column_stack([(readings.gravity - mean) / readings.g, np.ones(len(readings))])
    design = np.einsum("cd,nk->ncdk", np.eye(6), features).reshape(len(readings), 6, 24)
    axes = _SHIFT_M_S2 * np.sqrt(_RIDGE) * tilt_axes(readings.gravity_base).T
    tilts = np.zeros((len(readings), 6, 2))
    if readings.sensor_R_base is not None:
        tilts = model.load @ readings.sensor_R_base @ axes / size[:, None]
    design = np.concatenate([design, tilts], axis=2)
    flat = design[used].reshape(-1, 26)
    covariance = np.linalg.pinv(flat.T @ flat + _RIDGE * np.eye(26), hermitian=True)
    added = covariance @ flat.T @ (lasting / size)[used].ravel()
    missed = lasting / size - design @ added
    missed_unseen = leave_one_out(missed, design @ covariance @ design.swapaxes(1, 2), used)

    by_channel = size[:, None] * added[:24].reshape(6, 4)
    load, hysteresis = by_channel[:, :3] / readings.g, model.effect("hysteresis")
    return AffinePart(
        model.gravity_base - readings.gravity_base + axes @ added[24:],
        model.load + load,
        model.point.rigid.bias + by_channel[:, 3] - load @ mean,
        model.residuals + hysteresis + size * missed,
        leave_one_out(model.residuals, model.leverage, used) + hysteresis + size * missed_unseen,
    )
