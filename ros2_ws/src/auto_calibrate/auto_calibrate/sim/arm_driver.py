"""The embedded arm: a planner and a trajectory controller on the virtual clock."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner import Chain
from auto_calibrate.routine import (
    ArmStatus,
    JointSamples,
    Latest,
    Motion,
    PlanningError,
    Trajectory,
)
from auto_calibrate.sim.arm import paths
from auto_calibrate.sim.scenario import ArmSpec
from auto_calibrate.sim.track import MEMORY_S
from auto_calibrate.sim.world import LATENCY_S, World
from ft_payload_estimator.arrays import Bools, Floats

START_TOLERANCE_RAD = 0.01
# Joint states come at this rate, each up to this share of a period late, in the encoders' steps.
JOINT_RATE_HZ, JITTER, ENCODER_STEP_RAD = 250.0, 0.25, 1e-5
_OUTAGES = ("stale_joints", "controller_death")


class SimulatedArm:
    """Implements the routine's `Arm`.

    Attributes:
        last_start_s: When a move was last commanded, whether or not the arm obeyed.
    """

    def __init__(self, world: World, spec: ArmSpec, seed: int) -> None:
        self._world, self._spec = world, spec
        self._wrapped = np.isinf(self.chain.upper) & spec.continuous_joints
        self._random = np.random.default_rng([seed, 2])
        self._status = ArmStatus(Motion.IDLE)
        self._hanging = False
        self._abort_next = False
        self._failing_plans = 0
        self.last_start_s: float | None = None

    @property
    def chain(self) -> Chain:
        return self._world.robot.chain

    @property
    def limits(self) -> tuple[Floats, Floats]:
        each = np.ones(len(self._wrapped))
        return self._spec.max_velocity_rad_s * each, self._spec.max_acceleration_rad_s2 * each

    def joints(self) -> Latest:
        world = self._world
        latest = world.published(world.joints, *_OUTAGES)
        if not self._spec.continuous_joints:
            return latest
        return Latest(latest.value - self._revolutions(latest.value), latest.age_s)

    def joint_samples(self, since_stamp: float = -np.inf) -> JointSamples:
        world = self._world
        newest = world.clock.now() - LATENCY_S
        oldest = max(newest - MEMORY_S, world.jumped_s, since_stamp - world.stamp_offset_s, 0.0)
        numbers = np.arange(int(oldest * JOINT_RATE_HZ), max(int(newest * JOINT_RATE_HZ) + 1, 0))
        t = (numbers + JITTER * np.sin(numbers**2.0) ** 2) / JOINT_RATE_HZ
        kept = (t >= oldest) & (t <= newest) & (t + world.stamp_offset_s > since_stamp)
        for fault in (*world.faults, *world.ended):
            if fault.kind in _OUTAGES:
                kept &= (t < fault.at_s - LATENCY_S) | (t >= fault.end_s - LATENCY_S)
        t = t[kept]
        positions = np.rint(world.joints.at(t) / ENCODER_STEP_RAD) * ENCODER_STEP_RAD
        positions -= self._revolutions(positions)
        return JointSamples(t + world.stamp_offset_s, positions, world.velocity.at(t))

    def speed_scaling(self) -> float:
        return self._world.speed_scaling

    def is_free(self, joints: Floats, clearance_m: float = 0.0) -> Bools:
        return self._world.robot.is_free(joints, clearance_m)

    def travel_time(self, start: Floats, goal: Floats) -> Floats:
        return paths.travel_time(start, goal, self._spec)

    def plan(self, start: Floats, goal: Floats, clearance_m: float = 0.0) -> Trajectory:
        if self._failing_plans:
            self._failing_plans -= 1
            raise PlanningError("the planner ran out of time")
        start, goal = np.array([start, goal], dtype=float)
        corners = paths.find_path(start, goal, self.is_free, clearance_m, self._random)
        return paths.timed(corners, self._spec)

    def start(self, trajectory: Trajectory) -> None:
        """Begin to move. As MoveIt does, refuse a trajectory that begins somewhere else."""
        world = self._world
        self.last_start_s = now = world.clock.now()
        self._status = ArmStatus(Motion.MOVING)
        self._hanging = world.since("controller_stall", "controller_death") is not None
        away = world.joints.value(now) - trajectory.positions[0]
        shift = self._revolutions(away)
        if np.abs(away - shift).max() > START_TOLERANCE_RAD:
            self._fail("the trajectory does not begin where the arm is")
        elif self._abort_next:
            self._abort_next = False
            self._fail("the controller rejected the trajectory")
        elif not self._hanging:
            shifted = replace(trajectory, positions=trajectory.positions + shift)
            world.follow(_falling_short(shifted, self._spec.stop_short_rad))

    def status(self) -> ArmStatus:
        """The state of the last move. A controller that has stalled or died never answers."""
        arrived = not self._hanging and self._world.arrived
        if arrived and self._status.motion is Motion.MOVING:
            self._status = ArmStatus(Motion.DONE)
        return self._status

    def stop(self) -> None:
        if self.status().motion is Motion.MOVING:
            self._world.brake()
            self._status = ArmStatus(Motion.IDLE)

    def abort(self) -> None:
        """A fault: the controller gives up the present move, or else the next."""
        if self.status().motion is Motion.MOVING:
            self._fail("the controller aborted the trajectory")
        else:
            self._abort_next = True

    def hang(self) -> None:
        """A fault: the arm halts, and the present move is never reported to have ended."""
        if self.status().motion is Motion.MOVING:
            self._world.brake()
            self._hanging = True

    def fail_plans(self, count: int) -> None:
        """A fault: the next ``count`` plans fail."""
        self._failing_plans += count

    def _revolutions(self, joints: Floats) -> Floats:
        """The multiple of 2π nearest each joint that wraps, and 0 for the others."""
        return np.asarray(2 * np.pi * np.rint(joints / (2 * np.pi)) * self._wrapped)

    def _fail(self, reason: str) -> None:
        self._world.brake()
        self._status = ArmStatus(Motion.FAILED, reason)


def _falling_short(trajectory: Trajectory, short_rad: float) -> Trajectory:
    """What a controller without integral action makes of it: the lag grows along the path."""
    if not short_rad or not trajectory.moves:
        return trajectory
    positions, velocities = trajectory.positions, trajectory.velocities
    length = np.abs(np.diff(positions, axis=0, prepend=positions[:1])).max(axis=1).cumsum()
    lag = np.clip(positions[-1] - positions[0], -short_rad, short_rad) / length[-1]
    return replace(
        trajectory,
        positions=positions - np.outer(length, lag),
        velocities=velocities - np.outer(np.abs(velocities).max(axis=1), lag),
    )
