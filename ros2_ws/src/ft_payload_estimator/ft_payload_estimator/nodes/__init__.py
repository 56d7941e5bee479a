"""ROS 2 nodes around the estimator. They only wire things together."""

from ft_payload_estimator.nodes.calibration_sources import CalibrationSources
from ft_payload_estimator.nodes.orientation import TfOrientation
from ft_payload_estimator.nodes.wiring import (
    LATCHED,
    declare,
    run_node,
    silence,
    spinning,
    subscribe,
)
from ft_payload_estimator.nodes.wrench import WrenchInput

__all__ = [
    "LATCHED",
    "CalibrationSources",
    "TfOrientation",
    "WrenchInput",
    "declare",
    "run_node",
    "silence",
    "spinning",
    "subscribe",
]
