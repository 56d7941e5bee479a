"""One move, guarded from its start to its goal."""

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.planner import Chain
from auto_calibrate.routine.guard import LONGEST_LEVER_M, GuardedLoop
from auto_calibrate.routine.protocols import Motion
from auto_calibrate.routine.settings import Settings
from auto_calibrate.routine.stops import Stopped
from auto_calibrate.routine.trajectory import Trajectory, distance

SLOWEST = 20  # times the planned duration: a pendant's speed slider may be down at 5%
STEP_S = 0.1


def follow(loop: GuardedLoop, trajectory: Trajectory, settings: Settings) -> None:
    """Move along ``trajectory`` and return at its goal. Raises Stopped, with the arm stopped."""
    arm = loop.cell.arm
    loop.contact_model.acceleration = peak_acceleration(arm.chain, trajectory)
    loop.account("computing")
    loop.forget()
    try:
        arm.start(trajectory)
        _await_goal(loop, trajectory, settings)
    except BaseException as error:
        arm.stop()
        status = arm.status()
        if isinstance(error, Stopped) and not error.stop.latches and status.motion is Motion.FAILED:
            message = f"{error.stop.message} The stop was not confirmed: {status.reason}."
            raise Stopped("controller_fault", message) from None
        raise
    loop.forget()


def _await_goal(loop: GuardedLoop, trajectory: Trajectory, settings: Settings) -> None:
    stall_s = settings.guard.stall_timeout_s
    deadline = loop.now + SLOWEST * trajectory.duration_s + stall_s
    while True:
        loop.tick("moving")
        status = loop.cell.arm.status()
        if status.motion in (Motion.FAILED, Motion.IDLE):
            reason = status.reason.rstrip(".") or "something else stopped it"
            raise Stopped("controller_fault", f"The move did not finish: {reason}.")
        miss = distance(loop.joints, trajectory.positions[-1])
        if status.motion is Motion.DONE and miss <= settings.run.joint_tolerance_rad:
            return
        if loop.now - loop.still_since > stall_s or loop.now > deadline:
            raise Stopped("controller_fault", f"The arm stalled {miss:.3f} rad from its goal.")


def peak_acceleration(chain: Chain, trajectory: Trajectory) -> float:
    """A bound, in m/s², on the acceleration of a tool's centre of mass during the move.

    It is the largest |a| + r·(|α| + |ω|²), by finite differences, for the sensor's acceleration a,
    its angular velocity ω and acceleration α, and a centre r = `LONGEST_LEVER_M` away.
    """
    step = min(STEP_S, trajectory.duration_s / 6)
    times = np.arange(-step, trajectory.duration_s + 2 * step, step)
    poses = chain.base_T_sensor(trajectory.at(times))
    linear = np.linalg.norm(np.diff(poses[:, :3, 3], n=2, axis=0), axis=1)
    rotations = Rotation.from_matrix(poses[1:, :3, :3] @ poses[:-1, :3, :3].transpose(0, 2, 1))
    steps = rotations.as_rotvec()
    angular = np.linalg.norm(np.diff(steps, axis=0), axis=1) + (steps[1:] ** 2).sum(axis=1)
    return float((linear + LONGEST_LEVER_M * angular).max() / step**2)
