"""A push test speaks of the sensor's signs and axes, so it outlives the run that it was made on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from auto_calibrate.acceptance.gates import differing_conventions
from ft_payload_estimator import Calibration

_CELL = ("base_frame", "sensor_frame", "flange_frame", "wrench_topic", "wrench_frame_id")
SAME_MOUNTING = 0.005  # m, and rad


def with_push_test(new: Calibration, earlier: Iterable[Calibration | None]) -> Calibration:
    """``new`` with the first push test among ``earlier`` of the same cell and conventions."""
    for old in () if new.push_test else earlier:
        if (
            old
            and old.push_test
            and _same_cell(new, old)
            and set(differing_conventions(new, old)) <= {"wrench_gain"}  # which flips no sign
        ):
            return replace(new, push_test=old.push_test)
    return new


def _same_cell(new: Calibration, old: Calibration) -> bool:
    ours, theirs = (np.array(c.provenance.get("flange_T_sensor", np.eye(4))) for c in (new, old))
    return (
        all(new.provenance.get(key) == old.provenance.get(key) for key in _CELL)
        and theirs.shape == ours.shape
        and theirs.dtype.kind in "fi"
        and np.allclose(ours, theirs, atol=SAME_MOUNTING)
    )
