"""Where the arm goes next: along a planner's tour, or along a recorded route.

Both give the legs of a run, the return to its start included. `preview` checks them all against the
scene, and `next_leg` checks one again. After a pose that was not measured, `skip` says whether the
run can do without it; if not, only the way back is left. Each may raise RunError.
"""

from auto_calibrate.planner import Tour
from auto_calibrate.routine.protocols import Arm, PlanningError
from auto_calibrate.routine.route import Leg, Route
from auto_calibrate.routine.settings import RunOptions
from auto_calibrate.routine.stops import RunError
from auto_calibrate.routine.trajectory import Trajectory, distance
from ft_payload_estimator import Finding, Samples
from ft_payload_estimator.arrays import Floats

CHECK_STEP_RAD = 0.05
NO_MOVE_RAD = 1e-3
MOST_REPLACEMENTS = 8


class Planned:
    """Plans the moves of a tour, and has a generated pose replaced when it cannot be had."""

    def __init__(self, arm: Arm, tour: Tour, start: Floats, options: RunOptions) -> None:
        self._arm, self._tour, self._options = arm, tour, options
        self._start = self._here = start
        self._plans: dict[bytes, Trajectory] = {}
        self._replacements = 0
        self._abandoned = self._home = False
        self.findings: list[Finding] = []

    def preview(self) -> Route:
        while True:
            legs, here = [], self._here
            for index in range(len(self._tour.remaining)):
                if (leg := self._leg_to(index, here)) is None:
                    break
                legs.append(leg)
                here = self._tour.remaining[index].joints
            else:
                return Route(self._arm.chain.joint_names, (*legs, self._leg_home(here)))

    def poses_left(self) -> int:
        return 0 if self._abandoned else len(self._tour.remaining)

    def next_leg(self) -> Leg | None:
        while self.poses_left():
            if leg := self._leg_to(0, self._here, recheck=True):
                self._here = self._tour.remaining[0].joints
                return leg
        if self._home:
            return None
        self._home = True
        return self._leg_home(self._here, recheck=True)

    def measured(self, samples: Samples) -> None:
        self._tour.visited(self._tour.remaining[0], samples)

    def skip(self, why: Finding) -> bool:
        self._abandoned = not self._replace(0, why)
        return not self._abandoned

    def _leg_to(self, index: int, here: Floats, recheck: bool = False) -> Leg | None:
        """The leg to a waypoint, or None if that was replaced."""
        waypoint = self._tour.remaining[index]
        try:
            return Leg(self._plan(here, waypoint.joints, recheck), waypoint.role, waypoint.label)
        except PlanningError as error:
            why = _no_path(waypoint.label, error)
            if not self._replace(index, why):
                raise RunError(why) from None
            return None

    def _leg_home(self, here: Floats, recheck: bool = False) -> Leg:
        try:
            return Leg(self._plan(here, self._start, recheck), "transit", "the start")
        except PlanningError as error:
            raise RunError(_no_path("the start", error)) from None

    def _replace(self, index: int, why: Finding) -> bool:
        self._replacements += 1
        waypoint = self._tour.remaining[index]
        if self._replacements > MOST_REPLACEMENTS or not self._tour.replace(waypoint, self._here):
            return False
        self.findings.append(Finding("pose_replaced", why.message, "Another pose took its place."))
        return True

    def _plan(self, start: Floats, goal: Floats, recheck: bool) -> Trajectory:
        if distance(start, goal) < NO_MOVE_RAD:
            return Trajectory.staying(goal)
        key = start.tobytes() + goal.tobytes()
        known = self._plans.get(key)
        if known is not None and (not recheck or _is_clear(self._arm, known)):
            return known
        for _ in range(self._options.planning_attempts):
            try:
                trajectory = self._arm.plan(start, goal)
            except PlanningError as error:
                problem = error.problem
                continue
            if not (problem := self._tour.allows(trajectory.path(CHECK_STEP_RAD))):
                self._plans[key] = trajectory
                return trajectory
        raise PlanningError(problem)


class Replayed:
    """Follows a recorded route and nothing else. It never plans."""

    def __init__(self, arm: Arm, route: Route, start: Floats, options: RunOptions) -> None:
        self._arm, self._route = arm, route
        self._left, self._made = list(route.legs), list[Leg]()
        self._poses = route.poses
        self.findings: list[Finding] = []
        advice = "Move the arm to where the supervised run began, or make a new supervised run."
        if route.joint_names != arm.chain.joint_names:
            raise RunError(Finding("wrong_start", "The route is for other joints.", advice))
        away = distance(start, route.legs[0].trajectory.positions[0])
        if away > options.joint_tolerance_rad:
            message = f"The arm is {away:.3f} rad from the start of the recorded route."
            raise RunError(Finding("wrong_start", message, advice))

    def preview(self) -> Route:
        for leg in self._left:
            require_clear(self._arm, leg)
        return self._route

    def poses_left(self) -> int:
        return self._poses

    def next_leg(self) -> Leg | None:
        if not self._left:
            return None
        require_clear(self._arm, self._left[0])
        self._made.append(self._left.pop(0))
        return self._made[-1]

    def measured(self, samples: Samples) -> None:
        self._poses -= 1

    def skip(self, why: Finding) -> bool:
        self._left = [leg.backwards() for leg in reversed(self._made)]
        self._poses = 0
        return False


Itinerary = Planned | Replayed


def require_clear(arm: Arm, leg: Leg) -> None:
    """Raise RunError unless the leg is free in the scene as it is now."""
    if not _is_clear(arm, leg.trajectory):
        message = f"The path to {leg.label} is no longer free in the planning scene."
        advice = "Remove the obstacle, or make a new supervised run."
        raise RunError(Finding("route_blocked", message, advice))


def _is_clear(arm: Arm, trajectory: Trajectory) -> bool:
    return not trajectory.moves or bool(arm.is_free(trajectory.path(CHECK_STEP_RAD)).all())


def _no_path(label: str, error: PlanningError) -> Finding:
    advice = "Start with more room around the tool, or change the pose or the tour's bounds."
    return Finding("planning_failed", f"No path to {label}: {error.problem.rstrip('.')}.", advice)
