"""Wrenches with the orientations at which they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ft_payload_estimator.arrays import Bools, Floats, Ints, finite
from ft_payload_estimator.errors import InputError


@dataclass(frozen=True, eq=False)
class Track:
    """Poses at their own stamps: (m,) seconds, (m, 3) metres and (m, 4) quaternions."""

    t: Floats
    position: Floats
    orientation: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows in time order, as the sensor and the robot reported them.

    Attributes:
        wrench: (n, 6) force in N and torque in N·m.
        orientation: (n, 4) quaternions ``xyzw`` of ``base_R_sensor``, or (n, 3) gravity in the
            sensor frame, of which only the direction counts.
        t: (n,) seconds. With ``t`` and no ``pose``, the rows may be a continuous log.
        pose: (n,) the static pose that each row belongs to. With neither ``t`` nor ``pose``,
            each row is one pose.
        validation: (n,) True for the rows that a fit must not see.
        name: (n,) the user's name for each row's pose, where that is not just its number.
        angles: (n, 3) radians, if the orientation was read from three angles. A fit that fails
            tries them in other conventions.
        position: (n, 3) the sensor's origin in the base, in metres. Only motion uses it.
        track: For poses that were logged apart from the wrenches. Motion is then taken from it,
            because interpolated poses would lose some of their acceleration.
    """

    wrench: Floats
    orientation: Floats
    t: Floats | None = None
    pose: Ints | None = None
    validation: Bools | None = None
    name: NDArray[np.object_] | None = None
    angles: Floats | None = None
    position: Floats | None = None
    track: Track | None = None

    def __post_init__(self) -> None:
        wrench = finite("wrench", self.wrench, -1, 6)
        rows = len(wrench)
        orientation = finite("orientation", self.orientation, rows, -1)
        if orientation.shape[1] not in (3, 4):
            raise InputError("orientation must hold quaternions (xyzw) or gravity vectors")
        if not orientation.any(axis=1).all():
            raise InputError("orientation holds a row of zeros")
        object.__setattr__(self, "wrench", wrench)
        object.__setattr__(self, "orientation", orientation)
        for name, kind in (("t", float), ("pose", int), ("validation", bool)):
            if (column := getattr(self, name)) is not None:
                object.__setattr__(self, name, finite(name, column, rows).astype(kind, copy=False))
        for name in ("angles", "position"):
            if (column := getattr(self, name)) is not None:
                object.__setattr__(self, name, finite(name, column, rows, 3))
        if self.name is not None:
            if np.shape(self.name) != (rows,):
                raise InputError(f"name must have the shape ({rows},), not {np.shape(self.name)}")
            object.__setattr__(self, "name", np.asarray(self.name, object))

    def __len__(self) -> int:
        return len(self.wrench)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Samples":
        columns = (getattr(self, name) for name in _COLUMNS)
        return Samples(*(None if c is None else c[rows] for c in columns), self.track)  # type: ignore[arg-type, call-arg]

    @staticmethod
    def join(parts: Sequence["Samples"]) -> "Samples":
        """Concatenate samples that have the same columns. Positions stay if every part has them."""
        columns = {name: [getattr(part, name) for part in parts] for name in _COLUMNS}
        if any(position is None for position in columns["position"]):
            del columns["position"]
        joined = {name: np.concatenate(c) for name, c in columns.items() if c[0] is not None}
        return Samples(**joined, track=None)


_COLUMNS = [f.name for f in fields(Samples) if f.name != "track"]
