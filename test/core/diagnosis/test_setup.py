"""A wrong set-up is named, and the advice mends it."""

import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import FitOptions, Samples, fit
from ft_payload_estimator.diagnosis import find_pushes
from ft_payload_estimator.fitting import settle_by_pushes
from ft_payload_estimator.model import ANGLE_CONVENTIONS, quaternions_of
from support.estimator_scores import rms
from support.mistakes import CONVENTIONS, NEVER_FIXED, TOOL, codes, errors, fixed, mistaken, simple
from support.pose_runs import DOWN, random_setup, record, scattered
from support.pushes import POINT, pushed

FIX = FitOptions(fix_conventions=True)


def advised(finding):
    return yaml.safe_load(re.search(r"state (.*?) \(--", finding.advice)[1])


@pytest.mark.parametrize("code", CONVENTIONS)
def test_following_the_advice_makes_the_users_data_compensate(code):
    samples = mistaken(code, 4)
    refused = fit(samples, FitOptions(model="rigid"))
    assert not refused.accepted
    assert refused.ci95 is not None
    stated = advised(refused.findings[0])
    calibration = fit(samples, FitOptions(**stated))
    assert calibration.accepted
    assert list(calibration.conventions.changed()) == list(stated)
    assert calibration.mass_kg == pytest.approx(random_setup(4).tool.mass_kg, rel=0.1)
    assert (rms(calibration.compensate(samples.wrench, samples.orientation)) < [0.3, 0.01]).all()


@pytest.mark.parametrize("code", CONVENTIONS)
def test_only_a_fix_without_a_rival_is_applied_and_a_push_then_reads_right(code):
    applied, wrong = zip(*(fixed(code, seed) for seed in (0, 4)), strict=True)
    assert any(applied) == (code not in NEVER_FIXED)
    assert not any(wrong)


@pytest.mark.parametrize(
    ("signs", "named"),
    [
        ([-1] * 6, ["reaction_sign", "base_tilt", "precompensated_sensor"]),
        ([1, -1, 1] * 2, ["mirrored_axis", "reaction_sign", "mounting_rotation"]),
        ([-1, 1, 1, 1, -1, -1], ["mirrored_axis", "reaction_sign", "mounting_rotation"]),
    ],
)
def test_causes_that_no_data_tells_apart_are_named_together(signs, named):
    run = simple(scattered)
    assert errors(fit(run.changed(wrench=run.samples.wrench * signs), FIX)) == named


def test_a_mirrored_channel_that_puts_the_centre_behind_the_sensor_is_not_fixed():
    run = simple(scattered)
    calibration = fit(run.changed(wrench=run.samples.wrench * [1, 1, 1, 1, -1, -1]), FIX)
    assert (calibration.accepted, errors(calibration)) == (False, ["mirrored_axis"])


def test_one_reversed_channel_has_no_rival_and_is_fixed():
    run = simple(scattered)
    calibration = fit(run.changed(wrench=run.samples.wrench * [1, 1, 1, -1, 1, 1]), FIX)
    assert (calibration.accepted, calibration.conventions.mirrored_axis) == (True, "tx")
    assert calibration.com_sensor_m == pytest.approx(TOOL.com_sensor_m, abs=0.003)


def test_a_light_negative_mass_from_a_few_poses_gets_all_its_causes():
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 6, 50.0), Payload(0.13, (0.0, 0.01, 0.1)))
    calibration = fit(run.changed(wrench=-run.samples.wrench), FIX)
    assert {"reaction_sign", "base_tilt", "precompensated_sensor"} <= set(errors(calibration))


def test_three_mistakes_at_once():
    run = simple(scattered)
    turns = (run.turns * Rotation.from_euler("z", 135, degrees=True)).as_quat()
    samples = run.changed(wrench=run.samples.wrench * np.repeat([-1, -1000], 3), orientation=turns)
    assert codes(fit(samples, FIX))[:3] == ["reaction_sign", "torque_units", "mounting_rotation"]
    calibration = fit(samples, replace(FIX, reaction_sign=True))
    assert calibration.accepted
    assert calibration.com_sensor_m == pytest.approx(TOOL.com_sensor_m, abs=0.003)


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


def test_gravity_that_points_up_is_named_with_its_rivals_and_can_be_stated():
    run = simple(scattered)
    samples = run.changed(orientation=-run.turns.apply(DOWN, inverse=True))
    refused = fit(samples, FIX)
    assert not refused.accepted
    assert errors(refused) == ["reaction_sign", "gravity_sign", "precompensated_sensor"]
    calibration = fit(samples, FitOptions(**advised(refused.findings[1])))
    push = np.array([10.0, 0, 0, 0, 0, 0])
    for orientation in (samples.orientation, run.samples.orientation):
        assert np.abs(calibration.compensate(samples.wrench + push, orientation) - push).max() < 0.3


@pytest.mark.parametrize(("tilt_deg", "applied"), [(30, True), (80, True), (90, False)])
def test_a_wall_is_as_likely_as_the_opposite_wall_with_the_reaction_sign(tilt_deg, applied):
    run = simple(scattered)
    tilted = Rotation.from_euler("y", tilt_deg, degrees=True) * run.turns
    calibration = fit(run.changed(orientation=tilted.as_quat()), FIX)
    assert calibration.accepted == applied
    assert ("reaction_sign" in codes(calibration)) != applied


def in_base(run, yaw_deg, wrench):
    to_base = Rotation.from_euler("z", -yaw_deg, degrees=True) * run.turns
    return run.changed(wrench=np.hstack([to_base.apply(half) for half in np.hsplit(wrench, 2)]))


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("yaw_deg", [180.0, -90.0, 40.0])
def test_a_wrench_in_a_rotated_base_is_named_and_fixed(yaw_deg, stated):
    run = simple(scattered)
    samples = in_base(run, yaw_deg, run.samples.wrench)
    calibration = fit(samples, replace(FIX, wrench_in_base_frame=stated))
    assert calibration.accepted
    assert "wrench_base_rotated" in codes(calibration)
    assert calibration.conventions.wrench_base_rpy_deg == pytest.approx((0, 0, yaw_deg), abs=1)
    assert calibration.com_sensor_m == pytest.approx(TOOL.com_sensor_m, abs=0.003)
    assert np.abs(calibration.predict(samples.orientation) - samples.wrench).max() < 0.3


@pytest.mark.parametrize("stated", [True, False])
def test_a_heavy_tool_along_the_bases_axes_without_a_bias_is_in_no_wrong_unit(stated):
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 12, 60.0), Payload(9.0, (0.02, 0.0, 0.15)), "ideal")
    samples = in_base(run, 0.0, run.samples.wrench - run.bias)
    found = codes(fit(samples, FitOptions(wrench_in_base_frame=stated)))
    assert found[:1] == ([] if stated else ["wrench_in_base_frame"])
    assert "torque_units" not in found


def test_without_a_bias_a_half_turn_of_the_base_is_named_and_not_applied():
    run = simple(scattered, preset="ideal")
    samples = in_base(run, 180.0, run.samples.wrench - run.bias)
    calibration = fit(samples, replace(FIX, wrench_in_base_frame=True))
    assert (calibration.accepted, codes(calibration)) == (False, ["wrench_base_rotated"])


@pytest.mark.parametrize("scale", [100.0, 1000.0])
def test_torque_units_are_not_guessed_where_both_give_a_likely_centre(scale):
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 12), Payload(1.0, (0.0, 0.0, 0.03)))
    calibration = fit(run.changed(wrench=run.samples.wrench * np.repeat([1, scale], 3)), FIX)
    assert (calibration.accepted, codes(calibration)) == (False, ["torque_units"])
    assert list(advised(calibration.findings[0]).values()) == [{100: "Ncm", 1000: "Nmm"}[scale]]
    assert {"Ncm", "Nmm"} <= set(calibration.findings[0].advice.split())


@pytest.mark.parametrize("count", [3, 4])
def test_a_few_poses_support_no_fitted_rotation(count):
    run = simple(scattered, count)
    mounted = (run.turns * Rotation.from_euler("x", 60, degrees=True)).as_quat()
    calibration = fit(run.changed(orientation=mounted), FIX)
    assert not calibration.accepted
    assert "mounting_rotation" in codes(calibration)


@pytest.mark.parametrize("true", [*list(ANGLE_CONVENTIONS)[1:], "moving-yxz", "moving-zxz"])
def test_angles_in_another_convention_are_named_and_nothing_else(true):
    random = np.random.default_rng(0)
    angles = random.uniform(-1.5, 1.5, (9, 3))
    run = record(random, Rotation.from_quat(quaternions_of(angles, true)), TOOL)
    misread = run.changed(orientation=quaternions_of(angles, "fixed-xyz"), angles=angles)
    calibration = fit(misread, FIX)
    assert (calibration.accepted, codes(calibration)) == (False, ["angle_convention"])
    assert f"--angles {true}." in calibration.findings[0].advice


def test_pushes_do_not_settle_on_a_set_up_that_reverses_their_torques():
    def forces_negated(samples):
        return replace(samples, wrench=samples.wrench * np.repeat([-1, 1], 3))

    samples, pushes = forces_negated(simple().samples), find_pushes(forces_negated(pushed()))
    assert settle_by_pushes(samples, FitOptions(), pushes) == FitOptions()


CEILING = Rotation.from_euler("x", 180, degrees=True)


@pytest.mark.parametrize(
    ("scale", "base", "settled"),
    [
        ([-1] * 6, Rotation.identity(), "reaction_sign"),
        ([1] * 6, CEILING, "gravity_base"),
        ([1, -1, 1] * 2, Rotation.identity(), "mirrored_axis"),
        ([1, 1, 1, 100, 100, 100], Rotation.identity(), "torque_unit"),
    ],
)
def test_pushes_settle_what_the_poses_cannot(scale, base, settled):
    def reported(samples):
        orientation = (base * Rotation.from_quat(samples.orientation)).as_quat()
        return replace(samples, wrench=samples.wrench * scale, orientation=orientation)

    samples, pushes = reported(simple(scattered).samples), find_pushes(reported(pushed()))
    options = settle_by_pushes(samples, FitOptions(), pushes, point_m=POINT)
    assert list(options.conventions.changed()) == [settled]
    assert fit(samples, options).com_sensor_m == pytest.approx(TOOL.com_sensor_m, abs=0.003)
