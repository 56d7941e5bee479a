"""A designed sweep keeps to every bound. The checks use its positions alone."""

import numpy as np
import pytest
from scipy.fft import dct

from auto_calibrate.planner import TourOptions, plan_sweep
from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.sweep.problem import Problem
from auto_calibrate.planner.sweep.series import CosineSeries
from auto_calibrate.routine import Trajectory
from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Obstacle, Scenario
from ft_payload_estimator import InputError
from ft_payload_estimator.model import roll_pitch_deg, tilt_deg
from support.arms import seven_joint_arm
from support.sweeps import dry_run

GRAVITY = np.array([0.0, 0.0, -9.81])
ARM = build_cell().cell.arm
HOME = ARM.joints().value


def limits_of(chain, velocity=2.0, acceleration=5.0):
    return tuple(np.ones(len(chain.joint_names)) * limit for limit in (velocity, acceleration))


def designed(chain=ARM.chain, start=HOME, is_free=ARM.is_free, limits=None, **changes):
    options = TourOptions(**{"sweep_time_s": 5.0, **changes})
    tour = plan_sweep(options, chain, start, GRAVITY, is_free, limits or limits_of(chain))
    return Trajectory(*tour.knots)


def assert_within(sweep, chain, limits, options):
    """Returns the directions of gravity along it."""
    step = 0.004
    joints = sweep.at(np.arange(-2 * step, sweep.duration_s + 3 * step, step))
    for order, limit in enumerate(limits, 1):
        assert (np.abs(np.diff(joints, order, axis=0)) / step**order <= 1.002 * limit).all()
    assert np.degrees(np.abs(joints - joints[0]).max()) <= options.max_joint_travel_deg
    assert ((joints >= chain.lower) & (joints <= chain.upper)).all()
    poses = chain.base_T_sensor(joints)
    shifts = np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1)
    assert shifts.max() <= options.max_sensor_shift_m + 1e-5
    directions = -poses[:, 2, :3]
    assert tilt_deg(directions).max() <= options.max_tilt_deg + 0.01
    return directions


def test_the_default_sweep_uses_its_limits_and_rests_at_both_ends():
    sweep, limits = dry_run().route.sweep, limits_of(ARM.chain)
    assert tilt_deg(assert_within(sweep, ARM.chain, limits, TourOptions())).max() > 55.0
    assert (np.abs(sweep.accelerations[:, 3:]).max(axis=0) > 4.5).all()
    np.testing.assert_array_equal(sweep.positions[[0, -1]], [HOME, HOME])
    assert not sweep.velocities[[0, -1]].any() and not sweep.accelerations[[0, -1]].any()
    for rows, rates in zip(sweep.knots[1:3], sweep.knots[2:], strict=True):
        slopes = np.gradient(rows, sweep.times, axis=0)
        np.testing.assert_allclose(slopes, rates, atol=0.01 * np.abs(rates).max())


def test_only_the_wrist_wiggles_and_nothing_reaches_the_ringing():
    sweep = dry_run().route.sweep
    spectrum = np.abs(dct(sweep.accelerations, type=1, axis=0))
    hertz = np.arange(len(spectrum)) / (2 * sweep.duration_s)
    assert spectrum[hertz > 2.001].max() < 1e-6 * spectrum.max()
    assert spectrum[hertz > 0.501, :3].max() < 1e-6 * spectrum.max()
    assert (spectrum[hertz > 1.0, 3:].max(axis=0) > 0.03 * spectrum.max()).all()


def test_tight_bounds_and_each_joints_own_limits_hold():
    bounds = {
        "max_tilt_deg": 35.0,
        "roll_limits_deg": (0.0, 20.0),
        "max_joint_travel_deg": 25.0,
        "max_sensor_shift_m": 0.04,
    }
    limits = limits_of(ARM.chain, [0.1, 0.2, 0.2, 1.0, 0.7, 1.5], [0.3, 0.5, 0.5, 3.0, 1.0, 6.0])
    sweep = designed(limits=limits, **bounds)
    roll, pitch = roll_pitch_deg(assert_within(sweep, ARM.chain, limits, TourOptions(**bounds)))
    assert -2.0 <= roll.min() < 15.0 < roll.max() <= 22.0
    assert np.ptp(pitch) > 40.0


def test_it_goes_round_the_scene_instead_of_only_shrinking():
    x, y, z = ARM.chain.base_T_sensor(HOME)[:3, 3]
    table = Obstacle((x, y, z - 0.12 - 0.02 - 0.05), (0.6, 0.6, 0.1))
    wall = Obstacle((x + 0.13, y, z - 0.05), (0.1, 0.6, 0.2))
    arm = build_cell(Scenario(obstacles=(table, wall))).cell.arm
    assert not arm.is_free(dry_run().route.sweep.path(0.05)).all()
    sweep = designed(is_free=lambda joints: arm.is_free(joints, 0.01))
    assert arm.is_free(sweep.path(0.003), 0.009).all()
    directions = assert_within(sweep, arm.chain, limits_of(arm.chain), TourOptions())
    assert np.ptp(roll_pitch_deg(directions), axis=1).min() > 50.0


def test_a_seven_joint_arm_sweeps_too():
    chain, start = seven_joint_arm()
    sweep = designed(chain, start, lambda joints: np.ones(len(joints), bool))
    directions = assert_within(sweep, chain, limits_of(chain), TourOptions())
    assert np.ptp(roll_pitch_deg(directions), axis=1).min() > 80.0


def test_without_room_there_is_no_sweep():
    with pytest.raises(InputError, match="too little tilt"):
        designed(roll_limits_deg=(0.0, 0.0), pitch_limits_deg=(-1.0, 1.0), sweep_time_s=4.0)


def test_the_optimiser_has_the_true_gradient():
    random = np.random.default_rng(0)
    options = TourOptions(roll_limits_deg=(-20, 10), pitch_limits_deg=(-15, 25), max_tilt_deg=30)
    limits = limits_of(ARM.chain)
    series = CosineSeries(4.0, np.full(6, 2.0), *limits)
    problem = Problem(BoundedIK(options, ARM.chain, HOME, GRAVITY), HOME, series, limits)
    problem.walls = random.normal(size=(3, 6))
    for stiffness in (0.0, 10.0):
        weights, step = random.normal(size=(2, np.prod(series.shape)))
        ahead, behind = (problem(weights + sign * 1e-6 * step, stiffness)[0] for sign in (1, -1))
        slope = problem(weights, stiffness)[1] @ step
        assert slope == pytest.approx((ahead - behind) / 2e-6, rel=1e-4)
