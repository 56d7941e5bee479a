"""An orientation at times between those at which it was logged."""

import numpy as np

from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.model import unit

NEAR_S = 0.1  # an orientation holds this long before and after its time
SMOOTH_GAP_S = 0.25  # the longest gap that is bridged while the arm moves
STILL_GAP_S = 5.0  # and the longest with the same orientation on both sides
_SAME = np.radians(0.2)
_ROWS_AT_ONCE = 50_000


def orientation_at(times: Floats, t: Floats, values: Floats) -> Floats:
    """Unit quaternions or gravity vectors at ``times``, and NaN where the log does not tell."""
    order = np.argsort(t, kind="stable")
    t, values = t[order], unit(values[order])
    result = np.empty((len(times), values.shape[1]))
    for start in range(0, len(times), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        result[rows] = _between(times[rows], t, values)
    return result


def nearest(times: Floats, t: Floats) -> Ints:
    """For each of ``times``, the index of the closest in ``t``."""
    order = np.argsort(t, kind="stable")
    return order[np.searchsorted((t[order][1:] + t[order][:-1]) / 2, times)]


def _between(times: Floats, t: Floats, values: Floats) -> Floats:
    index = np.searchsorted(t, times)
    before, after = np.maximum(index - 1, 0), np.minimum(index, len(t) - 1)
    first, second, gap = values[before], values[after], t[after] - t[before]
    cosine = np.einsum("ij,ij->i", first, second)
    if values.shape[1] == 4:  # q and −q are one orientation, and a quaternion holds half the angle
        second[cosine < 0] *= -1
        cosine = 2 * cosine**2 - 1
    longest = np.where(cosine > np.cos(_SAME), STILL_GAP_S, SMOOTH_GAP_S)
    bridged = (gap > 0) & (gap <= longest) & (cosine > 0)
    share = (times - t[before]) / np.where(gap > 0, gap, np.inf)
    share = np.where(bridged, share, np.round(share))
    # Steps are small, where a straight line is as good as the arc.
    result = unit(first + share[:, None] * (second - first))
    near = np.minimum(np.abs(times - t[before]), np.abs(times - t[after])) <= NEAR_S
    result[~(bridged | near)] = np.nan
    return result
