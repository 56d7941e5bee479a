"""What the service tells the cell's controller and its diagnostics."""

from dataclasses import dataclass
from enum import IntEnum

from auto_calibrate.routine import RunResult
from auto_calibrate.store import Latch, Lineage, describe_check
from ft_payload_estimator import Calibration, Finding
from ft_payload_estimator.report import rounded


class Level(IntEnum):
    """As in diagnostic_msgs."""

    OK = 0
    WARN = 1
    ERROR = 2


def summary(result: RunResult) -> str:
    """A run's outcome with its findings, the blocking ones first, on one line."""
    findings = sorted(result.findings, key=lambda finding: not finding.blocking)
    parts = [f"[{f.code}] {f.message} {f.advice}".strip() for f in findings]
    if checked := check_summary(result):
        parts.append(checked)
    if result.way_back:
        parts.append("The arm is away from its start. A goal in mode return takes it back.")
    return " ".join([f"{result.outcome.value}.", *parts])


def check_summary(result: RunResult) -> str:
    """What a check measured, as a sentence; "" for any other run."""
    measured = result.checks.get("measured")
    if measured and isinstance(measured, dict) and result.calibration:
        return f"The check found: {describe_check(measured, result.calibration)}."
    return ""


@dataclass(frozen=True)
class Status:
    """The service at one moment. Each text is empty when there is nothing to say.

    Attributes:
        change: The change that waits for an operator, and what settles it.
        problem: Why the tool's calibration cannot be had.
        cell_down: Which of the sensor, the joint states and tf does not arrive.
        doubt: What the service has seen that speaks against the calibration.
        not_released: Why the cell did not get its controllers back after a run.
        no_permit: Why a configured permit is not live.
        offset: What the calibration left unexplained when the arm last rested, in N and N·m.
        last_run: The `summary` of the last run.
    """

    tool: str
    busy: bool
    latch: Latch | None
    calibration: Calibration | None
    change: str = ""
    problem: Finding | None = None
    cell_down: str = ""
    doubt: Finding | None = None
    not_released: str = ""
    paused: str = ""
    no_permit: str = ""
    offset: tuple[float, float] | None = None
    drifted: bool = False
    last_run: str = ""
    last_failed: bool = False

    @property
    def state(self) -> str:
        return "latched" if self.latch else "busy" if self.busy else "idle"

    def distrust(self) -> Finding | None:
        """Why a controller must not use the calibration now, or None if it may.

        A latch is no reason: it holds our runs back, and says nothing about the calibration.
        """
        if self.problem:
            return self.problem
        if self.change:
            return Finding(
                "tool_changed", f"A change waits for an operator. {self.change}", "", True
            )
        if self.cell_down:
            return Finding("cell_down", f"The cell is down. {self.cell_down}", blocking=True)
        if self.calibration is None:
            return Finding("no_calibration", "The tool has no calibration.")
        if not self.calibration.accepted:
            rejected = Finding("no_calibration", "The active calibration is rejected.", "", True)
            return next((f for f in self.calibration.findings if f.blocking), rejected)
        if not self.calibration.bias_valid and not self.doubt:
            return Finding("bias_invalid", "The bias is invalid.", "Any run measures it again.")
        return self.doubt

    def health(self) -> tuple[Level, str]:
        """The worst that there is to report."""
        distrust = self.distrust()
        reason = f"{distrust.message} {distrust.advice}".strip() if distrust else ""
        reports = (
            (self.latch, Level.ERROR, f"Latched by {self.latch}. Look, then acknowledge."),
            (self.not_released, Level.ERROR, self.not_released),
            (distrust, Level.ERROR if distrust and distrust.blocking else Level.WARN, reason),
            (self.drifted, Level.WARN, "The reading at rest has left the calibration."),
            (self.paused, Level.WARN, f"Paused until acknowledged: {self.paused}."),
            (self.last_failed, Level.WARN, f"The last run: {self.last_run}"),
        )
        worst = ((level, text) for applies, level, text in reports if applies)
        return next(worst, (Level.OK, "Calibrating." if self.busy else "Calibrated."))

    def values(self) -> dict[str, str]:
        values = {"state": self.state, "tool": self.tool}
        values["trusted"] = str(not self.distrust()).lower()
        if calibration := self.calibration:
            lineage, widths = Lineage.of(calibration), calibration.ci95
            values |= {
                "run": str(lineage.run),
                "mass_kg": rounded(calibration.total_mass_kg, widths.mass_kg if widths else 0.001),
                "bias_valid": str(calibration.bias_valid).lower(),
                "checked_time": lineage.checked_time,
                "bias_moved_N": f"{lineage.bias_moved_N:.2f}",
            }
        if self.offset:
            values |= {"drift_N": f"{self.offset[0]:.2f}", "drift_Nm": f"{self.offset[1]:.3f}"}
        texts = {"no_permit": self.no_permit, "last_run": self.last_run}
        return values | {key: text for key, text in texts.items() if text}
