"""Poses that cannot tell the payload are named."""

import re

import numpy as np
import yaml

from ft_payload_estimator import Samples, fit
from ft_payload_estimator.model import direction
from support.mistakes import codes, simple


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
