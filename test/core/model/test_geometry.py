"""Angles, the information of a pose set, and the means of poses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError, Samples
from ft_payload_estimator.estimation import information, pose_means
from ft_payload_estimator.model import angles, fit_rigid, rigid_design

G = angles.STANDARD_GRAVITY


def directions(count, seed=0):
    return angles.unit(np.random.default_rng(seed).normal(size=(count, 3)))


@pytest.mark.parametrize("up", [False, True])
def test_a_pose_is_the_reference_rolled_then_pitched(up):
    roll, pitch = np.random.default_rng(0).uniform([-89, -179], [89, 179], (50, 2)).T
    reference = Rotation.from_euler("x", 0 if up else 180, degrees=True)
    turns = reference * Rotation.from_euler("XY", np.column_stack([roll, pitch]), degrees=True)
    down = angles.direction(roll, pitch, up=up)
    assert down == pytest.approx(turns.apply([0.0, 0.0, -1.0], inverse=True))
    assert down == pytest.approx(angles.gravity_directions(-3.0 * turns.as_quat()))
    assert np.array(angles.roll_pitch_deg(down, up=up)) == pytest.approx(np.array([roll, pitch]))
    tilt = np.degrees(np.arccos(np.cos(np.radians(roll)) * np.cos(np.radians(pitch))))
    assert angles.tilt_deg(down, up=up) == pytest.approx(tilt)


@pytest.mark.parametrize("count", [1, 2, 3, 9])
def test_rank_and_condition_are_those_of_the_design_matrix(count):
    down = np.tile(directions(count), (2, 1))
    matrix = rigid_design(G * down).reshape(-1, 10)
    assert information.rank(down) == np.linalg.matrix_rank(matrix)
    expected = np.linalg.cond(matrix) if count >= 3 else np.inf
    assert information.condition_number(down) == pytest.approx(expected)


def test_an_arms_jitter_is_no_new_direction():
    assert information.rank(angles.unit([0.0, 0.0, 1.0] + 1e-4 * directions(20))) == 6


def test_expected_accuracy_matches_repeated_fits():
    random, down = np.random.default_rng(1), angles.sphere(8, 60.0)
    noise = np.repeat([information.FORCE_SCATTER_N, information.TORQUE_SCATTER_NM], 3)
    errors = [fit_rigid(G * down, random.normal(0, noise, (8, 6))).values[:4] for _ in range(600)]
    accuracy = information.expected_accuracy(down, mass_kg=2.0)
    widths = np.r_[accuracy.mass_kg, 2.0 * accuracy.com_m]
    assert 1.96 * np.std(errors, axis=0) == pytest.approx(widths, rel=0.1)


def test_a_tetrahedron_is_fully_efficient_and_random_sets_are_not():
    corners = angles.unit([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert information.d_efficiency(corners) == pytest.approx(1.0, abs=1e-3)
    assert all(0 < information.d_efficiency(directions(6, seed)) < 1 for seed in range(20))


def test_a_set_that_only_rolls_is_told_to_pitch():
    down = angles.direction([-60, -30, 0, 30, 60], 0)
    assert abs(information.weakest_direction(down)[1]) == pytest.approx(1.0)
    best = information.best_next_direction(down, 60.0)
    assert abs(best[0]) > 0.8
    assert angles.tilt_deg(best) <= 60.0


def test_a_pose_visited_again_is_a_new_pose_and_quaternion_signs_do_not_cancel():
    turns = Rotation.random(2, 0).as_quat()[[0, 0, 1, 1, 0, 0]] * np.tile([[1], [-1]], (3, 1))
    wrench = np.arange(36.0).reshape(6, 6)
    poses = pose_means(Samples(wrench, turns, pose=[5, 5, 2, 2, 5, 5]))
    assert poses.pose.tolist() == [5, 2, 5]
    assert poses.wrench[:, 0].tolist() == [3.0, 15.0, 27.0]
    assert poses.orientation == pytest.approx(turns[::2])


def test_shuffled_rows_are_grouped_by_their_pose():
    pose = np.tile([3, 1, 2], 4)
    poses = pose_means(Samples(np.outer(pose, np.ones(6)), np.eye(3)[pose - 1], pose=pose))
    assert poses.pose.tolist() == poses.wrench[:, 0].tolist() == [3, 1, 2]


@pytest.mark.parametrize("timed", [False, True])
def test_single_rows_are_poses_and_long_repeats_are_one(timed):
    for repeats in (1, 200):
        down = np.repeat(directions(7), repeats, axis=0)
        t = np.arange(len(down)) / 100 if timed else None
        assert len(pose_means(Samples(np.hstack([down, down]), down, t))) == 7


def test_a_log_that_never_rests_is_refused():
    t = np.arange(500) / 100
    with pytest.raises(InputError, match="still"):
        pose_means(Samples(np.zeros((500, 6)), angles.direction(10 * t, 0), t))
