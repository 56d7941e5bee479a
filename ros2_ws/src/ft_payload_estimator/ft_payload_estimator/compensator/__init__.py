"""Live compensation, which ``nodes/compensator.py`` connects to ROS; and that of whole logs."""

from ft_payload_estimator.compensator.backlog import Backlog
from ft_payload_estimator.compensator.compensator import NO_WRENCH, STALE, TOO_OLD, Compensator
from ft_payload_estimator.compensator.in_motion import compensate_in_motion
from ft_payload_estimator.compensator.kernel import wrench_transform
from ft_payload_estimator.compensator.options import (
    CALIBRATION_TOPIC,
    NODE_NAME,
    USUAL_WRENCH_TOPIC,
    CompensatorOptions,
)
from ft_payload_estimator.compensator.sensor_chain import SensorChain, SensorState
from ft_payload_estimator.compensator.stored import store_path
from ft_payload_estimator.compensator.updates import Updates
from ft_payload_estimator.compensator.weighing import Weighing

__all__ = [
    "CALIBRATION_TOPIC",
    "NODE_NAME",
    "NO_WRENCH",
    "STALE",
    "TOO_OLD",
    "USUAL_WRENCH_TOPIC",
    "Backlog",
    "Compensator",
    "CompensatorOptions",
    "SensorChain",
    "SensorState",
    "Updates",
    "Weighing",
    "compensate_in_motion",
    "store_path",
    "wrench_transform",
]
