"""A calibration judged at poses."""

import numpy as np

from ft_payload_estimator import fit
from ft_payload_estimator.estimation import validate
from support.pose_runs import typical_run


def test_validation_tells_a_moved_bias_from_a_bad_pose():
    run = typical_run(3, "industrial")
    fitted = fit(run.samples, run.options)
    assert validate(fitted, run.samples).accepted
    assert not validate(fitted, run.samples, force_limit_N=0.001).accepted
    moved = validate(fitted, run.changed(wrench=run.samples.wrench + np.eye(6)[2] * 8.0))
    assert "bias has moved" in moved.findings[0].advice
    wrench = run.samples.wrench.copy()
    wrench[4, 3] += 1.0
    touched = validate(fitted, run.changed(wrench=wrench))
    assert np.flatnonzero(~touched.passed).tolist() == [4]
    assert "pose 5 " in touched.findings[0].message
