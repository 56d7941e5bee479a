"""From rows to one mean a pose."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError, Samples
from ft_payload_estimator.estimation import (
    pose_means,
)
from ft_payload_estimator.model import (
    direction,
    unit,
)


def directions(count, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(count, 3)))


def test_a_pose_visited_again_is_a_new_pose_and_quaternion_signs_do_not_cancel():
    rotations = Rotation.random(2, 0).as_quat()[[0, 0, 1, 1, 0, 0]] * np.tile([[1], [-1]], (3, 1))
    wrench = np.arange(36.0).reshape(6, 6)
    poses = pose_means(Samples(wrench, rotations, pose=[5, 5, 2, 2, 5, 5]))
    assert poses.pose.tolist() == [5, 2, 5]
    assert poses.wrench[:, 0].tolist() == [3.0, 15.0, 27.0]
    assert poses.orientation == pytest.approx(rotations[::2])


def test_shuffled_rows_are_grouped_by_their_pose():
    pose = np.tile([3, 1, 2], 20)
    poses = pose_means(Samples(np.outer(pose, np.ones(6)), np.eye(3)[pose - 1], pose=pose))
    assert poses.pose.tolist() == poses.wrench[:, 0].tolist() == [3, 1, 2]


@pytest.mark.parametrize("timed", [False, True])
def test_single_rows_are_poses_and_long_repeats_are_one(timed):
    for repeats in (1, 200):
        down = np.repeat(directions(7), repeats, axis=0)
        t = np.arange(len(down)) / 100 if timed else None
        assert len(pose_means(Samples(np.hstack([down, down]), down, t))) == 7


def test_a_log_that_is_neither_still_nor_slow_is_refused():
    t = np.arange(500) / 100
    with pytest.raises(InputError, match="still"):
        pose_means(Samples(np.zeros((500, 6)), direction(90 * t, 0), t))
