"""Live compensation, one reading at a time. ``nodes/compensator.py`` connects it to ROS."""

from ft_payload_estimator.compensator.backlog import Backlog
from ft_payload_estimator.compensator.compensator import NO_WRENCH, STALE, Compensator
from ft_payload_estimator.compensator.kernel import wrench_transform
from ft_payload_estimator.compensator.options import NODE_NAME, CompensatorOptions
from ft_payload_estimator.compensator.updates import Updates

__all__ = [
    "NODE_NAME",
    "NO_WRENCH",
    "STALE",
    "Backlog",
    "Compensator",
    "CompensatorOptions",
    "Updates",
    "wrench_transform",
]
