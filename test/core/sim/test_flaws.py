"""Each flaw's size, measured back from the readings."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Flaws, Payload, Scenario, SensorSpec
from auto_calibrate.sim.sensor import Sensor, StillSensor
from support.flawed_runs import MILD, STRONG, flawed_run

IDEAL = Scenario(Payload(2.0, (0.0, 0.0, 0.1)), SensorSpec("ideal", (0, 0, 0), (0, 0, 0)))
WEIGHT = 2.0 * 9.80665
DOWN = Rotation.from_quat([1.0, 0.0, 0.0, 0.0])
ANYWHERE = Rotation.random(500, random_state=0).as_quat()


def rolled(degrees):
    return (DOWN * Rotation.from_rotvec(np.outer(degrees, [1, 0, 0]), degrees=True)).as_quat()


def added(quaternions, seed=0, **flaws):
    """What the flaws add to the means at a sequence of poses."""
    times = 2.0 + np.arange(len(quaternions))
    flawed, flawless = (
        StillSensor(replace(IDEAL, flaws=these), seed).measure(quaternions, times, 0.002)
        for these in (Flaws(**flaws), Flaws())
    )
    return flawed - flawless


def test_warm_up_approaches_its_size_with_its_time_constant():
    sensor = Sensor(IDEAL.sensor, 0, Flaws(warm_up_N=2.0, warm_up_s=10.0))
    sizes = [np.linalg.norm(sensor.bias(t)[:3]) for t in (0.0, 10.0, 500.0)]
    np.testing.assert_allclose(sizes, [0.0, 2.0 * (1 - 1 / np.e), 2.0])


def test_a_walk_grows_with_the_root_of_time_however_it_is_read():
    sensors = [Sensor(IDEAL.sensor, seed, Flaws(walk_N=0.1)) for seed in range(150)]
    spread = [np.std([sensor.bias(t)[:3] for sensor in sensors]) for t in (60.0, 240.0)]
    np.testing.assert_allclose(spread, [0.1, 0.2], rtol=0.1)
    again = Sensor(IDEAL.sensor, 0, Flaws(walk_N=0.1))
    np.testing.assert_array_equal(again.bias(240.0), sensors[0].bias(240.0))


def test_hysteresis_lags_the_load_and_opens_a_loop_of_its_width():
    fy = added(rolled([-90, 0, 90, 0]), hysteresis=0.01)[:, 1]
    assert fy[1] - fy[3] == pytest.approx(-0.01 * 2 * WEIGHT, rel=0.06)


def test_nonlinearity_vanishes_without_load_and_has_its_size_at_full_load():
    force = added(rolled([0]), nonlinearity=0.02)[0, :3]
    np.testing.assert_allclose(abs(force), [0.0, 0.0, 0.02 * WEIGHT], atol=1e-9)


def test_cross_talk_couples_only_force_with_torque():
    gains = np.array([Sensor(IDEAL.sensor, k, Flaws(cross_talk=0.01)).gain for k in range(30)])
    largest = abs(gains - np.eye(6)).reshape(-1, 2, 3, 2, 3).max(axis=(0, 2, 4))
    np.testing.assert_allclose(largest, [[0.0, 0.01 / 0.05], [0.01 * 0.05, 0.0]], rtol=0.03)


def test_kinematic_error_rotates_the_weight_by_its_angle():
    force = np.vstack([added(ANYWHERE[:30], k, kinematic_error_deg=1.0)[:, :3] for k in range(30)])
    angle = np.sqrt(np.square(force).sum(axis=1).mean()) / WEIGHT
    # The third of a rotation that is about gravity does not show.
    assert np.degrees(angle) == pytest.approx(np.sqrt(2 / 3), rel=0.1)


def test_a_level_tool_sags_towards_the_floor():
    hanging, level = added(rolled([0, 90]), sag_deg=1.0)
    np.testing.assert_allclose(hanging, 0.0, atol=1e-9)
    assert level[2] == pytest.approx(WEIGHT * np.sin(np.radians(1.0)))


def test_a_cable_is_slack_at_the_start_and_resists_rotation():
    axes = Rotation.random(200, random_state=1).apply([0.0, 0.0, 1.0])
    load = added((DOWN * Rotation.from_rotvec(0.1 * axes)).as_quat(), cable_N_per_rad=3.0)
    assert np.linalg.norm(load[:, :3], axis=1).max() == pytest.approx(0.3, rel=0.01)
    assert ((load[:, 3:] * axes).sum(axis=1) <= 1e-9).all()
    np.testing.assert_allclose(added(rolled([0]), cable_N_per_rad=3.0), 0.0, atol=1e-12)


def test_a_hose_pulls_in_step_with_the_angle():
    quaternions = rolled([20, 80])
    loads = np.array([added(quaternions, seed, cable_N_per_rad=3.0) for seed in range(1, 200, 2)])
    near, far = np.linalg.norm(loads[..., :3], axis=2).T
    np.testing.assert_allclose(far, 4 * near)
    assert np.sqrt(np.mean(far**2)) == pytest.approx(3.0 * np.radians(80), rel=0.1)


def test_a_loose_part_stays_where_it_slid():
    load = added(rolled([90, 0, -90, 0]), seed=1, loose_share=0.1, loose_travel_m=0.02)
    assert not load[:, :3].round(9).any()
    assert np.linalg.norm(load[1] - load[3]) == pytest.approx(0.1 * WEIGHT * 0.02)


def test_a_channel_clips_before_the_tare():
    sensor = Sensor(IDEAL.sensor, 0, Flaws(force_range_N=10.0))
    sensor.tare(0.0, np.array([0.0, 0.0, 4.0, 0.0, 0.0, 0.0]))
    readings = sensor.read(np.arange(2) / 500, np.outer([50.0, -50.0], np.eye(6)[2]), np.zeros(2))
    np.testing.assert_allclose(readings[:, 2], [6.0, -14.0])


def test_a_weak_channel_reads_its_share():
    load = added(rolled([90]), channel_gains=(1, 1, 1, 0.7, 1, 1))[0]
    np.testing.assert_allclose(abs(load), [0, 0, 0, 0.3 * 0.1 * WEIGHT, 0, 0], atol=1e-9)


def test_a_scenario_sets_rate_noise_and_gain_error():
    spec = SensorSpec("builtin", rate_hz=30.0, noise_N=1.0, gain_error=0.005)
    sensor, t = Sensor(spec, 0), np.arange(3000) / 30.0
    noise = np.diff(sensor.read(t, np.zeros((len(t), 6)), np.zeros(len(t))), axis=0) / 2**0.5
    np.testing.assert_allclose(noise.std(axis=0), np.repeat([1.0, 0.028], 3), rtol=0.06)
    assert sensor.rate_hz == 30.0
    assert 0.001 < abs(sensor.gain - np.eye(6)).max() <= 0.005


@pytest.mark.parametrize("name", STRONG)
def test_each_strong_flaw_changes_the_readings_of_a_run(name):
    flawed, flawless = (flawed_run(3, flaws).samples.wrench for flaws in (name, Flaws()))
    assert (abs(flawed - flawless) / np.repeat([0.05, 0.002], 3)).max() > 1


def test_the_cell_has_the_flaws_of_the_still_sensor():
    scenario = replace(IDEAL, flaws=replace(MILD, hysteresis=0.0, cable_N_per_rad=3.0))
    simulation = build_cell(scenario, 2)
    cell = simulation.cell
    still = StillSensor(scenario, 2, start=cell.orientation.latest().value)
    start = cell.arm.joints().value
    cell.arm.start(cell.arm.plan(start, start + 0.5 * np.eye(6)[4]))
    cell.clock.sleep(3.0)
    mean = cell.wrench.drain().wrench[-100:].mean(axis=0)
    there = cell.orientation.latest().value[None]
    np.testing.assert_allclose(mean, still.reading(there, 2.9)[0], atol=0.01)
    np.testing.assert_allclose(simulation.truth.reading(there), still.reading(there, 3.0))
