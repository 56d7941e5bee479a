"""A wrong set-up is named, and the advice mends it."""

import re

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from ft_payload_estimator import FitOptions, Samples, fit
from support.estimator_scores import rms
from support.mistakes import CONVENTIONS, TOOL, codes, mistaken, simple
from support.pose_runs import random_setup, scattered


@pytest.mark.parametrize("code", CONVENTIONS)
def test_fixing_or_following_the_advice_makes_the_users_data_compensate(code):
    samples = mistaken(code, 4)
    refused = fit(samples, FitOptions(model="rigid"))
    assert not refused.accepted
    assert len(refused.findings) <= 3
    stated = yaml.safe_load(re.search(r"state (.*?) \(--", refused.findings[0].advice)[1])
    for options in (FitOptions(fix_conventions=True), FitOptions(**stated)):
        calibration = fit(samples, options)
        assert calibration.accepted
        assert list(calibration.conventions.changed()) == list(stated)
        assert calibration.mass_kg == pytest.approx(random_setup(4).tool.mass_kg, rel=0.1)
        assert (
            rms(calibration.compensate(samples.wrench, samples.orientation)) < [0.3, 0.01]
        ).all()


@pytest.mark.parametrize(
    ("signs", "named"),
    [
        ([-1] * 6, ["reaction_sign", "base_tilt", "precompensated_sensor"]),
        ([1, -1, 1] * 2, ["mirrored_axis", "reaction_sign", "mounting_rotation"]),
        ([1, 1, 1, -1, 1, 1], ["mirrored_axis"]),
    ],
)
def test_causes_that_no_data_tells_apart_are_named_together(signs, named):
    run = simple(scattered)
    assert codes(fit(run.changed(wrench=run.samples.wrench * signs))) == named


def test_three_mistakes_at_once():
    run = simple(scattered)
    turns = (run.turns * Rotation.from_euler("z", 135, degrees=True)).as_quat()
    samples = run.changed(wrench=run.samples.wrench * np.repeat([-1, -1000], 3), orientation=turns)
    assert set(codes(fit(samples))) == {"reaction_sign", "torque_units", "mounting_rotation"}
    fixed = fit(samples, FitOptions(fix_conventions=True))
    assert fixed.com_sensor_m == pytest.approx(TOOL.com_sensor_m, abs=0.003)


def test_a_turned_sensor_on_a_wall():
    run = simple(scattered)
    wall, mount = Rotation.from_euler("yz", [[80, 0], [0, 60]], degrees=True)
    calibration = fit(run.changed(orientation=(wall * run.turns * mount).as_quat()))
    assert {"base_tilt", "mounting_rotation"} <= set(codes(calibration))


def test_a_convention_that_is_stated_wrongly():
    finding = fit(simple().samples, FitOptions(inverted_orientation=True)).findings[0]
    assert finding.advice.startswith("Leave inverted_orientation out.")


@pytest.mark.parametrize("angle_deg", [3.0, 9.0, 11.0])
@pytest.mark.parametrize("code", ["mounting_rotation", "base_tilt"])
def test_a_rotation_under_ten_degrees_is_corrected_and_a_larger_one_refused(code, angle_deg):
    run = simple(scattered, preset="ideal")
    turn = Rotation.from_rotvec(np.radians(angle_deg) * np.array([0.6, 0.8, 0.0]))
    turns = (turn * run.turns if code == "base_tilt" else run.turns * turn.inv()).as_quat()
    calibration = fit(run.changed(orientation=turns))
    assert codes(calibration) == [code]
    assert calibration.accepted == (angle_deg < 10)
    if calibration.accepted:
        assert np.abs(calibration.compensate(run.samples.wrench, turns)).max() < 0.01
    if code == "mounting_rotation":
        rpy = re.search(r'rpy="(.*?)"', calibration.findings[0].advice)[1].split()
        assert np.array(rpy, float) == pytest.approx(turn.as_euler("xyz"), abs=0.002)


@pytest.mark.parametrize("seed", range(12))
def test_a_base_frame_wrench_without_bias_is_not_taken_for_a_massless_tool(seed):
    """Its force never changes, so only the torque shows the tool."""
    angles = [(180, 0), (130, 25), (220, 40), (200, -50), (140, -35), (235, -10), (170, 55)]
    turns = Rotation.from_euler("XY", angles, degrees=True)
    weight = np.tile([0.0, 0.0, -1.2 * 9.80665], (len(angles), 1))
    wrench = np.hstack([weight, np.cross(turns.apply([0.01, -0.02, 0.06]), weight)])
    wrench += np.random.default_rng(seed).normal(0.0, [2e-3] * 3 + [5e-5] * 3, wrench.shape)
    result = fit(Samples(wrench, turns.as_quat()))
    assert not result.accepted
    assert "wrench_in_base_frame" in codes(result)
