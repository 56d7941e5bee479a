"""A channel that is dead, frozen or clipped is named."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import fit
from ft_payload_estimator.model import CHANNELS
from support.flawed_runs import flawed_run
from support.mistakes import codes, errors, simple
from support.pose_runs import random_setup, record, scattered


@pytest.mark.parametrize("gain", [0.0, 0.7, 1.5])
@pytest.mark.parametrize("channel", ["fy", "fz", "tx"])
def test_a_channel_with_a_gain_far_from_the_others_is_named(channel, gain):
    run = simple(scattered)
    gains = np.where(np.array(CHANNELS) == channel, gain, 1.0)
    calibration = fit(run.changed(wrench=run.samples.wrench * gains))
    assert (calibration.accepted, codes(calibration)) == (False, ["dead_channel"])
    assert channel in calibration.findings[0].message


def test_a_constant_channel_that_the_tool_does_not_load_is_dead_unless_its_steps_are_coarse():
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 14), Payload(1.0, (0.0, 0.0, 0.05)))
    stuck, steps = run.samples.wrench * [1, 1, 1, 1, 1, 0], np.repeat([0.1, 0.05], 3)
    assert errors(fit(run.changed(wrench=stuck))) == ["dead_channel"]
    assert fit(run.changed(wrench=np.rint(stuck / steps) * steps)).accepted


@pytest.mark.parametrize("seed", range(3))
def test_a_channel_with_only_noise_is_dead_although_the_poses_load_it_little(seed):
    random = np.random.default_rng(seed)
    run = record(random, scattered(random, 8, 40.0), Payload(0.5, (0.0, 0.01, 0.11)))
    run.samples.wrench[:, 2] = random.normal(3.0, 0.02, 8)
    assert errors(fit(run.samples)) == ["dead_channel"]


@pytest.mark.parametrize("seed", [78, 126, 140, 188])
def test_cross_talk_between_force_and_torque_is_no_weak_channel_and_no_gain_error(seed):
    run = flawed_run(seed, "cross_talk")
    calibration = fit(run.samples, run.options)
    assert calibration.accepted
    assert set(codes(calibration)) <= {"drift"}
    assert abs(calibration.mass_kg - run.tool.mass_kg) < calibration.ci95.mass_kg


def test_a_weak_torque_channel_is_named_under_a_short_tool():
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 20), Payload(2.0, (0.0, 0.0, 0.02)))
    assert errors(fit(run.changed(wrench=run.samples.wrench * [1, 1, 1, 0.7, 1, 1]))) == [
        "dead_channel"
    ]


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
