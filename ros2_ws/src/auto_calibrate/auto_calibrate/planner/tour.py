"""The poses of one run on one arm, in the order of their visits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from auto_calibrate.planner import tolerances
from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.ordering import Ordering, TravelTime
from auto_calibrate.planner.pose_selector import PoseSelector
from auto_calibrate.planner.selection import select
from auto_calibrate.planner.state_graph import FORBIDDEN_S, IsFree, StateGraph
from auto_calibrate.poses import Pose, PoseSet
from ft_payload_estimator import Calibration, Finding, FitOptions, InputError, Samples
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import condition_number
from ft_payload_estimator.model import tilt_deg

FEWEST_TO_STOP = 6  # fitted poses before their scatter is trusted enough to stop early
_STOP_MARGIN = 0.85  # the intervals can still widen with the poses that must follow
_NEIGHBOURS_DEG = 12.0
_SHRINKINGS = 4
_NEAR_UP_DEG = 45.0
_Plan = TypeVar("_Plan")


@dataclass(frozen=True, eq=False)
class Waypoint:
    """A place to measure. Only a ``generated`` one may be replaced or dropped."""

    label: str
    joints: Floats
    role: Literal["fit", "validation", "sweep"]
    generated: bool
    state: int = 0  # its number in the planner's StateGraph


class Tour:
    """Made by `plan_tour`.

    Attributes:
        remaining: The waypoints still to visit. The reference is the first and the last.
    """

    def __init__(
        self,
        graph: StateGraph,
        ordering: Ordering,
        selector: PoseSelector | None,
        waypoints: list[Waypoint],
        fit_options: FitOptions,
        adapts: bool,
    ) -> None:
        """A tour that ``adapts`` changes its number of poses to meet the tolerances."""
        self._adapts = adapts
        self._graph, self._ordering, self._selector = graph, ordering, selector
        self._options, self._fit_options = graph.ik.options, fit_options
        self._done: list[Waypoint] = []
        self._reached: tolerances.Widths | None = None
        self.remaining = waypoints

    @property
    def expected(self) -> dict[str, object]:
        """Plain values: how many poses, how far they tilt, and the intervals to expect."""
        states = [w.state for w in self._done + self.remaining if w.role == "fit"]
        rotations = self._graph.rotations[states]
        expected: dict[str, object] = {
            "poses": len(states) - 1,
            "validation_poses": len(self._poses("validation")),
            "max_tilt_deg": round(float(tilt_deg(rotations[:, 2]).max()), 1),
            "condition_number": round(condition_number(rotations[:, 2]), 1),
        }
        if expected["validation_poses"] and (  # a check has none, and reports no intervals
            widths := tolerances.forecast(rotations, self._options, self._fit_options)
        ):
            expected["mass_kg"], expected["com_m"] = (float(f"{width:.2g}") for width in widths)
            expected["assumed_mass_kg"] = float(f"{self._options.expected_mass_kg:.3g}")
        return expected

    def allows(self, path: Floats) -> str:
        """Why the (n, dof) path breaks the bound on shift, travel or tilt; "" if it does not."""
        return self._graph.ik.allows(path)

    def visited(self, waypoint: Waypoint, samples_so_far: Samples) -> None:
        """Tick off a waypoint, then drop or add generated poses as the tolerances need."""
        self.remaining.remove(waypoint)
        self._done.append(waypoint)
        fitted = sum(done.role == "fit" for done in self._done)
        if not self._adapts or (fitted < FEWEST_TO_STOP and len(self.remaining) > 1):
            return
        self._reached = tolerances.reached(samples_so_far, self._fit_options)
        if self._reached is None:
            return  # more poses mend no wrong set-up, and fewer would hide it
        excess = tolerances.excess(self._reached, self._options)
        if excess <= _STOP_MARGIN:
            self.remaining[:] = [w for w in self.remaining if w.role != "fit" or not w.generated]
        elif excess > 1.0 and len(self.remaining) <= 1:
            self._extend(round(np.ceil(fitted * (excess**2 - 1.0))))

    def replace(self, waypoint: Waypoint, here: Floats) -> bool:
        """Put the best remaining pose in a generated waypoint's place. The arm is at ``here``."""
        if not waypoint.generated or self._selector is None:
            return False
        assert waypoint.role != "sweep"
        place = self.remaining.index(waypoint)
        radius_deg = min(_NEIGHBOURS_DEG, 0.2 * self._options.max_tilt_deg)
        self._selector.withdraw(int(self._graph.pose[waypoint.state]), radius_deg)
        fitted, held_out = (self._poses(role, waypoint) for role in ("fit", "validation"))
        if (pose := self._selector.another(waypoint.role, fitted, held_out)) is None:
            return False
        # After a pose that never settled the arm stands there, else at the waypoint before it.
        stands_there = np.allclose(here, waypoint.joints)
        before = waypoint if stands_there else (self._done + self.remaining[:place])[-1]
        state = self._ordering.between(before.state, pose, self.remaining[place + 1].state)
        self.remaining[place] = _generated(self._graph, state, waypoint.role)
        return True

    def findings(self, calibration: Calibration) -> list[Finding]:
        """What there is to say about the run's result and the tolerances."""
        return tolerances.shortfall(calibration, self._reached, self._options)

    def _extend(self, count: int) -> None:
        """Add a few poses, and the reference after them if it has been measured already."""
        room = self._options.max_poses - len(set(self._poses("fit")))
        home, poses = self._done[0], list[int]()
        for _ in range(min(count, room, 4)):
            fitted, held_out = self._poses("fit") + poses, self._poses("validation")
            if self._selector and (pose := self._selector.another("fit", fitted, held_out)):
                poses.append(pose)
        if poses:
            ends = self._done[-1].state, home.state
            states = self._ordering.arrange(ends, poses, [])[0]
            added = [_generated(self._graph, state, "fit") for state in states[1:-1]]
            self.remaining[:] = [*added, replace(home)]

    def _poses(self, role: str, without: Waypoint | None = None) -> list[int]:
        everything = self._done + self.remaining
        states = [w.state for w in everything if w.role == role and w is not without]
        return list(self._graph.pose[states].tolist())


def plan_tour(
    options: TourOptions,
    pose_set: PoseSet | None,
    chain: Chain,
    start: Floats,
    gravity_base: Floats,
    is_free: IsFree,
    travel_time: TravelTime,
    *,
    quick: bool = False,
    fit_options: FitOptions | None = None,
) -> Tour:
    """Place the poses of ``pose_set``, or design poses over what this arm can reach.

    Args:
        is_free: For (n, dof) joint values, which are clear of the scene.
        travel_time: Seconds for straight joint moves, broadcasting over (..., dof).
        quick: Only a few poses and no validation, to check a calibration.
        fit_options: Those of the run's fit, whose intervals are predicted.

    Raises:
        InputError: A pose of the set cannot be had, or the poses cannot give the accuracy.
    """

    def plan(ik: BoundedIK) -> Tour:
        return _plan(ik, pose_set, is_free, travel_time, quick, fit_options or FitOptions())

    return about_reference(plan, options, pose_set, chain, start, gravity_base)


def about_reference(
    plan: Callable[[BoundedIK], _Plan],
    options: TourOptions,
    pose_set: PoseSet | None,
    chain: Chain,
    start: Floats,
    gravity_base: Floats,
) -> _Plan:
    """``plan`` about the reference that is asked for, or else about one that can be had."""

    def about(reference: str) -> _Plan:
        return plan(BoundedIK(replace(options, reference=reference), chain, start, gravity_base))

    if options.reference == "up" or (pose_set is not None and pose_set.reference == "up"):
        return about("up")
    try:
        return about("down")
    except InputError:
        if options.reference != "auto" or pose_set is not None:
            raise
        if not _points_up(chain, start, gravity_base):
            raise
    return about("up")


def _points_up(chain: Chain, start: Floats, gravity_base: Floats) -> bool:
    """Does the sensor's z axis start near up, as that of an arm which stands upright?"""
    ik = BoundedIK(TourOptions(reference="up"), chain, start, gravity_base)
    return bool(tilt_deg(ik.rotations(ik.start)[2]) < _NEAR_UP_DEG)


def _plan(
    ik: BoundedIK,
    pose_set: PoseSet | None,
    is_free: IsFree,
    travel_time: TravelTime,
    quick: bool,
    fit_options: FitOptions,
) -> Tour:
    options, tilt_limit_deg = ik.options, ik.options.max_tilt_deg
    for _ in range(_SHRINKINGS):
        graph = StateGraph(ik, is_free)
        chosen = select(graph, pose_set, tilt_limit_deg, quick=quick)
        ordering = Ordering(graph, travel_time)
        states, held_out = ordering.arrange(
            (chosen.home, chosen.home),
            chosen.fitted[1:],
            chosen.held_out,
            chosen.selector if chosen.to_spare else None,
            keep_order=pose_set is not None and pose_set.keep_order,
        )
        if pose_set or graph.extra_s(states[:-1], states[1:]).max() < FORBIDDEN_S:
            break
        # The poses keep to the bounds, but the moves between them do not. Shorter ones may.
        tilt_limit_deg = 0.7 * float(tilt_deg(graph.rotations[states, 2]).max())
    waypoints = []
    for state, number in zip(states.tolist(), graph.pose[states].tolist(), strict=True):
        waypoint = _generated(graph, state, "validation" if number in held_out else "fit")
        if number == 0 or number in chosen.written:
            label = chosen.written[number].label if number else "the reference"
            waypoint = replace(waypoint, label=label, generated=False)
        waypoints.append(waypoint)
    adapts = pose_set is None and not quick and tolerances.wanted(options)
    return Tour(graph, ordering, chosen.selector, waypoints, fit_options, adapts)


def _generated(graph: StateGraph, state: int, role: Literal["fit", "validation"]) -> Waypoint:
    label = Pose(*graph.angles[graph.pose[state]].tolist()).label
    return Waypoint(label, graph.joints[state], role, generated=True, state=int(state))
