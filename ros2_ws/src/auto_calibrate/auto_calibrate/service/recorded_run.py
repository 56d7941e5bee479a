"""A run with all that surrounds it: the lock, the latch, its folder, the verdict and the store."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from pathlib import Path

from auto_calibrate.acceptance import (
    CHANGES,
    GateOptions,
    admit,
    carry_push_test,
    damage_passed_over,
    failed,
    judge,
    preset_change,
    refused,
)
from auto_calibrate.routine import (
    Cell,
    CombinedHooks,
    Job,
    Outcome,
    Progress,
    Route,
    RunHooks,
    RunResult,
    Settings,
    run,
)
from auto_calibrate.store import DEFAULT_TOOL, Change, History, Lineage, Record, RunFolder, Store
from ft_payload_estimator import PayloadError
from ft_payload_estimator.io import PathLike

Reporter = Callable[[Callable[[], None]], object]


def run_and_record(
    cell: Cell,
    settings: Settings,
    job: Job,
    hooks: RunHooks,
    output_dir: PathLike | None,
    store: Store | None,
    tool: str = DEFAULT_TOOL,
    *,
    gates: GateOptions | None = None,
    accept_change: bool = False,
    supervised: bool = True,
    report: Reporter | None = call,
) -> RunResult:
    """Do ``job``, and make its result active if it passes the gates.

    A latch, a busy or damaged store and a full disk all end in a result that says so.

    Args:
        output_dir: A folder for the run's files, besides the store's own.
        store: Without one there is no history and no latch, which suits only a simulation.
        accept_change: The operator knows that the tool has changed.
        supervised: Someone sees the arm move. If not, it only replays what someone has seen.
        report: Is given the function that writes report.html, once the latch and the store are
            released. That takes seconds, so a caller may put it off, or skip it with None.
    """
    folder = RunFolder()
    this = _Run(cell, settings, hooks, folder, gates or GateOptions(), accept_change, supervised)
    with ExitStack() as stack:
        try:
            if output_dir is not None:
                stack.enter_context(folder.including(Path(output_dir)))
            result = this.without_store(job) if store is None else this.in_store(job, store, tool)
        except (PayloadError, OSError) as error:  # all before the routine starts
            result = refused(error)
            with suppress(OSError):
                folder.write(result, settings)
        if report:
            report(partial(folder.write_report, result))
    return result


@dataclass
class _StoreHooks(RunHooks):
    """What must be on the disk before it happens. If a write fails, it does not happen."""

    store: Store
    history: History
    route: Route | None = None

    def planned(self, route: Route) -> None:
        self.route = route

    def progress(self, progress: Progress) -> None:
        if self.route and progress.phase == "moving":  # for a run that is killed on its way
            self.history.save_way_back(self.route)
            self.route = None

    def taring(self) -> None:
        self.store.invalidate_biases()


@dataclass(frozen=True)
class _Run:
    cell: Cell
    settings: Settings
    hooks: RunHooks
    folder: RunFolder
    gates: GateOptions
    accept_change: bool
    supervised: bool

    def without_store(self, job: Job) -> RunResult:
        result = run(self.cell, self.settings, job, CombinedHooks(self.folder, self.hooks))
        earlier = [job.previous] if job.previous else []
        result = judge(result, job.mode, earlier, self.gates, self.accept_change)
        try:
            self.folder.write(result, self.settings)
        except OSError as error:
            return self._failed(result, error)
        return result

    def in_store(self, job: Job, store: Store, tool: str) -> RunResult:
        history, fit_options = store.history(tool), self.cell.fit_options(self.settings.fit)
        with store.lock():
            if preset_change(history.basis(), fit_options) and not job.dry_run:
                store.invalidate_biases()  # a robot zeroes its sensor when its payload is set
            operator = {"supervised": self.supervised, "accept_change": self.accept_change}
            job = admit(store, history, job, fit_options, **operator)
            return self.without_store(job) if job.dry_run else self._recorded(job, store, history)

    def _recorded(self, job: Job, store: Store, history: History) -> RunResult:
        earlier = history.references(supervised=self.supervised)
        record = history.begin(job.mode, supervised=self.supervised)
        self.folder.paths.append(history.folder(record))
        moves, leaves_start = job.mode != "bias", job.mode in ("full", "check")
        if moves:
            store.latch_file.arm()
        hooks = CombinedHooks(_StoreHooks(store, history), self.folder, self.hooks)
        result = run(self.cell, self.settings, job, hooks)
        result = replace(result, findings=(*result.findings, *damage_passed_over(history)))
        try:
            if moves or result.stop:
                store.latch_file.settle(result.stop)
            if (leaves_start and result.moved) or result.outcome is Outcome.RETURNED:
                history.save_way_back(result.way_back)
            if any(finding.code == "bias_step" for finding in result.findings):
                store.invalidate_biases()  # someone else tared the sensor
            tools = dict.fromkeys([history.tool, *store.tools()])
            result = carry_push_test(result, (store.history(tool).basis() for tool in tools))
            accept = history.command("accept")
            result = judge(result, job.mode, earlier, self.gates, self.accept_change, accept)
            result = _in_history(result, record, history)
            self.folder.write(result, self.settings)
            _commit(result, record, store, history)
        except (PayloadError, OSError) as error:
            result = self._failed(result, error)
            with suppress(OSError):
                history.overrule(record, result)
        if result.outcome is Outcome.REFUSED and not self.supervised:
            # These can come every few seconds, and would push the runs that matter out.
            shutil.rmtree(self.folder.paths.pop(), ignore_errors=True)
        with suppress(PayloadError, OSError):
            history.prune()
        return result

    def _failed(self, result: RunResult, error: PayloadError | OSError) -> RunResult:
        result = failed(result, error)
        with suppress(OSError):
            self.folder.retract()
            self.folder.write(result, self.settings)
        return result


def _in_history(result: RunResult, record: Record, history: History) -> RunResult:
    """``result`` with the name of its tool, and its place in the history."""
    if (calibration := result.calibration) is None:
        return result
    lineage = replace(Lineage.of(calibration), run=record.run)
    if record.mode == "full":
        before = Lineage.of(history.basis())
        # Nobody has seen another tool move along the old paths.
        changed = any(finding.code in CHANGES for finding in result.findings)
        route_run = record.run if record.supervised else 0 if changed else before.route_run
        lineage = Lineage(
            record.run, record.run, before.fit_run, route_run, checked_time=record.time
        )
    calibration = replace(calibration, provenance={**calibration.provenance, "tool": history.tool})
    return replace(result, calibration=lineage.onto(calibration))


def _commit(result: RunResult, record: Record, store: Store, history: History) -> None:
    if record.supervised and record.mode == "full" and result.route and result.calibration:
        history.save_route(record, result.route)
    history.write(record.ended(result))
    if result.outcome is Outcome.ACCEPTED and result.calibration:
        store.mount(history.tool)
        history.activate(result.calibration)
    elif change := next((f for f in result.findings if f.code in CHANGES), None):
        history.report_change(Change(record.run, change.message))
