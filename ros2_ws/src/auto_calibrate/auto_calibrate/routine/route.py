"""The moves of a run, as planned or as made."""

from dataclasses import dataclass
from typing import Literal

from auto_calibrate.routine.trajectory import Trajectory

Role = Literal["fit", "validation", "transit"]


@dataclass(frozen=True)
class Leg:
    """A move, and what is measured where it ends (nothing for ``transit``)."""

    trajectory: Trajectory
    role: Role
    label: str


@dataclass(frozen=True)
class Route:
    """Legs that follow on from each other and end where they began."""

    joint_names: tuple[str, ...]
    legs: tuple[Leg, ...]
