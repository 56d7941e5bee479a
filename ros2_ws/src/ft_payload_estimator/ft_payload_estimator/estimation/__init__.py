"""The fit of the sensor model, its intervals, its validation, and what poses can tell."""

from ft_payload_estimator.estimation.affine_part import affine_part, rigid_part
from ft_payload_estimator.estimation.averaging import (
    motion_findings,
    named,
    pose_means,
    pose_names,
    pose_numbers,
)
from ft_payload_estimator.estimation.bayesian_regression import Prior, Regression, Scales, TermGroup
from ft_payload_estimator.estimation.inertia import InertiaClaim, inertia_claim
from ft_payload_estimator.estimation.information import (
    FORCE_SCATTER_N,
    REQUIRED_RANK,
    TORQUE_SCATTER_NM,
    best_d_criterion,
    best_next_direction,
    condition_number,
    d_criterion,
    expected_accuracy,
    moment_information,
    rank,
    weakest_direction,
)
from ft_payload_estimator.estimation.intervals import (
    GAIN_SIGMA,
    UNKNOWN_COM_M,
    intervals,
    least_tolerance,
)
from ft_payload_estimator.estimation.motion_errors import MotionErrors, motion_errors
from ft_payload_estimator.estimation.motion_fit import fit_motion
from ft_payload_estimator.estimation.motion_model import MotionModel
from ft_payload_estimator.estimation.motion_windows import LONGEST_DELAY_S, WINDOW_S, MotionLog
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.estimation.readings import PoseReadings, preset_load
from ft_payload_estimator.estimation.sensor_errors import CABLE, DRIFTS, FORCE, LASTING, TORQUE
from ft_payload_estimator.estimation.sensor_model import SensorModel, fit_model, rigid_point
from ft_payload_estimator.estimation.validation import (
    Validation,
    held_out,
    judge,
    validate,
)
from ft_payload_estimator.estimation.workpiece import FEWEST_READINGS, Workpiece, weigh_workpiece

__all__ = [
    "CABLE",
    "DRIFTS",
    "FEWEST_READINGS",
    "FORCE",
    "FORCE_SCATTER_N",
    "GAIN_SIGMA",
    "LASTING",
    "LONGEST_DELAY_S",
    "REQUIRED_RANK",
    "TORQUE",
    "TORQUE_SCATTER_NM",
    "UNKNOWN_COM_M",
    "WINDOW_S",
    "FitOptions",
    "InertiaClaim",
    "MotionErrors",
    "MotionLog",
    "MotionModel",
    "PoseReadings",
    "Prior",
    "Regression",
    "Scales",
    "SensorModel",
    "TermGroup",
    "Validation",
    "Workpiece",
    "affine_part",
    "best_d_criterion",
    "best_next_direction",
    "condition_number",
    "d_criterion",
    "expected_accuracy",
    "fit_model",
    "fit_motion",
    "held_out",
    "inertia_claim",
    "intervals",
    "judge",
    "least_tolerance",
    "moment_information",
    "motion_errors",
    "motion_findings",
    "named",
    "pose_means",
    "pose_names",
    "pose_numbers",
    "preset_load",
    "rank",
    "rigid_part",
    "rigid_point",
    "validate",
    "weakest_direction",
    "weigh_workpiece",
]
