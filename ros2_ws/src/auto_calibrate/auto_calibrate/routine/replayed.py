"""The legs of a run that never plans: along a recorded route, or back along it."""

from dataclasses import replace

from auto_calibrate.routine.clearance import Clearance
from auto_calibrate.routine.protocols import Arm
from auto_calibrate.routine.route import Leg, Route, retraced
from auto_calibrate.routine.settings import RunOptions
from auto_calibrate.routine.stops import RunError
from auto_calibrate.routine.trajectory import Trajectory, distance, joint_distance, revolutions
from ft_payload_estimator import Finding, Samples
from ft_payload_estimator.arrays import Floats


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
        if route.sweep is not None:  # the user may have lowered the speeds since
            self._left = [
                replace(x, trajectory=x.trajectory.within(*arm.limits)) for x in self._left
            ]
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
