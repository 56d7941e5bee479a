"""Intervals and the stated error on sensors that drift, lag, bend and carry a cable."""

import numpy as np
import pytest

from auto_calibrate.sim.scenario import Flaws, Payload
from ft_payload_estimator import FitOptions, Samples, fit
from support.estimator_scores import honesty, ten
from support.flawed_runs import flawed_run

TOOL = Payload(1.2, (0.01, -0.02, 0.06))


@pytest.mark.parametrize("name", ["mild", "hysteresis"])
def test_intervals_and_the_stated_error_hold(name):
    held, accepted, understated = honesty(name, range(12))
    assert (accepted, understated) == (1.0, 0.0)
    assert held.min() >= 0.8
    assert held.mean() >= 0.93


@pytest.mark.parametrize("seed", range(4))
def test_what_a_cable_leaves_in_the_wrench_is_stated_and_is_not_taken_for_the_tool(seed):
    run = flawed_run(seed, Flaws(cable_N_per_rad=1.0), TOOL, preset="ideal")
    calibration = fit(run.samples, run.options)
    assert run.error(calibration)[0] < 2 * calibration.held_out["force_rmse_N"] + 0.01
    assert (np.abs(ten(calibration) - run.truth) < 2 * ten(calibration.ci95))[:4].all()


def test_hysteresis_does_not_pass_for_a_gain():
    run = flawed_run(1, Flaws(hysteresis=0.02), TOOL, preset="ideal")
    auto, rigid = (fit(run.samples, FitOptions(model=model)) for model in ("auto", "rigid"))
    assert run.error(auto)[0] < 0.5 * run.error(rigid)[0]


def test_a_rejected_result_has_intervals_that_show_the_misfit():
    run = flawed_run(0, Flaws(), TOOL)
    mirrored = Samples(run.samples.wrench * ([1, -1, 1] * 2), run.samples.orientation)
    calibration = fit(mirrored)
    assert not calibration.accepted
    assert calibration.ci95.mass_kg > 3 * fit(run.samples).ci95.mass_kg
    assert calibration.held_out["force_rmse_N"] > 1.0
