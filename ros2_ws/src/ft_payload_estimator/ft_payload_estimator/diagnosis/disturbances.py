"""What happens to some poses of a run: a touch, a tare, a lost or loose part, a cable, clipping.

Each is a set of extra terms. The search adds them one at a time while the evidence rises: the
log marginal likelihood of the model, less the log odds against each disturbance in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation import (
    FORCE,
    TORQUE,
    PoseReadings,
    Prior,
    SensorModel,
    TermGroup,
    fit_model,
)
from ft_payload_estimator.model import RIGID_LOADS, direction, skew, sphere

Kind = Literal["touch", "step", "load", "pull", "loose", "clip"]

# Odds against each kind, as logarithms, before they are shared among the places where it can be.
_AGAINST = {"touch": 4.0, "step": 6.0, "load": 6.0, "pull": 7.0, "loose": 3.0, "clip": 3.0}
_SIZES = (Prior(3.0, 1.6, 0.05), Prior(0.1, 1.8, 0.1))  # N and N·m
_FEWEST_POSES = 5
_MOST_DISTURBANCES = 12
MOST_POSES_FOR_WINDOWS = 20
# One disturbance can hide behind another, so the search goes on while the evidence falls by less.
_PATIENCE = 5.0
_TRIED_OTHERS = 3
# A steady sideways pull moves the force as a tilt does, but has a lever of its own.
_SUSPECT_TILT = np.radians(3.0)
_TIES = (0.001, 0.02)  # of a channel's range: readings this close to its extreme may be clipped
_TIE_SIGMAS = 5.0
# Poses of equal tilt read nearly alike, which can happen at either end of six channels.
_NEAR_TIE_BY_CHANCE = float(np.log(12.0))
_SLIDES = np.vstack([direction(np.arange(-90.0, 90.0, 5.0), 90.0), sphere(300, 90.0)])
_TRIED_SLIDES = 12
_FRICTION = (0.0, 0.2, 0.35)  # the sine of the slope at which a part slides


@dataclass(frozen=True, eq=False)
class Disturbance:
    """What happened, and the poses (n,) that it affects.

    A step or a changed load affects the poses *before* it, so that the model describes the end.
    """

    kind: Kind
    poses: Bools
    log_odds_against: float
    channel: int = 0  # of a clip

    @property
    def is_brief(self) -> bool:
        """Is it over after a few poses, leaving the others as they were?"""
        if self.kind == "pull":
            return bool(self.poses.mean() <= 1 / 3 and not self.poses[[0, -1]].any())
        return bool(self.kind in ("touch", "clip") and self.poses.sum() == 1)

    @property
    def names(self) -> tuple[str, str]:
        """Those of its force and torque groups."""
        name = f"{self.kind} {self.channel} {np.flatnonzero(self.poses).tolist()}"
        return f"{name} force", f"{name} torque"

    def groups(self, readings: PoseReadings) -> list[TermGroup]:
        """Its terms."""
        if self.kind == "clip":
            part = self.channel // 3
            single = np.eye(len(readings))[:, None, self.poses] * np.eye(6)[self.channel, :, None]
            return [TermGroup(self.names[part], single, _SIZES[part])]
        parts = zip(self.names, _shapes(self.kind, readings), _SIZES, strict=True)
        return [
            TermGroup(name, shape * self.poses[:, None, None], size) for name, shape, size in parts
        ]


Disturbances = tuple[Disturbance, ...]


def fit_disturbed(
    readings: PoseReadings, used: Bools, disturbances: Disturbances, like: SensorModel | None = None
) -> SensorModel:
    """The model with the terms of ``disturbances``."""
    return fit_model(readings, used, [g for d in disturbances for g in d.groups(readings)], like)


def spoiled(disturbances: Disturbances, count: int) -> Bools:
    """(count,) the poses to leave out: those of the brief disturbances."""
    return sum((d.poses for d in disturbances if d.is_brief), np.zeros(count, bool))


def find_disturbances(readings: PoseReadings) -> tuple[Disturbances, SensorModel]:
    """The disturbances that the readings support, and the model that includes them."""
    used = np.ones(len(readings), bool)
    found: Disturbances = ()
    model = fit_model(readings, used)
    best = found, model
    if len(readings) < _FEWEST_POSES:
        return best
    for _ in range(min(1 + len(readings) // 5, _MOST_DISTURBANCES)):
        # A touch is always tried: one along a single axis passes for that axis's noise, and so
        # promises little. A part lost on the way to the last pose looks like that.
        (_, touch), *others = _proposals(model, found)
        others = sorted(others, key=lambda proposal: -proposal[0])[:_TRIED_OTHERS]
        # So does a large step, which inflates the noise: where much is unexplained, all are tried.
        least = -np.inf if model.matters(2.0 * model.residuals) else -_PATIENCE
        trials = []
        for new in (touch, *(d for gain, d in others if gain > least)):
            trial = fit_disturbed(readings, used, (*found, new), model)
            if new is touch or _is_credible(new, trial):
                trials.append(((*found, new), trial))
        found, model = max(trials, key=_score)
        if _score((found, model)) > _score(best):
            best = found, model
        elif _score((found, model)) < _score(best) - 2 * _PATIENCE:
            break
    return best


def _is_credible(new: Disturbance, model: SensorModel) -> bool:
    """Is it more than a real sensor's quirk? And do clipped readings agree to within the noise?"""
    if new.kind == "clip":
        sigma = np.sqrt(model.posterior.scales.noise[new.channel])
        if np.ptp(model.readings.wrench[new.poses, new.channel]) > _TIE_SIGMAS * sigma:
            return False
    return model.matters(2.0 * model.effect(*new.names))


def _score(trial: tuple[Disturbances, SensorModel]) -> float:
    return trial[1].posterior.evidence - sum(d.log_odds_against for d in trial[0])


def _shapes(kind: Kind, readings: PoseReadings) -> tuple[Floats, Floats]:
    """The force and the torque terms (n, 6, k) at every pose, in N and N·m."""
    count, sensor_R_base = len(readings), readings.sensor_R_base
    if kind in ("load", "loose"):  # a loose part moves only the centre of mass
        weight = (RIGID_LOADS @ readings.gravity.T).T / readings.g
        return weight[:, :, :1] * (kind == "load"), weight[:, :, 1:]
    if kind == "pull" and sensor_R_base is not None:  # fixed in the base, at a point on the tool
        torque = np.einsum("kij,njl->nikl", skew(np.eye(3)), sensor_R_base).reshape(count, 3, 9)
        return FORCE @ sensor_R_base, TORQUE @ torque
    return np.broadcast_to(FORCE, (count, 6, 3)), np.broadcast_to(TORQUE, (count, 6, 3))


def _places(kind: Kind, readings: PoseReadings) -> Bools:
    """(k, n) the sets of poses that a disturbance of this kind can affect."""
    count, index = len(readings), np.arange(len(readings))
    if kind == "loose":
        return _slid(readings.directions)
    if kind == "touch":
        return np.eye(count, dtype=bool)
    before: Bools = index < np.arange(2, count - 1)[:, None]
    if kind != "pull":
        return before
    if count > MOST_POSES_FOR_WINDOWS:
        return np.vstack([before, ~before])
    first, last = np.triu_indices(count, 1)
    windows: Bools = (index >= first[:, None]) & (index <= last[:, None])
    return windows[last - first < count - 2]


def _slid(directions: Floats) -> Bools:
    """(k, n) for each of many slides, the poses at which a part would be at its far end.

    The part moves when the slope of its slide overcomes friction, and else stays where it was.
    """
    slopes, index = _SLIDES @ directions.T, np.arange(len(directions))
    last_move = [np.maximum.accumulate(index * (np.abs(slopes) > f), axis=1) for f in _FRICTION]
    ends = np.vstack([np.take_along_axis(slopes, moved, axis=1) > 0 for moved in last_move])
    ends = np.array(list({row.tobytes(): row for row in ends ^ ends[:, -1:]}.values()))
    # A part that moves only once is a changed load, and one out of place only once a touch.
    fewer = np.minimum(ends.sum(axis=1), (~ends).sum(axis=1))
    return np.asarray(ends[(np.diff(ends).sum(axis=1) > 1) & (fewer > 1)])


def _proposals(model: SensorModel, found: Disturbances) -> Iterator[tuple[float, Disturbance]]:
    """The most promising of each kind, a touch first, with its expected gain in evidence."""
    readings = model.readings
    kinds: tuple[Kind, ...] = ("touch", "step", "load", "loose", "pull")
    for kind in kinds[: 4 if readings.sensor_R_base is None else 5]:
        if not len(places := _places(kind, readings)):
            continue
        if kind == "pull" and np.linalg.norm(model.point.tilt) > _SUSPECT_TILT:
            places = np.vstack([places, np.ones(len(readings), bool)])
        odds = _AGAINST[kind] + float(np.log(len(places)))
        shapes = dict(enumerate(_shapes(kind, readings)))
        if kind == "loose":  # too many to weigh them all: take those that the residuals lean to
            lean = places @ np.einsum("nck,nc->nk", shapes[1], model.residuals)
            share = places.mean(axis=1)
            places = places[np.argsort(-(lean**2).sum(1) / (share - share**2))[:_TRIED_SLIDES]]
            del shapes[0]
        gain = sum(_expected_gain(model, shape, places, part) for part, shape in shapes.items())
        for known in found:
            gain = np.where((places == known.poses).all(axis=1), -np.inf, gain)
        yield float(np.max(gain)) - odds, Disturbance(kind, places[np.argmax(gain)], odds)

    def clip_gain(clip: Disturbance) -> float:
        terms, everywhere = clip.groups(readings)[0].terms, np.ones((1, len(readings)), bool)
        return float(_expected_gain(model, terms, everywhere, clip.channel // 3)[0])

    if clips := [d for d in _clips(model) if d.names not in [known.names for known in found]]:
        clip = max(clips, key=clip_gain)
        yield clip_gain(clip) - clip.log_odds_against, clip


def _clips(model: SensorModel) -> Iterator[Disturbance]:
    """Poses that share a channel's extreme reading and lie short of the model there."""
    for channel, values in enumerate(model.readings.wrench.T):
        for side in (1.0, -1.0):
            gap = (side * values).max() - side * values
            close, near = (gap <= tie * gap.max() for tie in _TIES)
            for poses in [close] if (close == near).all() else [close, near]:
                short = -side * model.residuals[poses, channel]
                if len(short) < len(values) - 1 and short.max() > 0:
                    lone = _AGAINST["touch"] if len(short) == 1 else 0.0
                    chance = 0.0 if poses is close else _NEAR_TIE_BY_CHANCE
                    yield Disturbance("clip", poses, _AGAINST["clip"] + lone + chance, channel)


def _expected_gain(model: SensorModel, shape: Floats, places: Bools, part: int) -> Floats:
    """(k,) log Bayes factors of ``shape`` at ``places``, as the noise falls but all else stays.

    With λ the eigenvalues of the information on the new terms that the model's own leave, z the
    residuals' projections on them and ν the degrees of freedom, a prior variance s gives
    −½ [ν log(1 − Σ s z² / (1 + s λ) / ν) + Σ log(1 + s λ)]. The best s of a grid is taken.
    """
    posterior, (count, _, width) = model.posterior, shape.shape
    weighted = (shape / posterior.scales.noise[:, None]).swapaxes(1, 2)

    def summed(values: Floats) -> Floats:
        if len(places) == 1:  # a clip has a term for each pose: too wide to form pose by pose
            return np.tensordot(weighted[places[0]], values[places[0]], ([0, 2], [0, 1]))[None]
        each = (weighted @ values).reshape(count, -1)
        return np.asarray(places @ each).reshape(len(places), width, -1)

    overlap = summed(model.regression.design)
    information = summed(shape) - overlap @ posterior.covariance @ overlap.swapaxes(1, 2)
    eigenvalues, axes = np.linalg.eigh(information)
    projections = (axes * summed(model.residuals[:, :, None])).sum(axis=1)
    variances = (_SIZES[part].typical * np.logspace(-2.0, 1.5, 8))[:, None, None] ** 2
    stretch = 1.0 + variances * np.maximum(eigenvalues, 0.0)
    freedom = 3 * count - (4, 6)[part]
    explained = np.minimum((variances * projections**2 / stretch).sum(axis=2) / freedom, 0.999)
    factors = -0.5 * (freedom * np.log1p(-explained) + np.log(stretch).sum(axis=2))
    return np.asarray(np.maximum(factors.max(axis=0), 0.0) - 1.5)
