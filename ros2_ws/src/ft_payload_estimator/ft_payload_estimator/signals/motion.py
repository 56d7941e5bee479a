"""Velocities and accelerations from stamped poses, by smoothing splines."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Affine, Samples, Track, motion_terms, unit
from ft_payload_estimator.signals.stillness import changed_rows

LONGEST_GAP_S = 0.25  # a longer gap between poses ends a spline
_LONGEST_HOLD_S = 0.12  # a value that repeats for longer is at rest, not stale
_SLOWEST_POSES_HZ = 9.0
_BACKWARDS_S = 0.5
_FEWEST_POSES = 6
_DEGREE = 5
_FARTHEST_M, _FASTEST_M_S = 150.0, 15.0
_NOISE_ABOVE_HZ, _CARRIER_HZ = 6.0, 11.0


def track_of(samples: Samples) -> Track:
    """The poses of a log in motion, in time order.

    Raises:
        InputError: The time, the positions or the whole orientation is missing or unusable.
    """
    if samples.t is None or not len(samples) or not np.ptp(samples.t):
        raise InputError("motion needs a time that advances", advice="Add a column t.")
    if samples.orientation.shape[1] != 4:
        problem = "motion needs the whole orientation, not only gravity"
        raise InputError(problem, advice="Give quaternions, a matrix or three angles.")
    track = samples.track
    if track is None:
        if samples.position is None:
            advice = "Add the columns x, y and z, or give joint positions with --urdf."
            raise InputError("motion needs the sensor's position", advice=advice)
        track = Track(samples.t, samples.position, samples.orientation)
    for t in (samples.t, track.t):
        if (steps := np.diff(t, prepend=t[0])).min() < -_BACKWARDS_S:
            problem = f"the time goes back by {-steps.min():.3g} s at row {steps.argmin() + 1}"
            raise InputError(problem, advice="Give one log at a time, with its oldest row first.")
    order = np.argsort(track.t, kind="stable")
    t, position = track.t[order], track.position[order]
    steps = np.diff(t[fresh(t, np.hstack([position, track.orientation[order]]))])
    if len(steps) < _FEWEST_POSES or np.median(steps) > 1.0 / _SLOWEST_POSES_HZ:
        apart = f", {np.median(steps):.3g} s apart" if len(steps) else ""
        raise InputError(
            f"{len(steps) + 1} poses{apart} are too few to give accelerations",
            advice="Log the pose at 10 Hz at least, and better at 100 Hz. Check --time-unit.",
        )
    _check_metres(t, position)
    quaternions = unit(track.orientation[order])
    flips = np.einsum("ij,ij->i", quaternions[1:], quaternions[:-1]) < 0
    quaternions[1:][np.cumsum(flips) % 2 == 1] *= -1.0
    return Track(t, position, quaternions)


def _check_metres(t: Floats, position: Floats) -> None:
    later = np.minimum(np.searchsorted(t, t + 0.1), len(t) - 1)
    speeds = np.linalg.norm(position[later] - position, axis=1) / np.maximum(t[later] - t, 0.1)
    reach, speed = np.abs(position).max(), np.quantile(speeds, 0.95)
    if reach > _FARTHEST_M or speed > _FASTEST_M_S:
        raise InputError(
            f"the sensor would be up to {reach:.4g} m from the base, and move at {speed:.3g} m/s",
            advice="Are the positions in millimetres? Give them in metres from the robot's base, "
            "or state --position-unit.",
        )


def fresh(t: Floats, values: Floats) -> Bools:
    """For rows in time order: False where a logger only wrote the last value again."""
    changed = changed_rows(values)
    starts = np.flatnonzero(changed)
    held_s = t[np.r_[starts[1:], len(t)] - 1] - t[starts]
    at_rest = (held_s > _LONGEST_HOLD_S)[np.cumsum(changed) - 1]
    return np.asarray(changed | (at_rest & np.r_[True, np.diff(t) > 0]))


@dataclass(frozen=True, eq=False)
class Kinematics:
    """The sensor at some instants.

    Attributes:
        orientation: (n, 4) unit quaternions, in the order and the sense of the track's.
        terms: (n, 12) `motion_terms` along the sensor's axes.
    """

    orientation: Floats
    terms: Floats


class Trajectory:
    """Smoothing splines through a track from `track_of`, one for each stretch without a gap.

    Each minimises ∫ (y − s)² dt + (2π f_c)⁻⁶ ∫ (s‴)² dt, so it passes the frequency f with the
    gain 1 / (1 + (f / f_c)⁶) and no lag (Eilers and Marx's penalised B-splines).
    """

    def __init__(self, track: Track, cutoff_hz: float) -> None:
        self.track = track
        t, parts = track.t, (track.position, track.orientation)
        new = [fresh(t, values) for values in parts]
        cuts = np.r_[0, np.flatnonzero(np.diff(t) > LONGEST_GAP_S) + 1, len(t)]
        self._splines, spans = [], []
        for first, end in pairwise(cuts):
            rows = [first + np.flatnonzero(kept[first:end]) for kept in new]
            if min(len(np.unique(t[r])) for r in rows) >= _FEWEST_POSES:
                spans.append((t[first], t[end - 1]))
                self._splines.append(
                    [
                        _smoothed(t[r] - t[first], values[r], t[end - 1] - t[first], cutoff_hz)
                        for r, values in zip(rows, parts, strict=True)
                    ]
                )
        if not spans:
            problem = f"no {_FEWEST_POSES} poses follow each other within {LONGEST_GAP_S} s"
            raise InputError(problem, advice="Log the pose without pauses, at 100 Hz if you can.")
        self._spans = np.array(spans)

    def depth_s(self, t: Floats) -> Floats:
        """How far each time is inside a stretch. It is negative outside."""
        start, end = self._spans[self._stretch(t)].T
        return np.asarray(np.minimum(t - start, end - t))

    def at(self, t: Floats, frames: Affine) -> Kinematics:
        """ω = 2 q* q̇ / |q|² and its derivative α, and a = Rᵀ p̈, under these conventions."""
        raw, rate, change = (self._derivative(t, 1, order) for order in range(3))
        order = [1, 2, 3, 0] if frames.wxyz else [0, 1, 2, 3]
        sense = np.r_[np.full(3, -1.0 if frames.inverted else 1.0), 1.0]
        q, rate, change = (values[:, order] * sense for values in (raw, rate, change))
        square = np.einsum("ij,ij->i", q, q)[:, None]

        def in_frame(d: Floats) -> Floats:
            product = q[:, 3:] * d[:, :3] - d[:, 3:] * q[:, :3] - np.cross(q[:, :3], d[:, :3])
            return np.asarray(2.0 * product / square)

        omega = in_frame(rate)
        alpha = in_frame(change) - 2.0 * omega * np.einsum("ij,ij->i", q, rate)[:, None] / square
        acceleration = frames.to_sensor(raw, self._derivative(t, 0, 2))
        mounting = frames.frame_R_sensor
        return Kinematics(unit(raw), motion_terms(acceleration, omega @ mounting, alpha @ mounting))

    def poses(self, t: Floats) -> Floats:
        """(n, 7) positions and quaternions."""
        return np.hstack([self._derivative(t, part, 0) for part in range(2)])

    def _stretch(self, t: Floats) -> Ints:
        return np.searchsorted((self._spans[1:, 0] + self._spans[:-1, 1]) / 2, t)

    def _derivative(self, t: Floats, part: int, order: int) -> Floats:
        """Beyond a stretch's ends, values go on in a straight line."""
        result, stretch = np.empty((len(t), 3 + part)), self._stretch(t)
        by_stretch = np.argsort(stretch, kind="stable")
        for rows in np.split(by_stretch, np.flatnonzero(np.diff(stretch[by_stretch])) + 1):
            index = stretch[rows[0]]
            spline, (start, end) = self._splines[index][part], self._spans[index]
            inside = np.clip(t[rows], start, end)
            result[rows] = spline(inside - start, order)
            if order == 0 and len(out := np.flatnonzero(inside != t[rows])):
                result[rows[out]] += (t[rows] - inside)[out, None] * spline(inside[out] - start, 1)
        return result


def with_noise_doubled(track: Track) -> Track:
    """The track with as much noise again, to see what its noise does to a result.

    What the poses hold above 6 Hz is taken for noise. A carrier moves it down among the motion's
    frequencies, at the same density and with the same links between the channels.
    """
    smooth, poses = (
        Trajectory(track, _NOISE_ABOVE_HZ),
        np.hstack([track.position, track.orientation]),
    )
    noise = (poses - smooth.poses(track.t)) * (smooth.depth_s(track.t) >= 0)[:, None]
    noise *= np.sqrt(2.0) * np.cos(2 * np.pi * _CARRIER_HZ * (track.t - track.t[0]))[:, None]
    parts = []
    for values, added in zip(np.hsplit(poses, [3]), np.hsplit(noise, [3]), strict=True):
        source = np.maximum.accumulate(np.arange(len(values)) * fresh(track.t, values))
        parts.append((values + added)[source])  # a stale row stays a repeat
    return Track(track.t, *parts)


def _smoothed(t: Floats, values: Floats, duration_s: float, cutoff_hz: float) -> Any:
    from scipy import sparse  # slow to import, and poses at rest do not need them
    from scipy.interpolate import BSpline
    from scipy.linalg import solveh_banded

    pieces = int(np.ceil(4.0 * cutoff_hz * duration_s))
    step, count = (duration_s + 1e-9) / pieces, pieces + _DEGREE
    knots = step * np.arange(-_DEGREE, count + 1)
    basis, mean = BSpline.design_matrix(t, knots, _DEGREE), values.mean(axis=0)
    third = sparse.diags([-1.0, 3.0, -3.0, 1.0], range(4), shape=(count - 3, count))
    stiffness = len(t) / duration_s / (2 * np.pi * cutoff_hz) ** 6 / step**5
    normal = basis.T @ basis + stiffness * (third.T @ third)
    bands = [np.pad(normal.diagonal(k), (0, k)) for k in range(_DEGREE + 1)]
    return BSpline(
        knots, mean + solveh_banded(bands, basis.T @ (values - mean), lower=True), _DEGREE
    )
