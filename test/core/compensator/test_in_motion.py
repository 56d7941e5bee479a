"""Compensating a whole log in motion."""

from dataclasses import replace

import numpy as np
import pytest

from ft_payload_estimator import Finding, InputError, compensate_in_motion
from ft_payload_estimator.model import Precompensated
from support.calibrations import reading
from support.motion_logs import calibration_of, production, record, sweep

RANDOM = np.random.default_rng(0)
LOG = record(RANDOM, sweep(RANDOM), "ideal", seconds=5.0, dropped=0.15)
DYNAMIC = calibration_of(LOG.tool, LOG.bias, wrench_delay_s=LOG.delay_s)


def rms(wrench):
    return np.sqrt(np.square(wrench[50:-50]).reshape(-1, 2, 3).mean(axis=(0, 2)))


def test_only_the_noise_and_a_push_remain():
    push = np.outer(LOG.samples.t > 3.0, [0, 10.0, 0, 0.5, 0, 0])
    external = compensate_in_motion(DYNAMIC, LOG.changed(wrench=LOG.samples.wrench + push))
    assert (rms(external - push) < [0.025, 0.001]).all()
    assert rms(DYNAMIC.compensate(LOG.samples.wrench, LOG.samples.orientation))[0] > 0.5


def test_a_static_calibration_removes_most_of_the_load():
    log = record(np.random.default_rng(1), production(RANDOM, 6.0), "ideal", seconds=6.0, delay_s=0)
    static = replace(calibration_of(log.tool, log.bias), inertia_com_kgm2=None)
    at_rest = static.compensate(log.samples.wrench, log.samples.orientation)
    assert (rms(compensate_in_motion(static, log.samples)) < [0.2, 0.3] * rms(at_rest)).all()


def test_noisy_positions_are_smoothed_more():
    position = LOG.samples.position + np.random.default_rng(2).normal(
        0, 5e-4, (len(LOG.samples), 3)
    )
    assert rms(compensate_in_motion(DYNAMIC, LOG.changed(position=position)))[0] < 0.1


def test_rows_whose_motion_is_unknown_hold_nan():
    t = LOG.samples.t
    alone = np.argmax(t > 2.5)
    samples = LOG.samples[(t < 2.0) | (t > 3.0) | (t == t[alone])]
    unknown = np.isnan(compensate_in_motion(DYNAMIC, samples)).any(axis=1)
    assert samples.t[unknown].tolist() == [t[alone]]


def test_the_whole_tool_acts_on_a_compensated_sensor():
    log, centre = (
        record(RANDOM, sweep(RANDOM), "ideal", seconds=4.0, delay_s=0),
        np.array([0, 0, 0.05]),
    )
    tool = log.tool
    difference = replace(
        calibration_of(tool, log.bias),
        mass_kg=tool.mass - 1.0,
        com_sensor_m=(tool.mass * tool.com - centre) / (tool.mass - 1.0),
        precompensated=Precompensated(1.0, centre, tool.com),
    )
    samples = log.changed(
        wrench=log.samples.wrench - reading(log.samples.orientation, 1.0, centre, 0)
    )
    assert (rms(compensate_in_motion(difference, samples)) < [0.025, 0.001]).all()
    unknown = replace(difference, precompensated=None, findings=(Finding("unknown_preset", ""),))
    with pytest.raises(InputError, match="preset_mass_kg"):
        compensate_in_motion(unknown, samples)


@pytest.mark.parametrize("scale", [1000, 8])
def test_positions_in_another_unit_are_named(scale):
    with pytest.raises(InputError, match="millimetres"):
        compensate_in_motion(DYNAMIC, LOG.changed(position=scale * LOG.samples.position))
