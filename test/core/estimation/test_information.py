"""What a set of poses can tell."""

import numpy as np
import pytest

from ft_payload_estimator.estimation import (
    FORCE_SCATTER_N,
    TORQUE_SCATTER_NM,
    best_d_criterion,
    best_next_direction,
    condition_number,
    d_criterion,
    expected_accuracy,
    rank,
    weakest_direction,
)
from ft_payload_estimator.model import (
    STANDARD_GRAVITY,
    direction,
    fit_rigid,
    rigid_design,
    sphere,
    tilt_deg,
    unit,
)

G = STANDARD_GRAVITY


def directions(count, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(count, 3)))


@pytest.mark.parametrize("count", [1, 2, 3, 9])
def test_rank_and_condition_are_those_of_the_design_matrix(count):
    down = np.tile(directions(count), (2, 1))
    matrix = rigid_design(G * down).reshape(-1, 10)
    assert rank(down) == np.linalg.matrix_rank(matrix)
    expected = np.linalg.cond(matrix) if count >= 3 else np.inf
    assert condition_number(down) == pytest.approx(expected)


def test_an_arms_jitter_is_no_new_direction():
    assert rank(unit([0.0, 0.0, 1.0] + 1e-4 * directions(20))) == 6


def test_expected_accuracy_matches_repeated_fits():
    random, down = np.random.default_rng(1), sphere(8, 60.0)
    noise = np.repeat([FORCE_SCATTER_N, TORQUE_SCATTER_NM], 3)
    errors = [fit_rigid(G * down, random.normal(0, noise, (8, 6))).values[:4] for _ in range(600)]
    accuracy = expected_accuracy(down, mass_kg=2.0)
    widths = np.r_[accuracy.mass_kg, 2.0 * accuracy.com_m]
    assert 1.96 * np.std(errors, axis=0) == pytest.approx(widths, rel=0.1)


def test_a_tetrahedron_is_fully_efficient_and_random_sets_are_not():
    corners = unit([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert d_criterion(corners) == pytest.approx(best_d_criterion(4, 180.0), rel=1e-3)
    assert all(
        0 < d_criterion(directions(6, seed)) < best_d_criterion(6, 180.0) for seed in range(20)
    )


def test_a_set_that_only_rolls_is_told_to_pitch():
    down = direction([-60, -30, 0, 30, 60], 0)
    assert abs(weakest_direction(down)[1]) == pytest.approx(1.0)
    best = best_next_direction(down, 60.0)
    assert abs(best[0]) > 0.8
    assert tilt_deg(best) <= 60.0
