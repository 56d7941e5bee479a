"""Poses as a user writes them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import direction

SAME_DEG = 0.5  # poses closer than this are one pose


@dataclass(frozen=True)
class Pose:
    """The reference rotated by ``roll_deg`` about its x axis, then ``pitch_deg`` about the new y.

    Attributes:
        roll_deg, pitch_deg: Both None for a pose that only gives ``joints`` or a ``state``.
        yaw_deg: Rotates the reference first, anticlockwise seen from above, from the heading that
            it has nearest the arm's start. None leaves the choice to the planner.
        joints: Joint values in rad or m, in the order of ``joint_names`` or else of the arm's.
        where: The file and line that it came from, for messages.
        state: The name of a state in the SRDF, which gives the joints.
    """

    roll_deg: float | None
    pitch_deg: float | None
    yaw_deg: float | None = None
    joints: tuple[float, ...] | None = None
    where: str = field(default="", compare=False)
    joint_names: tuple[str, ...] = ()
    state: str = ""

    @property
    def label(self) -> str:
        """How progress and messages name it."""
        if self.state:
            return f"state {self.state!r}"
        if self.roll_deg is None or self.pitch_deg is None:
            return "joints " + ", ".join(f"{value:.2f}" for value in self.joints or ())
        yaw = "" if self.yaw_deg is None else f", yaw {round(self.yaw_deg)}°"
        return f"roll {round(self.roll_deg)}°, pitch {round(self.pitch_deg)}°{yaw}"


@dataclass(frozen=True)
class PoseSet:
    """Poses to fit, and poses that only judge the fit.

    Attributes:
        reference: Where the sensor's z axis points at the reference pose, "down" or "up".
        keep_order: Visit the poses as listed, not in the quickest order.
    """

    name: str
    poses: tuple[Pose, ...]
    validation: tuple[Pose, ...] = ()
    reference: str = "down"
    keep_order: bool = False


def angles_of(poses: Iterable[Pose]) -> Floats:
    """The (n, 2) angles of the poses that state theirs."""
    stated = [(p.roll_deg, p.pitch_deg) for p in poses if p.roll_deg is not None]
    return np.array(stated, dtype=float).reshape(-1, 2)


def directions(angles: ArrayLike) -> Floats:
    """(n, 3) unit vectors: the reference's vertical in the sensor frame at each roll and pitch."""
    return direction(*np.reshape(angles, (-1, 2)).T)
