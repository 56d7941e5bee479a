"""The still stretches of a continuous log."""

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.signals.contact import magnitudes

BLOCK_S = 0.1
BLOCK_ROWS = 3
SHORTEST_S = 0.3
GAP_S = 0.5
STILL_RATE = np.radians(1.0)  # per second
NOISE_FACTOR = 3.0
# In N and N·m: the least noise assumed, so that a clean or quantised log is not judged by zero.
LEAST_NOISE = np.array([0.05, 0.003])


def still_stretches(t: Floats, wrench: Floats, orientation: Floats) -> list[slice]:
    """Runs of rows in which the sensor does not rotate and the wrench stays at its noise floor.

    ``orientation`` holds quaternions or gravity vectors. A stretch lasts at least 0.3 s, unless
    it is a whole burst between two gaps in ``t``.
    """
    if len(t) < 2:
        return []
    steps = np.diff(t)
    period = float(np.median(steps))
    gaps = np.concatenate([[True], np.abs(steps) > max(GAP_S, 5 * period)])
    block_s = max(BLOCK_S, BLOCK_ROWS * period)
    index = (t - t[gaps][np.cumsum(gaps) - 1]) // block_s
    starts = np.flatnonzero(gaps | (np.diff(index, prepend=0) != 0))
    ends = np.append(starts[1:], len(t))
    opens = np.append(gaps[starts], True)  # whether a block is the first of a burst

    still = ~_rotating(orientation, starts, ends, opens, block_s)
    if not still.any():
        return []
    means, spread = _block_statistics(wrench, starts, ends)
    limit = NOISE_FACTOR * np.maximum(np.median(spread[still], axis=0), LEAST_NOISE)
    still &= (spread <= limit).all(axis=1)
    jumps = np.concatenate([[True], (magnitudes(np.diff(means, axis=0)) > limit).any(axis=1)])

    joined = np.concatenate([[False], still[:-1] & still[1:]]) & ~jumps & ~opens[:-1]
    firsts = np.flatnonzero(still & ~joined)
    lasts = np.flatnonzero(still & ~np.append(joined[1:], False))
    long = t[ends[lasts] - 1] - t[starts[firsts]] >= SHORTEST_S
    keep = long | (opens[firsts] & opens[lasts + 1])
    return [
        slice(int(starts[first]), int(ends[last]))
        for first, last in zip(firsts[keep], lasts[keep], strict=True)
    ]


def _rotating(orientation: Floats, starts: Ints, ends: Ints, opens: Bools, block_s: float) -> Bools:
    """For each block: does the sensor rotate between the rows just before and just after it?"""
    before = orientation[np.where(opens[:-1], starts, starts - 1)]
    after = orientation[np.where(opens[1:], ends - 1, ends)]
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    cosine = np.clip((before * after).sum(axis=1) / lengths, -1.0, 1.0)
    angle = 2 * np.arccos(np.abs(cosine)) if orientation.shape[1] == 4 else np.arccos(cosine)
    rotating: Bools = angle > STILL_RATE * min(block_s, 1.0)
    return rotating


def _block_statistics(wrench: Floats, starts: Ints, ends: Ints) -> tuple[Floats, Floats]:
    """Each block's mean wrench (n, 6), and the spread of its force and torque (n, 2)."""
    counts = (ends - starts)[:, None]
    means = np.add.reduceat(wrench, starts) / counts
    squares = np.column_stack([np.add.reduceat(axis**2, starts) for axis in wrench.T]) / counts
    return means, magnitudes(np.sqrt(np.maximum(squares - means**2, 0.0)))
