"""Which set-up explains the data: the stated one, or one with a wrong sign, axis, unit or frame."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import stdtr

from ft_payload_estimator.arrays import Bools
from ft_payload_estimator.diagnosis.disturbances import Event, find_events, with_events
from ft_payload_estimator.diagnosis.setup_hypotheses import (
    LARGE_ROTATION_DEG,
    Candidate,
    candidates,
    rotation_deg,
    rpy_deg,
)
from ft_payload_estimator.estimation import FitOptions, Model, Readings, Scales, rigid_point
from ft_payload_estimator.model import Conventions, Samples, angle_deg, rms

LONGEST_LEVER_M = 1.5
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
_MOST_WEIGHED = 6
_HOPELESS = 40.0
_RIVAL = 6.0  # a set-up whose log posterior is this close to the best is named too
_NO_MASS_KG = 0.001


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The likeliest set-up, its rivals, and the events and the model under it."""

    conventions: Conventions
    rivals: tuple[Conventions, ...]
    events: tuple[Event, ...]
    model: Model


def diagnose(poses: Samples, trusted: Bools, options: FitOptions) -> Diagnosis:
    """Choose the set-up from the poses ``trusted``, and look for events among all of them."""
    stated = _with_torque_unit(poses[trusted], options.conventions)

    def under(conventions: Conventions, rivals: list[Conventions]) -> Diagnosis:
        found = find_events(Readings.of(poses, conventions, options))
        return Diagnosis(conventions, tuple(rivals), *found)

    best, *rivals = _ranked(poses[trusted], stated, options)
    found = under(best, rivals)
    if found.events:  # they may have swayed the choice
        clean = trusted & _unaffected(found.events)
        if clean.sum() >= 4:
            again, *rivals = _ranked(poses[clean], stated, options)
            found = replace(found, rivals=tuple(rivals)) if again == best else under(again, rivals)
    refined = _refined(found, stated)
    if refined == found.conventions:
        return found
    model = with_events(Readings.of(poses, refined, options), found.model.used, found.events)
    return replace(found, conventions=refined, model=model)


def _with_torque_unit(poses: Samples, stated: Conventions) -> Conventions:
    """No tool has a lever of metres. Lengths of wrenches tell, whatever else is wrong."""
    force, torque = rms(poses.wrench - poses.wrench.mean(axis=0))
    whole_force, whole_torque = rms(poses.wrench)
    too_long = (
        torque > LONGEST_LEVER_M * force + 1.0
        or whole_torque > LONGEST_LEVER_M * whole_force + 20.0
    )
    return replace(stated, torque_unit="Nmm") if too_long and not stated.torque_unit else stated


def _unaffected(events: tuple[Event, ...]) -> Bools:
    """The poses that no event touches, or for a step those on its longer side."""
    sides = [
        e.poses if e.kind in ("step", "load") and e.poses.mean() > 0.5 else ~e.poses for e in events
    ]
    return np.asarray(np.all(sides, axis=0))


def _ranked(poses: Samples, stated: Conventions, options: FitOptions) -> list[Conventions]:
    """The likeliest set-up, then those that the data cannot tell from it."""
    offers = candidates(poses, stated, options)
    as_stated = next(offers)
    wrench = poses.wrench * stated.wrench_scale
    harmless = _GAIN_ERRORS * np.array(rms(wrench - wrench.mean(axis=0))) + [1e-4, 1e-5]
    if as_stated.mass > 0 and (as_stated.misfit < harmless).all():
        return [stated]

    def promise(candidate: Candidate) -> float:
        misfit = np.log(candidate.misfit**2 + harmless**2).sum()
        return -1.5 * (len(poses) - 2) * float(misfit) - 2 * candidate.against

    # A mass near zero fits a constant force under any set-up, but it cannot make a torque.
    possible = (c for c in offers if c.mass * LONGEST_LEVER_M > c.moment_kgm)
    others = sorted(possible, key=promise, reverse=True)[:_MOST_WEIGHED]
    bar = max(promise(c) for c in [*others, *[as_stated] * (as_stated.mass > 0 or not others)])
    others = [c for c in others if promise(c) > bar - _HOPELESS]
    if not others:
        return [stated]
    scores = [(_log_posterior(poses, c, stated, options), c) for c in (as_stated, *others)]
    scores.sort(key=lambda scored: -scored[0])
    if scores[0][1] is as_stated:
        return [stated]
    close = [c for score, c in scores if score > scores[0][0] - _RIVAL and c is not as_stated]
    return [candidate.applied_to(stated) for candidate in close]


def _log_posterior(
    poses: Samples, candidate: Candidate, stated: Conventions, options: FitOptions
) -> float:
    readings = Readings.of(poses, candidate.applied_to(stated), options)
    used, sizes = np.ones(len(poses), bool), dict(_POOR_SENSOR)
    for change, group in (("mounting_rpy_deg", "mounting"), ("gravity_base", "tilt")):
        if change in candidate.changes:
            sizes[group] = _ANY_ROTATION
    start = Scales(np.zeros(6), {name: size**2 for name, size in sizes.items()})
    model = Model(readings, used, rigid_point(readings, used)).solve(start, adapt=False)
    if not model.converged:
        model = Model(readings, used, model.point).solve(model.posterior.start, adapt=False)
    posterior, at = model.posterior, model.posterior.columns["tool"].start
    sigma = np.sqrt(posterior.covariance[at, at] + _NO_MASS_KG**2)
    positive = stdtr(max(posterior.freedom[:3].sum(), 3.0), model.point.rigid.mass / sigma)
    return posterior.evidence + float(np.log(positive + 1e-300)) - candidate.against


def _refined(found: Diagnosis, stated: Conventions) -> Conventions:
    """With the model's rotations: in the conventions if large in sum, else out of them."""
    conventions, model = found.conventions, found.model
    mounting = conventions.frame_R_sensor @ Rotation.from_rotvec(model.point.mounting).as_matrix()
    turned = rotation_deg(stated.frame_R_sensor.T @ mounting) >= LARGE_ROTATION_DEG
    tilted = angle_deg(model.gravity_base, stated.gravity_base) >= LARGE_ROTATION_DEG
    return replace(
        conventions,
        mounting_rpy_deg=_rounded(rpy_deg(mounting), 2) if turned else stated.mounting_rpy_deg,
        gravity_base=_rounded(model.gravity_base, 5) if tilted else stated.gravity_base,
    )


def _rounded(values: object, digits: int) -> tuple[float, ...]:
    return tuple((np.round(np.asarray(values), digits) + 0.0).tolist())
