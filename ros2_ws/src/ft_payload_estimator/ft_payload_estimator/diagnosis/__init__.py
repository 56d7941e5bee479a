"""Why a fit is wrong: the set-up, a disturbance during the run, or a channel."""

from ft_payload_estimator.diagnosis.checks import (
    model_findings,
    poor_fit,
    pose_findings,
    tool_findings,
)
from ft_payload_estimator.diagnosis.disturbance_messages import event_findings, passes, spoiled
from ft_payload_estimator.diagnosis.disturbances import with_events
from ft_payload_estimator.diagnosis.setup_messages import NEAR_ZERO_KG, setup_findings
from ft_payload_estimator.diagnosis.setup_search import LONGEST_LEVER_M, Diagnosis, diagnose

__all__ = [
    "LONGEST_LEVER_M",
    "NEAR_ZERO_KG",
    "Diagnosis",
    "diagnose",
    "event_findings",
    "model_findings",
    "passes",
    "poor_fit",
    "pose_findings",
    "setup_findings",
    "spoiled",
    "tool_findings",
    "with_events",
]
