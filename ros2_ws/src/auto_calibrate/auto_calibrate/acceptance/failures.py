"""Results for runs that the service did not start, or could not store."""

from dataclasses import replace

from auto_calibrate.routine import Outcome, RunResult, finding_for
from auto_calibrate.store import StoreBusy
from ft_payload_estimator import Finding, PayloadError


class Refusal(Exception):
    """A run may not start."""

    def __init__(self, code: str, message: str, advice: str) -> None:
        super().__init__(message)
        self.finding = Finding(code, message, advice, blocking=True)


def refused(error: Refusal | PayloadError | OSError) -> RunResult:
    """Nothing has moved, because of ``error``."""
    return RunResult(Outcome.REFUSED, (_finding(error),))


def failed(result: RunResult, error: PayloadError | OSError) -> RunResult:
    """``result``, which ``error`` kept from being stored. A stop remains a stop."""
    outcome = Outcome.STOPPED if result.stop else Outcome.FAILED
    finding = _finding(error)
    others = tuple(f for f in result.findings if f.code != finding.code)
    return replace(result, outcome=outcome, findings=(*others, finding))


def _finding(error: Refusal | PayloadError | OSError) -> Finding:
    if isinstance(error, Refusal):
        return error.finding
    finding = finding_for(error)
    return replace(finding, code="busy") if isinstance(error, StoreBusy) else finding
