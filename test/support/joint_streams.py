"""Joint states as a driver sends them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class JointStream:
    t: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray | None

    def __iter__(self):
        velocities = [None] * len(self.t) if self.velocities is None else self.velocities.tolist()
        return zip(self.t.tolist(), self.positions.tolist(), velocities, strict=True)


def joint_stream(
    random, joints, seconds, *, rate_hz=500.0, velocities=True, dropped=0.0, jitter_s=0.0
):
    """The noise is that of a UR10e's encoders, and 1 mrad/s on the velocities."""
    t = np.arange(-0.2, seconds + 0.1, 1 / rate_hz)
    t = t[random.random(len(t)) >= dropped]
    positions = joints(t)
    positions = positions + random.normal(0.0, 2e-5, positions.shape)
    rates = (joints(t + 1e-5) - joints(t - 1e-5)) / 2e-5 + random.normal(0.0, 1e-3, positions.shape)
    stamps = np.sort(t + random.normal(0.0, jitter_s, len(t)))
    return JointStream(stamps, positions, rates if velocities else None)
