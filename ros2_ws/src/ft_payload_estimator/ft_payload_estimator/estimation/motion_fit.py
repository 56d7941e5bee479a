"""Fitting the model in motion: a robust start, then passes that leave out disturbed windows."""

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation.motion_model import MotionModel, MotionPoint
from ft_payload_estimator.estimation.motion_windows import LONGEST_DELAY_S, MotionLog
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.model import Conventions, Rigid, body_loads, lengths, weights

_DELAYS_S = np.linspace(-LONGEST_DELAY_S, LONGEST_DELAY_S, 21)
_SOUND, _SOUND_GAIN = np.array([0.3, 0.02]), 0.02  # N and N·m, and a share of the tool
_RIGID_ALLOWANCE = 3.0  # a rigid body lacks the gains and the cable, so it may leave more
_OUTLIER = 4.0  # median errors
_FIRST_RATIOS = np.full(2, 30.0)
_MOST_PASSES = 6


def fit_motion(
    log: MotionLog, conventions: Conventions, options: FitOptions, without: Bools | bool = False
) -> MotionModel:
    """The solved model of the windows that nothing disturbed, and that are not in ``without``."""
    starts = [_rigid_start(log, delay, conventions, options) for delay in _DELAYS_S]
    point, residuals, _ = min(starts, key=lambda start: start[2])
    disturbed = _disturbed(log, point, residuals / _RIGID_ALLOWANCE, conventions)
    model = MotionModel(
        log, _clear_of(disturbed | without, log, point), point, conventions, options
    )
    pose_errors = model.pose_errors()
    model.solve(_FIRST_RATIOS, None, pose_errors)
    for done in range(_MOST_PASSES):
        disturbed = _disturbed(log, model.point, model.residuals, conventions, disturbed)
        used, ratios = _clear_of(disturbed | without, log, model.point), model.next_ratios
        same = (used == model.used).all() and (ratios == model.ratios).all()
        if done and same and model.converged:
            break
        model = model.relinearised(used).solve(ratios, model.posterior.start, pose_errors)
    return model


def _rigid_start(
    log: MotionLog, delay_s: float, conventions: Conventions, options: FitOptions
) -> tuple[MotionPoint, Floats, float]:
    """A rigid body by least squares with Cauchy's loss, its residuals, and their cost."""
    means = log.means(delay_s, conventions, options)
    terms = means.terms.copy()
    terms[:, :3] -= means.sensor_R_base @ conventions.gravity_base
    bias = np.broadcast_to(np.eye(6), (len(log), 6, 6))
    design = np.concatenate([(body_loads() @ terms.T).T, bias], axis=2)
    known = log.known(delay_s)
    weight = known[:, None] / _SOUND
    for _ in range(5):
        scale = np.repeat(weight, 3, axis=1)
        x, y = (design * scale[:, :, None]).reshape(-1, 16), (means.wrench * scale).ravel()
        values = np.linalg.lstsq(x.T @ x, x.T @ y, rcond=1e-12)[0]
        residuals = means.wrench - design @ values
        sizes = lengths(residuals)
        typical = np.median(sizes[known], axis=0) + 1e-3 * _SOUND
        weight = known[:, None] / np.hypot(2.0 * typical, sizes)
    cost = np.log(np.hypot(typical, sizes[known])).mean() + 0.01 * abs(delay_s)
    return MotionPoint(Rigid(float(values[0]), values[1:4], values[10:]), delay_s), residuals, cost


def _disturbed(
    log: MotionLog,
    point: MotionPoint,
    residuals: Floats,
    conventions: Conventions,
    earlier: Bools | bool = False,
) -> Bools:
    """The spans in which the error is unusual both for this log and for a sound sensor.

    A span reaches out to half that limit, and keeps the ``earlier`` windows that touch it (a
    hysteresis threshold). Otherwise each pass would explain a little more of a slowly rising pull
    by the model's drift and cable, and take it back in.
    """
    from scipy.ndimage import binary_propagation

    known, sizes = log.known(point.delay_s), lengths(residuals)
    sound = _SOUND + _SOUND_GAIN * weights(
        point.rigid.mass, point.rigid.moment, conventions.gravity
    )
    limit = np.maximum(_OUTLIER * np.median(sizes[known], axis=0), sound)
    high, raised = (known & (sizes > share * limit).any(axis=1) for share in (1.0, 0.5))
    return np.asarray(binary_propagation(high, mask=raised | earlier))


def _clear_of(disturbed: Bools, log: MotionLog, point: MotionPoint) -> Bools:
    """The known windows that overlap no disturbed one, or all of them if too few are left."""
    known = log.known(point.delay_s)
    calm = known & (np.convolve(disturbed, np.ones(3), "same") == 0)
    return np.asarray(calm if calm.sum() > known.sum() / 3 else known)
