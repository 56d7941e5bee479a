"""Wrenches and orientations as a source gives them, before they are paired."""

from dataclasses import dataclass, field

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.model import Provenance


@dataclass(frozen=True, eq=False)
class Wrenches:
    """Rows (n, 6) in N and N·m, with the optional columns of `Samples`.

    Attributes:
        frame: The sensor's frame, if the source names it.
        torque_scale: The factor that brought the torques from their stated unit to N·m.
    """

    values: Floats
    t: Floats | None = None
    pose: Ints | None = None
    validation: Bools | None = None
    frame: str = ""
    torque_scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Orientations:
    """Quaternions (n, 4) or gravity vectors (n, 3)."""

    values: Floats
    t: Floats | None = None


@dataclass(eq=False)
class Streams:
    """What one file held.

    Attributes:
        aligned: Both are there, and row i of one belongs to row i of the other.
        notes: What the user should know about how it was read.
        frames: ``sensor_frame`` and ``base_frame``, if known.
    """

    wrenches: Wrenches | None = None
    orientations: Orientations | None = None
    aligned: bool = False
    notes: list[str] = field(default_factory=list)
    frames: Provenance = field(default_factory=Provenance)
