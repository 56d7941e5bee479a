"""Collision-free joint paths, and their timing."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from auto_calibrate.routine import PlanningError, Trajectory
from auto_calibrate.sim.scenario import ArmSpec
from ft_payload_estimator.arrays import Bools, Floats

KNOT_S = 0.02
_CURVED_KNOT_S = 0.008  # straight lines between these lose 0.3% of an acceleration at 2 Hz
_SCALING_RAMP_S = 0.2  # from full speed to a pause
_CHECK_STEP_RAD = 0.02
_BRANCH_RAD = 0.4
_BRANCHES = 400
_USUAL_ARM = ArmSpec()

# With a clearance, a line that comes within this much more of the world is checked in fine steps.
_NEAR_M, _FINE_STEP_RAD = 0.015, 0.005

IsFree = Callable[[Floats, float], Bools]
IsClear = Callable[[Floats, Floats], bool]


def travel_time(start: Floats, goal: Floats, arm: ArmSpec = _USUAL_ARM) -> Floats:
    """Seconds from rest to rest on a straight line: d/v + v/a, with v = min(v_max, √(a d)).

    The longest move d of any joint, in rad, sets the pace.
    """
    distance = np.abs(np.subtract(goal, start)).max(axis=-1)
    acceleration = arm.max_acceleration_rad_s2
    peak = np.minimum(arm.max_velocity_rad_s, np.sqrt(distance * acceleration))
    return np.asarray(distance / np.maximum(peak, 1e-12) + peak / acceleration)


def timed(corners: list[Floats], arm: ArmSpec) -> Trajectory:
    """Straight moves with trapezoidal speed, which come to rest at each corner."""
    times, positions, velocities = [np.zeros(1)], [corners[0][None]], [0 * corners[0][None]]
    for start, goal in pairwise(corners):
        duration = max(float(travel_time(start, goal, arm)), KNOT_S)
        t = np.linspace(0.0, duration, int(np.ceil(duration / KNOT_S)) + 1)[1:]
        ramp = min(arm.max_velocity_rad_s / arm.max_acceleration_rad_s2, duration / 2)
        area = ramp * (duration - ramp)
        rising, falling = np.minimum(t, ramp), np.maximum(t - (duration - ramp), 0.0)
        share = (rising**2 / 2 + ramp * (t - rising) - falling**2 / 2) / area
        times.append(times[-1][-1] + t)
        positions.append(start + np.outer(share, goal - start))
        positions[-1][-1] = goal
        velocities.append(np.outer(np.minimum(rising, duration - t) / area, goal - start))
    return Trajectory(np.concatenate(times), np.vstack(positions), np.vstack(velocities))


def rescaled(
    done_s: float, path: Trajectory, before: float, after: float
) -> tuple[Floats, Floats, Floats]:
    """Knots for the rest of a trajectory, when its speed scaling changes ``done_s`` into it.

    Returns:
        For each knot the seconds from now, the trajectory's own time, and the scaling. If
        ``after`` is 0 they end where the arm halts.
    """
    duration_s, knot_s = path.duration_s, KNOT_S if path.accelerations is None else _CURVED_KNOT_S
    share = np.linspace(0.0, 1.0, 6 if before != after else 1)
    elapsed = _SCALING_RAMP_S * abs(after - before) * share
    rates = before + (after - before) * share
    along = np.minimum(done_s + elapsed * (before + rates) / 2, duration_s)
    if not after or along[-1] == duration_s:
        return elapsed, along, rates
    left_s = duration_s - along[-1]
    steps = np.linspace(0.0, left_s, int(np.ceil(left_s / knot_s)) + 1)[1:]
    if before != after and after < 1.0:
        # Slowed knots lie far apart, and the ramp's load would last until the first of them.
        steps = np.r_[steps[0] * after, steps]
    return (
        np.r_[elapsed, elapsed[-1] + steps / after],
        np.r_[along, along[-1] + steps],
        np.r_[rates, np.full(len(steps), after)],
    )


def velocities_at(path: Trajectory, times: Floats) -> Floats:
    """(n, dof) velocities, which curve between the knots of a path that has accelerations."""
    if path.accelerations is None:
        return np.column_stack([np.interp(times, path.times, v) for v in path.velocities.T])
    from scipy.interpolate import CubicHermiteSpline  # slow to import, and poses do without

    return np.asarray(CubicHermiteSpline(path.times, path.velocities, path.accelerations)(times))


def find_path(
    start: Floats, goal: Floats, is_free: IsFree, clearance_m: float, random: np.random.Generator
) -> list[Floats]:
    """The corners of a free path: straight, or else by RRT-Connect (Kuffner and LaValle, 2000).

    Raises:
        PlanningError: An end is not free, or no way round was found.
    """
    for name, joints in (("start", start), ("goal", goal)):
        if not is_free(joints[None], 0.0)[0]:
            raise PlanningError(f"the {name} is in collision or beyond a joint limit")
        if clearance_m and not is_free(joints[None], clearance_m)[0]:
            raise PlanningError(f"the {name} is within {1e3 * clearance_m:g} mm of the world")
    is_clear = partial(_is_clear, is_free, clearance_m)
    if is_clear(start, goal):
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
        if is_clear(branch[-1], node):
            growing.append([*branch, node])
            opposite = _nearest(other, node)
            if is_clear(node, opposite[-1]):
                corners = growing[-1] + opposite[::-1]
                return _shortened(corners if growing is trees[0] else corners[::-1], is_clear)
    raise PlanningError("no collision-free path was found")


def _nearest(tree: list[list[Floats]], target: Floats) -> list[Floats]:
    tips = np.array([branch[-1] for branch in tree])
    return tree[int(np.linalg.norm(tips - target, axis=1).argmin())]


def _is_clear(is_free: IsFree, clearance_m: float, start: Floats, goal: Floats) -> bool:
    def free(step_rad: float, margin_m: float) -> bool:
        states = np.linspace(start, goal, int(np.abs(goal - start).max() / step_rad) + 2)
        return all(is_free(states[k::4], margin_m).all() for k in range(min(4, len(states))))

    if not clearance_m:
        return free(_CHECK_STEP_RAD, 0.0)
    return free(_CHECK_STEP_RAD, clearance_m + _NEAR_M) or free(_FINE_STEP_RAD, clearance_m)


def _shortened(corners: list[Floats], is_clear: IsClear) -> list[Floats]:
    kept = [0]
    while kept[-1] < len(corners) - 1:
        further = range(len(corners) - 1, kept[-1] + 1, -1)
        reachable = (k for k in further if is_clear(corners[kept[-1]], corners[k]))
        kept.append(next(reachable, kept[-1] + 1))
    return [corners[k] for k in kept]
