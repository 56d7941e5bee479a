"""Wrenches and orientations as files give them, and how they were read."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import TORQUE_UNITS, Conventions, Provenance, Samples, Track


class Stream(NamedTuple):
    """Rows of values, with their times in seconds if the source has them."""

    values: Floats = np.empty((0, 0))
    t: Floats | None = None


@dataclass(eq=False)
class Recording:
    """What the readers fill in.

    Attributes:
        wrench: (n, 6) in N and N·m. ``pose``, ``name`` and ``validation`` belong to its rows.
        along_base: The source is known to give the wrench along the base's axes.
        compensated: The source is known to subtract the payload that is set on the robot.
        orientation: Quaternions or gravity vectors. Once ``paired``, there is one for each
            wrench, or NaN.
        angles: (m, 3) radians, if the orientation was given so.
        angles_are_open: Their convention is still to be decided; ``orientation`` holds them.
        position: (m, 3) metres for the rows of ``orientation``, if wanted and there.
        track: In its place, the poses at their own stamps, if they were paired by time.
        position_fault: What is wrong with the positions. It matters only to motion.
        position_notes: As ``notes``, for motion.
        torque_scale: The factor that brought the torques from their stated unit to N·m.
        notes: What the user should know, such as an assumed unit or rows left out.
        frames: ``sensor_frame`` and ``base_frame``, if known.
    """

    where: str
    wrench: Stream = field(default_factory=Stream)
    orientation: Stream = field(default_factory=Stream)
    paired: bool = False
    pose: Ints | None = None
    name: NDArray[np.object_] | None = None
    validation: Bools | None = None
    angles: Floats | None = None
    angles_are_open: bool = False
    along_base: bool = False
    compensated: bool = False
    position: Floats | None = None
    track: Track | None = None
    position_fault: InputError | None = None
    position_notes: list[str] = field(default_factory=list)
    torque_scale: float = 1.0
    notes: list[str] = field(default_factory=list)
    frames: Provenance = field(default_factory=Provenance)

    @property
    def kept(self) -> Bools:
        """For each wrench, whether it has an orientation."""
        return np.asarray(~np.isnan(self.orientation.values[:, 0]))

    def raw(self, conventions: Conventions) -> Samples:
        """The rows that are `kept`, as ``conventions`` expect them.

        A unit or a frame that both the file and the conventions state is applied once.
        """
        rows = slice(None) if self.kept.all() else self.kept
        wrench, t = self.wrench
        columns: list[Any] = [wrench, self.orientation.values, t, self.pose, self.validation]
        columns += [self.name, self.angles, self.position]
        columns = [*(c if c is None else c[rows] for c in columns), self.track]
        samples, stated = Samples(*columns), TORQUE_UNITS.get(conventions.torque_unit, 1.0)
        if self.along_base and not conventions.wrench_in_base_frame:
            sensor_R_base = Rotation.from_quat(samples.orientation).inv()
            halves = [sensor_R_base.apply(half) for half in np.hsplit(samples.wrench, 2)]
            samples = replace(samples, wrench=np.hstack(halves))
        if self.torque_scale == 1.0 or stated == 1.0:
            return samples
        if not np.isclose(self.torque_scale, stated):
            problem = f"its header gives the torques another unit than {conventions.torque_unit}"
            raise InputError(problem, where=self.where, advice="Correct one of the two.")
        return replace(samples, wrench=samples.wrench / np.repeat([1.0, stated], 3))
