"""Why a fit is wrong: the poses, the set-up, a disturbance during the run, or a channel."""

from ft_payload_estimator.diagnosis.analysis import Diagnosis, diagnose, input_findings
from ft_payload_estimator.diagnosis.consequences import without_consequences
from ft_payload_estimator.diagnosis.explanations import pushes_alike
from ft_payload_estimator.diagnosis.model_checks import model_findings
from ft_payload_estimator.diagnosis.payload import (
    LONGEST_LEVER_M,
    NEAR_ZERO_KG,
    UNKNOWN_PRESET,
    tool_findings,
)
from ft_payload_estimator.diagnosis.poses import pose_findings
from ft_payload_estimator.diagnosis.push_test import PushTest, judge_pushes, with_push_test
from ft_payload_estimator.diagnosis.pushes import PUSHES, Push, find_pushes, push_prompt

__all__ = [
    "LONGEST_LEVER_M",
    "NEAR_ZERO_KG",
    "PUSHES",
    "UNKNOWN_PRESET",
    "Diagnosis",
    "Push",
    "PushTest",
    "diagnose",
    "find_pushes",
    "input_findings",
    "judge_pushes",
    "model_findings",
    "pose_findings",
    "push_prompt",
    "pushes_alike",
    "tool_findings",
    "with_push_test",
    "without_consequences",
]
