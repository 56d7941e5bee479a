"""A pose, a pose set, and its file."""

from auto_calibrate.poses.named_states import NamedState, named_states
from auto_calibrate.poses.pose import SAME_DEG, Pose, PoseSet, angles_of, directions
from auto_calibrate.poses.pose_set_file import (
    SCHEMA,
    load_pose_set,
    pose_set_to_yaml,
    shipped_names,
    shipped_text,
)

__all__ = [
    "SAME_DEG",
    "SCHEMA",
    "NamedState",
    "Pose",
    "PoseSet",
    "angles_of",
    "directions",
    "load_pose_set",
    "named_states",
    "pose_set_to_yaml",
    "shipped_names",
    "shipped_text",
]
