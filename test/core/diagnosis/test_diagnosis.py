"""Wrong set-ups and spoiled runs are named, and the advice mends them."""

import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import FitOptions, Samples, fit
from ft_payload_estimator.model import direction
from support.estimator_scores import diagnosed, rms
from support.mistakes import CONVENTIONS, MISTAKES, mistaken
from support.pose_runs import REALISTIC, random_setup, record, scattered, tour, typical_run

TOOL = Payload(1.2, (0.01, -0.02, 0.06))


def codes(calibration):
    return [finding.code for finding in calibration.findings]


def simple(poses=tour, count=14, preset="industrial"):
    random = np.random.default_rng(0)
    return record(random, poses(random, count), TOOL, preset)


@pytest.mark.parametrize("code", MISTAKES)
def test_each_mistake_is_named(code):
    assert all(diagnosed(code, seed)[0] for seed in (1, 2, 3))


def test_clean_runs_are_accepted_whole():
    for seed in range(20):
        calibration = fit(random_setup(seed).samples)
        assert calibration.accepted
        assert calibration.diagnostics["left_out"] == []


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


def test_spoiled_poses_are_named_and_left_out_even_under_a_wrong_sign():
    run = simple(count=16)
    wrench = run.samples.wrench.copy()
    wrench[[3, 9]] += [[4.0, 0, 1.0, 0, 0.3, 0], [0, -3.0, 2.0, 0.2, 0, 0]]
    calibration = fit(run.changed(wrench=-wrench), FitOptions(fix_conventions=True))
    assert calibration.accepted
    assert calibration.diagnostics["left_out"] == [4, 10]
    assert "Poses 4 and 10" in calibration.findings[1].message
    assert calibration.mass_kg == pytest.approx(fit(run.samples).mass_kg, rel=0.01)


@pytest.mark.parametrize("first_after", [1, 13])
@pytest.mark.parametrize("poses", [tour, scattered])
def test_a_tare_next_to_either_end_is_no_mere_outlier(poses, first_after):
    run = simple(poses)
    wrench = run.samples.wrench.copy()
    wrench[first_after:] -= wrench[first_after - 1]
    calibration = fit(run.changed(wrench=wrench))
    assert not calibration.accepted
    assert codes(calibration)[0] == "bias_step"


def test_a_touch_at_the_last_of_a_list_of_poses_is_an_outlier():
    run = simple(scattered)
    wrench = run.samples.wrench + np.outer(np.arange(14) == 13, [3.0, 2.0, 0, 0, 0.2, 0])
    calibration = fit(run.changed(wrench=wrench))
    assert calibration.accepted
    assert calibration.diagnostics["left_out"] == [14]


def test_the_poses_that_poor_poses_asks_for_mend_the_set():
    def samples(down):
        return Samples(np.hstack([9.80665 * down, 0 * down]), down)

    down = direction([0.0] * 4, 0.0)
    calibration = fit(samples(down))
    assert (calibration.diagnostics["rank"], calibration.accepted) == (6, False)
    more = [yaml.safe_load(pose) for pose in re.findall(r"\{.*?\}", calibration.findings[0].advice)]
    assert fit(samples(np.vstack([down, *(direction(**pose) for pose in more)]))).accepted


def test_wrenches_that_do_not_belong_to_their_orientations_are_refused():
    run = simple(scattered)
    shifted = run.changed(wrench=np.roll(run.samples.wrench, 1, axis=0))
    calibration = fit(shifted, FitOptions(fix_conventions=True))
    assert not calibration.accepted
    assert "poor_fit" in codes(calibration)


def test_a_dead_channel_is_refused():
    run = simple(scattered)
    calibration = fit(replace(run.samples, wrench=run.samples.wrench * [1, 0, 1, 1, 1, 1]))
    assert not calibration.accepted
    assert "fy" in calibration.findings[0].message


def test_a_frozen_sensor_is_no_massless_tool():
    run = simple()
    calibration = fit(run.changed(wrench=np.tile(run.samples.wrench[0], (14, 1))))
    assert (calibration.accepted, codes(calibration)) == (False, ["sensor_frozen"])


def test_validation_rows_alone_are_no_fit():
    calibration = fit(simple().changed(validation=np.ones(14, bool)))
    assert not calibration.accepted
    assert "role" in calibration.findings[0].message


def test_a_steady_sideways_cable_is_no_base_tilt():
    run = simple()
    force = run.turns.apply([1.5, 0.0, 0.0], inverse=True)
    pull = np.hstack([force, np.cross([0.04, 0.0, 0.02], force)])
    calibration = fit(run.changed(wrench=run.samples.wrench + pull))
    assert (calibration.accepted, codes(calibration)[0]) == (False, "cable_drag")


def test_a_part_lost_before_the_last_pose_of_a_run_is_no_mere_outlier():
    run = simple(scattered)
    lost = np.r_[run.turns[13].apply([0.0, 0.0, 2.0], inverse=True), np.zeros(3)]
    wrench = run.samples.wrench + np.outer(np.arange(14) == 13, lost)
    assert not fit(run.changed(wrench=wrench, validation=np.arange(14) == 5)).accepted


@pytest.mark.parametrize("preset", REALISTIC)
def test_a_balanced_part_lost_on_the_way_home_is_not_taken_for_noise_in_fz(preset):
    for seed in range(20):
        run = typical_run(seed, preset, Payload(0.7, [0.0, 0.0, 0.06]))
        run.samples.wrench[-1, 2] -= 2.0
        assert not fit(run.samples).accepted, seed


def test_a_clipped_ring_is_no_gain_error_and_coarse_steps_are_no_clipping():
    run = simple()
    wrench = run.samples.wrench.copy()
    wrench[:, 2] = np.maximum(wrench[:, 2], wrench[:, 2].min() + 0.6)
    assert codes(fit(run.changed(wrench=wrench)))[0] == "saturation"
    for seed in range(10):
        samples, steps = random_setup(seed).samples, np.repeat([0.1, 0.01], 3)
        assert fit(replace(samples, wrench=np.rint(samples.wrench / steps) * steps)).accepted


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
    assert "wrench_in_base_frame" in [finding.code for finding in result.findings]
