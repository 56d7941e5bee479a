"""A timed joint path."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError


def distance(a: Floats, b: Floats) -> float:
    """The largest difference of any joint."""
    return float(np.abs(a - b).max())


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A path from rest to rest: ``times`` (n,) rise from 0; the others are (n, dof)."""

    times: Floats
    positions: Floats
    velocities: Floats

    def __post_init__(self) -> None:
        times = finite("times", self.times, -1)
        if len(times) < 2 or times[0] != 0.0 or (np.diff(times) <= 0).any():
            raise InputError("a trajectory needs two or more times that rise from 0")
        positions = finite("positions", self.positions, len(times), -1)
        velocities = finite("velocities", self.velocities, *positions.shape)
        for name, value in (("times", times), ("positions", positions), ("velocities", velocities)):
            object.__setattr__(self, name, value)

    @classmethod
    def staying(cls, joints: Floats) -> "Trajectory":
        return cls(np.array([0.0, 1e-3]), np.array([joints, joints]), np.zeros((2, len(joints))))

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.positions, axis=0).any())

    @property
    def duration_s(self) -> float:
        return float(self.times[-1])

    def at(self, times: Floats) -> Floats:
        """(n, dof) positions, interpolated linearly and held beyond both ends."""
        return np.column_stack([np.interp(times, self.times, joint) for joint in self.positions.T])

    def path(self, step_rad: float) -> Floats:
        """States along the path, both ends included, with no joint more than a step apart."""
        steps = np.abs(np.diff(self.positions, axis=0)).max(axis=1)
        length = np.concatenate([[0.0], np.cumsum(steps)])
        marks = np.linspace(0.0, length[-1], int(length[-1] / step_rad) + 2)
        return self.at(np.interp(marks, length, self.times))

    def backwards(self) -> "Trajectory":
        times = self.times[-1] - self.times[::-1]
        return Trajectory(times, self.positions[::-1], -self.velocities[::-1])
