"""Each preset's figures, measured back from its readings."""

import numpy as np
import pytest

from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Scenario, SensorSpec
from auto_calibrate.sim.sensor import Sensor
from auto_calibrate.sim.sensor.still import StillSensor

DOWN = np.array([[0.0, 0.0, 1.0]])


def sensor(preset, seed=0, **spec):
    return Sensor(SensorSpec(preset, **spec), seed)


def read(device, seconds, speed=0.0):
    t = np.arange(int(seconds * device.rate_hz)) / device.rate_hz
    return t, device.read(t, np.zeros((len(t), 6)), np.full(len(t), speed))


def after_a_stop(preset, **spec):
    """The force that an arrival at time 0 adds."""
    device = sensor(preset, **spec)
    t, calm = read(device, 3.0)
    device.arrive(0.0)
    return t, (read(device, 3.0)[1] - calm)[:, :3]


@pytest.mark.parametrize(
    ("preset", "rate_hz", "force", "torque", "correlation"),
    [
        ("industrial", 700, 0.05, 0.0015, 0.6),
        ("builtin", 500, 0.25, 0.007, 0.0),
        ("coarse", 100, np.hypot(0.1, 0.1 / 12**0.5), np.hypot(0.005, 0.01 / 12**0.5), 0.0),
        ("ideal", 500, 0.02, 0.0005, 0.0),
    ],
)
def test_rate_and_noise(preset, rate_hz, force, torque, correlation):
    device = sensor(preset)
    t, wrench = read(device, 20_000 / rate_hz)
    noise = wrench - np.polynomial.polynomial.polyval(t, np.polyfit(t, wrench, 1)[::-1]).T
    assert device.rate_hz == rate_hz
    np.testing.assert_allclose(noise.std(axis=0), np.repeat([force, torque], 3), rtol=0.04)
    lag_one = (noise[1:] * noise[:-1]).mean(axis=0) / noise.var(axis=0)
    np.testing.assert_allclose(lag_one, correlation, atol=0.03)


@pytest.mark.parametrize(
    ("preset", "gain", "cross_talk", "drift"),
    [
        ("industrial", (0.01, 0.03), 0.015, (0.0, 0.35)),
        ("builtin", (0.01, 0.03), 0.015, (0.8, 0.8)),
        ("coarse", (0.0, 0.1), 0.0, (0.0, 0.0)),
        ("ideal", (0.0, 0.0), 0.0, (0.0, 0.0)),
    ],
)
def test_gains_and_drift_fill_their_ranges(preset, gain, cross_talk, drift):
    devices = [sensor(preset, seed) for seed in range(200)]
    responses = np.array([d.steady(0.0, np.eye(6)) - d.bias(0.0) - np.eye(6) for d in devices])
    errors = np.diagonal(responses, axis1=1, axis2=2)
    np.testing.assert_allclose([abs(errors).min(), abs(errors).max()], gain, atol=1e-3)
    assert abs(errors.mean()) < 0.005
    assert abs(responses * (1 - np.eye(6))).max() == pytest.approx(cross_talk, abs=1e-4)
    speeds = [np.linalg.norm(d.bias(60.0) - d.bias(0.0)) for d in devices]
    np.testing.assert_allclose([min(speeds), max(speeds)], drift, atol=0.01)


@pytest.mark.parametrize(
    ("preset", "scatter"), [("industrial", (0.07, 0.0015)), ("ideal", (0.0, 0.0))]
)
def test_scatter_between_poses_outlasts_averaging(preset, scatter):
    still = StillSensor(Scenario(sensor=SensorSpec(preset)), 0)
    times = 5.0 * np.arange(200)
    means = still.measure(DOWN.repeat(200, axis=0), times, seconds=2.0)
    errors = means - np.vstack([still.reading(DOWN, t + 1.0) for t in times])
    force, torque = errors.reshape(-1, 2, 3).std(axis=(0, 2))
    assert force == pytest.approx(scatter[0], rel=0.1, abs=0.001)
    assert torque == pytest.approx(scatter[1], rel=0.1, abs=3e-5)


def test_a_coarse_sensor_reads_in_steps():
    steps = read(sensor("coarse"), 5.0)[1] / np.repeat([0.1, 0.01], 3)
    np.testing.assert_allclose(steps, np.rint(steps), atol=1e-9)


def test_a_stop_rings_unless_the_sensor_is_ideal():
    t, force = after_a_stop("industrial")
    expected = 0.5 * np.exp(-t / 0.55) * abs(np.sin(2 * np.pi * 12 * t))
    np.testing.assert_allclose(np.linalg.norm(force, axis=1), expected, atol=1e-9)
    assert not after_a_stop("ideal")[1].any()


def test_a_smoothing_driver_shows_a_quiet_tail_instead():
    t, force = after_a_stop("industrial", smoothing=True)
    np.testing.assert_allclose(np.linalg.norm(force, axis=1)[1:], 0.2 * np.exp(-t / 0.6)[1:])
    assert read(sensor("industrial", smoothing=True), 2.0)[1][:, :3].std(axis=0).max() < 0.025


def test_a_moving_arm_shakes_the_reading_by_up_to_its_limit():
    def shake(preset, seed):
        device = sensor(preset, seed)
        force = (read(device, 10.0, 0.5)[1] - read(device, 10.0)[1])[:, :3]
        return np.sqrt((force**2).sum(axis=1).mean())

    sizes = [shake("industrial", seed) for seed in range(30)]
    assert 0.4 < min(sizes) < 1.3 < max(sizes) < 1.6
    assert shake("ideal", 0) == 0.0


def test_the_still_sensor_is_the_cells_sensor():
    simulation = build_cell(seed=5)
    simulation.cell.clock.sleep(30.0)
    orientations = simulation.truth.fresh_orientations()
    expected = simulation.truth.reading(orientations)
    np.testing.assert_allclose(StillSensor(Scenario(), 5).reading(orientations, 30.0), expected)
