"""Stillness and contact detectors for a stream of wrenches."""

from ft_payload_estimator.signals.contact import (
    ContactDetector,
    ContactLimits,
    RecentMean,
    magnitudes,
)
from ft_payload_estimator.signals.joint_smoother import JointSmoother
from ft_payload_estimator.signals.motion import Trajectory, fresh, track_of, with_noise_doubled
from ft_payload_estimator.signals.settling import (
    MIN_SAMPLES,
    SHORTEST_WINDOW_S,
    NoiseFloor,
    Settling,
    SettlingTrace,
)
from ft_payload_estimator.signals.stillness import (
    BLOCKS,
    JointRest,
    changed_rows,
    disturbance,
    has_trend,
    is_level,
    is_quiet,
    rotation_deg,
    spread_and_change,
)
from ft_payload_estimator.signals.stretches import (
    find_stretches,
    mean_orientations,
    still_stretches,
)

__all__ = [
    "BLOCKS",
    "MIN_SAMPLES",
    "SHORTEST_WINDOW_S",
    "ContactDetector",
    "ContactLimits",
    "JointRest",
    "JointSmoother",
    "NoiseFloor",
    "RecentMean",
    "Settling",
    "SettlingTrace",
    "Trajectory",
    "changed_rows",
    "disturbance",
    "find_stretches",
    "fresh",
    "has_trend",
    "is_level",
    "is_quiet",
    "magnitudes",
    "mean_orientations",
    "rotation_deg",
    "spread_and_change",
    "still_stretches",
    "track_of",
    "with_noise_doubled",
]
