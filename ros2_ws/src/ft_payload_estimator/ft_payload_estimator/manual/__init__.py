"""Calibrating and validating by hand, pose by pose. The nodes supply the two inputs."""

from ft_payload_estimator.manual.options import (
    CaptureOptions,
    EstimatorOptions,
    ValidatorOptions,
    threshold_spellings,
)
from ft_payload_estimator.manual.session import SpoiledPose, estimate_by_hand, validate_by_hand

__all__ = [
    "CaptureOptions",
    "EstimatorOptions",
    "SpoiledPose",
    "ValidatorOptions",
    "estimate_by_hand",
    "threshold_spellings",
    "validate_by_hand",
]
