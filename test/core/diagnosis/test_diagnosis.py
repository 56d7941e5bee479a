"""Each mistake is named in random runs, and a clean run is left alone."""

import numpy as np
import pytest

from ft_payload_estimator import FitOptions, fit
from support.estimator_scores import diagnosed
from support.mistakes import MISTAKES, codes, simple
from support.pose_runs import random_setup, scattered


@pytest.mark.parametrize("code", MISTAKES)
def test_each_mistake_is_named(code):
    assert all(diagnosed(code, seed)[0] for seed in (1, 2, 3))


def test_clean_runs_are_accepted_whole():
    for seed in range(20):
        calibration = fit(random_setup(seed).samples)
        assert calibration.accepted
        assert calibration.diagnostics["left_out"] == []


def test_wrenches_that_do_not_belong_to_their_orientations_are_refused():
    run = simple(scattered)
    shifted = run.changed(wrench=np.roll(run.samples.wrench, 1, axis=0))
    calibration = fit(shifted, FitOptions(fix_conventions=True))
    assert not calibration.accepted
    assert "poor_fit" in codes(calibration)
