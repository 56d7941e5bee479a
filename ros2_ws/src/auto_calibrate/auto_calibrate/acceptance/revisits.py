"""Two looks at the tool in one orientation must agree. That shows a change at either end of a run.

A fit cannot: what changes before the first pose passes for bias or tool, and what changes on the
way to the last for scatter.
"""

from collections.abc import Sequence

import numpy as np

from auto_calibrate.routine.guard import DRIFT_N_PER_S
from ft_payload_estimator import Calibration, Finding, Samples
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import magnitudes, rotation_deg

# Two looks may differ by this much, plus this many of the fit's RMS errors and the bias's drift.
FLOOR = np.array([0.2, 0.01])  # N and N·m
RMS_ERRORS = 3.0
DRIFT_PER_S = DRIFT_N_PER_S * FLOOR / FLOOR[0]
_SAME_DEG = 2.0


def changed_at_start(
    calibration: Calibration, opening: Samples | None, rests: Sequence[Samples]
) -> list[Finding]:
    """`bias_step`, if the run's first readings are unlike its next pose in the same place."""
    if opening is None:
        return []
    unmoved = rotation_deg(rests[0].orientation[0], opening.orientation[0]) < _SAME_DEG
    # A cable that is there for good pulls alike on the return. Its misfit must not excuse it.
    cable = any(finding.code == "cable_drag" for finding in calibration.findings)
    scatter = np.minimum(_scatter(calibration), FLOOR if unmoved or cable else np.inf)
    looks = [rests[0]] if unmoved else []
    if cable or not unmoved:
        looks.append(rests[-1])
    for rest in looks:
        # The opening is too short to average the noise away, and a tare may use a single reading.
        noise = np.maximum(*(magnitudes(look.wrench.std(axis=0)) for look in (opening, rest)))
        if excess := _excess(calibration, opening, rest, scatter + noise):
            advice = "Look for a touch, a cable that came taut or a lost part, and run again."
            message = f"The load in the start pose has changed since the run began, by {excess}."
            return [Finding("bias_step", message, advice, blocking=True)]
    return []


def changed_on_return(calibration: Calibration, rests: Sequence[Samples]) -> list[Finding]:
    """`check_disagrees`, for a part that is lost so late that only a check's last pose shows it."""
    if not (excess := _excess(calibration, rests[0], rests[-1], _scatter(calibration))):
        return []
    advice = "Look for a lost part, then make a full run."
    message = f"The last pose differs from the first by {excess}."
    return [Finding("check_disagrees", message, advice, blocking=True)]


def changed_over_sweep(calibration: Calibration, rests: Sequence[Samples]) -> list[Finding]:
    """`bias_step`, for a pull that rises as a sweep ends. The fit takes that for drift."""
    allowed = _scatter(calibration) + FLOOR  # once more, for the hysteresis of the swing
    if not (excess := _excess(calibration, rests[0], rests[1], allowed)):
        return []
    advice = "Look for a touch or a cable that came taut, or let the sensor warm up. Run again."
    message = f"The rest after the sweep differs from the one before it by {excess}."
    return [Finding("bias_step", message, advice, blocking=True)]


def _scatter(calibration: Calibration) -> Floats:
    """N and N·m. A hand-written calibration does not say how well the sensor repeats."""
    keys = "force_rmse_N", "torque_rmse_Nm"
    return np.array([RMS_ERRORS * calibration.diagnostics.get(key, np.inf) for key in keys])


def _excess(calibration: Calibration, first: Samples, second: Samples, allowed: Floats) -> str:
    """Words for the change between two looks, if it is beyond ``allowed``, the floor and drift."""
    assert first.t is not None and second.t is not None
    before, after = (calibration.compensate(s.wrench, s.orientation) for s in (first, second))
    change = magnitudes(after.mean(axis=0) - before.mean(axis=0))
    limit = allowed + FLOOR + DRIFT_PER_S * (second.t.mean() - first.t.mean())
    if (change <= limit).all():
        return ""
    return (
        f"{change[0]:.2f} N and {change[1]:.3f} N·m, where {limit[0]:.2f} N and "
        f"{limit[1]:.3f} N·m are allowed"
    )
