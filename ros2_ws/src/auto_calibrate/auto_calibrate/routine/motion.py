"""One move, guarded from its start to its goal."""

from collections.abc import Callable

from auto_calibrate.routine.guard import Excitation, GuardedLoop
from auto_calibrate.routine.protocols import Motion
from auto_calibrate.routine.settings import Settings
from auto_calibrate.routine.stops import Stopped
from auto_calibrate.routine.trajectory import Trajectory, joint_distance

SLOWEST = 20  # times the planned duration: a speed slider that is not reported may be down at 5%
AT_REST_S = 0.1
PRESS_PLAY = "The robot is paused, or its program is not running: press Play on the pendant."


def is_paused(loop: GuardedLoop) -> bool:
    return loop.cell.arm.speed_scaling() <= 0.0


def await_play(loop: GuardedLoop, settings: Settings, tell: Callable[[str], None]) -> None:
    """Wait while the robot is paused, or until its move is given up. Raises Stopped."""
    if not is_paused(loop):
        return
    tell(PRESS_PLAY)
    timeout_s, status = settings.guard.pause_timeout_s, loop.cell.arm.status()
    deadline = loop.now + timeout_s
    while is_paused(loop) and loop.cell.arm.status() == status:
        if loop.now >= deadline:
            raise Stopped("paused", f"The robot's speed scaling has been 0 for {timeout_s:g} s.")
        loop.tick("waiting")


def follow(
    loop: GuardedLoop, trajectory: Trajectory, settings: Settings, tell: Callable[[str], None]
) -> float:
    """Move from the measured joints along ``trajectory``, and return how far short the arm ends.

    Args:
        tell: Says that the robot is paused.

    Raises:
        Stopped: With the arm stopped.
    """
    arm = loop.cell.arm
    trajectory = trajectory.starting_at(loop.joints, arm.chain)
    if trajectory.accelerations is not None:
        trajectory = trajectory.within(*arm.limits)
    move = Excitation.of(arm.chain, trajectory, loop.cell.gravity_base)
    loop.contact_model.expect(move)
    loop.account("computing")
    loop.forget()
    try:
        arm.start(trajectory)
        miss = _await_goal(loop, trajectory, settings, tell)
    except BaseException as error:
        moving = arm.status().motion is Motion.MOVING
        arm.stop()
        status = arm.status()
        failed = status.motion is Motion.FAILED and (moving or not is_paused(loop))
        if isinstance(error, Stopped) and not error.stop.latches and failed:
            message = f"{error.stop.message} The stop was not confirmed: {status.reason}."
            raise Stopped("controller_fault", message) from None
        raise
    loop.forget()
    return miss


def _await_goal(
    loop: GuardedLoop, trajectory: Trajectory, settings: Settings, tell: Callable[[str], None]
) -> float:
    arm, options, stall_s = loop.cell.arm, settings.run, settings.guard.stall_timeout_s
    elapsed_s = still_s = 0.0  # on the trajectory's clock, which runs at the speed scaling
    while True:
        before = loop.now
        loop.tick("moving")
        status = arm.status()
        if status.motion in (Motion.FAILED, Motion.IDLE):
            if is_paused(loop):
                raise Stopped("paused", "The robot's program stopped, which ended the move.")
            reason = status.reason.rstrip(".") or "something else stopped it"
            raise Stopped("controller_fault", f"The move did not finish: {reason}.")
        done = status.motion is Motion.DONE
        miss = joint_distance(arm.chain, loop.joints, trajectory.positions[-1])
        rests_near = loop.now - loop.still_since >= AT_REST_S and miss <= options.goal_tolerance_rad
        if done and (miss <= options.joint_tolerance_rad or rests_near):
            return miss
        step_s = (loop.now - before) * arm.speed_scaling()
        elapsed_s += step_s
        still_s = 0.0 if loop.still_since > before else still_s + step_s
        if still_s > stall_s or elapsed_s > SLOWEST * trajectory.duration_s + stall_s:
            raise Stopped("controller_fault", f"The arm stalled {miss:.3f} rad from its goal.")
        await_play(loop, settings, tell)
