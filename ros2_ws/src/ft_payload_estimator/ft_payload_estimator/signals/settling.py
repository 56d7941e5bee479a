"""Has the wrench settled? Its spread, its trend and its bow are held against the noise at rest."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import lengths
from ft_payload_estimator.signals.stillness import changed_rows, spread_and_change

MIN_SAMPLES = 8
SHORTEST_WINDOW_S = 0.3  # three periods of an arm's ringing
LONGEST_WINDOW_S = 1.0
INDEPENDENT_SAMPLES = 25  # wanted in a window, so a slow or smoothed signal gets a longer one
BLOCK_S = 0.1
# The spread may be twice the floor, and up to four times while it stays below this in N and N·m:
# a window's mean keeps about an eighth of a ringing, far less than the scatter between poses.
HARMLESS_RINGING = np.repeat([0.2, 0.006], 3)
# Ringing that is spread over the three axes may have this RMS in all, or that of the noise.
HARMLESS_RINGING_IN_ALL = np.array([0.16, 0.008])
TREND_FACTOR = 2.0
BOW_FACTOR = 1.5  # of the limit on the trend
FROZEN_FACTOR = 10.0  # times the longest repetition at rest
# Per axis, in N and N·m: a change per second that is only drift, and the coarsest step of a sensor.
DRIFT_PER_S = np.repeat([0.02, 0.0005], 3)
COARSEST_STEP = np.repeat([0.25, 0.025], 3)


@dataclass(frozen=True, eq=False)
class NoiseFloor:
    """What a sensor at rest looks like over a window of ``window_s``.

    ``spread`` and ``change`` are those of `spread_and_change`. The three forces share one value,
    as do the torques, because the floor's vibration changes axis when the sensor rotates.
    ``repeat_s`` is the longest time for which all six values stayed the same.
    """

    rate_hz: float
    window_s: float
    spread: Floats
    change: Floats
    repeat_s: float

    @classmethod
    def measure(
        cls, t: Floats, wrench: Floats, shortest_window_s: float = SHORTEST_WINDOW_S
    ) -> "NoiseFloor":
        """Learn from readings at rest, best twice as long as the window that results."""
        if len(t) < MIN_SAMPLES or t[-1] <= t[0]:
            raise InputError(f"the noise floor needs at least {MIN_SAMPLES} readings at rest")
        rate_hz = float((len(t) - 1) / (t[-1] - t[0]))
        wanted_s = min(INDEPENDENT_SAMPLES * _correlation_s(wrench, rate_hz), LONGEST_WINDOW_S)
        window_s = max(shortest_window_s, wanted_s, MIN_SAMPLES / rate_hz)
        rows = min(round(window_s * rate_hz), len(t))
        starts = np.linspace(0, len(t) - rows, 12).astype(int)
        changes = np.array([spread_and_change(wrench[i : i + rows])[1] for i in starts])
        spread = spread_and_change(wrench)[0]
        variance = np.maximum((changes**2).mean(axis=0), spread**2 * 12 / rows)
        return cls(
            rate_hz,
            window_s,
            np.repeat(spread.reshape(2, 3).max(axis=1), 3),
            np.repeat(np.sqrt(variance.reshape(2, 3).mean(axis=1)), 3),
            _longest_repeat_s(t, wrench),
        )


def _correlation_s(wrench: Floats, rate_hz: float) -> float:
    """Seconds for each independent sample, from how little the averaging of blocks removes."""
    rows = max(1, min(round(BLOCK_S * rate_hz), len(wrench) // 4))
    blocks = wrench[: len(wrench) // rows * rows].reshape(-1, rows, 6).mean(axis=1)
    varying = np.ptp(wrench, axis=0) > 0
    kept = blocks.var(axis=0, ddof=1)[varying] / wrench.var(axis=0)[varying]
    return max(float(np.median(kept)) * rows if varying.any() else 1.0, 1.0) / rate_hz


def _longest_repeat_s(t: Floats, wrench: Floats) -> float:
    return float(np.diff(np.r_[t[changed_rows(wrench)], t[-1]]).max())


def _bow(wrench: Floats) -> Floats:
    """Per axis: how far the least-squares parabola's ends lie above its middle."""
    squares = np.linspace(-1.0, 1.0, len(wrench)) ** 2
    squares -= squares.mean()
    return np.asarray(squares @ wrench / (squares @ squares))


class Settling:
    """Judges the readings after a move. Make a new one for each wait.

    Attributes:
        t, wrench: The latest window. When `update` says yes, these readings are known to be
            still, so they can be the pose's samples.
    """

    def __init__(
        self, noise: NoiseFloor, force_std_N: float = 0.0, torque_std_Nm: float = 0.0
    ) -> None:
        """A threshold above zero replaces the learnt ones, for the spread and for the change."""
        fixed = np.repeat([force_std_N, torque_std_Nm], 3)
        harmless = np.maximum(noise.spread, DRIFT_PER_S * noise.window_s)
        change = np.maximum(TREND_FACTOR * noise.change, harmless)
        spread = np.clip(HARMLESS_RINGING, 2 * noise.spread, 4 * noise.spread)
        self._spread_limit = np.where(fixed > 0, fixed, spread)
        self._change_limit = np.where(fixed > 0, fixed, change)
        harmless_bow = np.repeat(HARMLESS_RINGING_IN_ALL, 3)
        self._bow_limit = np.maximum(BOW_FACTOR * self._change_limit, harmless_bow)
        floor = lengths(noise.spread)
        in_all = np.hypot(floor, np.maximum(floor, HARMLESS_RINGING_IN_ALL))
        self._limit_in_all = np.where(fixed[::3] > 0, np.inf, in_all)
        self._largest_step = np.where(fixed > 0, 0.0, COARSEST_STEP)
        self._window_s = noise.window_s
        self._frozen_s = max(noise.window_s / 2, FROZEN_FACTOR * noise.repeat_s)
        self._fewest = max(MIN_SAMPLES, round(noise.window_s * noise.rate_hz / 2))
        self.t: Floats = np.empty(0)
        self.wrench: Floats = np.empty((0, 6))

    def update(self, t: Floats, wrench: Floats) -> bool:
        """Add (n,) times and (n, 6) readings. Is the window that ends with them still?"""
        t, wrench = np.concatenate([self.t, t]), np.concatenate([self.wrench, wrench])
        if not len(t):
            return False
        before = int(np.searchsorted(t, t[-1] - self._window_s, side="right")) - 1
        first = min(before, len(t) - self._fewest)
        self.t, self.wrench = t[max(first, 0) :], wrench[max(first, 0) :]
        # A driver that repeats its last value looks perfectly still.
        if first < 0 or _longest_repeat_s(self.t, self.wrench) > self._frozen_s:
            return False
        spread, change = spread_and_change(self.wrench)
        restless = (spread > self._spread_limit) | (np.abs(change) > self._change_limit)
        # At the crest of a slow swing there is no trend, and the mean is at its worst. Fast ringing
        # bows a window too, but by less than its spread.
        restless |= np.abs(_bow(self.wrench)) > np.maximum(self._bow_limit, spread)
        restless |= np.repeat(lengths(spread) > self._limit_in_all, 3)
        return all(self._flickers(int(axis)) for axis in np.flatnonzero(restless))

    def _flickers(self, axis: int) -> bool:
        """Does a quantised axis only alternate between two neighbouring levels?"""
        values = self.wrench[:, axis]
        return bool(np.ptp(values) <= self._largest_step[axis]) and len(np.unique(values)) <= 2


@dataclass(frozen=True, eq=False)
class SettlingTrace:
    """The wrench (n, 6) at seconds ``t`` since the arm stopped, and when it settled, if ever."""

    label: str
    t: Floats
    wrench: Floats
    settled_s: float | None
