"""A channel that is dead, frozen or clipped is named."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator import fit
from support.mistakes import codes, simple
from support.pose_runs import random_setup, scattered


def test_a_dead_channel_is_refused():
    run = simple(scattered)
    calibration = fit(replace(run.samples, wrench=run.samples.wrench * [1, 0, 1, 1, 1, 1]))
    assert (calibration.accepted, codes(calibration)[0]) == (False, "poor_fit")
    assert "fy" in calibration.findings[0].message


def test_a_frozen_sensor_is_no_massless_tool():
    run = simple()
    calibration = fit(run.changed(wrench=np.tile(run.samples.wrench[0], (14, 1))))
    assert (calibration.accepted, codes(calibration)) == (False, ["sensor_frozen"])


def test_a_clipped_ring_is_no_gain_error_and_coarse_steps_are_no_clipping():
    run = simple()
    wrench = run.samples.wrench.copy()
    wrench[:, 2] = np.maximum(wrench[:, 2], wrench[:, 2].min() + 0.6)
    assert codes(fit(run.changed(wrench=wrench)))[0] == "saturation"
    for seed in range(10):
        samples, steps = random_setup(seed).samples, np.repeat([0.1, 0.01], 3)
        assert fit(replace(samples, wrench=np.rint(samples.wrench / steps) * steps)).accepted
