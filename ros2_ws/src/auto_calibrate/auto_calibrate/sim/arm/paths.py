"""Collision-free joint paths, and their timing."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from auto_calibrate.routine import PlanningError, Trajectory
from ft_payload_estimator.arrays import Bools, Floats

SPEED_RAD_S = 0.5
ACCELERATION_RAD_S2 = 1.0
KNOT_S = 0.02
_CHECK_STEP_RAD = 0.02
_BRANCH_RAD = 0.4
_BRANCHES = 400

IsFree = Callable[[Floats], Bools]


def travel_time(start: Floats, goal: Floats) -> Floats:
    """Seconds from rest to rest on a straight line: d/v + v/a, with v = min(v_max, √(a d)).

    The longest move d of any joint, in rad, sets the pace.
    """
    distance = np.abs(np.subtract(goal, start)).max(axis=-1)
    peak = np.minimum(SPEED_RAD_S, np.sqrt(distance * ACCELERATION_RAD_S2))
    return np.asarray(distance / np.maximum(peak, 1e-12) + peak / ACCELERATION_RAD_S2)


def timed(corners: list[Floats]) -> Trajectory:
    """Straight moves with trapezoidal speed, which come to rest at each corner."""
    times, positions, velocities = [np.zeros(1)], [corners[0][None]], [0 * corners[0][None]]
    for start, goal in pairwise(corners):
        duration = max(float(travel_time(start, goal)), KNOT_S)
        t = np.linspace(0.0, duration, int(np.ceil(duration / KNOT_S)) + 1)[1:]
        ramp = min(SPEED_RAD_S / ACCELERATION_RAD_S2, duration / 2)
        area = ramp * (duration - ramp)
        rising, falling = np.minimum(t, ramp), np.maximum(t - (duration - ramp), 0.0)
        share = (rising**2 / 2 + ramp * (t - rising) - falling**2 / 2) / area
        times.append(times[-1][-1] + t)
        positions.append(start + np.outer(share, goal - start))
        positions[-1][-1] = goal
        velocities.append(np.outer(np.minimum(rising, duration - t) / area, goal - start))
    return Trajectory(np.concatenate(times), np.vstack(positions), np.vstack(velocities))


def find_path(
    start: Floats, goal: Floats, is_free: IsFree, random: np.random.Generator
) -> list[Floats]:
    """The corners of a free path: straight, or else by RRT-Connect (Kuffner and LaValle, 2000).

    Raises:
        PlanningError: An end is not free, or no way round was found.
    """
    for name, free in zip(("start", "goal"), is_free(np.array([start, goal])), strict=True):
        if not free:
            raise PlanningError(f"the {name} is in collision or beyond a joint limit")
    if _clear(start, goal, is_free):
        return [start, goal]
    # A tree is a list of branches, each the whole way from the root to a node.
    trees = ([[start]], [[goal]])
    for attempt in range(_BRANCHES):
        margin = 0.3 + 2.0 * attempt / _BRANCHES
        target = random.uniform(np.minimum(start, goal) - margin, np.maximum(start, goal) + margin)
        growing, other = trees if attempt % 2 else trees[::-1]
        branch = _nearest(growing, target)
        step = target - branch[-1]
        node = branch[-1] + step * min(1.0, _BRANCH_RAD / np.abs(step).max())
        if _clear(branch[-1], node, is_free):
            growing.append([*branch, node])
            opposite = _nearest(other, node)
            if _clear(node, opposite[-1], is_free):
                corners = growing[-1] + opposite[::-1]
                return _shortened(corners if growing is trees[0] else corners[::-1], is_free)
    raise PlanningError("no collision-free path was found")


def _nearest(tree: list[list[Floats]], target: Floats) -> list[Floats]:
    tips = np.array([branch[-1] for branch in tree])
    return tree[int(np.linalg.norm(tips - target, axis=1).argmin())]


def _clear(start: Floats, goal: Floats, is_free: IsFree) -> bool:
    states = np.linspace(start, goal, int(np.abs(goal - start).max() / _CHECK_STEP_RAD) + 2)
    return all(is_free(states[offset::4]).all() for offset in range(min(4, len(states))))


def _shortened(corners: list[Floats], is_free: IsFree) -> list[Floats]:
    kept = [0]
    while kept[-1] < len(corners) - 1:
        further = range(len(corners) - 1, kept[-1] + 1, -1)
        reachable = (k for k in further if _clear(corners[kept[-1]], corners[k], is_free))
        kept.append(next(reachable, kept[-1] + 1))
    return [corners[k] for k in kept]
