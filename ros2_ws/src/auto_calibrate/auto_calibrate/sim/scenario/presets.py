"""How imperfect each kind of sensor is."""

from dataclasses import dataclass

# An arm that has stopped rings. A driver that smooths shows a slow tail instead.
RING_N, RING_HZ, RING_DECAY_S = 0.5, 12.0, 0.55
TAIL_N, TAIL_DECAY_S = 0.2, 0.6
SMOOTHING_S = 0.05
# A moving arm shakes: the range of the force's RMS at full speed, and of its frequencies.
SHAKE_N = (0.5, 1.5)
SHAKE_HZ = (10.0, 45.0)
# Where on the tool those forces act, which gives their torques.
LEVER_M = (0.01, 0.01, 0.05)
# Torque over force: for a bias that moves as for the noise, and for cross-talk as for the ranges.
DRIFT_LEVER_M, RANGE_LEVER_M = 0.03, 0.05


@dataclass(frozen=True)
class Preset:
    """A kind of sensor. Each single sensor draws its own values from the ranges.

    Attributes:
        noise: σ of one sample on each axis, in N and N·m.
        correlation: Of the noise from one sample to the next.
        gain_error: Range of its size on each axis; the sign is random.
        cross_talk: The largest share of one force axis in another, and likewise for torque.
        scatter: σ of an offset on each axis that changes with every move, in N and N·m.
        drift_N_per_min: Range of the speed at which the force bias moves, in a random direction.
        steps: The resolution in N and N·m, or None.
        vibrates: Whether the arm's shaking and ringing reach the reading.
    """

    rate_hz: float
    noise: tuple[float, float]
    correlation: float = 0.0
    gain_error: tuple[float, float] = (0.0, 0.0)
    cross_talk: float = 0.0
    scatter: tuple[float, float] = (0.0, 0.0)
    drift_N_per_min: tuple[float, float] = (0.0, 0.0)
    steps: tuple[float, float] | None = None
    vibrates: bool = True

    @property
    def gain_tolerance(self) -> float:
        """The largest gain error on an axis, as a data sheet would state it."""
        return self.gain_error[1]


PRESETS = {
    "industrial": Preset(
        rate_hz=700.0,
        noise=(0.05, 0.0015),
        correlation=0.6,
        gain_error=(0.01, 0.03),
        cross_talk=0.015,
        scatter=(0.07, 0.0015),
        drift_N_per_min=(0.0, 0.35),
    ),
    "builtin": Preset(
        rate_hz=500.0,
        noise=(0.25, 0.007),
        gain_error=(0.01, 0.03),
        cross_talk=0.015,
        scatter=(0.07, 0.0015),
        drift_N_per_min=(0.8, 0.8),
    ),
    "coarse": Preset(
        rate_hz=100.0,
        noise=(0.1, 0.005),
        gain_error=(0.0, 0.1),
        scatter=(0.07, 0.0015),
        steps=(0.1, 0.01),
    ),
    "ideal": Preset(rate_hz=500.0, noise=(0.02, 0.0005), vibrates=False),
}
