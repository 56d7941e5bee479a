"""A timed joint path."""

from dataclasses import dataclass

import numpy as np

from auto_calibrate.planner import Chain
from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError

KNOT_S = 0.05


def distance(a: Floats, b: Floats) -> float:
    """The largest difference of any joint."""
    return float(np.abs(a - b).max())


def revolutions(chain: Chain, difference: Floats) -> Floats:
    """The whole revolutions, in rad, in (..., dof) differences; 0 but for continuous joints."""
    continuous = chain.revolute & np.isinf(chain.upper)
    return np.asarray(2 * np.pi * np.rint(difference / (2 * np.pi)) * continuous)


def joint_distance(chain: Chain, a: Floats, b: Floats) -> float:
    """`distance`, with whole revolutions of a continuous joint left out."""
    return distance(a, b + revolutions(chain, a - b))


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A path from rest to rest: ``times`` (n,) rise from 0; the others are (n, dof).

    One that has ``accelerations`` is smooth and curved, as a sweep is.
    """

    times: Floats
    positions: Floats
    velocities: Floats
    accelerations: Floats | None = None

    def __post_init__(self) -> None:
        times = finite("times", self.times, -1)
        if len(times) < 2 or times[0] != 0.0 or (np.diff(times) <= 0).any():
            raise InputError("a trajectory needs two or more times that rise from 0")
        positions = finite("positions", self.positions, len(times), -1)
        velocities = finite("velocities", self.velocities, *positions.shape)
        for name, value in (("times", times), ("positions", positions), ("velocities", velocities)):
            object.__setattr__(self, name, value)
        if self.accelerations is not None:
            accelerations = finite("accelerations", self.accelerations, *positions.shape)
            object.__setattr__(self, "accelerations", accelerations)

    @classmethod
    def staying(cls, joints: Floats) -> "Trajectory":
        return cls(np.array([0.0, 1e-3]), np.array([joints, joints]), np.zeros((2, len(joints))))

    @classmethod
    def straight(cls, start: Floats, goal: Floats, duration_s: float) -> "Trajectory":
        line = cls(np.array([0.0, 1.0]), np.array([start, goal]), np.array([goal - start] * 2))
        return line.between(0.0, 1.0, duration_s)

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.positions, axis=0).any())

    @property
    def duration_s(self) -> float:
        return float(self.times[-1])

    @property
    def knots(self) -> tuple[Floats, ...]:
        """Times, positions and velocities, then the accelerations if it has them."""
        return tuple(rows for rows in vars(self).values() if rows is not None)

    def at(self, times: Floats) -> Floats:
        """(n, dof) positions, held beyond both ends. Only a smooth path curves between knots."""
        if self.accelerations is None:
            return self._interpolated(self.positions, times)
        from scipy.interpolate import CubicHermiteSpline  # slow to import, and poses do without

        spline = CubicHermiteSpline(self.times, self.positions, self.velocities)
        return np.asarray(spline(np.clip(times, 0.0, self.duration_s)))

    def path(self, step_rad: float) -> Floats:
        """States along the path, both ends included, with no joint more than a step apart."""
        length = self._lengths()
        marks = np.linspace(0.0, length[-1], int(length[-1] / step_rad) + 2)
        return self.at(np.interp(marks, length, self.times))

    def backwards(self) -> "Trajectory":
        times = self.times[-1] - self.times[::-1]
        accelerations = None if self.accelerations is None else self.accelerations[::-1]
        return Trajectory(times, self.positions[::-1], -self.velocities[::-1], accelerations)

    def slowed(self, stretch: float) -> "Trajectory":
        """The same path in ``stretch`` times the time."""
        accelerations = None if self.accelerations is None else self.accelerations / stretch**2
        return Trajectory(
            self.times * stretch, self.positions, self.velocities / stretch, accelerations
        )

    def within(self, velocity: Floats, acceleration: Floats) -> "Trajectory":
        """The same path, slowed if it is faster than these (dof,) limits."""
        accelerations = self.accelerations
        if accelerations is None:
            accelerations = np.diff(self.velocities, axis=0) / np.diff(self.times)[:, None]
        speed = np.abs(self.velocities / velocity).max()
        return self.slowed(max(1.0, speed, np.sqrt(np.abs(accelerations / acceleration).max())))

    def between(self, first_s: float, last_s: float, duration_s: float) -> "Trajectory":
        """The path from one of its times to another, from rest to rest: s = 3τ² − 2τ³."""
        share = np.linspace(0.0, 1.0, int(duration_s / KNOT_S) + 5)
        times = first_s + (last_s - first_s) * share**2 * (3 - 2 * share)
        rates = (last_s - first_s) / duration_s * 6 * share * (1 - share)
        velocities = self._interpolated(self.velocities, times) * rates[:, None]
        return Trajectory(duration_s * share, self.at(times), velocities)

    def starting_at(self, joints: Floats, chain: Chain) -> "Trajectory":
        """This move, bent to begin at measured ``joints``, and slowed to be no faster for that.

        The offset fades in proportion to the distance covered, so a straight path stays straight.
        On a smooth path it fades as 1 − 10τ³ + 15τ⁴ − 6τ⁵, and the slowing is left to `within`. A
        continuous joint goes on in the revolution in which it is measured.
        """
        positions = self.positions + revolutions(chain, joints - self.positions[0])
        offset, length = joints - positions[0], self._lengths()
        if self.accelerations is not None:
            fade = np.polynomial.Polynomial([1, 0, 0, -10, 15, -6], [0, self.duration_s], [0, 1])
            rows = positions, self.velocities, self.accelerations
            bent = (row + np.outer(fade.deriv(k)(self.times), offset) for k, row in enumerate(rows))
            return Trajectory(self.times, *bent)
        speeds = np.abs(self.velocities).max(axis=1)
        stretch = 1.0 + np.abs(offset).max() / length[-1]
        return Trajectory(
            self.times * stretch,
            positions + np.outer(1.0 - length / length[-1], offset),
            (self.velocities - np.outer(speeds / length[-1], offset)) / stretch,
        )

    def _lengths(self) -> Floats:
        """The `distance` covered by each of its times."""
        steps = np.abs(np.diff(self.positions, axis=0)).max(axis=1)
        return np.concatenate([[0.0], np.cumsum(steps)])

    def _interpolated(self, rows: Floats, times: Floats) -> Floats:
        return np.column_stack([np.interp(times, self.times, joint) for joint in rows.T])
