"""A push test speaks of the sensor's signs and axes, so it outlives the run that it was made on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from auto_calibrate.acceptance.gates import differing_conventions
from auto_calibrate.routine import RunResult
from ft_payload_estimator import Calibration, Finding

_CELL = ("base_frame", "sensor_frame", "flange_frame", "wrench_topic", "wrench_frame_id")
_FAILED = "push_test_failed"
SAME_MOUNTING = 0.005  # m, and rad


def carry_push_test(result: RunResult, earlier: Iterable[Calibration | None]) -> RunResult:
    """A full run's ``result`` after `with_push_test`, and with the finding of a failed test."""
    if result.calibration is None:
        return result
    calibration = with_push_test(result.calibration, earlier)
    findings = (*push_failures(calibration), *result.findings)
    return replace(result, calibration=calibration, findings=findings)


def with_push_test(new: Calibration, earlier: Iterable[Calibration | None]) -> Calibration:
    """``new`` with the latest push test of the same cell and conventions; rejected if it failed."""
    tested = [
        old
        for old in (*earlier, new)
        if old
        and old.push_test
        and _same_cell(new, old)
        and set(differing_conventions(new, old)) <= {"wrench_gain"}  # which flips no sign
    ]
    if not tested:
        return new
    latest = max(tested, key=lambda old: str(old.push_test.get("time", "")))
    others = (finding for finding in new.findings if finding.code != _FAILED)
    return replace(new, push_test=latest.push_test, findings=(*push_failures(latest), *others))


def push_failures(calibration: Calibration | None) -> list[Finding]:
    """The finding of a failed push test, if ``calibration`` has one."""
    return [f for f in calibration.findings if f.code == _FAILED] if calibration else []


def _same_cell(new: Calibration, old: Calibration) -> bool:
    ours, theirs = (np.array(c.provenance.get("flange_T_sensor", np.eye(4))) for c in (new, old))
    return (
        all(new.provenance.get(key) == old.provenance.get(key) for key in _CELL)
        and theirs.shape == ours.shape
        and theirs.dtype.kind in "fi"
        and np.allclose(ours, theirs, atol=SAME_MOUNTING)
    )
