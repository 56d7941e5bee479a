"""Poses that cannot tell the payload are named."""

import re

import numpy as np
import pytest
import yaml

from ft_payload_estimator import Samples, fit
from ft_payload_estimator.model import direction
from support.mistakes import TOOL, codes, simple
from support.pose_runs import record, scattered


def test_the_poses_that_poor_poses_asks_for_mend_the_set():
    def samples(down):
        return Samples(np.hstack([9.80665 * down, 0 * down]), down)

    down = direction([0.0] * 4, 0.0)
    calibration = fit(samples(down))
    assert (calibration.diagnostics["rank"], calibration.accepted) == (6, False)
    more = [yaml.safe_load(pose) for pose in re.findall(r"\{.*?\}", calibration.findings[0].advice)]
    assert fit(samples(np.vstack([down, *(direction(**pose) for pose in more)]))).accepted


def test_validation_rows_alone_are_no_fit():
    calibration = fit(simple().changed(validation=np.ones(14, bool)))
    assert (calibration.accepted, codes(calibration)) == (False, ["poor_poses"])
    assert "role" in calibration.findings[0].message


@pytest.mark.parametrize("numbered", [True, False])
def test_an_orientation_that_never_changes_is_frozen_if_the_wrench_does(numbered):
    samples = simple().samples
    orientation = np.tile(samples.orientation[0], (14, 1))
    stuck = Samples(samples.wrench, orientation, pose=samples.pose if numbered else None)
    assert codes(fit(stuck)) == ["frozen_orientation", "poor_poses"]
    still = samples.wrench[0] + np.random.default_rng(0).normal(0.0, 0.1, (14, 6))
    assert codes(fit(Samples(still, orientation))) == ["poor_poses"]


def test_an_orientation_that_freezes_in_mid_run_is_named_with_its_poses():
    run = simple()
    calibration = fit(run.changed(orientation=run.samples.orientation[np.arange(14).clip(0, 9)]))
    assert (calibration.accepted, codes(calibration)) == (False, ["frozen_orientation"])
    assert "poses 10, 11, 12, 13 and 14" in calibration.findings[0].message


def test_poor_poses_still_give_intervals_and_other_findings():
    random = np.random.default_rng(0)
    run = record(random, scattered(random, 14, 7.0), TOOL, "ideal")
    run.samples.wrench[5, 0] += 3.0
    calibration = fit(run.samples)
    assert (calibration.accepted, codes(calibration)) == (False, ["poor_poses", "outlier_pose"])
    assert abs(calibration.mass_kg - TOOL.mass_kg) < calibration.ci95.mass_kg < 0.1
