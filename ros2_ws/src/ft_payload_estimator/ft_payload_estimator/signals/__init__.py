"""Stillness and contact detectors for a stream of wrenches."""

from ft_payload_estimator.signals.contact import (
    ContactDetector,
    ContactLimits,
    RecentMean,
    magnitudes,
)
from ft_payload_estimator.signals.stillness import (
    MIN_SAMPLES,
    SHORTEST_WINDOW_S,
    NoiseFloor,
    Settling,
    spread_and_change,
)
from ft_payload_estimator.signals.stretches import still_stretches
from ft_payload_estimator.signals.trace import SettlingTrace

__all__ = [
    "MIN_SAMPLES",
    "SHORTEST_WINDOW_S",
    "ContactDetector",
    "ContactLimits",
    "NoiseFloor",
    "RecentMean",
    "Settling",
    "SettlingTrace",
    "magnitudes",
    "spread_and_change",
    "still_stretches",
]
