"""How far a fit in motion may be from the truth, and what it leaves on motion it has not seen."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.bayesian_regression import Scales, TermGroup
from ft_payload_estimator.estimation.intervals import GAIN_SIGMA, UNKNOWN_COM_M
from ft_payload_estimator.estimation.motion_model import MotionModel
from ft_payload_estimator.estimation.sensor_errors import PRIORS
from ft_payload_estimator.model import Values, parallel_axis, tensor_entries

_FOLDS = 8
_OVERLAP = 4 / 3  # neighbouring windows share a sixth of their white noise
_QUANTILE = 2.0
_LEAST_SHARE = 0.005  # of the largest moment: what splines and linearisation may leave in any entry
_LEAST_DELAY_S = 2e-5
_LIGHTEST_KG = 0.005


@dataclass(frozen=True, eq=False)
class MotionErrors:
    """What is known of a solved model's errors.

    Attributes:
        ci95: The half-widths of all values, whether the motion shows them or not.
        width_kg: That of the mass if the sensor's gains were exact.
        inertia_covariance: (6, 6) of the tensor's entries, in kg²·m⁴.
        origin_ci95_m: (3,) the half-widths of the sensor's origin.
        unseen: (n, 6) what each window's error would gain had the fit not seen its part of the log.
    """

    ci95: Values
    width_kg: float
    inertia_covariance: Floats
    origin_ci95_m: Floats
    unseen: Floats


def motion_errors(model: MotionModel) -> MotionErrors:
    """Add up the posterior's doubt, that from the poses' noise and a cable, and that of the gains.

    Where fits without one part of the log differ by more than the posterior allows, their spread
    counts instead (a block jackknife): real errors follow the motion, as no noise does.
    """
    posterior, point = model.posterior, model.point
    changes, unseen = _without_each_part(model)
    doubt = model.regression.uncertainty(posterior)
    covariance = _OVERLAP * doubt + _from_pose_noise(model) + _from_vertical_pull(model, doubt)
    changes -= changes.mean(axis=0)
    jackknife = changes.T @ changes * (1.0 - 1.0 / len(changes))

    def of(name: str, jacobian: Floats | None = None) -> Floats:
        at = posterior.columns[name]
        left = np.eye(at.stop - at.start) if jacobian is None else jacobian
        stated, shown = (left @ matrix[at, at] @ left.T for matrix in (covariance, jackknife))
        return np.asarray(stated + np.diag(np.maximum(shown.diagonal() - stated.diagonal(), 0.0)))

    mass = max(abs(point.rigid.mass), _LIGHTEST_KG)
    centre = point.rigid.moment / mass
    to_centre = np.vstack([np.eye(4)[0], np.column_stack([-centre, np.eye(3)]) / mass])
    tool = of("tool", to_centre).diagonal()

    # The mean gain of the force axes, and that of the torque axes, leave no residual.
    options = model.options
    shown = np.abs(np.diag(model.load[:3]) - point.rigid.mass).max() / mass
    tolerance = max(options.gain_tolerance, min(shown, 0.3)) * bool(options.gain_tolerance)
    gain = GAIN_SIGMA * tolerance / np.sqrt(3.0)
    force_gain = options.wrench_gain_tolerance / 1.96 or gain
    by_gain = np.r_[force_gain * mass, np.sqrt(2.0) * gain * centre]
    shift = tensor_entries(parallel_axis(mass, point.centre))
    # Gains δτ and δf move the centre too, so the tensor errs by (I − shift) δτ + shift δf. A load
    # in motion that is out of scale with the weight casts the same doubt. Each axis adds its own.
    scaled = np.array([point.inertia - shift, shift]) * np.hypot(gain, posterior["felt"][0])
    least = _LEAST_SHARE * np.abs(point.inertia[:3]).max()
    inertia = (
        of("inertia") + scaled.T @ scaled + np.diag(least**2 + 2 * (gain * point.inertia) ** 2)
    )

    def width(variance: Floats) -> Floats:
        return np.asarray(_QUANTILE * np.sqrt(variance))

    widths, bias = width(tool + by_gain**2), width(of("bias").diagonal())
    ci95 = Values(
        widths[0],
        np.minimum(widths[1:], UNKNOWN_COM_M),
        bias[:3],
        bias[3:],
        inertia_com_kgm2=width(inertia.diagonal()),
        wrench_delay_s=float(width(of("delay")[0, 0] + _LEAST_DELAY_S**2)),
    )
    return MotionErrors(
        ci95, float(width(tool[0])), inertia, width(of("origin").diagonal()), unseen
    )


def _without_each_part(model: MotionModel) -> tuple[Floats, Floats]:
    """Refit without each eighth of the log in turn, with the same shrinkage.

    Returns:
        The (parts, k) changes of the coefficients, and the (n, 6) changes of the residuals in the
        part left out. Validation rows are one more part.
    """
    used, validation = model.used, model.log.validation
    parts = np.minimum(_FOLDS * np.cumsum(used) // used.sum(), _FOLDS - 1)
    if (used & ~validation).sum() > used.sum() / 4:
        parts[validation] = _FOLDS
    whole = model.regression.given(model.posterior.scales).mean
    changes, unseen = [], np.zeros(model.left.shape)
    for part in np.unique(parts):
        others = model.regression_of(used & (parts != part), model.ratios)
        changes.append(others.given(model.posterior.scales).mean - whole)
        unseen[parts == part] = -model.design[parts == part] @ changes[-1]
    return np.array(changes), unseen


def _from_vertical_pull(model: MotionModel, doubt: Floats) -> Floats:
    """(k, k) the square of the error that a cable's vertical pull causes, which passes for tool.

    Terms Z that are left out of the whitened design X shift the fit by Σ Xᵀ Z v. The pull v may be
    that of a typical cable, and as large as the level pull. It has weight but no inertia, so a fit
    that includes it narrows that down.
    """
    posterior, prior = model.posterior, PRIORS["cable_pull"]
    level, scales = posterior.columns["cable_pull"], posterior.scales
    variance = prior.typical**2 + np.mean(posterior.mean[level] ** 2 + doubt.diagonal()[level])
    terms = TermGroup("vertical", model.vertical_pull, prior)
    regression = model.regression_of(model.used, model.ratios, terms)
    wider = regression.given(Scales(scales.noise, {**scales.groups, terms.name: variance}))
    at, pull = wider.columns[terms.name], wider[terms.name]
    white = (regression.design / np.sqrt(scales.noise)[:, None]).reshape(-1, at.stop)
    shift = posterior.covariance @ (white[:, : at.start].T @ white[:, at])
    return np.asarray(shift @ (np.outer(pull, pull) + wider.covariance[at, at]) @ shift.T)


def _from_pose_noise(model: MotionModel) -> Floats:
    """(k, k) the square of the error that noise in the poses causes.

    Such noise passes for motion that the wrench does not follow, so it pulls a coefficient toward
    zero, and with false confidence. With N the noise in the whitened design, the share lost is
    Σ Nᵀ N. That is applied to the fitted values, and to any inertia that the tool might have.
    """
    posterior = model.posterior
    plain, noisier = (model.relinearised(model.used, noisier=flag) for flag in (False, True))
    designs = [m.regression_of(model.used, model.ratios).design for m in (plain, noisier)]
    noise = (designs[1] - designs[0]) / np.sqrt(posterior.scales.noise)[:, None]
    noise = noise.reshape(-1, noise.shape[2])
    lost = posterior.covariance @ (noise.T @ noise)
    fitted = np.zeros(len(lost))
    for name in ("tool", "inertia", "response", "felt"):
        fitted[posterior.columns[name]] = posterior[name]
    bias = lost @ fitted
    at = posterior.columns["inertia"]
    # An entry that is mostly noise may be anything. One that is hardly so is as large as it seems.
    hidden = np.linalg.matrix_power(lost[at, at], 2) * model.point.largest_inertia
    square = np.outer(bias, bias)
    square[at, at] += hidden @ hidden.T
    return np.asarray(square)
