"""A sweep in the place of a tour of poses: a rest at the reference, the sweep, and a rest again."""

from dataclasses import replace

from auto_calibrate.planner import tolerances
from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.placing import place_reference
from auto_calibrate.planner.state_graph import IsFree, StateGraph
from auto_calibrate.planner.sweep.design import Knots, design_sweep
from auto_calibrate.planner.tour import Waypoint, about_reference
from ft_payload_estimator import Calibration, Finding, Samples
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import tilt_deg


class SweepTour:
    """Made by `plan_sweep`. It has the methods of a `Tour`, but nothing in it can be replaced."""

    def __init__(self, ik: BoundedIK, knots: Knots) -> None:
        self._ik, self.knots = ik, knots
        reference = knots[1][0]
        self.remaining = [
            Waypoint("the reference", reference, "validation", generated=False),
            Waypoint("the end of the sweep", reference, "sweep", generated=False),
        ]

    @property
    def expected(self) -> dict[str, object]:
        """Plain values: how long the sweep takes, and how far it tilts."""
        times, positions, *_ = self.knots
        widest = float(tilt_deg(self._ik.rotations(positions)[:, 2]).max())
        return {"sweep_time_s": round(float(times[-1]), 1), "max_tilt_deg": round(widest, 1)}

    def allows(self, path: Floats) -> str:
        """Why the (n, dof) path breaks the bound on shift, travel or tilt; "" if it does not."""
        return self._ik.allows(path)

    def visited(self, waypoint: Waypoint, samples_so_far: Samples) -> None:
        self.remaining.remove(waypoint)

    def replace(self, waypoint: Waypoint, here: Floats) -> bool:
        return False

    def findings(self, calibration: Calibration) -> list[Finding]:
        """A warning if the result is beyond a tolerance. A sweep does not adapt to those."""
        advice = "Raise sweep_time_s or max_tilt_deg, or lower gain_tolerance if the sensor allows."
        missed = tolerances.shortfall(calibration, None, self._ik.options)
        return [replace(finding, advice=advice) for finding in missed]


def plan_sweep(
    options: TourOptions,
    chain: Chain,
    start: Floats,
    gravity_base: Floats,
    is_free: IsFree,
    limits: tuple[Floats, Floats],
) -> SweepTour:
    """Design a sweep about the reference pose that is nearest ``start``.

    Args:
        is_free: For (n, dof) joint values, which are clear of the scene.
        limits: (dof,) the greatest speeds and accelerations.

    Raises:
        InputError: The reference cannot be had, or there is too little room around it.
    """

    def plan(ik: BoundedIK) -> SweepTour:
        graph = StateGraph(ik, is_free)
        state = place_reference(graph, None)
        return SweepTour(ik, design_sweep(ik, graph.joints[state], limits, is_free))

    return about_reference(plan, options, None, chain, start, gravity_base)
