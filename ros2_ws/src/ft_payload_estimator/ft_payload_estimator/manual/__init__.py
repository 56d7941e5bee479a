"""Calibrating, validating and the push test, by hand. The nodes supply the two inputs."""

from ft_payload_estimator.manual.options import (
    CaptureOptions,
    EstimatorOptions,
    InputOptions,
    PushTestOptions,
    ValidatorOptions,
    threshold_spellings,
)
from ft_payload_estimator.manual.push_test import push_test_by_hand
from ft_payload_estimator.manual.session import SpoiledPose, estimate_by_hand, validate_by_hand

__all__ = [
    "CaptureOptions",
    "EstimatorOptions",
    "InputOptions",
    "PushTestOptions",
    "SpoiledPose",
    "ValidatorOptions",
    "estimate_by_hand",
    "push_test_by_hand",
    "threshold_spellings",
    "validate_by_hand",
]
