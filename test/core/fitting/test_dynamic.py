"""The fit in motion, on tools that are clouds of point masses."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import FitOptions, InputError, Samples, fit
from ft_payload_estimator.model import second_moments, tensor
from support.calibrations import reading
from support.motion_logs import Tool, arm, inertia_error, production, record, shuttle, sweep


def dynamic(samples, **options):
    return fit(samples, FitOptions(model="dynamic", **options))


def logged(preset="industrial", motion=sweep, seed=0, **flaws):
    random = np.random.default_rng(seed)
    return record(random, motion(random), preset, **flaws)


@cache
def usual(preset="industrial"):
    return logged(preset)


def codes(calibration, blocking=False):
    return {f.code for f in calibration.findings if f.blocking or not blocking}


def assert_right(calibration, log, inertia=0.08):
    assert calibration.accepted, calibration.findings
    assert calibration.total_mass_kg == pytest.approx(log.tool.mass, rel=0.03)
    assert calibration.total_com_m == pytest.approx(log.tool.com, abs=0.004)
    assert inertia_error(calibration.inertia_com_kgm2, log.tool.inertia) < inertia
    assert calibration.wrench_delay_s == pytest.approx(log.delay_s, abs=5e-4)


@pytest.mark.parametrize("delay_s", [-0.02, 0.0, 0.15])
def test_an_ideal_sensor_gives_the_truth_at_any_delay(delay_s):
    log = logged("ideal", delay_s=delay_s)
    result = dynamic(log.samples)
    assert_right(result, log, inertia=0.01)
    assert result.mass_kg == pytest.approx(log.tool.mass, abs=5e-4)
    assert np.r_[result.force_bias_N, result.torque_bias_Nm] == pytest.approx(log.bias, abs=0.01)
    assert not result.findings
    assert result.held_out["force_rmse_N"] < 0.01


def test_production_moves_are_enough():
    log = logged(motion=lambda random: production(random, 15.0), seconds=15.0)
    assert_right(dynamic(log.samples), log)


def test_rows_may_be_missing_repeated_and_badly_stamped():
    log = logged("ideal", dropped=0.2, jitter_s=3e-4)
    samples, random = log.samples, np.random.default_rng(1)
    samples = samples[(samples.t < 4.0) | (samples.t > 5.0)]
    rows = np.arange(len(samples))
    stale = samples[np.maximum.accumulate(rows * (random.random(len(rows)) > 0.3))]
    signs = random.choice([-1.0, 1.0], (len(rows), 1))
    stale = replace(stale, t=samples.t + 1.7e9, orientation=stale.orientation * signs)
    assert_right(dynamic(stale[np.repeat(rows, random.integers(1, 3, len(rows)))]), log, 0.03)


def test_a_pose_that_is_held_between_its_updates_adds_no_delay():
    log = usual("ideal")
    held = log.samples[np.arange(len(log.samples)) // 10 * 10]
    result = dynamic(log.changed(position=held.position, orientation=held.orientation))
    assert_right(result, log, 0.01)


def test_intervals_hold_the_truth_and_are_narrow():
    inside = []
    for seed in range(1, 5):
        log = logged(seed=seed)
        result = dynamic(log.samples)
        truth = {"mass_kg": log.tool.mass, "com_sensor_m": log.tool.com}
        truth |= {"force_bias_N": log.bias[:3], "torque_bias_Nm": log.bias[3:]}
        truth |= {"inertia_com_kgm2": log.tool.inertia, "wrench_delay_s": log.delay_s}
        inside += [abs(getattr(result, k) - v) < getattr(result.ci95, k) for k, v in truth.items()]
        assert result.ci95.mass_kg < 0.05 and result.ci95.wrench_delay_s < 0.001
    assert np.hstack(inside).mean() > 0.88


@pytest.mark.parametrize("pose_noise", [0.0, 3e-4])
def test_one_axis_gives_only_its_own_entries(pose_noise):
    def one_axis(_):
        return arm(lambda t: np.outer(np.sin(0.7 * t) + 0.1 * np.sin(7 * t), np.eye(6)[3]))

    log = logged("ideal", one_axis, pose_noise=pose_noise)
    result = dynamic(log.samples)
    assert result.accepted and result.inertia_com_kgm2 is None
    assert result.mass_kg == pytest.approx(log.tool.mass, rel=0.01)
    assert set(result.partial_inertia_kgm2) == {"iyy", "ixy", "iyz"}
    assert result.partial_inertia_kgm2["iyy"]["value"] == pytest.approx(
        log.tool.inertia[1], rel=0.1
    )
    assert "inertia's ixx, izz, ixz," in result.findings[-1].message


def test_a_light_tool_on_a_slow_arm_has_a_mass_but_no_inertia():
    tool = Tool.random(np.random.default_rng(0), 0.15)
    log = logged("builtin", lambda random: sweep(random, "slow"), tool=tool)
    result = dynamic(log.samples)
    assert result.accepted and "inertia_not_observable" in codes(result)
    assert abs(result.mass_kg - 0.15) < result.ci95.mass_kg < 0.05
    assert "inertia" not in str([*result.to_mapping(), *result.to_mapping()["ci95"]])


def test_translation_alone_weighs_the_tool():
    log = logged(motion=lambda _: shuttle)
    result = dynamic(log.samples)
    assert result.accepted and {"narrow_orientations", "inertia_not_observable"} <= codes(result)
    assert result.mass_kg == pytest.approx(log.tool.mass, rel=0.03)
    assert result.com_sensor_m == pytest.approx(log.tool.com, abs=0.003)
    for scale in ([-1] * 6, [-1, 1, 1, -1, 1, 1]):
        assert not dynamic(log.changed(wrench=log.samples.wrench * scale)).accepted


def test_an_arm_at_rest_is_rejected():
    log = logged(motion=lambda _: arm(lambda t: np.zeros((len(t), 6))), pose_noise=0.0)
    assert codes(dynamic(log.samples), True) == {"poor_motion"}


def test_a_rod_gets_a_tensor_that_a_body_can_have():
    rod = Tool(np.full(3, 0.5), np.outer([0.02, 0.1, 0.2], [0.1, 0.0, 1.0]))
    log = logged(tool=rod)
    result = dynamic(log.samples)
    assert_right(result, log)
    assert np.linalg.eigvalsh(second_moments(tensor(result.inertia_com_kgm2))).min() > 0


def test_an_inertia_that_no_body_has_is_not_given():
    points = np.array([[0, 0, 0.06], [0, 0.1, 0.06], [0, -0.1, 0.06]])
    result = dynamic(logged("ideal", tool=Tool(np.array([1.6, -0.2, -0.2]), points)).samples)
    assert "impossible_inertia" in codes(result) and result.inertia_com_kgm2 is None


def mistaken(samples, name):
    rotation, wrench = Rotation.from_quat(samples.orientation), samples.wrench
    turned = Rotation.from_euler("z", 60, degrees=True)
    return {
        "reaction_sign": {"wrench": -wrench},
        "torque_unit": {"wrench": wrench * np.repeat([1, 1000], 3)},
        "quaternion_order": {"orientation": np.roll(samples.orientation, 1, axis=1)},
        "inverted_orientation": {"orientation": rotation.inv().as_quat()},
        "mounting_rpy_deg": {"orientation": (rotation * turned.inv()).as_quat()},
        "wrench_in_base_frame": {"wrench": np.hstack([*map(rotation.apply, np.hsplit(wrench, 2))])},
    }[name]


STATED = {
    "reaction_sign": True,
    "torque_unit": "Nmm",
    "quaternion_order": "wxyz",
    "inverted_orientation": True,
    "mounting_rpy_deg": (0, 0, 60),
    "wrench_in_base_frame": True,
}


@pytest.mark.parametrize("name", STATED)
def test_a_convention_is_named_and_works_once_stated(name):
    log = logged(delay_s=0.0) if name == "wrench_in_base_frame" else usual()
    samples = log.changed(**mistaken(log.samples, name))
    result = dynamic(samples)
    assert not result.accepted
    assert name in " ".join(f.message + f.advice for f in result.findings if f.blocking)
    assert_right(dynamic(samples, **{name: STATED[name]}), log)


def test_a_mounting_can_be_fixed():
    samples = usual().changed(**mistaken(usual().samples, "mounting_rpy_deg"))
    result = dynamic(samples, fix_conventions=True)
    assert_right(result, usual())
    assert result.conventions.mounting_rpy_deg == pytest.approx((0, 0, 60), abs=1.5)


def test_a_compensated_sensor_gives_the_whole_tool():
    log, centre = logged(delay_s=0.0), (0.0, 0.0, 0.05)
    samples = log.changed(
        wrench=log.samples.wrench - reading(log.samples.orientation, 1.0, centre, 0)
    )
    assert_right(dynamic(samples, preset_mass_kg=1.0, preset_com_m=centre), log)
    assert not dynamic(samples).accepted
    with pytest.raises(InputError, match="preset_mass_kg"):
        dynamic(samples, sensor_compensates=True)


def test_the_position_of_another_point_is_named_and_corrected():
    log = usual()
    tcp = log.samples.position + Rotation.from_quat(log.samples.orientation).apply([0, 0, 0.15])
    result = dynamic(log.changed(position=tcp))
    assert_right(result, log, 0.15)
    assert "position_offset" in codes(result)
    assert result.sensor_origin_m == pytest.approx([0, 0, -0.15], abs=0.005)


@pytest.mark.parametrize("scale", [10.0, 0.001, (-1, -1, 1)])
def test_positions_in_another_unit_or_frame_are_rejected(scale):
    log = logged(motion=production)
    samples = log.changed(position=log.samples.position * scale)
    try:
        assert "motion_mismatch" in codes(dynamic(samples), True)
    except InputError as error:
        assert scale == 10.0 and "--position-unit" in str(error)


def test_a_clock_that_runs_slow_is_named_and_gives_no_inertia():
    for rate, accepted in ((0.85, False), (0.95, True)):
        result = dynamic(usual().changed(t=rate * usual().samples.t))
        assert "motion_mismatch" in codes(result) and result.accepted == accepted
        assert result.inertia_com_kgm2 is None


def test_a_bare_sensor_gives_its_biases():
    log = logged(tool=Tool.random(np.random.default_rng(0), 0.001))
    result = dynamic(log.samples)
    assert result.accepted and result.inertia_com_kgm2 is None and result.wrench_delay_s is None
    assert result.force_bias_N == pytest.approx(log.bias[:3], abs=0.2)


def pushed(start, end, force=5.0):
    samples = usual().samples
    during = (samples.t > start) & (samples.t < end)
    return usual().changed(
        wrench=samples.wrench + np.outer(during, [force, 0, 0, 0, force / 10, 0])
    )


def test_a_touch_is_left_out_and_named():
    result = dynamic(pushed(4.0, 4.8))
    assert_right(result, usual())
    assert "At 3." in next(f.message for f in result.findings if f.code == "disturbed_motion")


@pytest.mark.parametrize("span", [(2.0, 7.0), (5.0, 11.0), (8.5, 11.0)])
def test_a_long_contact_or_a_tare_is_rejected(span):
    assert not dynamic(pushed(*span)).accepted


def pulled(start, end, force_base, rise_s):
    samples = usual().samples
    share = np.clip((samples.t - start) / rise_s, 0, 1) * (samples.t < end)
    force = share[:, None] * Rotation.from_quat(samples.orientation).inv().apply(force_base)
    return usual().changed(wrench=samples.wrench + np.c_[force, np.cross([0, 0, 0.09], force)])


@pytest.mark.parametrize(
    ("start", "end", "force", "rise_s"),
    [(6.0, 8.5, [2.0, -2.0, 0.0], 2.3), (3.0, 5.0, [0.7, 0.0, 0.0], 0.5)],
    ids=["rising slowly", "faint"],
)
def test_a_pull_is_left_out_from_its_start(start, end, force, rise_s):
    result = dynamic(pulled(start, end, force, rise_s))
    assert_right(result, usual())
    assert codes(result) == {"disturbed_motion"}
    named = re.match(r"At (\S+) to (\S+) s the", result.findings[0].message).groups()
    assert list(map(float, named)) == pytest.approx([start, end], abs=0.4)


def test_a_long_pull_is_rejected_although_part_of_it_passes_for_a_cable():
    result = dynamic(pulled(3.0, 8.0, [0.4, 1.0, -0.7], 0.6))
    assert "cable_drag" in codes(result)
    assert not result.accepted


def test_validation_rows_are_judged_even_if_they_are_left_out():
    samples = pushed(4.0, 5.0)
    result = dynamic(replace(samples, validation=(samples.t > 4.0) & (samples.t < 5.0)))
    assert "validation_failed" in codes(result, True)


def test_faults_of_a_channel_are_named():
    wrench = usual().samples.wrench
    clipped = np.minimum(wrench, np.r_[np.quantile(wrench[:, 0], 0.9), [np.inf] * 5])
    dead, frozen = wrench * [1, 1, 1, 1, 1, 0], 0 * wrench + 1
    for code, values in {
        "saturation": clipped,
        "dead_channel": dead,
        "sensor_frozen": frozen,
    }.items():
        assert codes(dynamic(usual().changed(wrench=values)), True) == {code}
    stuck = np.tile(usual().samples.orientation[0], (len(wrench), 1))
    assert "frozen_orientation" in codes(dynamic(usual().changed(orientation=stuck)))
    assert "implausible_scale" in codes(dynamic(usual().changed(wrench=1e6 * wrench)), True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: replace(s, t=None), "needs a time"),
        (lambda s: replace(s, position=None), "x, y and z"),
        (lambda s: replace(s, orientation=s.orientation[:, :3]), "whole orientation"),
        (lambda s: replace(s, position=1000 * s.position), "millimetres"),
        (lambda s: replace(s, t=1000 * s.t), "--time-unit"),
        (lambda s: Samples.join([s, s]), "goes back"),
        (lambda s: s[:700], "It takes 3 s"),
        (lambda s: s[:1], "needs a time"),
        (lambda s: replace(s, t=65 * s.t), "limit of 600 s"),
    ],
)
def test_what_is_no_log_in_motion_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        dynamic(change(usual().samples))


def test_a_drift_is_named_and_the_sensors_wander_is_not():
    for seed in range(4):
        log = logged("coarse", seed=seed)
        assert "drift" not in codes(dynamic(log.samples, gain_tolerance=0.1))
    ramp = np.outer(log.samples.t, [0.0, 0.1, 0.0, 0.0, 0.0, 0.0])
    assert "drift" in codes(dynamic(log.changed(wrench=log.samples.wrench + ramp)))
