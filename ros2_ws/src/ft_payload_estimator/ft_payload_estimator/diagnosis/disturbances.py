"""Things that happen to some poses of a run: a touch, a tare, a lost part, a cable, clipping.

Each is a set of extra terms. The search adds them one at a time while the evidence rises.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation import FORCE, TORQUE, Group, Model, Prior, Readings, fit_model
from ft_payload_estimator.model import RIGID_LOADS, skew

Kind = Literal["touch", "step", "load", "pull", "clip"]

# Odds against each kind, as logarithms, before they are shared among the places where it can be.
_AGAINST = {"touch": 4.0, "step": 6.0, "load": 6.0, "pull": 7.0, "clip": 3.0}
_SIZES = (Prior(3.0, 1.6, 0.05), Prior(0.1, 1.8, 0.1))  # N and N·m
_FEWEST_POSES = 5
_MOST_EVENTS = 12
_MOST_POSES_FOR_WINDOWS = 20
# One event can hide behind another, so the search goes on while the evidence falls by less.
_PATIENCE = 5.0
_TRIED_OTHERS = 3
# A steady sideways pull moves the force as a tilt does, but has a lever of its own.
_SUSPECT_TILT = np.radians(3.0)
_TIES = (0.001, 0.02)  # of a channel's range: readings this close to its extreme may be clipped


@dataclass(frozen=True, eq=False)
class Event:
    """What happened, and the poses (n,) that it affects.

    A step or a changed load affects the poses *before* it, so that the model describes the end.
    """

    kind: Kind
    poses: Bools
    against: float
    channel: int = 0  # of a clip

    @property
    def names(self) -> tuple[str, str]:
        """Those of its force and torque groups."""
        name = f"{self.kind} {self.channel} {np.flatnonzero(self.poses).tolist()}"
        return f"{name} force", f"{name} torque"

    def groups(self, readings: Readings) -> list[Group]:
        """Its terms."""
        if self.kind == "clip":
            part = self.channel // 3
            single = np.eye(len(readings))[:, None, self.poses] * np.eye(6)[self.channel, :, None]
            return [Group(self.names[part], single, _SIZES[part])]
        parts = zip(self.names, _shapes(self.kind, readings), _SIZES, strict=True)
        return [Group(name, shape * self.poses[:, None, None], size) for name, shape, size in parts]


def with_events(
    readings: Readings, used: Bools, events: tuple[Event, ...], like: Model | None = None
) -> Model:
    """The model with the terms of ``events``."""
    return fit_model(readings, used, [g for e in events for g in e.groups(readings)], like)


def find_events(readings: Readings) -> tuple[tuple[Event, ...], Model]:
    """The events that the readings support, and the model that includes them."""
    used = np.ones(len(readings), bool)
    events: tuple[Event, ...] = ()
    model = fit_model(readings, used)
    best = events, model
    if len(readings) < _FEWEST_POSES:
        return best
    for _ in range(min(1 + len(readings) // 5, _MOST_EVENTS)):
        # A touch is always tried: one along a single axis passes for that axis's noise, and so
        # promises little. A part lost on the way to the last pose looks like that.
        (_, touch), *others = _offers(model, events)
        others = sorted(others, key=lambda offer: -offer[0])[:_TRIED_OTHERS]
        trials = [
            ((*events, event), with_events(readings, used, (*events, event), model))
            for event in (touch, *(event for promise, event in others if promise > -_PATIENCE))
        ]
        trials = [trial for trial in trials if _is_notable(trial[0][-1], trial[1])]
        events, model = max(trials, key=_score)
        if _score((events, model)) > _score(best):
            best = events, model
        elif _score((events, model)) < _score(best) - 2 * _PATIENCE:
            break
    return best


def _is_notable(event: Event, model: Model) -> bool:
    """Real sensors have small quirks that some event would fit. They stay part of the scatter."""
    return event.kind == "touch" or model.matters(2.0 * model.effect(*event.names))


def _score(found: tuple[tuple[Event, ...], Model]) -> float:
    return found[1].posterior.evidence - sum(event.against for event in found[0])


def _shapes(kind: Kind, readings: Readings) -> tuple[Floats, Floats]:
    """The force and the torque terms (n, 6, k) at every pose, in N and N·m."""
    count, turns = len(readings), readings.sensor_R_base
    if kind == "load":
        weight = (RIGID_LOADS @ readings.gravity.T).T / readings.g
        return weight[:, :, :1], weight[:, :, 1:]
    if kind == "pull" and turns is not None:  # a force fixed in the base, at a point on the tool
        torque = np.einsum("kij,njl->nikl", skew(np.eye(3)), turns).reshape(count, 3, 9)
        return FORCE @ turns, TORQUE @ torque
    return np.broadcast_to(FORCE, (count, 6, 3)), np.broadcast_to(TORQUE, (count, 6, 3))


def _places(kind: Kind, count: int) -> Bools:
    """(k, n) the sets of poses that an event of this kind can affect."""
    index = np.arange(count)
    if kind == "touch":
        return np.eye(count, dtype=bool)
    before: Bools = index < np.arange(2, count - 1)[:, None]
    if kind != "pull":
        return before
    if count > _MOST_POSES_FOR_WINDOWS:
        return np.vstack([before, ~before])
    first, last = np.triu_indices(count, 1)
    windows: Bools = (index >= first[:, None]) & (index <= last[:, None])
    return windows[last - first < count - 2]


def _offers(model: Model, found: tuple[Event, ...]) -> Iterator[tuple[float, Event]]:
    """The most promising event of each kind, a touch first, with a rough estimate of its gain."""
    readings = model.readings
    kinds: tuple[Kind, ...] = ("touch", "step", "load", "pull")
    for kind in kinds[: 3 if readings.sensor_R_base is None else 4]:
        places = _places(kind, len(readings))
        if kind == "pull" and np.linalg.norm(model.point.tilt) > _SUSPECT_TILT:
            places = np.vstack([places, np.ones(len(readings), bool)])
        against = _AGAINST[kind] + float(np.log(len(places)))
        promise = sum(
            _promise(model, shape, places, part)
            for part, shape in enumerate(_shapes(kind, readings))
        )
        for event in found:
            promise = np.where((places == event.poses).all(axis=1), -np.inf, promise)
        yield float(np.max(promise)) - against, Event(kind, places[np.argmax(promise)], against)
    everywhere = np.ones((1, len(readings)), bool)
    clips = [
        (float(_promise(model, e.groups(readings)[0].terms, everywhere, e.channel // 3)[0]), e)
        for e in _clips(model)
        if not any(e.names == other.names for other in found)
    ]
    if clips:
        most, clip = max(clips, key=lambda offer: offer[0])
        yield most - clip.against, clip


def _clips(model: Model) -> Iterator[Event]:
    """Poses that share a channel's extreme reading and lie short of the model there."""
    for channel, values in enumerate(model.readings.wrench.T):
        for side in (1.0, -1.0):
            gap = (side * values).max() - side * values
            close, near = (gap <= tie * gap.max() for tie in _TIES)
            for poses in [close] if (close == near).all() else [close, near]:
                short = -side * model.residuals[poses, channel]
                if len(short) < len(values) - 1 and short.max() > 0:
                    lone = _AGAINST["touch"] if len(short) == 1 else 0.0
                    yield Event("clip", poses, _AGAINST["clip"] + lone, channel)


def _promise(model: Model, shape: Floats, places: Bools, part: int) -> Floats:
    """(k,) log Bayes factors of ``shape`` at ``places``, as the noise falls but all else stays."""
    posterior, (count, _, width) = model.posterior, shape.shape
    weighted = (shape / posterior.scales.noise[:, None]).swapaxes(1, 2)

    def summed(values: Floats) -> Floats:
        if len(places) == 1:  # a clip has a term for each pose: too wide to form pose by pose
            return np.tensordot(weighted[places[0]], values[places[0]], ([0, 2], [0, 1]))[None]
        each = (weighted @ values).reshape(count, -1)
        return np.asarray(places @ each).reshape(len(places), width, -1)

    overlap = summed(model.regression.design)
    information = summed(shape) - overlap @ posterior.covariance @ overlap.swapaxes(1, 2)
    sharpness, axes = np.linalg.eigh(information)
    lean = (axes * summed(model.residuals[:, :, None])).sum(axis=1)
    variances = (_SIZES[part].typical * np.logspace(-2.0, 1.5, 8))[:, None, None] ** 2
    stretch = 1.0 + variances * np.maximum(sharpness, 0.0)
    freedom = 3 * count - (4, 6)[part]
    explained = np.minimum((variances * lean**2 / stretch).sum(axis=2) / freedom, 0.999)
    factors = -0.5 * (freedom * np.log1p(-explained) + np.log(stretch).sum(axis=2))
    return np.asarray(np.maximum(factors.max(axis=0), 0.0) - 1.5)
