"""Flat walls in joint space that stand in for the scene, which gives no distances or gradients."""

import numpy as np

from auto_calibrate.planner.state_graph import IsFree
from ft_payload_estimator.arrays import Bools, Floats

_SHARES = np.linspace(0.0, 1.0, 17)  # of the way from the reference to a collision
_PROBES_RAD = 0.02 * 2.0 ** np.arange(5)
_MARGIN = 0.85
_MOST_AT_ONCE = 6


def walls_before(reference: Floats, offsets: Floats, free: Bools, is_free: IsFree) -> Floats:
    """(m, dof) rows w, with w · Δq > 1 in the longest stretches of a path that are not ``free``.

    Args:
        offsets: (n, dof) the path's Δq from the ``reference``.
    """
    stretches = np.flatnonzero(np.diff(np.r_[0, ~free, 0])).reshape(-1, 2)
    longest = stretches[np.argsort(stretches[:, 0] - stretches[:, 1])][:_MOST_AT_ONCE]
    middles = offsets[(longest.sum(axis=1) - 1) // 2]
    return np.array([_wall(reference, offset, is_free) for offset in middles])


def _wall(reference: Floats, offset: Floats, is_free: IsFree) -> Floats:
    """Where the straight way to ``offset`` first collides, facing the joints that get out soonest.

    A plane that each joint j reaches after a step dⱼ has a normal along 1 / dⱼ.
    """
    first = 1 + int(is_free(reference + np.outer(_SHARES[1:], offset)).argmin())
    hit = _SHARES[first] * offset
    steps = np.r_[_PROBES_RAD, -_PROBES_RAD]
    probes = reference + hit + steps[:, None, None] * np.eye(len(offset))
    out = is_free(probes.reshape(-1, len(offset))).reshape(len(steps), -1) / steps[:, None]
    normal = -(out.max(axis=0).clip(min=0.0) + out.min(axis=0).clip(max=0.0))
    if normal @ hit <= 0.0:
        normal = hit
    last_free = max(_SHARES[first - 1], _SHARES[1] / 2) * offset
    return np.asarray(normal / (_MARGIN * normal @ last_free))
