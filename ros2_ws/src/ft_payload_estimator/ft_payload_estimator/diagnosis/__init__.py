"""Why a fit is wrong: the poses, the set-up, a disturbance during the run, or a channel."""

from ft_payload_estimator.diagnosis.analysis import Diagnosis, diagnose, input_findings
from ft_payload_estimator.diagnosis.model_checks import model_findings
from ft_payload_estimator.diagnosis.payload import (
    LONGEST_LEVER_M,
    NEAR_ZERO_KG,
    UNKNOWN_PRESET,
    tool_findings,
)
from ft_payload_estimator.diagnosis.poses import pose_findings

__all__ = [
    "LONGEST_LEVER_M",
    "NEAR_ZERO_KG",
    "UNKNOWN_PRESET",
    "Diagnosis",
    "diagnose",
    "input_findings",
    "model_findings",
    "pose_findings",
    "tool_findings",
]
