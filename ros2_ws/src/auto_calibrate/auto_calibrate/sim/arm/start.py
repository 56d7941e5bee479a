"""Where an arm stands when a scenario begins."""

import numpy as np
import pinocchio as pin

from auto_calibrate.sim import demo
from auto_calibrate.sim.arm.robot import Robot
from auto_calibrate.sim.scenario import MOUNTS, ArmSpec
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError

_GUESSES = 60
_ROOM_RAD = 0.8
_TOOL_ROOM_M = 0.25


def start_joints(robot: Robot, spec: ArmSpec, axis: Floats, is_demo: bool) -> Floats:
    """The scenario's own start, or else a roomy one in which the sensor's z is along ``axis``.

    Raises:
        InputError: The scenario's start does not suit the arm, or no start was found.
    """
    names = robot.chain.joint_names
    ready = {MOUNTS[mount]: joints for mount, joints in demo.START_JOINTS.items() if is_demo}
    if not (given := spec.start_joints or ready.get(tuple(axis))):
        return _search(robot, axis)
    start = np.array(given)
    where = "arm.start_joints"
    if len(start) != len(names):
        advice = f"Give one value each for {', '.join(names)}."
        raise InputError(f"has {len(start)} values", where=where, advice=advice)
    for name, value, low, high in zip(
        names, start, robot.chain.lower, robot.chain.upper, strict=True
    ):
        if not low <= value <= high:
            problem = f"{name} must be from {low:.3g} to {high:.3g}, not {value:g}"
            raise InputError(problem, where=where, advice="Angles are in radians.")
    if pairs := robot.touching(start):
        problem = f"{pairs[0][0]} collides with {pairs[0][1]} at the start"
        raise InputError(problem, where=where, advice="Start elsewhere, or move the obstacle.")
    return start


def _search(robot: Robot, axis: Floats) -> Floats:
    """Do as an operator would: jog to where the sensor is vertical and the arm has room."""
    chain, random = robot.chain, np.random.default_rng(0)
    named = [joints for _, joints in chain.states()]
    nudges = random.uniform(-_ROOM_RAD, _ROOM_RAD, (20, len(chain.joint_names)))

    def merit(joints: Floats) -> float:
        jacobian = chain.pose_and_jacobian(joints)[1]
        dexterity = np.linalg.svd(jacobian, compute_uv=False)[-1]
        return float(dexterity * robot.is_free(joints + nudges).mean() ** 2)

    guesses = [*named, *robot.random_joints(random, _GUESSES)]
    vertical = [joints for guess in guesses if (joints := _look(robot, guess, axis)) is not None]
    free = [joints for joints in vertical if robot.is_free(joints)[0]]
    # A URDF seldom holds the floor, so stay above the base if that can be done.
    above = [joints for joints in free if _lowest_joint_m(robot, joints) > 0]
    if not free:
        advice = "Give arm.start_joints in a scenario, or an SRDF for the links that may touch."
        raise InputError("no free state was found in which the sensor is vertical", advice=advice)
    return max(above or free, key=merit)


def _lowest_joint_m(robot: Robot, joints: Floats) -> float:
    data = robot.model.createData()
    pin.forwardKinematics(robot.model, data, robot.configuration(joints))
    heights = [pose.translation[2] for pose in list(data.oMi)[2:]]
    return float(min([*heights, robot.chain.base_T_sensor(joints)[2, 3] - _TOOL_ROOM_M]))


def _look(robot: Robot, joints: Floats, axis: Floats) -> Floats | None:
    chain = robot.chain
    for _ in range(40):
        joints = np.clip(joints, chain.lower, chain.upper)
        pose, jacobian = chain.pose_and_jacobian(joints)
        error = axis - pose[:3, 2]
        if np.linalg.norm(error) < 1e-9:
            return joints
        step = np.linalg.lstsq(np.cross(jacobian[3:].T, pose[:3, 2]).T, error, rcond=1e-3)[0]
        joints = joints + step / max(1.0, 2 * np.abs(step).max())
    return None
