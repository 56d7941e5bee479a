"""Where the arm goes next: along a planner's tour, or along a recorded route.

Both give the legs of a run, the return to its start included. `preview` checks them all against the
scene, and `next_leg` checks one again. After a pose that was not measured, `skip` says whether the
run can do without it; if not, only the way back is left. Each may raise RunError.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from auto_calibrate.planner import Tour
from auto_calibrate.poses import PoseSet
from auto_calibrate.routine.clearance import CHECK_STEP_RAD, Clearance
from auto_calibrate.routine.protocols import Arm, PlanningError
from auto_calibrate.routine.route import Leg, Route, retraced
from auto_calibrate.routine.settings import RunOptions
from auto_calibrate.routine.stops import RunError
from auto_calibrate.routine.trajectory import Trajectory, distance, joint_distance, revolutions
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
        plan_tour: Callable[[Callable[[Floats], Bools]], Tour],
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
        # Only what the user has chosen is a reason to plan the whole tour with less clearance.
        yields = pose_set is not None or start_m < options.clearance_m
        levels_m = clearance.levels_m if yields else clearance.levels_m[:1]
        for level_m in levels_m:
            self._tour_m = level_m
            try:
                self.tour = plan_tour(partial(self._is_free, given))
                break
            except InputError:
                if level_m == levels_m[-1]:
                    raise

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
        least_m = self._tour_m if waypoint.generated else 0.0
        try:
            trajectory = self._plan(here, waypoint.joints, waypoint.label, least_m, recheck)
            return Leg(trajectory, waypoint.role, waypoint.label)
        except PlanningError as error:
            why = _no_path(waypoint.label, error)
            if not self._replace(index, why):
                raise RunError(why) from None
            return None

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


class Replayed:
    """Follows a recorded route, or retraces it to its start, after a short lead-in onto it."""

    def __init__(
        self,
        arm: Arm,
        start: Floats,
        route: Route,
        clearance: Clearance,
        options: RunOptions,
        *,
        back: bool,
    ) -> None:
        self._route, self._clearance = route, clearance
        self._made: list[Leg] = []
        self._poses = 0 if back else route.poses
        self.findings: list[Finding] = []
        if route.joint_names != arm.chain.joint_names:
            advice = "Make a new supervised run."
            raise RunError(Finding("wrong_start", "The route is for other joints.", advice))
        self._left, entry = list(route.legs), route.legs[0].trajectory.positions[0]
        if back and joint_distance(arm.chain, start, entry) <= options.goal_tolerance_rad:
            self._left = []
        elif back:
            self._left = route.back_from(start, arm.chain)
            entry = self._left[0].trajectory.positions[0]
        start = start - revolutions(arm.chain, start - entry)
        if (away := distance(start, entry)) > options.joint_tolerance_rad:
            if away > options.lead_in_rad:
                raise RunError(_off_route(away, options) if back else _wrong_start(away, options))
            lead_in = Trajectory.straight(start, entry, 2 * float(arm.travel_time(start, entry)))
            self._left.insert(0, Leg(lead_in, "transit", "the recorded route"))

    def preview(self) -> Route:
        for leg in self._left:
            self._clearance.require_free(leg.trajectory, leg.label, "the recorded route")
        return self._route

    def poses_left(self) -> int:
        return self._poses

    def next_leg(self) -> Leg | None:
        if not self._left:
            return None
        leg = self._left.pop(0)
        self._clearance.require_free(leg.trajectory, leg.label, "the recorded route")
        self._made.append(leg)
        return leg

    def measured(self, samples: Samples) -> None:
        self._poses -= 1

    def skip(self, why: Finding) -> bool:
        self._left, self._poses = retraced(self._made), 0
        return False


Itinerary = Planned | Replayed


def _wrong_start(away_rad: float, options: RunOptions) -> Finding:
    message = (
        f"The arm is {away_rad:.3f} rad from the start of the recorded route, and lead_in_rad "
        f"allows {options.lead_in_rad:g}."
    )
    advice = (
        "Move the arm to where the supervised run began (after an interrupted run, a goal in mode "
        "return does that), or make a new supervised run."
    )
    return Finding("wrong_start", message, advice)


def _off_route(away_rad: float, options: RunOptions) -> Finding:
    message = (
        f"The arm is {away_rad:.3f} rad from every point of the recorded route, and lead_in_rad "
        f"allows {options.lead_in_rad:g}."
    )
    return Finding("off_route", message, "Jog the arm back to where the run began.")


def _no_path(label: str, error: PlanningError) -> Finding:
    advice = "Start with more room, or change the pose, the tour's bounds or clearance_m."
    return Finding("planning_failed", f"No path to {label}: {error.problem.rstrip('.')}.", advice)
