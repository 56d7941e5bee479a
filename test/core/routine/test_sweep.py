"""A run with method=sweep on the embedded cell."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.poses import load_pose_set
from auto_calibrate.routine import Job, JointSamples, Route, Settings, run
from auto_calibrate.routine.sweeping import fit_sweep
from auto_calibrate.sim import build_cell, demo, settings_for
from auto_calibrate.sim.scenario import Fault, Scenario
from ft_payload_estimator import InputError
from support.campaign_trials import draw_trial
from support.mistakes import codes
from support.motion_logs import inertia_error
from support.routine_runs import accepted, joints
from support.sweeps import DELAY_S, arm_for, dry_run, replay, scenario_for

SWEEP = {"method": "sweep", "sweep_time_s": 5.0}
IN_FLIGHT_S = 2.5


@pytest.fixture(scope="module")
def industrial():
    return replay(scenario_for(), dry_run().route)


def with_fault(kind, **values):
    scenario = replace(scenario_for(), faults=(Fault(kind, IN_FLIGHT_S, **values),))
    return replay(scenario, dry_run().route)


def assert_true(result, truth):
    assert accepted(result), result.findings
    found = result.calibration
    assert found.total_mass_kg == pytest.approx(truth.mass_kg, rel=0.002)
    np.testing.assert_allclose(found.total_com_m, truth.com_sensor_m, atol=2e-4)
    assert inertia_error(found.inertia_com_kgm2, truth.inertia_com_kgm2) < 0.03
    assert found.wrench_delay_s == pytest.approx(DELAY_S, abs=3e-4)
    assert truth.error(found)[0] < 0.01


def test_it_takes_under_12_s_and_the_dry_run_has_foreseen_its_intervals(industrial):
    (simulation, result), checks = industrial, dry_run().checks
    assert accepted(result) and result.robot_time_s < 12.0
    assert checks["expected_duration_s"] == pytest.approx(result.robot_time_s, abs=1.0)
    found, expected = result.calibration, checks["expected_of_sweep"]
    assert inertia_error(found.inertia_com_kgm2, simulation.truth.inertia_com_kgm2) < 0.08
    width = expected["inertia_share"] * expected["assumed_inertia_kgm2"]
    assert 0.5 < found.ci95.inertia_com_kgm2.max() / width < 2.0
    assert 0.5 < found.ci95.mass_kg / expected["mass_kg"] < 2.0


def test_from_a_tilted_start_with_a_tare_and_a_set_payload_an_ideal_sensor_gives_the_truth():
    start = np.add(demo.START_JOINTS["floor"], [0, 0, 0, 0.3, 0.2, 0])
    scenario = scenario_for(preset="ideal", tare=True, preset_mass_kg=0.7)
    scenario = replace(scenario, arm=arm_for("fast", start_joints=tuple(start)))
    simulation = build_cell(scenario)
    result = run(simulation.cell, settings_for(scenario, SWEEP))
    assert_true(result, simulation.truth)
    assert result.tared
    assert [leg.role for leg in result.route.legs] == ["validation", "sweep", "transit"]
    np.testing.assert_allclose(joints(simulation), start, atol=1e-6)


def test_a_speed_slider_is_followed():
    faults = (Fault("speed_slider", 2.0, 3.0, factor=0.5),)
    scenario = replace(scenario_for(preset="ideal"), faults=faults)
    simulation, result = replay(scenario, dry_run().route)
    assert_true(result, simulation.truth)
    assert np.ptp(result.samples.t) > result.route.sweep.duration_s + 1.5


def test_only_the_rests_are_kept_for_validation(industrial):
    log = industrial[1].samples
    at_start = np.linalg.norm(log.position - log.position[0], axis=1) < 1e-4
    assert at_start[log.validation].all()
    assert log.validation[log.t < 0.5].all() and log.validation[log.t > log.t[-1] - 0.3].all()


@pytest.mark.parametrize(("spoilt", "place"), [(0, "before the sweep"), (1, "after the sweep")])
def test_a_rest_that_disagrees_rejects_the_result(industrial, monkeypatch, spoilt, place):
    result = industrial[1]
    log = result.samples
    monkeypatch.setattr("auto_calibrate.routine.sweeping.fit", lambda *_: result.calibration)
    rests = [replace(rows, pose=np.ones(200), position=None) for rows in (log[:200], log[-200:])]
    assert fit_sweep(log, rests, result.fit_options).accepted
    rests[spoilt] = replace(rests[spoilt], wrench=rests[spoilt].wrench + np.eye(6)[0] * 1.5)
    calibration = fit_sweep(log, rests, result.fit_options)
    assert not calibration.accepted and place in calibration.findings[0].message


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        ("overload", {}, "overload"),
        ("signal", {}, "signal"),
        ("sensor_non_finite", {}, "sensor_invalid"),
        ("stale_joints", {}, "stale_joints"),
    ],
)
def test_a_stop_in_flight_keeps_the_log_so_far(kind, values, cause):
    simulation, result = with_fault(kind, **values)
    assert (result.outcome, result.stop.cause, result.calibration) == ("stopped", cause, None)
    assert simulation.world.rest_s < IN_FLIGHT_S + 1.1
    assert np.ptp(result.samples.t) == pytest.approx(IN_FLIGHT_S, abs=0.6)


@pytest.mark.parametrize("jump_s", [3600.0, -3600.0])
def test_a_jump_of_the_clock_is_named_and_gives_no_result(jump_s):
    simulation, result = with_fault("clock_jump", jump_s=jump_s)
    assert (result.outcome, codes(result), result.calibration) == ("failed", ["poor_log"], None)
    np.testing.assert_allclose(joints(simulation), demo.START_JOINTS["floor"], atol=1e-6)


def test_slow_joint_states_are_refused(monkeypatch):
    cell = build_cell().cell
    slow = JointSamples(np.arange(8) / 10, *np.zeros((2, 8, 6)))
    monkeypatch.setattr(cell.arm, "joint_samples", lambda since_stamp=None: slow)
    result = run(cell, Settings.from_mapping(SWEEP))
    assert (result.outcome, codes(result)) == ("refused", ["poor_log"])
    assert "joint states' stamps advance at 10 Hz" in result.findings[0].message


def test_a_slow_sensor_is_refused():
    result = run(build_cell(scenario_for(rate_hz=12.0)).cell, Settings.from_mapping(SWEEP))
    assert (result.outcome, codes(result)) == ("refused", ["poor_log"])
    assert "wrenches' stamps advance at 12 Hz" in result.findings[0].message


@pytest.mark.parametrize(
    ("changes", "job", "words"),
    [
        ({}, Job(pose_set=load_pose_set("quick")), "visits no pose set"),
        ({"sensor_compensates": True}, Job(), "unknown payload"),
    ],
)
def test_what_a_sweep_cannot_do_is_refused_before_it_moves(changes, job, words):
    result = run(build_cell().cell, settings_for(Scenario(), SWEEP | changes), job)
    assert (result.outcome, result.moved) == ("refused", False)
    assert words in result.findings[0].message


@pytest.mark.parametrize(
    ("values", "where"),
    [
        ({"model": "dynamic"}, "model"),
        ({"method": "sweep", "model": "rigid"}, "model"),
        ({"sweep_time_s": 2.0}, "sweep_time_s"),
    ],
)
def test_settings_that_contradict_the_method_are_errors(values, where):
    with pytest.raises(InputError, match=where):
        Settings.from_mapping(values)


def test_a_sweep_is_bent_smoothly_onto_the_measured_joints():
    sweep, chain = dry_run().route.sweep, build_cell().cell.arm.chain
    bent = sweep.starting_at(sweep.positions[0] + 0.05, chain)
    np.testing.assert_allclose(bent.positions[[0, -1]] - sweep.positions[0], [[0.05] * 6, [0] * 6])
    np.testing.assert_allclose(bent.velocities[[0, -1]], 0.0, atol=1e-12)
    slopes = np.gradient(bent.positions, bent.times, axis=0)
    np.testing.assert_allclose(slopes[1:-1], bent.velocities[1:-1], atol=0.005)
    slopes = np.gradient(bent.velocities, bent.times, axis=0)
    np.testing.assert_allclose(slopes[1:-1], bent.accelerations[1:-1], atol=0.05)


def test_a_route_keeps_its_accelerations_and_is_damaged_without_them():
    values = dry_run().route.to_mapping()
    read = Route.from_mapping(values).sweep
    np.testing.assert_array_equal(read.accelerations, dry_run().route.sweep.accelerations)
    del values["legs"][1]["accelerations"]
    with pytest.raises(InputError, match="damaged"):
        Route.from_mapping(values)


def test_the_intervals_allow_for_a_cable_that_pulls_on_a_light_tool():
    trial = draw_trial(220674)  # 0.2 N, nearly vertical, on a tool of 0.34 kg
    simulation, result = replay(trial.scenario, dry_run().route, trial.cell_seed)
    found, truth = result.calibration, simulation.truth
    assert accepted(result), result.findings
    assert 0.01 < abs(found.mass_kg - truth.mass_kg) < 1.5 * found.ci95.mass_kg
    assert found.inertia_com_kgm2 is None  # the pull would take a third off it
