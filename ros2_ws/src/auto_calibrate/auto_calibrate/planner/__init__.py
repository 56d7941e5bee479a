"""Which poses to visit, where the arm reaches them, and in what order."""

from auto_calibrate.planner.assessment import assess, widest_tilt_deg
from auto_calibrate.planner.design import design_pose_set
from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.teaching import Teacher, teach
from auto_calibrate.planner.tour import Tour, plan_tour

__all__ = [
    "Chain",
    "Teacher",
    "Tour",
    "TourOptions",
    "assess",
    "design_pose_set",
    "plan_tour",
    "teach",
    "widest_tilt_deg",
]
