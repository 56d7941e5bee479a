"""Static poses read by the embedded cell's sensor, with no arm. The loads come from Pinocchio."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import PRESETS, Payload, SensorSpec
from auto_calibrate.sim.sensor import Sensor, resting_load
from ft_payload_estimator import FitOptions, Samples

DOWN = np.array([0.0, 0.0, -9.80665])
REALISTIC = ("industrial", "builtin", "coarse")
POSE_S, SAMPLING_S = 3.5, 0.2


def tilted(random, tilt_deg, heading, yaw_deg=40.0):
    """base_R_sensor for the z axis tilted from straight down, with a random yaw."""
    axes = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(len(heading))])
    yaw = random.uniform(-yaw_deg, yaw_deg, len(heading))
    reference = Rotation.from_euler("xz", np.column_stack([np.full(len(yaw), 180.0), yaw]), True)
    return reference * Rotation.from_rotvec(axes * np.radians(tilt_deg)[:, None])


def tour(random, count, max_tilt_deg=60.0):
    """Like a run's: the reference, once around near the tilt limit, and the reference again."""
    ring = count - 2
    heading = 2 * np.pi * (np.arange(ring) + random.uniform(-0.2, 0.2, ring)) / ring
    tilts = max_tilt_deg * random.choice([1.0, 1.0, 1.0, 0.6], ring)
    return tilted(random, np.r_[0.0, tilts, 0.0], np.r_[0.0, heading, 0.0] + random.uniform(0, 7))


def scattered(random, count, max_tilt_deg=180.0):
    """Random orientations, even over the directions within the tilt."""
    tilts = np.degrees(np.arccos(random.uniform(np.cos(np.radians(max_tilt_deg)), 1.0, count)))
    return tilted(random, tilts, random.uniform(0, 2 * np.pi, count), max_tilt_deg)


def random_tool(random, lightest_kg=0.1, heaviest_kg=10.0):
    mass = float(np.exp(random.uniform(np.log(lightest_kg), np.log(heaviest_kg))))
    return Payload(mass, random.uniform([-0.03, -0.03, 0.02], [0.03, 0.03, 0.12]).tolist())


@dataclass
class Run:
    """``samples`` has one mean a pose; ``bias`` is the true one at the last."""

    samples: Samples
    turns: Rotation
    tool: Payload
    sensor: Sensor
    bias: np.ndarray
    options: FitOptions

    def reading(self, turns, gravity_base=DOWN):
        """Without noise, at the run's end."""
        load = resting_load(self.tool, turns.apply(gravity_base, inverse=True))
        return load @ self.sensor.gain.T + self.bias

    def error(self, calibration, max_tilt_deg=60.0):
        """RMS per axis of the compensated force and torque at 200 fresh orientations."""
        turns = scattered(np.random.default_rng(0), 200, max_tilt_deg)
        left = calibration.compensate(self.reading(turns), turns.as_quat())
        return np.sqrt(np.square(left).reshape(-1, 2, 3).mean(axis=(0, 2)))

    def changed(self, **columns):
        """The samples with other columns."""
        return replace(self.samples, **columns)


def record(random, turns, tool, preset="industrial", gravity_base=DOWN):
    """Read a sensor that is drawn from ``preset``, at each of the orientations in turn."""
    spec = SensorSpec(
        preset=preset,
        force_bias_N=random.normal(0.0, 5.0, 3).tolist(),
        torque_bias_Nm=random.normal(0.0, 0.2, 3).tolist(),
    )
    sensor = Sensor(spec, int(random.integers(2**31)))
    window = np.arange(int(SAMPLING_S * sensor.rate_hz)) / sensor.rate_hz
    times, means = POSE_S * np.arange(1, len(turns) + 1), []
    loads = resting_load(tool, turns.apply(gravity_base, inverse=True))
    for t, load in zip(times, loads, strict=True):
        sensor.depart(t - POSE_S)
        rows = sensor.read(t + window, np.tile(load, (len(window), 1)), np.zeros(len(window)))
        means.append(rows.mean(axis=0))
    samples = Samples(np.array(means), turns.as_quat(), times, np.arange(1, len(turns) + 1))
    options = FitOptions(gain_tolerance=PRESETS[preset].gain_tolerance)
    return Run(samples, turns, tool, sensor, sensor.bias(times[-1]), options)


def typical_run(seed, preset, tool=None):
    """8 to 14 fit poses within 60° and two validation poses, with a tool of 0.1 to 10 kg."""
    random = np.random.default_rng([seed, list(PRESETS).index(preset)])
    count = int(random.integers(10, 17))
    run = record(random, tour(random, count), tool or random_tool(random), preset)
    run.samples = run.changed(validation=np.isin(np.arange(count), [count // 3, count - 3]))
    return run


def random_setup(seed, preset=None, gravity_base=DOWN):
    """A realistic sensor, 0.3 to 5 kg, and 8 to 24 poses: a tour, or scattered widely."""
    random = np.random.default_rng([seed, 99])
    count = int(random.integers(8, 25))
    if random.random() < 0.5:
        turns = tour(random, count)
    else:
        turns = scattered(random, count, random.choice([60.0, 90.0, 180.0]))
    preset = preset or str(random.choice(REALISTIC))
    return record(random, turns, random_tool(random, 0.3, 5.0), preset, gravity_base)
