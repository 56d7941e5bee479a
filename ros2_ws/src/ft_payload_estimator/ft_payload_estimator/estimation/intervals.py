"""How far the reported values may be from the truth."""

import numpy as np
from scipy.special import stdtrit

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.estimation.sensor_model import SensorModel
from ft_payload_estimator.model import Rigid, Values, rigid_design

UNKNOWN_COM_M = 1.0
# An axis's gain error in tolerances: between uniform (0.58) and mostly near the limit (0.7).
GAIN_SIGMA = 0.65
_LIGHTEST_KG = 0.005


def intervals(model: SensorModel, rigid: Rigid, options: FitOptions) -> tuple[Values, float]:
    """The 95% half-widths of a ``rigid`` description of ``model``'s readings.

    Its error has two parts. The axes' gains leave no residual, so their part follows from the
    tolerance alone. The rest is its distance from the model's posterior, which has a width too.

    Returns:
        The half-widths, and that of the mass if the gains were exact.
    """
    readings, used = model.readings, model.used
    posterior = model.posterior
    design = rigid_design(readings.gravity[used])
    solver = np.linalg.pinv(design.reshape(-1, 10))

    # From the model's coefficients to the truth plus what the gains add to a rigid fit.
    to_values = np.zeros((10, len(posterior.mean)))
    to_values[:4, posterior.columns["tool"]] = np.eye(4)
    to_values[4:, posterior.columns["bias"]] = np.eye(6)
    centre = model.point.rigid.values
    for name in ("force_gain", "torque_gain"):
        at = posterior.columns[name]
        to_values[:, at] = solver @ model.regression.design[used][:, :, at].reshape(-1, 2)
        centre += to_values[:, at] @ posterior[name]

    # From the ten linear parameters to mass, centre of mass and biases.
    mass = max(abs(rigid.mass), _LIGHTEST_KG)
    reported = np.eye(10)
    reported[1:4, :4] = np.column_stack([-rigid.moment / mass, np.eye(3)]) / mass
    offset = np.abs(reported @ (rigid.values - centre))
    spread = reported @ to_values
    freedom = posterior.freedom.reshape(2, 3).sum(axis=1)[[0, 1, 1, 1, 0, 0, 0, 1, 1, 1]]
    student = stdtrit(np.maximum(freedom, 2.0), 0.975) / 1.96
    uncertainty = model.regression.uncertainty(posterior)
    variance = student**2 * (spread @ uncertainty * spread).sum(axis=1)

    load = readings.gravity[used] @ rigid.load.T
    by_gain = reported @ np.einsum("vnc,nc->vc", solver.reshape(10, -1, 6), load)
    # A tolerance that the data contradicts is raised to what the data shows.
    shown = np.repeat([least_tolerance(model), np.ptp(model.torque_gains) / 2], 3)
    tolerance = np.maximum(options.gain_tolerance, shown) * bool(options.gain_tolerance)
    gain_variance = _gain_variance(by_gain, tolerance, options.wrench_gain_tolerance)
    widths = _half_width(offset, variance + gain_variance)
    com = np.minimum(widths[1:4], UNKNOWN_COM_M)
    return Values(widths[0], com, widths[4:7], widths[7:]), float(_half_width(offset, variance)[0])


def _gain_variance(by_gain: Floats, tolerance: Floats, measured: float) -> Floats:
    """(10,) from the values' change (10, 6) with each channel's gain, and those gains' tolerance.

    A known weight, which gives the gain to ±``measured``, divides out of every channel the mean
    gain error that the mass has.
    """
    if not measured:
        return np.asarray(np.square(GAIN_SIGMA * tolerance * by_gain).sum(axis=1))
    common = by_gain.sum(axis=1)
    differences = by_gain - np.outer(common, by_gain[0] / (common[0] or 1.0))
    of_axes = _gain_variance(differences, tolerance, 0.0)
    return np.asarray(of_axes + np.square(common * measured / 1.96))


def least_tolerance(model: SensorModel) -> float:
    """Half the difference between the largest and the smallest gain of the force axes."""
    return float(np.ptp(model.force_gains)) / 2


def _half_width(offset: Floats, variance: Floats) -> Floats:
    """The 95% quantile of |x| for a normal x, to within 1%."""
    sigma = np.sqrt(variance) + 1e-300
    return np.asarray(offset + sigma * (1.645 + 0.315 * np.exp(-3.9 * offset / sigma)))
