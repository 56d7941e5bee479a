"""Which poses to visit, where the arm reaches them, and in what order; or a sweep instead."""

from auto_calibrate.planner.assessment import assess, widest_tilt_deg
from auto_calibrate.planner.design import design_pose_set
from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.sweep import SweepTour, expected_of_sweep, plan_sweep
from auto_calibrate.planner.teaching import Teacher, teach
from auto_calibrate.planner.tour import Tour, plan_tour

__all__ = [
    "Chain",
    "SweepTour",
    "Teacher",
    "Tour",
    "TourOptions",
    "assess",
    "design_pose_set",
    "expected_of_sweep",
    "plan_sweep",
    "plan_tour",
    "teach",
    "widest_tilt_deg",
]
