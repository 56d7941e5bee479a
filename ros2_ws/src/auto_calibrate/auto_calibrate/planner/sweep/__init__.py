"""One smooth trajectory in place of poses: its design, and the accuracy that it promises."""

from auto_calibrate.planner.sweep.forecast import expected_of_sweep
from auto_calibrate.planner.sweep.tour import SweepTour, plan_sweep

__all__ = ["SweepTour", "expected_of_sweep", "plan_sweep"]
