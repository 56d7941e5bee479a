"""What the manual nodes take for a disturbed pose, and what they do not."""

import numpy as np
import pytest

from ft_payload_estimator.manual.capture import disturbance


@pytest.mark.parametrize("rows", [1, 25, 2000])
@pytest.mark.parametrize("noise", [(0.0, 0.0), (0.05, 0.0015), (1.0, 0.05)])
def test_noise_is_no_disturbance(rows, noise):
    rng = np.random.default_rng(0)
    assert not any(disturbance(rng.normal(5, np.repeat(noise, 3), (rows, 6))) for _ in range(50))


@pytest.mark.parametrize(("axis", "push"), [(0, 2.0), (4, 0.1)])
def test_a_short_touch_is_one(axis, push):
    wrench = np.random.default_rng(0).normal(5, np.repeat([0.05, 0.0015], 3), (2000, 6))
    wrench[900:1000, axis] += push
    assert "the wrench changed" in disturbance(wrench)


def test_a_real_sensor_at_rest_passes_and_a_moving_arm_does_not(recordings):
    def rows(name):
        return np.loadtxt(recordings / name, delimiter=",", skiprows=1)[:, -6:]

    assert not disturbance(rows("gamma-motion/steady_wrench.csv"))
    assert disturbance(rows("gamma-motion/baseline_wrench.csv"))
    assert disturbance(rows("ur10e-taps/wrench.csv"))
