"""How far a stream of joint states can be believed."""

import math

import numpy as np

from ft_payload_estimator.arrays import Floats

_LEAST = (2e-6**2, 3e-4**2)  # variances of a position and of a velocity
_AT_FIRST = (1e-4**2, 1e-2**2)
_MEMORY_S = 0.1
_JUDGED_TRAVEL = 2e-3  # rad or m within that memory
_DISAGREEMENT = 0.3


class JointNoise:
    """The variances of the readings, as a mean over the joints and the last tenth of a second.

    A reading's error shows in how far it lies from the parabola through the three before it, so
    errors of the stamps count too. Velocities are also held against the positions: the slip
    Σ (Δq − q̇ Δt) is what a driver's filter, or velocities that are always zero, leave.

    Attributes:
        position: In rad² or m².
        velocity: In (rad/s)² or (m/s)². Infinite unless the last motion has confirmed them.
    """

    def __init__(self, joints: int) -> None:
        self._joints, self._confirmed = joints, False
        self.restart()

    def restart(self) -> None:
        """After a gap. The verdict on the velocities stands."""
        self.position, self.velocity = _AT_FIRST[0], math.inf
        self._scatter = _AT_FIRST[1]
        self._stamps: list[float] = []
        # The last four positions, the last four velocities, the slip and the travel.
        self._rows = np.zeros((10, self._joints))
        self._with_velocities = 0

    def update(self, stamp: float, reading: Floats) -> None:
        """Add (1, joints) positions, or (2, joints) positions and velocities, at a later stamp."""
        rows, stamps = self._rows, self._stamps
        rows[:7] = rows[1:8]
        rows[3 : 4 * len(reading) : 4] = reading
        self._with_velocities = self._with_velocities + 1 if len(reading) == 2 else 0
        stamps.append(stamp)
        if len(stamps) < 4:
            return
        t0, t1, t2, t3 = stamps
        del stamps[0]
        a = 1 / ((t0 - t1) * (t0 - t2) * (t0 - t3))
        b = 1 / ((t1 - t0) * (t1 - t2) * (t1 - t3))
        c = 1 / ((t2 - t0) * (t2 - t1) * (t2 - t3))
        d, dt = -(a + b + c), t3 - t2
        share = min(dt / _MEMORY_S, 0.25)
        kept = 1.0 - share if self._with_velocities > 4 else 0.0
        weights = (
            (a, b, c, d, 0, 0, 0, 0, 0, 0),
            (0, 0, 0, 0, a, b, c, d, 0, 0),
            (0, 0, -1, 1, 0, 0, -dt / 2, -dt / 2, kept, 0),
            (0, 0, -1, 1, 0, 0, 0, 0, 0, kept),
        )
        sums = np.dot(weights, rows)
        rows[8:] = sums[2:]
        position, velocity, slip, travel = (sums * sums).sum(axis=1).tolist()
        scale = self._joints * (a * a + b * b + c * c + d * d)
        self.position += share * (position / scale + _LEAST[0] - self.position)
        self.velocity = math.inf
        if not kept:
            return
        self._scatter += share * (velocity / scale + _LEAST[1] - self._scatter)
        noise = 9 * self._joints * self.position
        if travel > _JUDGED_TRAVEL**2 + 10 * noise:
            self._confirmed = slip < _DISAGREEMENT**2 * travel
        if self._confirmed:
            lag = max(slip - noise, 0.0) / self._joints * (share / dt) ** 2
            self.velocity = self._scatter + lag
