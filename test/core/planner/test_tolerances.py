"""Runs that are asked for an accuracy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.planner import TourOptions
from auto_calibrate.poses import load_pose_set
from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Scenario, SensorSpec
from ft_payload_estimator import fit
from ft_payload_estimator.estimation import pose_means
from ft_payload_estimator.model import tilt_deg

USUAL = TourOptions().poses + 1  # the reference is measured twice


def run_with(preset, pose_set=None, **changes):
    scenario = Scenario(sensor=SensorSpec(preset))
    job = Job(pose_set=pose_set and load_pose_set(pose_set))
    return run(build_cell(scenario, 1).cell, settings_for(scenario, changes), job)


def fitted_count(result):
    poses = pose_means(result.samples)
    assert result.calibration.accepted
    assert poses.validation.sum() == TourOptions().validation_poses
    down = Rotation.from_quat(poses.orientation[[0, -1]]).apply([0, 0, -1], inverse=True)
    assert tilt_deg(down).max() < 0.1
    return int((~poses.validation).sum())


def test_a_good_sensor_stops_early_but_never_cuts_a_users_set_short():
    result = run_with("ideal", mass_tolerance_kg=0.01, com_tolerance_m=0.001)
    assert fitted_count(result) < USUAL
    assert result.calibration.ci95.mass_kg < 0.01
    assert "tolerance_not_met" not in [finding.code for finding in result.findings]
    whole = len(load_pose_set("standard").poses) + 1
    assert fitted_count(run_with("ideal", "standard", mass_tolerance_kg=0.01)) == whole


def test_poses_are_added_when_the_sensor_is_worse_than_expected():
    options = {"expected_scatter_N": 0.01, "model": "rigid"}
    usual = run_with("industrial", **options)

    def interval(result):
        return fit(result.samples, replace(result.fit_options, gain_tolerance=0.0)).ci95.mass_kg

    tolerance = 0.95 * interval(usual)  # most of it does not shrink with more poses
    result = run_with("industrial", mass_tolerance_kg=tolerance, **options)
    assert fitted_count(result) > USUAL
    assert interval(result) <= tolerance
    (warning,) = (f for f in result.findings if f.code == "tolerance_not_met")
    assert "the rest is gain_tolerance" in warning.message


def test_adding_ends_at_max_poses_and_says_so():
    changes = {"mass_tolerance_kg": 0.001, "expected_scatter_N": 0.001, "max_poses": USUAL + 1}
    result = run_with("industrial", **changes)
    assert USUAL + 2 <= fitted_count(result) <= USUAL + 3
    assert "max_poses" in next(f.advice for f in result.findings if f.code == "tolerance_not_met")


def test_an_accuracy_out_of_reach_is_refused_before_moving_with_what_can_be_had():
    result = run_with("industrial", max_tilt_deg=15, mass_tolerance_kg=0.004)
    assert (result.outcome, result.moved) == ("refused", False)
    offered = float(result.findings[0].message.partition("mass ±")[2].split()[0])
    ring_of_24 = 1.96 * 0.07 / (9.81 * np.sin(np.radians(15)) * np.sqrt(23))
    assert 0.95 * ring_of_24 < offered < 1.25 * ring_of_24


@pytest.mark.parametrize(("preset", "tilt"), [("industrial", 60), ("builtin", 25), ("coarse", 45)])
def test_the_intervals_that_are_predicted_are_about_those_reported(preset, tilt):
    result = run_with(preset, max_tilt_deg=tilt, expected_mass_kg=1.2)
    expected, ci95 = result.checks["expected_accuracy"], result.calibration.ci95
    assert expected["mass_kg"] == pytest.approx(ci95.mass_kg, rel=0.3)
    assert expected["com_m"] == pytest.approx(ci95.com_sensor_m.max(), rel=0.3)


@pytest.mark.parametrize(("tilt", "works"), [(10, False), (11, True), (12, True)])
def test_a_small_tilt_limit_works_or_is_refused_before_moving(tilt, works):
    result = run_with("industrial", max_tilt_deg=tilt)
    assert result.moved == works
    assert result.calibration.accepted if works else "too little" in result.findings[0].message
