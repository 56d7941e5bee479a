"""A run with all that surrounds it: the lock, the latch, its folder, the gates and the store."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from auto_calibrate.acceptance import (
    CHANGES,
    GateOptions,
    Refusal,
    admit,
    failed,
    judge_bias,
    judge_check,
    judge_full,
    refused,
)
from auto_calibrate.routine import (
    Cell,
    Job,
    Outcome,
    RunHooks,
    RunResult,
    Settings,
    Supervisors,
    run,
)
from auto_calibrate.store import (
    DEFAULT_TOOL,
    ESTIMATE,
    FILES,
    RECORD,
    REPORT,
    Change,
    History,
    Lineage,
    Record,
    RunFolder,
    Store,
)
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.io import PathLike

VERDICT = (ESTIMATE, RECORD, REPORT)


def supervised_run(
    cell: Cell,
    settings: Settings,
    job: Job,
    supervisor: RunHooks,
    output_dir: PathLike | None,
    store: Store | None,
    tool: str = DEFAULT_TOOL,
    *,
    gates: GateOptions | None = None,
    accept_change: bool = False,
    watched: bool = True,
) -> RunResult:
    """Do ``job``, and make its result active if it passes the gates.

    A latch, a busy or damaged store and a full disk all end in a result that says so.

    Args:
        output_dir: A folder for the run's files, besides the store's own.
        store: Without one there is no history and no latch, which suits only a simulation.
        accept_change: The operator knows that the tool has changed.
        watched: Someone sees the arm move. If not, it only replays what someone has seen.
    """
    this = _Supervised(cell, settings, supervisor, gates or GateOptions(), accept_change, watched)
    output = None if output_dir is None else Path(output_dir)
    with ExitStack() as stack:
        try:
            if store is None:
                return this.without_store(job, output)
            history = store.history(tool)
            stack.enter_context(store.lock())
            job = admit(store, history, job, watched=watched, accept_change=accept_change)
            return this.with_store(job, output, store, history)
        except (Refusal, InputError, OSError) as error:  # all before the routine starts
            result = refused(error)
    if output is not None:
        with suppress(OSError):
            RunFolder(output).write(result, settings)
    return result


class _TareNotice(RunHooks):
    def __init__(self, store: Store) -> None:
        self._store = store

    def taring(self) -> None:
        self._store.invalidate_biases()  # if this fails, there is no tare


@dataclass(frozen=True)
class _Supervised:
    cell: Cell
    settings: Settings
    supervisor: RunHooks
    gates: GateOptions
    accept_change: bool
    watched: bool

    def without_store(self, job: Job, output: Path | None) -> RunResult:
        folder = None if output is None else RunFolder(output)
        supervisor = self.supervisor if folder is None else Supervisors(folder, self.supervisor)
        result = run(self.cell, self.settings, job, supervisor)
        result = self._judged(result, job, [job.previous] if job.previous else [])
        return result if folder is None else self._written(result, folder)

    def with_store(
        self, job: Job, output: Path | None, store: Store, history: History
    ) -> RunResult:
        if job.dry_run:
            return self.without_store(job, output)
        earlier = history.references(watched=self.watched)
        record = history.begin(job.mode, supervised=self.watched)
        folder = RunFolder(output or history.folder(record))
        moves = job.mode != "bias"
        if moves:
            store.latch_file.arm()
        supervisor = Supervisors(_TareNotice(store), folder, self.supervisor)
        result = run(self.cell, self.settings, job, supervisor)
        try:
            if moves or result.stop:
                store.latch_file.settle(result.stop)
            if any(finding.code == "bias_step" for finding in result.findings):
                store.invalidate_biases()  # someone else tared the sensor
            result = self._judged(result, job, earlier)
            result = self._placed(result, record, earlier[0] if earlier else None, history.tool)
            folder.write(result, self.settings)
            if output is not None and result.outcome is not Outcome.REFUSED:
                _copy_run(output, history.folder(record))
            self._commit(result, record, store, history)
        except (InputError, OSError) as error:
            if result.outcome is Outcome.ACCEPTED:
                self._retract(record, history, folder)
            result = self._written(failed(result, error), folder)
            with suppress(OSError):
                history.write(_finished(record, result))
        if result.outcome is Outcome.REFUSED and not self.watched:
            # These can come every few seconds, and would push the runs that matter out.
            shutil.rmtree(history.folder(record), ignore_errors=True)
        with suppress(InputError, OSError):
            history.prune()
        return result

    def _judged(self, result: RunResult, job: Job, earlier: list[Calibration]) -> RunResult:
        if job.mode == "full":
            return judge_full(result, earlier, self.gates, self.accept_change)
        if not earlier:
            return result
        if job.mode == "check":
            return judge_check(result, earlier[0], self.gates)
        return judge_bias(result, earlier[0], self.gates, self.accept_change)

    def _written(self, result: RunResult, folder: RunFolder) -> RunResult:
        try:
            folder.write(result, self.settings)
        except OSError as error:
            if result.outcome is Outcome.ACCEPTED:
                _delete(folder.path / name for name in VERDICT)
            return failed(result, error)
        return result

    def _placed(
        self, result: RunResult, record: Record, active: Calibration | None, tool: str
    ) -> RunResult:
        """``result`` with the name of its tool and its place in the history."""
        if (calibration := result.calibration) is None:
            return result
        lineage = replace(Lineage.of(calibration), run=record.run)
        if record.mode == "full":
            before = Lineage.of(active)
            # Nobody has seen another tool move along the old paths.
            changed = any(finding.code in CHANGES for finding in result.findings)
            route_run = record.run if self.watched else 0 if changed else before.route_run
            lineage = Lineage(
                record.run, record.run, before.fit_run, route_run, checked_time=record.time
            )
        calibration = replace(calibration, provenance={**calibration.provenance, "tool": tool})
        return replace(result, calibration=lineage.onto(calibration))

    def _commit(self, result: RunResult, record: Record, store: Store, history: History) -> None:
        if self.watched and record.mode == "full" and result.route and result.calibration:
            history.save_route(record, result.route)
        history.write(_finished(record, result))
        if result.outcome is Outcome.ACCEPTED and result.calibration:
            store.mount(history.tool)
            history.activate(result.calibration)
        elif change := next((f for f in result.findings if f.code in CHANGES), None):
            history.report_change(Change(record.run, change.message))

    def _retract(self, record: Record, history: History, folder: RunFolder) -> None:
        """Leave nothing that calls the run accepted. Deleting works even on a full disk."""
        paths = [path / name for path in (folder.path, history.folder(record)) for name in VERDICT]
        _delete([*paths, history.folder(record) / "record.yaml"])


def _finished(record: Record, result: RunResult) -> Record:
    return replace(
        record,
        outcome=result.outcome.value,
        findings=result.findings,
        calibration=result.calibration,
    )


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _copy_run(source: Path, target: Path) -> None:
    for name in FILES:
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)
