"""Which set-up explains the data: the stated one, or one with a wrong sign, axis, unit or frame."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import stdtr

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.payload import BEHIND_M, LONGEST_LEVER_M, NEAR_ZERO_KG
from ft_payload_estimator.diagnosis.setup_hypotheses import (
    LARGE_ROTATION_DEG,
    Hypothesis,
    hypotheses,
    rotation_deg,
    rpy_deg,
)
from ft_payload_estimator.estimation import (
    FitOptions,
    PoseReadings,
    Scales,
    SensorModel,
    rigid_point,
)
from ft_payload_estimator.model import Affine, Conventions, Samples, angle_deg, rms

# A set-up is judged as if on a poor sensor, so that no gain error can pass for a mistake.
_POOR_SENSOR = {
    "force_gain": 0.04,
    "force_cross_talk": 0.015,
    "torque_gain": 0.04,
    "torque_cross_talk": 0.015,
    "mounting": np.radians(3.5),
    "tilt": np.radians(3.5),
    "force_drift": 0.3,
}
_ANY_ROTATION = 1.0
_GAIN_ERRORS = 0.07  # of the readings' spread: a rigid misfit that says nothing against a set-up
_LEAST_LEVER_M = 0.01  # a tool that is balanced about the origin has only noise for a torque
_UNCHANGED = 0.03
_MOST_WEIGHED = 6
_HOPELESS = 40.0
_CLEARLY_BETTER = 0.5  # of the rigid misfit
_RIVAL = 6.0  # a set-up whose log posterior is this close to the best is named too
_NO_MASS_KG = 0.001


def with_torque_unit(poses: Samples, stated: Conventions) -> Conventions:
    """No tool has a lever of metres. Lengths of wrenches tell, whatever else is wrong."""
    force, torque = _spread(poses, stated)
    if poses.orientation.shape[1] == 4:  # along the base's axes, a tool's weight never changes
        rotated = Rotation.from_quat(poses.orientation).apply(poses.wrench[:, :3], inverse=True)
        if force < _UNCHANGED * (in_sensor := np.sqrt(rotated.var(axis=0).mean())):
            force = in_sensor
    whole_force, whole_torque = rms(poses.wrench)
    too_long = (
        torque > LONGEST_LEVER_M * force + 1.0
        or whole_torque > LONGEST_LEVER_M * whole_force + 20.0
    )
    return replace(stated, torque_unit="Nmm") if too_long and not stated.torque_unit else stated


def harmless_misfit(poses: Samples, stated: Conventions) -> Floats:
    """(2,) the rigid fit's RMS that gain errors alone may leave."""
    force, torque = _spread(poses, stated)
    torque = max(torque, _LEAST_LEVER_M * force)
    return np.array([_GAIN_ERRORS * force + 1e-4, _GAIN_ERRORS * torque + 1e-5])


def _spread(poses: Samples, stated: Conventions) -> Floats:
    """(2,) the RMS change of force and torque between poses, along the sensor's axes."""
    wrench = Affine.of(stated).sensor_wrench(poses.wrench, poses.orientation)
    return np.array(rms(wrench - wrench.mean(axis=0)))


def rough_score(hypothesis: Hypothesis, harmless: Floats, count: int) -> float:
    """About the log posterior, from the rigid fit of ``count`` poses."""
    misfit = np.log(hypothesis.misfit**2 + harmless**2).sum()
    return -1.5 * (count - 2) * float(misfit) - 2 * hypothesis.log_odds_against


def ranked_setups(poses: Samples, stated: Conventions, options: FitOptions) -> list[Conventions]:
    """The likeliest set-up, then those that the data cannot tell from it."""
    proposed, harmless = hypotheses(poses, stated, options), harmless_misfit(poses, stated)
    as_stated = next(proposed)
    if as_stated.mass > 0 and (as_stated.misfit < harmless).all():
        return _with_half_turn(poses, as_stated, stated, options)

    rough = partial(rough_score, harmless=harmless, count=len(poses))
    possible = (h for h in proposed if h.is_possible and not _only_reverses(h, as_stated, options))
    others = sorted(possible, key=rough, reverse=True)[:_MOST_WEIGHED]
    bar = max(rough(h) for h in [*others, *[as_stated] * (as_stated.mass > 0 or not others)])
    others = [h for h in others if rough(h) > bar - _HOPELESS]
    if not others:
        return _with_half_turn(poses, as_stated, stated, options)
    # A few poses leave room for any mass in the posterior's tails, however well a negative fits.
    negative = as_stated.mass < -NEAR_ZERO_KG and as_stated.misfit[0] < 4 * harmless[0]
    weighed = others if negative else [as_stated, *others]
    scores = [(_log_posterior(poses, h, stated, options), h) for h in weighed]
    scores.sort(key=lambda scored: -scored[0])
    if scores[0][1] is as_stated:
        return _with_half_turn(poses, as_stated, stated, options)
    close = [h for score, h in scores if score > scores[0][0] - _RIVAL]
    return [replace(stated, **hypothesis.changes) for hypothesis in close]


def _only_reverses(other: Hypothesis, as_stated: Hypothesis, options: FitOptions) -> bool:
    """Does ``other`` put the mass on the other side of the preset, and fit hardly better for it?

    A compensated sensor reads the same for preset + d as for preset − d with the opposite sign or
    gravity. The lighter tool would win only because less of it is at stake on a poor sensor.
    """
    preset = options.preset_mass_kg
    reverses = (other.mass - preset) * (as_stated.mass - preset) < 0
    better = (other.misfit < _CLEARLY_BETTER * as_stated.misfit).any()
    return bool(as_stated.mass > NEAR_ZERO_KG and reverses and not better)


def _with_half_turn(
    poses: Samples, as_stated: Hypothesis, stated: Conventions, options: FitOptions
) -> list[Conventions]:
    """With no bias, half a turn of the wrench's base only puts the centre behind the sensor."""
    behind = as_stated.moment_kgm[2] < -BEHIND_M * as_stated.mass and not options.preset_mass_kg
    if behind and stated.wrench_in_base_frame and not any(stated.wrench_base_rpy_deg):
        turned = replace(stated, wrench_base_rpy_deg=(0.0, 0.0, 180.0))
        if (next(hypotheses(poses, turned, options)).misfit < 2.0 * as_stated.misfit + 1e-4).all():
            return [turned, stated]
    return [stated]


def _log_posterior(
    poses: Samples, hypothesis: Hypothesis, stated: Conventions, options: FitOptions
) -> float:
    """log p(poses | set-up) + log P(mass > 0 | poses, set-up) + log p(set-up)."""
    readings = PoseReadings.of(poses, replace(stated, **hypothesis.changes), options)
    used, sizes = np.ones(len(poses), bool), dict(_POOR_SENSOR)
    for change, group in (("mounting_rpy_deg", "mounting"), ("gravity_base", "tilt")):
        if change in hypothesis.changes:
            sizes[group] = _ANY_ROTATION
    start = Scales(np.zeros(6), {name: size**2 for name, size in sizes.items()})
    model = SensorModel(readings, used, rigid_point(readings, used)).solve(start, adapt=False)
    if not model.converged:
        model = SensorModel(readings, used, model.point).solve(model.posterior.start, adapt=False)
    posterior, at = model.posterior, model.posterior.columns["tool"].start
    sigma = np.sqrt(posterior.covariance[at, at] + _NO_MASS_KG**2)
    positive = stdtr(max(posterior.freedom[:3].sum(), 3.0), model.point.rigid.mass / sigma)
    return posterior.evidence + float(np.log(positive + 1e-300)) - hypothesis.log_odds_against


def refined_setup(conventions: Conventions, model: SensorModel, stated: Conventions) -> Conventions:
    """With the model's rotations: in the conventions if large in sum, else out of them."""
    mounting = conventions.frame_R_sensor @ Rotation.from_rotvec(model.point.mounting).as_matrix()
    rpy, gravity = stated.mounting_rpy_deg, stated.gravity_base
    if rotation_deg(stated.frame_R_sensor.T @ mounting) >= LARGE_ROTATION_DEG:
        rpy = tuple(np.round(rpy_deg(mounting), 2) + 0.0)
    if angle_deg(model.gravity_base, gravity) >= LARGE_ROTATION_DEG:
        gravity = tuple(np.round(model.gravity_base, 5) + 0.0)
    return replace(conventions, mounting_rpy_deg=rpy, gravity_base=gravity)
