"""The embedded arm: a planner and a trajectory controller on the virtual clock."""

import numpy as np

from auto_calibrate.planner import Chain
from auto_calibrate.routine import ArmStatus, Latest, Motion, PlanningError, Trajectory
from auto_calibrate.sim.arm import paths
from auto_calibrate.sim.world import World
from ft_payload_estimator.arrays import Bools, Floats

START_TOLERANCE_RAD = 0.01


class SimulatedArm:
    """Implements the routine's `Arm`.

    Attributes:
        last_start_s: When a move was last commanded, whether or not the arm obeyed.
    """

    def __init__(self, world: World, seed: int) -> None:
        self._world = world
        self._random = np.random.default_rng([seed, 2])
        self._status = ArmStatus(Motion.IDLE)
        self._hanging = False
        self._abort_next = False
        self._failing_plans = 0
        self.last_start_s: float | None = None

    @property
    def chain(self) -> Chain:
        return self._world.robot.chain

    def joints(self) -> Latest:
        world = self._world
        return world.published(world.joints, "stale_joints", "controller_death")

    def is_free(self, joints: Floats) -> Bools:
        return self._world.robot.is_free(joints)

    def travel_time(self, start: Floats, goal: Floats) -> Floats:
        return paths.travel_time(start, goal)

    def plan(self, start: Floats, goal: Floats) -> Trajectory:
        if self._failing_plans:
            self._failing_plans -= 1
            raise PlanningError("the planner ran out of time")
        ends = np.array([start, goal], dtype=float)
        return paths.timed(paths.find_path(ends[0], ends[1], self.is_free, self._random))

    def start(self, trajectory: Trajectory) -> None:
        """Begin to move. As MoveIt does, refuse a trajectory that begins somewhere else."""
        world = self._world
        self.last_start_s = now = world.clock.now()
        self._status = ArmStatus(Motion.MOVING)
        self._hanging = world.since("controller_stall", "controller_death") is not None
        if np.abs(trajectory.positions[0] - world.joints.value(now)).max() > START_TOLERANCE_RAD:
            self._fail("the trajectory does not begin where the arm is")
        elif self._abort_next:
            self._abort_next = False
            self._fail("the controller rejected the trajectory")
        elif not self._hanging:
            world.follow(trajectory)

    def status(self) -> ArmStatus:
        """The state of the last move. A controller that has stalled or died never answers."""
        arrived = not self._hanging and self._world.clock.now() >= self._world.rest_s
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

    def _fail(self, reason: str) -> None:
        self._world.brake()
        self._status = ArmStatus(Motion.FAILED, reason)
