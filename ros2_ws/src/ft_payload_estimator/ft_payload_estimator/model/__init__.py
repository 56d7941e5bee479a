"""What a wrench is made of: samples, conventions, the rigid model, the calibration, findings."""

from ft_payload_estimator.model.affine import Affine
from ft_payload_estimator.model.angles import (
    STANDARD_GRAVITY,
    angle_deg,
    direction,
    roll_pitch_deg,
    skew,
    sphere,
    tilt_deg,
    unit,
)
from ft_payload_estimator.model.calibration import Calibration, stated_error
from ft_payload_estimator.model.conventions import CHANNELS, TORQUE_UNITS, Conventions
from ft_payload_estimator.model.damage import check_whole
from ft_payload_estimator.model.dynamics import (
    INERTIA_ENTRIES,
    body_loads,
    inertial_load,
    is_possible_inertia,
    motion_terms,
    parallel_axis,
    rotated_terms,
    second_moments,
    specific_force,
    tensor,
    tensor_entries,
)
from ft_payload_estimator.model.euler import ANGLE_CHOICES, ANGLE_CONVENTIONS, quaternions_of
from ft_payload_estimator.model.findings import Finding
from ft_payload_estimator.model.records import Corrections, Precompensated, Provenance, Values
from ft_payload_estimator.model.rigid import (
    RIGID_LOADS,
    Rigid,
    clearly_negative,
    fit_rigid,
    lengths,
    rigid_design,
    rigid_load,
    rms,
    weights,
)
from ft_payload_estimator.model.samples import Samples, Track

__all__ = [
    "ANGLE_CHOICES",
    "ANGLE_CONVENTIONS",
    "CHANNELS",
    "INERTIA_ENTRIES",
    "RIGID_LOADS",
    "STANDARD_GRAVITY",
    "TORQUE_UNITS",
    "Affine",
    "Calibration",
    "Conventions",
    "Corrections",
    "Finding",
    "Precompensated",
    "Provenance",
    "Rigid",
    "Samples",
    "Track",
    "Values",
    "angle_deg",
    "body_loads",
    "check_whole",
    "clearly_negative",
    "direction",
    "fit_rigid",
    "inertial_load",
    "is_possible_inertia",
    "lengths",
    "motion_terms",
    "parallel_axis",
    "quaternions_of",
    "rigid_design",
    "rigid_load",
    "rms",
    "roll_pitch_deg",
    "rotated_terms",
    "second_moments",
    "skew",
    "specific_force",
    "sphere",
    "stated_error",
    "tensor",
    "tensor_entries",
    "tilt_deg",
    "unit",
    "weights",
]
