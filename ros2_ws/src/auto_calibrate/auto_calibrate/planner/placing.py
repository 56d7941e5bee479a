"""Find joint states for the reference, for a user's poses, and for poses to choose from."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner.directions import candidates, require_within
from auto_calibrate.planner.state_graph import (
    ASIDE,
    FAR_YAWS_DEG,
    NEAR_YAWS_DEG,
    SOME_YAWS_DEG,
    StateGraph,
)
from auto_calibrate.poses import SAME_DEG, Pose, directions
from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import angle_deg, roll_pitch_deg, tilt_deg

AGREEMENT_DEG = 2.0  # between a pose's joint values and its roll and pitch
_AT_REFERENCE_DEG = 0.2
_RINGS = 6


def place_reference(graph: StateGraph, pose: Pose | None) -> int:
    """The state in which a run measures the reference: as the user's ``pose`` says, or nearby."""
    ik = graph.ik
    away_deg = float(tilt_deg(graph.rotations[0, 2]))
    if pose is not None and pose.joints is not None:
        states = _taught(graph, pose, 0)
    elif away_deg < _AT_REFERENCE_DEG and (pose is None or not pose.yaw_deg):
        states = graph.add_states(np.array([0]), ik.start[None])
    else:
        if not _search(graph, 0, pose.yaw_deg if pose else None, seed=0):
            other = "up" if ik.options.reference == "down" else "down"
            raise InputError(
                f"the reference pose (sensor z {ik.options.reference}, {away_deg:.0f}° from the "
                f"start) {_why_not(graph, 0)}",
                where=pose.where if pose else "",
                advice="Jog the arm nearer to it, with room around the tool"
                + (f", or set reference to {other}." if away_deg > 90.0 else "."),
            )
        states = graph.states(0)
    distances = np.linalg.norm(graph.joints[states] - ik.start, axis=1)
    fallback = []
    for state in states[distances.argsort()]:
        if graph.check(np.array([state]))[0]:
            if graph.check_moves(np.array([0, state])):
                return int(state)
            fallback.append(int(state))
    if not fallback:
        raise InputError("the reference pose collides", advice="Jog the arm clear of the scene.")
    return min(fallback, key=lambda s: graph.extra_s(np.array([0]), np.array([s]))[0])


def is_reference(graph: StateGraph, pose: Pose) -> bool:
    """Does gravity have the reference's direction at this pose?"""
    return bool(tilt_deg(directions(_angles(graph, pose)))[0] < SAME_DEG)


def place_poses(graph: StateGraph, poses: list[Pose], reference: int) -> Ints:
    """Add a user's poses, each with a free state, and return their numbers.

    Raises:
        InputError: One is beyond a limit, out of reach, or in collision.
    """
    angles = np.reshape([_angles(graph, pose) for pose in poses], (-1, 2))
    for pose, pair in zip(poses, angles, strict=True):
        require_within(pose, pair, graph.ik.options)
    numbers = graph.add_poses(angles)
    unpinned = np.array([p.yaw_deg is None and p.joints is None for p in poses], dtype=bool)
    graph.solve(numbers[unpinned], NEAR_YAWS_DEG, reference)
    graph.pinned.update(numbers[~unpinned].tolist())
    for pose, number in zip(poses, numbers.tolist(), strict=True):
        if pose.joints is not None:
            _taught(graph, pose, number)
        elif not graph.has_free_state(number):
            _search(graph, number, pose.yaw_deg, reference)
        if not graph.has_free_state(number):
            raise InputError(
                f"the pose {pose.label} {_why_not(graph, number)}",
                where=pose.where,
                advice="Change the pose, start with more room, or have poses generated instead.",
            )
    return numbers


def offer_poses(graph: StateGraph, reference: int, count: int, tilt_limit_deg: float) -> Ints:
    """Add enough poses to choose ``count`` from, as far out as the arm reaches within its bounds.

    Collisions are left for later.
    """
    options = graph.ik.options
    numbers, spokes = np.zeros(0, dtype=int), max(24, 2 * count)
    for _ in range(3):
        options = replace(options, max_tilt_deg=min(max(5.0, tilt_limit_deg), options.max_tilt_deg))
        new = graph.add_poses(candidates(options, _RINGS, spokes)[1:])
        graph.solve(new, NEAR_YAWS_DEG, reference)
        graph.solve(np.setdiff1d(new, graph.open_poses()), FAR_YAWS_DEG, reference)
        numbers = np.concatenate([numbers, new])
        reached = graph.angles[np.intersect1d(numbers, graph.open_poses())]
        tilt = float(tilt_deg(directions(reached)).max(initial=0.0))
        if tilt > 0.6 * tilt_deg(directions(graph.angles[new])).max(initial=0.0):
            break
        # Most rings are out of reach, so lay finer ones over what is left.
        tilt_limit_deg = tilt + 0.9 * options.max_tilt_deg / _RINGS
    return numbers


def _search(graph: StateGraph, number: int, yaw_deg: float | None, seed: int) -> bool:
    """Try ever more yaws, then other places for the sensor, until a state is free."""
    free = yaw_deg is None
    graph.solve([number], NEAR_YAWS_DEG + FAR_YAWS_DEG if free else [yaw_deg or 0.0], seed)
    if not graph.has_free_state(number):
        graph.solve([number], SOME_YAWS_DEG if free else [yaw_deg or 0.0], seed, ASIDE)
    return graph.has_free_state(number)


def _why_not(graph: StateGraph, number: int) -> str:
    if (graph.pose == number).any():
        return "collides with the arm or the planning scene, however it is reached"
    options = graph.ik.options
    return (
        f"is out of reach on this IK branch within the joint limits, max_joint_travel_deg "
        f"({options.max_joint_travel_deg:g}) and max_sensor_shift_m "
        f"({options.max_sensor_shift_m:g})"
    )


def _angles(graph: StateGraph, pose: Pose) -> Floats:
    """The pose's roll and pitch, from its joint values if it has them."""
    stated = np.array([pose.roll_deg or 0.0, pose.pitch_deg or 0.0])
    if pose.joints is None:
        return stated
    names = graph.ik.chain.joint_names
    if len(pose.joints) != len(names):
        raise InputError(
            f"the pose has {len(pose.joints)} joint values, and the arm has {len(names)} joints",
            where=pose.where,
            advice=f"List them in this order: {', '.join(names)}.",
        )
    direction = graph.ik.rotations(np.array(pose.joints))[2]
    roll, pitch = roll_pitch_deg(direction)
    if pose.roll_deg is not None and angle_deg(direction, directions(stated)[0]) > AGREEMENT_DEG:
        raise InputError(
            f"the joint values give roll {roll:.1f}° and pitch {pitch:.1f}°, not {pose.label}",
            where=pose.where,
            advice="Correct one of them, or leave out roll_deg and pitch_deg.",
        )
    return np.array([roll, pitch])


def _taught(graph: StateGraph, pose: Pose, number: int) -> Ints:
    joints, chain = np.array([pose.joints]), graph.ik.chain
    outside = np.flatnonzero((joints[0] < chain.lower) | (joints[0] > chain.upper))
    problem = graph.ik.allows(joints)
    if len(outside):
        problem = f"{chain.joint_names[outside[0]]} is beyond its limit"
    if problem:
        advice = "Change the pose or the bound, or start nearer to it."
        raise InputError(f"at the pose {pose.label}, {problem}", where=pose.where, advice=advice)
    return graph.add_states(np.array([number]), joints)
