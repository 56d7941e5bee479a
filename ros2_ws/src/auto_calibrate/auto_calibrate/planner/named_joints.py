"""Poses that name their joints or an SRDF's state, put into one arm's order of joints."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.poses import Pose, PoseSet
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion


def for_arm(pose_set: PoseSet, chain: Chain, start: Floats) -> PoseSet:
    """The set with plain joint values. Joints beside the arm, such as fingers, are ignored.

    A continuous joint takes the revolution nearest its ``start``, since drivers wrap it.

    Raises:
        InputError: A pose lacks one of the arm's joints, or its state is unknown or ambiguous.
    """

    def ordered(pose: Pose) -> Pose:
        if not pose.state and not pose.joint_names:
            return pose
        joints = _of_state(pose, chain) if pose.state else _of_names(pose, chain)
        revolutions = np.rint((joints - start) / (2 * np.pi)) * np.isinf(chain.upper)
        return replace(pose, joints=tuple(joints - 2 * np.pi * revolutions), joint_names=())

    poses, validation = (tuple(map(ordered, g)) for g in (pose_set.poses, pose_set.validation))
    return replace(pose_set, poses=poses, validation=validation)


def _of_names(pose: Pose, chain: Chain) -> Floats:
    given = dict(zip(pose.joint_names, pose.joints or (), strict=True))
    if missing := [name for name in chain.joint_names if name not in given]:
        advice = "Give every joint of the arm."
        if unknown := [name for name in given if name not in chain.joint_names]:
            advice = f"The arm has no joint {unknown[0]!r}. {suggestion(unknown[0], missing)}"
        raise InputError(f"the pose lacks {', '.join(missing)}", where=pose.where, advice=advice)
    return np.array([given[name] for name in chain.joint_names])


def _of_state(pose: Pose, chain: Chain) -> Floats:
    states = chain.states()
    found = {tuple(joints) for name, joints in states if name == pose.state}
    if len(found) == 1:
        return np.array(found.pop())
    if found:
        problem = f"the SRDF has {len(found)} different states named {pose.state!r}"
        raise InputError(problem, where=pose.where, advice="Give the pose's joints instead.")
    names = [name for name, _ in states]
    raise InputError(
        f"the SRDF has no state {pose.state!r} that sets every joint of the arm",
        where=pose.where,
        advice=suggestion(pose.state, names) if names else "Give joints, or an SRDF with states.",
    )
