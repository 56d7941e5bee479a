"""The values and their intervals."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Payload
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import Calibration, FitOptions, InputError, Samples, fit
from support import estimator_scores as scores
from support.mistakes import codes
from support.pose_runs import DOWN, REALISTIC, record, scattered, tour, typical_run

TOOL = Payload(1.2, (0.01, -0.02, 0.06))
BIAS = np.array([3.0, -2.0, 5.0, 0.1, -0.05, 0.02])
RIGID = FitOptions(model="rigid")


def simple(seed=0, count=12, tool=TOOL, preset="industrial", **more):
    random = np.random.default_rng(seed)
    return record(random, tour(random, count), tool, preset, **more)


@pytest.mark.parametrize("model", scores.MODELS)
@pytest.mark.parametrize("count", [3, 5, 30, 2000])
@pytest.mark.parametrize("as_gravity", [False, True])
def test_exact_data_gives_the_exact_values(model, count, as_gravity):
    turns = Rotation.random(count, 1)
    gravity = turns.apply(DOWN, inverse=True)
    samples = Samples(
        resting_load(TOOL, gravity) + BIAS, gravity if as_gravity else turns.as_quat()
    )
    calibration = fit(samples, FitOptions(model=model))
    assert calibration.findings == ()
    assert scores.ten(calibration) == pytest.approx(np.r_[1.2, TOOL.com_sensor_m, BIAS], abs=1e-9)
    assert np.abs(calibration.compensate(samples.wrench, samples.orientation)).max() < 1e-8


@pytest.mark.parametrize("preset", REALISTIC)
def test_auto_at_least_halves_the_rigid_error_in_a_typical_run(preset):
    runs = [typical_run(seed, preset, Payload(3.0, TOOL.com_sensor_m)) for seed in range(5)]
    auto, rigid = ([r.error(fit(r.samples, o)) for r in runs] for o in (FitOptions(), RIGID))
    assert (np.mean(auto, axis=0) < 0.5 * np.mean(rigid, axis=0)).all()


def test_auto_costs_little_on_five_rigid_poses():
    assert (scores.cost_on_rigid_data(5, range(40)) < 1.1).all()


def test_ignoring_the_corrections_loses_nothing_against_a_rigid_fit():
    run = simple(preset="coarse")
    bare = replace(fit(run.samples), corrections=None)
    assert run.error(bare) == pytest.approx(run.error(fit(run.samples, RIGID)), rel=0.05)


def test_drift_is_removed_and_the_bias_is_that_of_the_end():
    run = simple(count=20, preset="ideal")
    warming = 2.0 * np.exp(-np.arange(20) / 6.0)
    calibration = fit(run.changed(wrench=run.samples.wrench + np.outer(warming, np.eye(6)[2])))
    assert codes(calibration) == ["drift"]
    assert calibration.mass_kg == pytest.approx(1.2, rel=0.002)
    assert calibration.force_bias_N[2] == pytest.approx(run.bias[2] + warming[-1], abs=0.03)


@pytest.mark.parametrize("jump_s", [-1e4, 1e6])
def test_a_jump_of_the_clock_does_little_harm(jump_s):
    run = simple(preset="builtin")
    calibration = fit(run.changed(t=run.samples.t + jump_s * (np.arange(12) > 6)))
    assert calibration.accepted
    assert run.error(calibration)[0] < 0.1


@pytest.mark.parametrize("preset", ["ideal", "builtin"])
def test_intervals_hold_the_truth(preset):
    held, accepted = scores.coverage(preset, range(40))
    assert accepted == 1.0
    assert 0.88 <= held[:4].mean() < 1.0


def test_the_mass_interval_follows_the_gain_tolerance():
    samples = simple(preset="ideal").samples
    none, some = (fit(samples, FitOptions(gain_tolerance=t)).ci95.mass_kg for t in (0.0, 0.02))
    assert none < 0.001
    assert 0.01 < some < 0.02 * 1.2


def test_a_tolerance_that_the_data_contradicts_is_raised():
    run = simple(preset="ideal")
    calibration = fit(run.changed(wrench=run.samples.wrench * [1.1, 0.9, 1, 1, 1, 1]))
    assert codes(calibration) == ["gain_error"]
    assert calibration.ci95.mass_kg > 0.06


@pytest.mark.parametrize("seed", range(8))
def test_a_massless_tool_has_no_centre_of_mass(seed):
    run = simple(seed, preset=("ideal", *REALISTIC)[seed % 4])
    load = resting_load(TOOL, run.turns.apply(DOWN, inverse=True)) @ run.sensor.gain.T
    calibration = fit(run.changed(wrench=run.samples.wrench - load))
    assert calibration.accepted
    assert not calibration.com_sensor_m.any()
    assert {"com_not_observable", "precompensated_sensor"} <= set(codes(calibration))


def compensated(run, preset):
    return run.samples.wrench - resting_load(preset, run.turns.apply(DOWN, inverse=True))


@pytest.mark.parametrize("model", scores.MODELS)
@pytest.mark.parametrize("preset_kg", [0.7, 1.2, 2.0])
def test_a_compensated_sensor_gives_the_difference_and_the_total(model, preset_kg):
    run, preset = simple(preset="ideal"), Payload(preset_kg, (0.0, 0.0, 0.03))
    wrench = compensated(run, preset)
    options = FitOptions(model=model, preset_mass_kg=preset_kg, preset_com_m=preset.com_sensor_m)
    calibration = Calibration.from_mapping(fit(run.changed(wrench=wrench), options).to_mapping())
    assert calibration.findings == ()
    assert calibration.mass_kg == pytest.approx(1.2 - preset_kg, abs=0.001)
    assert calibration.total_mass_kg == pytest.approx(1.2, abs=0.001)
    assert calibration.total_com_m == pytest.approx(TOOL.com_sensor_m, abs=1e-4)
    assert np.abs(calibration.compensate(wrench, run.samples.orientation)).max() < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_a_compensated_sensor_is_recognised_when_it_is_not_stated(seed):
    run = simple(seed, preset="builtin")
    samples = run.changed(wrench=compensated(run, TOOL))
    assert "precompensated_sensor" in codes(fit(samples))
    assert fit(samples, FitOptions(preset_mass_kg=1.2, preset_com_m=TOOL.com_sensor_m)).accepted


@pytest.mark.parametrize("gravity", [(9.81, 0.0, 0.0), (0.0, 0.0, 9.81), (0.0, -6.0, -7.76)])
def test_a_stated_wall_or_ceiling_mount(gravity):
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 12), TOOL, "ideal", np.array(gravity))
    calibration = fit(run.samples, FitOptions(gravity_base=gravity))
    assert calibration.findings == ()
    assert calibration.mass_kg == pytest.approx(1.2, rel=0.001)
    assert "base_tilt" in codes(fit(run.samples))


def test_validation_poses_are_judged_unseen_and_then_used():
    run = typical_run(0, "coarse", TOOL)
    held = run.samples[run.samples.validation]
    unseen = fit(run.samples[~run.samples.validation]).compensate(held.wrench, held.orientation)
    calibration = fit(run.samples)
    assert calibration.held_out["force_rmse_N"] == pytest.approx(scores.rms(unseen)[0], rel=0.25)
    assert calibration.diagnostics["poses"] == len(run.samples)
    assert fit(run.samples, RIGID).diagnostics["poses"] == len(run.samples) - 2


def test_a_failed_validation_pose_rejects_the_fit_and_does_not_touch_it():
    run = typical_run(0, "ideal", TOOL)
    wrench = run.samples.wrench + np.outer(run.samples.validation, [4.0, 0, 0, 0, 0, 0])
    calibration = fit(run.changed(wrench=wrench))
    assert not calibration.accepted
    assert "validation_failed" in codes(calibration)
    assert calibration.mass_kg == pytest.approx(fit(run.samples[~run.samples.validation]).mass_kg)


def test_leave_one_out_is_what_refitting_gives():
    samples = simple(count=8).samples
    expected = scores.cross_validated(samples, RIGID)
    held_out = fit(samples, RIGID).held_out
    assert [held_out["force_rmse_N"], held_out["torque_rmse_Nm"]] == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(48))
def test_any_numbers_give_a_verdict_that_can_be_stored(seed):
    random = np.random.default_rng(seed)
    count = int(random.choice([1, 2, 3, 4, 5, 6, 9]))
    turns = scattered(random, count, random.choice([0.01, 3.0, 60.0, 180.0]))
    wrench = random.normal(size=(count, 6)) * random.choice([0.0, 1e-9, 1.0, 1e6], 6)
    wrench += random.choice([0, -1, 1]) * resting_load(TOOL, turns.apply(DOWN))
    options = FitOptions(fix_conventions=bool(seed % 2), preset_mass_kg=float(seed % 3 == 0))
    held = random.random(count) < random.choice([0.0, 0.3, 1.0], p=[0.6, 0.3, 0.1])
    calibration = fit(Samples(wrench, turns.as_quat(), validation=held), options)
    assert calibration.accepted != any(finding.blocking for finding in calibration.findings)
    assert Calibration.from_mapping(calibration.to_mapping()).accepted == calibration.accepted
    assert not calibration.accepted or np.abs(wrench[:, :3]).max() < 1e3


@pytest.mark.parametrize("wrench", [np.zeros((0, 6)), np.full((4, 6), 1e200)])
def test_no_samples_or_absurd_ones_are_bad_input(wrench):
    with pytest.raises(InputError):
        fit(Samples(wrench, np.eye(4)[: len(wrench)]))
