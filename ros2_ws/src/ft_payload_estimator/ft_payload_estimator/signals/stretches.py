"""Where the poses are in rows that nobody numbered: a list of poses, or a continuous log."""

from typing import NamedTuple

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import unit
from ft_payload_estimator.signals.contact import magnitudes

BLOCK_S = 0.1
SHORTEST_S = 0.3
GAP_S = 0.5
STILL_RATE = np.radians(1.0)  # per second, as are the next two
SLOW_RATE = np.radians(45.0)  # on a lever of 0.3 m, the centripetal load is 2% of the weight
USUAL_RATE = np.radians(30.0)  # assumed for the moves of a log without time
NOISE_FACTOR = 3.0
# In N and N·m: the least noise assumed, so that a clean or quantised log is not judged by zero.
LEAST_NOISE = np.array([0.05, 0.003])
WINDOW_ARC = np.radians(8.0)  # a mean over this arc is 0.08% short of the weight
MOST_WINDOWS = 30

_JUMP = np.radians(3.0)  # rows this far apart are different poses
_SAME = np.radians(0.05)
_MOST_JITTER = np.radians(1.0)
_SHORTEST_UNTIMED_LOG = 30  # rows
_FEWEST_UPDATES = 10


class Stretches(NamedTuple):
    """The rows from ``starts`` up to ``ends`` of each pose, and whether they were in motion."""

    starts: Ints
    ends: Ints
    moving: bool = False


def find_stretches(
    t: Floats | None, wrench: Floats, orientation: Floats, fewest: int = 3
) -> Stretches:
    """The poses in rows of quaternions or gravity vectors, with or without times in seconds.

    In a list, each row is a pose, or each run of repeats if most rows repeat. In a log, each still
    stretch is. A log with fewer than ``fewest`` still orientations gives windows of slow motion.

    Raises:
        InputError: A log is neither still nor slow anywhere.
    """
    t = _clock(t)
    sampled = slice(None, None, 1 + len(wrench) // 10_000)
    jumps = np.mean(np.r_[0, _angles(orientation[:-1][sampled], orientation[1:][sampled]) > _JUMP])
    if t is None or jumps >= min(0.3, _period(t)):  # or more than one a second
        steps = _angles(orientation[:-1], orientation[1:])
        if not (_is_log(t, orientation, steps) or _moves_between(steps, wrench)):
            return _listed(steps)
        t = np.arange(len(wrench)) * _assumed_period(steps) if t is None else t
    blocks = _Blocks(t, wrench, orientation)
    still = blocks.still()
    if (found := _distinct(orientation[still.starts], fewest)) < fewest:
        slow = blocks.slow()
        if _distinct(orientation[slow.starts], 2 * fewest) > 2 * found:
            return slow
    if not found:
        raise InputError(
            "the log has no stretch in which the sensor is still, or turns by less than "
            f"{np.degrees(SLOW_RATE):.0f}° a second",
            advice="Hold each pose for a second or more, or number the poses in a column 'pose'.",
        )
    return still


def still_stretches(t: Floats, wrench: Floats, orientation: Floats) -> list[slice]:
    """Runs of rows in which the sensor does not rotate and the wrench stays at its noise floor."""
    starts, ends, _ = _Blocks(t, wrench, orientation).still()
    return list(map(slice, starts.tolist(), ends.tolist()))


def _angles(first: Floats, second: Floats) -> Floats:
    """(n,) radians between rows of quaternions, or of gravity vectors."""
    lengths = np.einsum("ij,ij->i", first, first) * np.einsum("ij,ij->i", second, second)
    cosine = np.clip(np.einsum("ij,ij->i", first, second) / np.sqrt(lengths), -1.0, 1.0)
    return np.asarray(2 * np.arccos(np.abs(cosine)) if first.shape[1] == 4 else np.arccos(cosine))


def _distinct(orientation: Floats, enough: int) -> int:
    """How many different orientations there are, counting up to ``enough``."""
    count = 0
    while len(orientation) and count < enough:
        first = np.broadcast_to(orientation[0], orientation.shape)
        orientation, count = orientation[_angles(orientation, first) > _MOST_JITTER], count + 1
    return count


def _clock(t: Floats | None) -> Floats | None:
    """Times that can be a log's: rising by a second or less. Repeated stamps are spread out."""
    if t is None or len(t) < 2:
        return None
    ticks = np.flatnonzero(np.r_[True, t[1:] != t[:-1]])
    if 2 < len(ticks) <= len(t) / 2:
        rows_a_tick = np.median(np.diff(ticks))
        if (tick := np.median(np.diff(t[ticks]))) <= 1.0:
            within = np.arange(len(t)) - np.repeat(ticks, np.diff(np.r_[ticks, len(t)]))
            t = t + tick * np.minimum(within / rows_a_tick, 1.0)
    return t if 0 < _period(t) <= 1.01 else None


def _period(t: Floats) -> float:
    return float(np.median(np.diff(t[:20_000])))


def _is_log(t: Floats | None, orientation: Floats, steps: Floats) -> bool:
    """Do the rows follow the sensor through its moves, where a list jumps from pose to pose?"""
    if t is None and len(orientation) < _SHORTEST_UNTIMED_LOG:
        return False
    moves = steps > min(5 * np.percentile(steps, 20), _MOST_JITTER)
    if np.mean(steps > _JUMP) < 0.3:
        beside = np.maximum(np.r_[0, steps[:-1]], np.r_[steps[1:], 0])
        alone = steps[moves & (steps > 5 * beside)]
        if alone.sum() > 0.8 * steps[moves].sum():  # a list, or an orientation at a low rate
            return len(alone) >= _SHORTEST_UNTIMED_LOG and bool(np.median(alone) < _JUMP)
        return _distinct(orientation[:: 1 + len(steps) // 1000], 2) > 1
    # Large steps are a log's if they run straight on, and either pause or come quickly.
    passing = np.flatnonzero(moves[:-1] & moves[1:])
    direct = _angles(orientation[passing], orientation[passing + 2])
    straight = (direct > 0.9 * (steps[passing] + steps[passing + 1])).sum() > 0.7 * len(passing)
    return bool(straight and (np.mean(~moves) > 0.15 or (t is not None and _period(t) <= 0.25)))


def _moves_between(steps: Floats, wrench: Floats) -> bool:
    """Does the force move on while the orientation, from a slower source, is only repeated?

    In a list of poses the force jumps in the same row as the orientation.
    """
    updates = np.flatnonzero(steps > _JUMP)
    if not _FEWEST_UPDATES <= len(updates) <= len(steps) / 3:
        return False
    at_once = np.linalg.norm(wrench[updates + 1, :3] - wrench[updates, :3], axis=1)
    until_next = np.linalg.norm(np.diff(wrench[updates, :3], axis=0), axis=1)
    return bool(np.median(at_once) < 0.4 * np.median(until_next))


def _assumed_period(steps: Floats) -> float:
    """Seconds a row, if half of the way was covered at `USUAL_RATE` or faster."""
    ordered = np.sort(steps)
    usual = ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]
    rows_a_step = np.median(np.diff(np.r_[-1, np.flatnonzero(steps > usual / 10)]))
    return float(min(usual / rows_a_step / USUAL_RATE, 1.0))


def _listed(steps: Floats) -> Stretches:
    same = _SAME
    if len(steps) and steps.max() > 20 * np.median(steps):  # then the median is the jitter
        same = np.clip(5 * np.median(steps), _SAME, _MOST_JITTER)
    moved = steps > same
    repeats = moved.sum() < 0.5 * len(moved)
    starts = np.flatnonzero(np.r_[True, moved | ~repeats])
    return Stretches(starts, np.r_[starts[1:], len(steps) + 1])


class _Blocks:
    """A log in blocks of `BLOCK_S`, or of one row if it is slower than that."""

    def __init__(self, t: Floats, wrench: Floats, orientation: Floats) -> None:
        period = _period(t)
        self._seconds = max(BLOCK_S, period)
        gaps = np.r_[True, np.abs(np.diff(t)) > max(GAP_S, 5 * period)]
        index = np.floor(t / BLOCK_S) if period < BLOCK_S / 1.5 else np.arange(len(t))
        self._starts = starts = np.flatnonzero(gaps | np.r_[True, index[1:] != index[:-1]])
        self._ends = np.r_[starts[1:], len(t)]
        self._opens = gaps[starts]  # whether a block is the first of a burst of rows
        self._t, counts = t, (self._ends - starts)[:, None]
        self._wrench = np.add.reduceat(wrench, starts) / counts
        squares = np.column_stack([np.add.reduceat(axis**2, starts) for axis in wrench.T]) / counts
        self._spread = magnitudes(np.sqrt(np.maximum(squares - self._wrench**2, 0.0)))
        self._orientation = mean_orientations(orientation, starts)
        self._steps = np.r_[0.0, _angles(self._orientation[:-1], self._orientation[1:])]
        self._steps[self._opens] = 0.0

    def still(self) -> Stretches:
        """Stretches of `SHORTEST_S` or more, or whole bursts, from where the wrench has settled."""
        resting = self._resting()
        jumps = magnitudes(np.diff(self._wrench, axis=0, prepend=self._wrench[:1]))
        inside = _continues(resting) & ~self._opens
        noise = np.median(jumps[inside], axis=0) if inside.any() else np.zeros(2)
        spread = np.median(self._spread[resting], axis=0) if resting.any() else np.zeros(2)
        limit = NOISE_FACTOR * np.max([noise, spread, LEAST_NOISE], axis=0)
        quiet = resting & (self._spread <= limit).all(axis=1)
        firsts, lasts = _runs(quiet, self._opens | (jumps > limit).any(axis=1))

        closes, leaves = np.r_[self._opens[1:], True], ~np.r_[inside[1:], False]
        duration = self._t[self._ends[lasts] - 1] - self._t[self._starts[firsts]]
        # In a slow log, one row that repeats the orientation before it may be all of a rest.
        whole_rest = ~inside[firsts] & leaves[lasts] & (self._seconds >= SHORTEST_S)
        keep = (duration >= SHORTEST_S - 1e-6) | whole_rest | (self._opens[firsts] & closes[lasts])
        keep &= _angles(self._orientation[firsts], self._orientation[lasts]) < _JUMP  # no creep
        tolerance = np.maximum(1.5 * noise, LEAST_NOISE / 5)
        firsts, lasts = firsts[keep], lasts[keep]
        settled = [self._settled(*run, tolerance) for run in zip(firsts, lasts, strict=True)]
        return Stretches(self._starts[settled], self._ends[lasts])

    def slow(self) -> Stretches:
        """Up to `MOST_WINDOWS` windows of at most `WINDOW_ARC`, spread evenly along the path."""
        slow = np.maximum(self._steps, np.r_[self._steps[1:], 0]) <= SLOW_RATE * self._seconds
        arc = np.cumsum(self._steps) // WINDOW_ARC
        firsts, lasts = _runs(slow, self._opens | (np.diff(arc, prepend=0) != 0))
        # A moment's slowness between fast moves is where the arm accelerates most.
        edges = _runs(slow, self._opens)
        long = edges[1] - edges[0] >= 1.0 / self._seconds
        usable = np.flatnonzero(long[np.searchsorted(edges[0], firsts, "right") - 1])
        count = min(len(usable), MOST_WINDOWS)
        chosen = usable[np.linspace(0, len(usable) - 1, count).round().astype(int)]
        return Stretches(self._starts[firsts[chosen]], self._ends[lasts[chosen]], moving=True)

    def _resting(self) -> Bools:
        """Blocks whose rotation is within `STILL_RATE`, or within the orientation's own jitter.

        Jitter is measured on second differences, in which a smooth motion hardly shows.
        """
        o = self._orientation
        signs = np.where(np.einsum("ij,ij->i", o[:-2], o[2:]) < 0, -1.0, 1.0)
        mean_pairs = o[:-2] + signs[:, None] * o[2:]
        bends = _angles(o[1:-1], mean_pairs)
        jitter = min(6 * np.percentile(bends, 20), _MOST_JITTER) if len(bends) else 0.0
        arrived = self._steps <= max(STILL_RATE * self._seconds, jitter)
        # A block of several rows may hold the start of the next move, and a first one has no past.
        stays = np.r_[arrived[1:], True]
        return np.asarray(arrived & (stays | ((self._ends - self._starts == 1) & ~self._opens)))

    def _settled(self, first: int, last: int, tolerance: Floats) -> int:
        """The first block that agrees with the last third: a smoothed wrench arrives late."""
        if (last - first) * self._seconds < SHORTEST_S:
            return first
        late = first + 2 * (last + 1 - first) // 3
        errors = self._wrench[first:late] - self._wrench[late : last + 1].mean(axis=0)
        return first + int(np.argmax(np.r_[(magnitudes(errors) <= tolerance).all(axis=1), True]))


def mean_orientations(orientation: Floats, starts: Ints) -> Floats:
    """The unit mean of the rows from each of ``starts`` up to the next.

    q and −q are one orientation, so signs are made to agree first. Doing the same to gravity
    vectors keeps their mean from vanishing.
    """
    flips = np.einsum("ij,ij->i", orientation[1:], orientation[:-1]) < 0
    signs = np.cumprod(np.r_[1.0, np.where(flips, -1.0, 1.0)])
    sums = np.add.reduceat(orientation * signs[:, None] if flips.any() else orientation, starts)
    return unit(sums * signs[starts, None])


def _continues(flags: Bools) -> Bools:
    return np.asarray(np.r_[False, flags[:-1] & flags[1:]])


def _runs(flags: Bools, breaks: Bools) -> tuple[Ints, Ints]:
    """The first and last index of each run of ``flags``. A new one starts at each of ``breaks``."""
    joined = _continues(flags) & ~breaks
    return np.flatnonzero(flags & ~joined), np.flatnonzero(flags & ~np.r_[joined[1:], False])
