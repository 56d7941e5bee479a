"""The legs of a run that plans: along the planner's tour, and back to the start."""

from collections.abc import Callable
from functools import partial

import numpy as np

from auto_calibrate.planner import SweepTour, Tour
from auto_calibrate.poses import PoseSet
from auto_calibrate.routine.clearance import CHECK_STEP_RAD, Clearance
from auto_calibrate.routine.protocols import Arm, PlanningError
from auto_calibrate.routine.route import Leg, Route
from auto_calibrate.routine.settings import RunOptions
from auto_calibrate.routine.stops import RunError
from auto_calibrate.routine.trajectory import Trajectory, distance
from ft_payload_estimator import Finding, InputError, Samples
from ft_payload_estimator.arrays import Bools, Floats

NO_MOVE_RAD = 1e-3
MOST_REPLACEMENTS = 8


class Planned:
    """Plans the moves of a tour, and has a generated pose replaced when it cannot be had."""

    def __init__(
        self,
        arm: Arm,
        start: Floats,
        pose_set: PoseSet | None,
        plan_tour: Callable[[Callable[[Floats], Bools]], Tour | SweepTour],
        clearance: Clearance,
        options: RunOptions,
    ) -> None:
        """``plan_tour`` is given the test of which joint values are free."""
        self._arm, self._clearance, self._options = arm, clearance, options
        self._start = self._here = start
        self._plans: dict[bytes, tuple[Trajectory, float]] = {}
        self._replacements = 0
        self._abandoned = self._home = False
        self.findings: list[Finding] = []
        if (start_m := clearance.of(start[None], "the start")) is None:
            raise InputError(
                "The arm starts in collision, or beyond a joint limit",
                advice="Jog it clear, or correct the planning scene and the tool's shape.",
            )
        poses = pose_set.poses + pose_set.validation if pose_set else ()
        taught = [pose.joints for pose in poses if len(pose.joints or ()) == len(start)]
        given = np.array([start, *taught])
        first_error = None
        for level_m in clearance.levels_m:
            self._tour_m = level_m
            try:
                self.tour = plan_tour(partial(self._is_free, given))
                break
            except InputError as error:
                if not level_m:
                    raise
                first_error = first_error or error
        # Only what the user has chosen is a reason to plan the whole tour with less clearance.
        if first_error and pose_set is None and start_m == options.clearance_m:
            first_error.advice += f" A clearance_m of {self._tour_m:g} would do too."
            raise first_error

    def preview(self) -> Route:
        while True:
            legs, here = [], self._here
            for index in range(len(self.tour.remaining)):
                if (leg := self._leg_to(index, here)) is None:
                    break
                legs.append(leg)
                here = self.tour.remaining[index].joints
            else:
                return Route(self._arm.chain.joint_names, (*legs, self._leg_home(here)))

    def poses_left(self) -> int:
        return 0 if self._abandoned else len(self.tour.remaining)

    def next_leg(self) -> Leg | None:
        while self.poses_left():
            if leg := self._leg_to(0, self._here, recheck=True):
                self._here = self.tour.remaining[0].joints
                return leg
        if self._home:
            return None
        self._home = True
        return self._leg_home(self._here, recheck=True)

    def measured(self, samples: Samples) -> None:
        self.tour.visited(self.tour.remaining[0], samples)

    def skip(self, why: Finding) -> bool:
        self._abandoned = not self._replace(0, why)
        return not self._abandoned

    def _is_free(self, given: Floats, joints: Floats) -> Bools:
        """With the tour's clearance, which joint values that the user has ``given`` may lack."""
        free = self._arm.is_free(joints, self._tour_m)
        exempt = ~free & (joints[:, None] == given).all(axis=2).any(axis=1)
        if exempt.any():
            free[exempt] = self._arm.is_free(joints[exempt])
        return free

    def _leg_to(self, index: int, here: Floats, recheck: bool = False) -> Leg | None:
        """The leg to a waypoint, or None if that was replaced."""
        waypoint = self.tour.remaining[index]
        if isinstance(self.tour, SweepTour) and waypoint.role == "sweep":
            return self._sweep(Trajectory(*self.tour.knots), waypoint.label, recheck)
        least_m = self._tour_m if waypoint.generated else 0.0
        try:
            trajectory = self._plan(here, waypoint.joints, waypoint.label, least_m, recheck)
            return Leg(trajectory, waypoint.role, waypoint.label)
        except PlanningError as error:
            why = _no_path(waypoint.label, error)
            if not self._replace(index, why):
                raise RunError(why) from None
            return None

    def _sweep(self, sweep: Trajectory, label: str, recheck: bool) -> Leg:
        if recheck:
            self._clearance.require_free(sweep, label, "the sweep")
        if self._tour_m < self._options.clearance_m:
            self._clearance.warn("the sweep")
        return Leg(sweep, "sweep", label)

    def _leg_home(self, here: Floats, recheck: bool = False) -> Leg:
        try:
            trajectory = self._plan(here, self._start, "the start", 0.0, recheck)
            return Leg(trajectory, "transit", "the start")
        except PlanningError as error:
            raise RunError(_no_path("the start", error)) from None

    def _replace(self, index: int, why: Finding) -> bool:
        self._replacements += 1
        waypoint = self.tour.remaining[index]
        if self._replacements > MOST_REPLACEMENTS or not self.tour.replace(waypoint, self._here):
            return False
        self.findings.append(Finding("pose_replaced", why.message, "Another pose took its place."))
        return True

    def _plan(
        self, start: Floats, goal: Floats, label: str, least_m: float, recheck: bool
    ) -> Trajectory:
        """A move with as much clearance as its ends have. The goal must have ``least_m``."""
        if distance(start, goal) < NO_MOVE_RAD:
            return Trajectory.staying(goal)
        key, clearance = start.tobytes() + goal.tobytes(), self._clearance
        if key in self._plans:
            known, known_m = self._plans[key]
            if not recheck or ((now_m := clearance.along(known)) is not None and now_m >= known_m):
                return known
        goal_m = max(clearance.of(goal[None]) or 0.0, least_m)
        clearance_m = min(clearance.of(start[None]) or 0.0, goal_m)
        for _ in range(self._options.planning_attempts):
            try:
                trajectory = self._arm.plan(start, goal, clearance_m)
            except PlanningError as error:
                problem = error.problem
                continue
            if not (problem := self.tour.allows(trajectory.path(CHECK_STEP_RAD))):
                self._plans[key] = trajectory, clearance_m
                if goal_m < self._options.clearance_m:
                    clearance.warn(label)
                return trajectory
        raise PlanningError(problem)


def _no_path(label: str, error: PlanningError) -> Finding:
    advice = "Start with more room, or change the pose, the tour's bounds or clearance_m."
    return Finding("planning_failed", f"No path to {label}: {error.problem.rstrip('.')}.", advice)
