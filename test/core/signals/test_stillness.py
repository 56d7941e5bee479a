"""What counts as still, and what does not."""

import numpy as np
import pytest

from ft_payload_estimator.signals import JointRest, disturbance, has_trend, is_level, rotation_deg


@pytest.mark.parametrize("rows", [1, 25, 2000])
@pytest.mark.parametrize("noise", [(0.0, 0.0), (0.05, 0.0015), (1.0, 0.05)])
def test_noise_is_no_disturbance(rows, noise):
    rng = np.random.default_rng(0)
    windows = rng.normal(5, np.repeat(noise, 3), (50, rows, 6))
    assert all(disturbance(wrench) is None for wrench in windows)


@pytest.mark.parametrize(("axis", "push"), [(0, 2.0), (4, 0.1)])
def test_a_short_touch_is_one(axis, push):
    wrench = np.random.default_rng(0).normal(5, np.repeat([0.05, 0.0015], 3), (2000, 6))
    wrench[900:1000, axis] += push
    assert disturbance(wrench)[axis // 3] == pytest.approx(push / np.sqrt(2), rel=0.02)


def test_a_real_sensor_at_rest_passes_and_a_moving_arm_does_not(recordings):
    def rows(name):
        return np.loadtxt(recordings / name, delimiter=",", skiprows=1)[:, -6:]

    assert disturbance(rows("gamma-motion/steady_wrench.csv")) is None
    assert disturbance(rows("gamma-motion/baseline_wrench.csv")) is not None
    assert disturbance(rows("ur10e-taps/wrench.csv")) is not None


def test_joints_that_creep_have_moved_in_the_end():
    rest = JointRest()
    moved = [rest.moved(np.array([0.0, 0.0009 * step])) for step in range(5)]
    assert moved == [True, False, False, True, False]


def test_a_rotation_ignores_the_sign_and_length_of_a_quaternion():
    quaternions = np.array([[0, 0, 0, -3.0], [1, 0, 0, 1]])
    assert rotation_deg(quaternions, np.array([0, 0, 0, 1.0])) == pytest.approx([0, 90])


@pytest.mark.parametrize(("rise_N", "still"), [(0.0, True), (2.0, False)])
def test_noise_is_still_and_a_ramp_is_not(rise_N, still):
    wrench = np.random.default_rng(0).normal(0, np.repeat([1.0, 0.02], 3), (1000, 6))
    wrench[:, 0] += np.linspace(0, rise_N, 1000)
    limits = np.array([1.0, 0.1])
    assert is_level(wrench, limits) == still
    assert has_trend(wrench, limits) != still


def test_a_joint_that_wraps_is_at_rest():
    rest = JointRest()
    moved = [rest.moved(np.array([q])) for q in (3.1415, -3.1415, 3.1415, -3.1)]
    assert moved == [True, False, False, True]
