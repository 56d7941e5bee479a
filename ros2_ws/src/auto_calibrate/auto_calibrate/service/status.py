"""What the service tells the cell's controller and its diagnostics."""

from dataclasses import dataclass
from enum import IntEnum

from auto_calibrate.routine import RunResult
from auto_calibrate.store import Change, Latch, Lineage
from ft_payload_estimator import Calibration


class Level(IntEnum):
    """As in diagnostic_msgs."""

    OK = 0
    WARN = 1
    ERROR = 2


def summary(result: RunResult) -> str:
    """A run's outcome with its findings, the blocking ones first, on one line."""
    findings = sorted(result.findings, key=lambda finding: not finding.blocking)
    parts = [f"[{f.code}] {f.message} {f.advice}".strip() for f in findings]
    return " ".join([f"{result.outcome.value}.", *parts])


@dataclass(frozen=True)
class Status:
    """The service at one moment. Each text is empty when there is nothing to say.

    Attributes:
        problem: Why the tool's calibration cannot be had.
        no_permit: Why a configured permit is not live.
        offset: What the calibration left unexplained when the arm last rested, in N and N·m.
        last_run: The `summary` of the last run.
    """

    tool: str
    busy: bool
    latch: Latch | None
    calibration: Calibration | None
    change: Change | None = None
    problem: str = ""
    paused: str = ""
    no_permit: str = ""
    offset: tuple[float, float] | None = None
    drifted: bool = False
    last_run: str = ""
    last_failed: bool = False

    @property
    def state(self) -> str:
        return "latched" if self.latch else "busy" if self.busy else "idle"

    def health(self) -> tuple[Level, str]:
        """The worst that there is to report."""
        calibration, change = self.calibration, self.change
        reports = (
            (self.latch, Level.ERROR, f"Latched by {self.latch}. Look, then acknowledge."),
            (self.problem, Level.ERROR, self.problem),
            (change, Level.ERROR, f"A change waits for an operator. {change and change.message}"),
            (calibration is None, Level.WARN, "The tool has no calibration."),
            (calibration and not calibration.bias_valid, Level.WARN, "The bias is invalid."),
            (self.drifted, Level.WARN, "The reading at rest has left the calibration."),
            (self.paused, Level.WARN, f"Paused until acknowledged: {self.paused}."),
            (self.last_failed, Level.WARN, f"The last run: {self.last_run}"),
        )
        worst = ((level, text) for applies, level, text in reports if applies)
        return next(worst, (Level.OK, "Calibrating." if self.busy else "Calibrated."))

    def values(self) -> dict[str, str]:
        values = {"state": self.state, "tool": self.tool}
        if calibration := self.calibration:
            lineage = Lineage.of(calibration)
            values |= {
                "run": str(lineage.run),
                "mass_kg": f"{calibration.total_mass_kg:.4f}",
                "bias_valid": str(calibration.bias_valid).lower(),
                "checked_time": lineage.checked_time,
                "bias_moved_N": f"{lineage.bias_moved_N:.3f}",
            }
        if self.offset:
            values |= {"drift_N": f"{self.offset[0]:.3f}", "drift_Nm": f"{self.offset[1]:.4f}"}
        texts = {"no_permit": self.no_permit, "last_run": self.last_run}
        return values | {key: text for key, text in texts.items() if text}
