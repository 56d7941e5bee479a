"""One simulated force/torque sensor: what it reads when it carries a load."""

import numpy as np

from auto_calibrate.sim.scenario import Flaws, SensorSpec, presets
from auto_calibrate.sim.sensor.drift import Wander
from auto_calibrate.sim.sensor.noise import Noise
from auto_calibrate.sim.track import Track
from ft_payload_estimator.arrays import Floats

FULL_SPEED_RAD_S = 0.5
_SCATTER_CHANGE_S = 0.3
_POSE_EVERY_S = 2.0
_SHAKE_TONES = 8
_FLAWLESS = Flaws()


class Sensor:
    """Turns loads into readings. Times are seconds from 0, and reading changes nothing.

    Attributes:
        rate_hz: Samples a second.
        gain: (6, 6) from the load to the reading.
    """

    def __init__(self, spec: SensorSpec, seed: int, flaws: Flaws = _FLAWLESS) -> None:
        preset = self._preset = spec.data_sheet
        self.rate_hz = preset.rate_hz
        self._smoothing = spec.smoothing
        self._random = random = np.random.default_rng([seed, 1])
        cross_talk = random.uniform(-1, 1, (6, 6)) * preset.cross_talk
        self.gain = cross_talk * np.kron(np.eye(2), np.ones((3, 3)))
        errors = random.choice([-1, 1], 6) * random.uniform(*preset.gain_error, 6)
        np.fill_diagonal(self.gain, 1 + errors)
        coupling = np.kron(
            [[0, 1 / presets.RANGE_LEVER_M], [presets.RANGE_LEVER_M, 0]], np.ones((3, 3))
        )
        self.gain += (
            flaws.cross_talk * coupling * np.random.default_rng([seed, 5]).uniform(-1, 1, (6, 6))
        )
        self.gain *= np.array(flaws.channel_gains)[:, None]
        self._range = np.repeat([flaws.force_range_N or np.inf, flaws.torque_range_Nm or np.inf], 3)
        self._tared = np.zeros(6)
        self._wander = Wander(flaws, seed)
        self._bias = np.array(spec.force_bias_N + spec.torque_bias_Nm)
        drift = self._direction() * random.uniform(*preset.drift_N_per_min) / 60
        self._drift = np.concatenate([drift, np.zeros(3)])

        pole = np.exp(-1 / (presets.SMOOTHING_S * self.rate_hz)) if spec.smoothing else 0.0
        sigma = np.repeat(preset.noise, 3)
        self._noise = Noise(sigma, preset.correlation, pole, int(random.integers(2**62)))

        self._tones = 2 * np.pi * random.uniform(*presets.SHAKE_HZ, _SHAKE_TONES)
        self._phases = random.uniform(0, 2 * np.pi, _SHAKE_TONES)
        amplitude = random.uniform(*presets.SHAKE_N) * np.sqrt(2 / _SHAKE_TONES)
        self._shake = amplitude * np.array([self._push() for _ in self._tones])
        if spec.smoothing:
            self._shake /= np.hypot(1, self._tones * presets.SMOOTHING_S)[:, None]

        self._departure_s = 0.0
        self._scatter_track = Track(self._draw_scatter())
        self._arrivals: list[tuple[float, Floats]] = []

    def depart(self, t: float, sweep_s: float = 0.0) -> None:
        """The arm begins to move, which changes the offset between poses.

        For ``sweep_s`` the offset goes on changing, as often as it does in a run through poses.
        """
        times = t + np.r_[0.0, _SCATTER_CHANGE_S + np.arange(0.0, sweep_s + 1e-9, _POSE_EVERY_S)]
        offsets = [self._scatter_track.value(t), *(self._draw_scatter() for _ in times[1:])]
        self._scatter_track.replace_future(times, np.array(offsets))
        self._departure_s = t

    def halt(self, t: float) -> None:
        """A sweep is cut short at ``t``, and the offset stays as it is then."""
        self._scatter_track.replace_future(np.array([t]), self._scatter_track.value(t)[None])

    def arrive(self, t: float) -> None:
        """The arm comes to rest at ``t``. This replaces an arrival that was announced for later."""
        earlier = [arrival for arrival in self._arrivals if arrival[0] <= self._departure_s]
        self._arrivals = [*earlier[-2:], (t, self._push())]

    def bias(self, t: float) -> Floats:
        """(6,) the reading without a load, drift included."""
        return np.asarray(self._bias + self._drift * t + self._wander.at(np.array([t]))[0])

    def shift_bias(self, change: Floats) -> None:
        """Add (6,) to the bias, as a power cycle does."""
        self._bias = self._bias + change

    def tare(self, t: float, load: Floats, compensation: Floats | float = 0.0) -> None:
        """Make the reading zero under the present load (6,)."""
        change = -self.steady(t, load, compensation) - self._scatter_track.value(t)
        self.shift_bias(change)
        self._tared = self._tared + change

    def steady(self, t: float, load: Floats, compensation: Floats | float = 0.0) -> Floats:
        """The readings for loads (..., 6), without noise, scatter or vibration."""
        return self._clipped(load @ self.gain.T - compensation + self.bias(t), compensation)

    def read(
        self, t: Floats, load: Floats, speed: Floats, compensation: Floats | float = 0.0
    ) -> Floats:
        """(n, 6) readings at one or more rising times, each a multiple of the sample period.

        Args:
            load: (n, 6) what the tool exerts on the sensor.
            speed: (n,) of the fastest joint, in rad/s.
            compensation: (n, 6) what the robot subtracts for the payload that is set on it.
        """
        wrench = load @ self.gain.T - compensation + self._bias + np.outer(t, self._drift)
        wrench += self._scatter_track.at(t) + self._noise.at(np.rint(t * self.rate_hz).astype(int))
        wrench += self._wander.at(t)
        if self._preset.vibrates and speed.any():
            shake = np.sin(np.outer(t, self._tones) + self._phases) @ self._shake
            wrench += np.minimum(speed / FULL_SPEED_RAD_S, 1.0)[:, None] * shake
        if self._preset.vibrates or self._smoothing:
            for arrival_s, push in self._arrivals:
                wrench += np.outer(self._after_stop(t - arrival_s), push)
        wrench = self._clipped(wrench, compensation)
        if self._preset.steps:
            steps = np.repeat(self._preset.steps, 3)
            wrench = np.rint(wrench / steps) * steps
        return np.asarray(wrench)

    def _clipped(self, wrench: Floats, compensation: Floats | float) -> Floats:
        """The converter clips before a tare or the robot's compensation is subtracted."""
        middle = self._tared - compensation
        return np.asarray(
            np.minimum(np.maximum(wrench, middle - self._range), middle + self._range)
        )

    def _after_stop(self, since: Floats) -> Floats:
        elapsed = np.maximum(since, 0.0)
        if self._smoothing:
            return np.asarray(
                presets.TAIL_N * np.exp(-elapsed / presets.TAIL_DECAY_S) * (since > 0)
            )
        envelope = presets.RING_N * np.exp(-elapsed / presets.RING_DECAY_S)
        return np.asarray(envelope * np.sin(2 * np.pi * presets.RING_HZ * elapsed))

    def _draw_scatter(self) -> Floats:
        return np.asarray(self._random.standard_normal(6) * np.repeat(self._preset.scatter, 3))

    def _direction(self) -> Floats:
        vector = self._random.standard_normal(3)
        return np.asarray(vector / np.linalg.norm(vector))

    def _push(self) -> Floats:
        """The wrench of 1 N on the tool in a random direction."""
        force = self._direction()
        return np.concatenate([force, np.cross(presets.LEVER_M, force)])
