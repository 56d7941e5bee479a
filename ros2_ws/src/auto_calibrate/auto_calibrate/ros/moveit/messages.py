"""What crosses between our process and MoveIt's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from moveit_msgs.msg import RobotTrajectory
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectoryPoint

from ft_payload_estimator.arrays import Floats

Path = tuple[Floats, ...]  # times, positions, velocities and, for a sweep, accelerations

_FIELDS = ("positions", "velocities", "accelerations")

HEARTBEAT_S = 0.2
SILENCE_S = 2.0  # with no heartbeat for this long, our process is frozen and guards nothing


@dataclass(frozen=True)
class Setup:
    """All that the MoveIt process needs to start. ``joints`` orders every joint vector.

    ``fixtures`` are those of the ``links`` that belong to the world, such as a table.
    """

    name: str
    namespace: str
    parameters: dict[str, Any]
    remappings: dict[str, str]
    group: str
    joints: tuple[str, ...]
    links: tuple[str, ...]
    fixtures: tuple[str, ...]
    controllers: tuple[str, ...]
    pipeline: str
    planning_time_s: float
    velocity_scaling: float
    acceleration_scaling: float


def to_message(names: Sequence[str], path: Path) -> Any:
    """A ``moveit_msgs/RobotTrajectory`` that starts when it is received."""
    message = RobotTrajectory()
    message.joint_trajectory.joint_names = list(names)
    message.joint_trajectory.points = [
        JointTrajectoryPoint(
            time_from_start=Duration(seconds=float(t)).to_msg(),
            **{name: row.tolist() for name, row in zip(_FIELDS, rows, strict=False)},
        )
        for t, *rows in zip(*path, strict=True)
    ]
    return message


def from_message(names: Sequence[str], message: Any) -> Path:
    """The path of a ``moveit_msgs/RobotTrajectory``, with its columns in the order of ``names``."""
    trajectory = message.joint_trajectory
    columns = [trajectory.joint_names.index(name) for name in names]
    points, at_rest = trajectory.points, [0.0] * len(trajectory.joint_names)
    return (
        np.array([p.time_from_start.sec + 1e-9 * p.time_from_start.nanosec for p in points]),
        np.array([p.positions for p in points])[:, columns],
        np.array([p.velocities or at_rest for p in points])[:, columns],
    )
