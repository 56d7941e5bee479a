"""Why a fit is wrong: the poses, the set-up, a disturbance during the run, or a channel."""

from ft_payload_estimator.diagnosis.analysis import Diagnosis, diagnose, input_findings
from ft_payload_estimator.diagnosis.consequences import without_consequences
from ft_payload_estimator.diagnosis.disturbances import MOST_POSES_FOR_WINDOWS
from ft_payload_estimator.diagnosis.explanations import pushes_alike
from ft_payload_estimator.diagnosis.model_checks import model_findings
from ft_payload_estimator.diagnosis.motion_checks import (
    DELAY_UNKNOWN,
    NARROW_ORIENTATIONS,
    axis_findings,
    channel_findings,
    disturbed_findings,
    excitation_findings,
    frozen_findings,
    held_out_findings,
    inertia_findings,
    mismatch_findings,
    origin_findings,
    precision_findings,
    shows_drift,
)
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
    "DELAY_UNKNOWN",
    "LONGEST_LEVER_M",
    "MOST_POSES_FOR_WINDOWS",
    "NARROW_ORIENTATIONS",
    "NEAR_ZERO_KG",
    "PUSHES",
    "UNKNOWN_PRESET",
    "Diagnosis",
    "Push",
    "PushTest",
    "axis_findings",
    "channel_findings",
    "diagnose",
    "disturbed_findings",
    "excitation_findings",
    "find_pushes",
    "frozen_findings",
    "held_out_findings",
    "inertia_findings",
    "input_findings",
    "judge_pushes",
    "mismatch_findings",
    "model_findings",
    "origin_findings",
    "pose_findings",
    "precision_findings",
    "push_prompt",
    "pushes_alike",
    "shows_drift",
    "tool_findings",
    "with_push_test",
    "without_consequences",
]
