"""One request, done in its mode. Mode auto takes the cheapest run that is enough."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import cast

from auto_calibrate.acceptance import admit, bias_step, preset_change, within_bias_bound
from auto_calibrate.routine import CombinedHooks, Job, Mode, Outcome, RunHooks, RunResult, run
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.recorded_run import Reporter, run_and_record
from auto_calibrate.service.shared_cell import SharedCell
from auto_calibrate.service.tools import Tool
from auto_calibrate.store import History, Lineage, Store
from ft_payload_estimator import Calibration, Finding, FitOptions

# The share of the drift limits below which nothing needs doing. It is less than 1, so that a run
# which the drift monitor starts always ends the drift.
GOOD_ENOUGH = 0.5


@dataclass
class ModeRunner:
    """A request with all that it needs.

    Attributes:
        starting: Is told the mode of each run before it starts, and why mode auto chose it.
        mode: That of the last run, or "" if none was needed.
        moved: Has any of its runs moved the arm?
        findings: Those of all its runs.
    """

    shared: SharedCell
    store: Store
    options: ServiceOptions
    request: Request
    hooks: RunHooks
    starting: Callable[[str, str], None]
    report: Reporter | None
    mode: str = ""
    moved: bool = False
    findings: tuple[Finding, ...] = ()

    def perform(self, tool: Tool) -> RunResult:
        """Do it, and say how it went. Raises PayloadError or OSError if a run cannot start."""
        request = self.request
        if request.mode != "auto":
            return self._run(tool, cast(Mode, request.mode))
        history = self.store.history(tool.name)
        if (active := history.active() if history.active_path.exists() else None) is None:
            return self._run(tool, "full", "the tool has no calibration")
        if request.accept_change:
            return self._run(tool, "full", "the tool is known to have changed")
        if preset_change(active, self._fit_options(tool)):
            return self._run(tool, "full", "the payload set on the robot has changed")
        why = self._needs_check(history, active)
        if not why and (result := self._at_rest(tool, active)):
            return result
        result = self._run(tool, "check", why or "the reading at rest has left the calibration")
        # With another tool on it, the arm moves no further unless someone watches.
        may_go_on = request.supervised or all(f.code != "tool_changed" for f in result.findings)
        if result.outcome is Outcome.REJECTED and may_go_on:
            return self._run(tool, "full", "the check was rejected")
        return result

    def _run(self, tool: Tool, mode: Mode, why: str = "") -> RunResult:
        self.mode, job = mode, Job(mode, tool.pose_set if mode == "full" else None)
        if mode != "bias":
            with self.store.lock():  # a run that will be refused must not switch controllers
                self._admit(tool, job)
        self.starting(mode, why)
        cell_hooks = RunHooks() if mode == "bias" else self.shared.prepare(tool)
        result = run_and_record(
            self.shared.cell,
            tool.settings,
            job,
            CombinedHooks(self.hooks, cell_hooks),
            None,
            self.store,
            tool.name,
            gates=tool.gates,
            accept_change=self.request.accept_change,
            supervised=self.request.supervised,
            report=self.report,
        )
        self.moved |= result.moved
        self.findings += result.findings
        return result

    def _fit_options(self, tool: Tool) -> FitOptions:
        return self.shared.cell.fit_options(tool.settings.fit)

    def _admit(self, tool: Tool, job: Job) -> Job:
        history, supervised = self.store.history(tool.name), self.request.supervised
        return admit(self.store, history, job, self._fit_options(tool), supervised=supervised)

    def _needs_check(self, history: History, active: Calibration) -> str:
        """Why one pose is not enough, or ""."""
        if not active.bias_valid:
            return "the bias is invalid"
        if history.change():
            return "a change was reported"
        if limit_s := self.options.check_interval_s:
            with suppress(ValueError, TypeError):
                age = datetime.now(UTC) - datetime.fromisoformat(Lineage.of(active).checked_time)
                if 0.0 <= age.total_seconds() <= limit_s:
                    return ""
            return "the last check is older than check_interval_s"
        return ""

    def _at_rest(self, tool: Tool, active: Calibration) -> RunResult | None:
        """The result, if one pose is enough. Looking records nothing but a latch."""
        with self.store.lock():
            job = self._admit(tool, Job("bias"))
            self.starting("auto", "a look at rest comes first")
            seen = run(self.shared.cell, tool.settings, job, self.hooks)
            self.store.latch_file.settle(seen.stop)
        if seen.outcome is not Outcome.MEASURED or seen.samples is None:
            return seen
        options, step = self.options, bias_step(active, seen.samples)
        if max(step[0] / options.drift_force_N, step[1] / options.drift_torque_Nm) <= GOOD_ENOUGH:
            message = f"At rest the calibration leaves {step[0]:.2f} N and {step[1]:.3f} N·m."
            finding = Finding("still_valid", message, "Nothing needed changing.")
            return replace(seen, findings=(finding,), calibration=active)
        if options.auto_bias and within_bias_bound(active, step, tool.gates):
            result = self._run(tool, "bias", "the bias has moved a little")
            return None if result.outcome is Outcome.REJECTED else result
        return None
