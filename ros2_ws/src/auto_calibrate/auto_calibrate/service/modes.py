"""One request, done in its mode. Mode auto takes the cheapest run that is enough."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import cast

from auto_calibrate.acceptance import admit, bias_step, within_bias_bound
from auto_calibrate.routine import Job, Mode, Outcome, RunHooks, RunResult, run
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.recorded_run import Reporter, run_and_record
from auto_calibrate.service.shared_cell import SharedCell
from auto_calibrate.service.tools import Tool
from auto_calibrate.store import Lineage, Store
from ft_payload_estimator import Calibration, Finding

# The share of the drift limits below which nothing needs doing. It is less than 1, so that a run
# which the drift monitor starts always ends the drift.
GOOD_ENOUGH = 0.5


@dataclass
class ModeRunner:
    """A request with all that it needs.

    Attributes:
        mode: That of the last run, or "" if none was needed.
        moved: Has any of its runs moved the arm?
    """

    shared: SharedCell
    store: Store
    options: ServiceOptions
    request: Request
    hooks: RunHooks
    report: Reporter | None
    mode: str = ""
    moved: bool = False

    def perform(self, tool: Tool) -> RunResult:
        """Do it, and say how it went. Raises PayloadError or OSError if a run cannot start."""
        request = self.request
        if request.mode != "auto":
            return self._run(tool, cast(Mode, request.mode))
        history = self.store.history(tool.name)
        if (active := history.active()) is None or request.accept_change:
            return self._run(tool, "full")
        trusted = active.bias_valid and not history.change() and not self._overdue(active)
        if trusted and (result := self._at_rest(tool, active)):
            return result
        result = self._run(tool, "check")
        # With another tool on it, the arm moves no further unless someone watches.
        may_go_on = request.supervised or all(f.code != "tool_changed" for f in result.findings)
        rejected = result.outcome is Outcome.REJECTED
        return self._run(tool, "full") if rejected and may_go_on else result

    def _run(self, tool: Tool, mode: Mode) -> RunResult:
        self.mode = mode
        if mode != "bias":
            self.shared.prepare(tool)
        result = run_and_record(
            self.shared.cell,
            tool.settings,
            Job(mode, tool.pose_set if mode == "full" else None),
            self.hooks,
            None,
            self.store,
            tool.name,
            gates=tool.gates,
            accept_change=self.request.accept_change,
            supervised=self.request.supervised,
            report=self.report,
        )
        self.moved |= result.moved
        return result

    def _at_rest(self, tool: Tool, active: Calibration) -> RunResult | None:
        """The result, if one pose is enough."""
        seen = self._measure_at_rest(tool)
        if seen.outcome is not Outcome.MEASURED or seen.samples is None:
            return seen
        options, step = self.options, bias_step(active, seen.samples)
        if max(step[0] / options.drift_force_N, step[1] / options.drift_torque_Nm) <= GOOD_ENOUGH:
            message = f"At rest the calibration leaves {step[0]:.2f} N and {step[1]:.3f} N·m."
            finding = Finding("still_valid", message, "Nothing needed changing.")
            return replace(seen, findings=(finding,), calibration=active)
        if options.auto_bias and within_bias_bound(active, step, tool.gates):
            result = self._run(tool, "bias")
            return None if result.outcome is Outcome.REJECTED else result
        return None

    def _measure_at_rest(self, tool: Tool) -> RunResult:
        """Measure at rest, under the guard, and record nothing but a latch."""
        with self.store.lock():
            history = self.store.history(tool.name)
            job = admit(self.store, history, Job("bias"), supervised=False, accept_change=False)
            result = run(self.shared.cell, tool.settings, job, self.hooks)
            self.store.latch_file.settle(result.stop)
        return result

    def _overdue(self, active: Calibration) -> bool:
        if not self.options.check_interval_s:
            return False
        try:
            age = datetime.now(UTC) - datetime.fromisoformat(Lineage.of(active).checked_time)
        except (ValueError, TypeError):
            return True
        return not 0.0 <= age.total_seconds() <= self.options.check_interval_s
