"""The one place where a run is accepted or rejected, or refused or failed outside the routine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from auto_calibrate.acceptance import gates
from auto_calibrate.acceptance.bias_updates import from_check, from_rest
from auto_calibrate.acceptance.revisits import (
    changed_at_start,
    changed_on_return,
    changed_over_sweep,
)
from auto_calibrate.routine import Mode, Outcome, RunResult, finding_for
from auto_calibrate.store import StoreBusy, StoreDamaged
from ft_payload_estimator import Calibration, Finding, PayloadError


def judge(
    result: RunResult,
    mode: Mode,
    earlier: Sequence[Calibration],
    limits: gates.GateOptions,
    accept_change: bool = False,
    accept_command: str = "",
) -> RunResult:
    """Accept or reject what a run measured. A run that ended in any other way stays as it is.

    Args:
        earlier: Calibrations of the tool to hold the result against, the active one first.
        accept_change: The operator knows that the tool or the bias has changed.
        accept_command: What activates a result that only a change holds back, if it is stored.
    """
    if result.outcome is not Outcome.MEASURED or (samples := result.samples) is None:
        return result
    if calibration := result.calibration:
        found = []
        if calibration.accepted:
            found = changed_at_start(calibration, result.opening, result.rests)
            if result.fit_options and result.fit_options.model == "dynamic":
                found = found or changed_over_sweep(calibration, result.rests)
            found += gates.apply(calibration, earlier, limits)
        found = list(waived(found)) if accept_change else _with_cure(found, accept_command)
        calibration = replace(calibration, findings=(*calibration.findings, *found))
    elif not earlier:
        return result
    elif mode == "check":
        calibration, found, measured = from_check(samples, earlier[0], limits)
        found = found or changed_on_return(calibration, result.rests)
        found = found or changed_at_start(calibration, result.opening, result.rests)
        result = replace(result, checks={**result.checks, "measured": measured})
    else:
        calibration, found = from_rest(samples, earlier[0], limits, accept_change)
    findings = (*result.findings, *found)
    accepted = calibration.accepted and not any(finding.blocking for finding in findings)
    outcome = Outcome.ACCEPTED if accepted else Outcome.REJECTED
    return replace(result, outcome=outcome, calibration=calibration, findings=findings)


def _with_cure(found: list[Finding], accept_command: str) -> list[Finding]:
    cure = f"run {accept_command}" if accept_command else "make a full run with accept_change"
    return [
        replace(f, advice=f"{f.advice} If the change is intended, {cure}.")
        if f.code in gates.CHANGES
        else f
        for f in found
    ]


def waived(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """``findings`` once an operator has accepted the change: it stays on record as a warning."""
    advice = "An operator accepted this."
    return tuple(
        replace(f, advice=advice, blocking=False) if f.code in gates.CHANGES else f
        for f in findings
    )


def refused(error: PayloadError | OSError) -> RunResult:
    """Nothing has moved, because of ``error``."""
    finding = finding_for(error)
    if isinstance(error, StoreBusy):
        finding = replace(finding, code="busy")
    elif isinstance(error, StoreDamaged):
        finding = replace(finding, code="damaged_store")
    return RunResult(Outcome.REFUSED, (finding,))


def failed(result: RunResult, error: PayloadError | OSError) -> RunResult:
    """``result``, which ``error`` kept from being stored. A stop remains a stop."""
    outcome = Outcome.STOPPED if result.stop else Outcome.FAILED
    finding = finding_for(error)
    others = tuple(f for f in result.findings if f.code != finding.code)
    return replace(result, outcome=outcome, findings=(*others, finding))
