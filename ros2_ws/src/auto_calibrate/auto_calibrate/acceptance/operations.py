"""What an operator does to a history: go back, or accept a change."""

from contextlib import suppress
from dataclasses import replace

from auto_calibrate.acceptance.gates import GateOptions, changes
from auto_calibrate.acceptance.push_test import with_push_test
from auto_calibrate.acceptance.verdict import waived
from auto_calibrate.routine import Outcome
from auto_calibrate.store import Change, History, Lineage, Record, Store, StoreDamaged
from ft_payload_estimator import Calibration, InputError


def roll_back(store: Store, tool: str, run: int | None = None) -> Calibration:
    """Make the calibration before the active one active, or that of ``run``.

    All updates of the bias since a full run count as one step, since the bias of the restored
    calibration is invalid in any case. From a damaged file, the step goes to the last good run.

    Raises:
        InputError: There is none, or a run is in progress.
    """
    history = store.history(tool)
    where, advice = str(history.path), f"{history.command('history')} lists the runs that are kept."
    with store.lock():
        basis = history.basis()
        now = Lineage.of(basis)
        if run is None:
            run = now.run
            with suppress(StoreDamaged):
                history.active()
                run = now.previous_fit_run if now.run == now.fit_run else now.fit_run
            if not run:
                raise InputError("there is no earlier calibration", where=where, advice=advice)
        record = history.record(run)
        if record is None:
            raise InputError(f"there is no run {run}, or no longer", where=where, advice=advice)
        if record.outcome != Outcome.ACCEPTED or record.calibration is None:
            problem = f"run {run} was not accepted: it is {record.outcome}"
            raise InputError(problem, where=where, advice=advice)
        restored = with_push_test(replace(record.calibration, bias_valid=False), [basis])
        if basis and now.route_run and not changes(restored, basis, GateOptions()):
            # It is the same tool, so the paths that were seen last remain the ones to replay.
            restored = replace(Lineage.of(restored), route_run=now.route_run).onto(restored)
        history.note_rollback(run)
        history.activate(restored)
    return restored


def accept_change(store: Store, tool: str) -> Calibration:
    """Activate the result that was held back only because the tool or its conventions changed.

    Raises:
        InputError: There is none, or a run is in progress.
    """
    history = store.history(tool)
    with store.lock():
        if (change := history.change()) is None:
            raise InputError("no change waits to be accepted", where=str(history.path))
        record = history.record(change.run)
        if record is None or record.calibration is None or not can_be_accepted(record):
            raise InputError(
                f"run {change.run} found the change, but gave no calibration to accept",
                where=str(history.path),
                advice=change_advice(history, change),
            )
        calibration = replace(
            record.calibration,
            findings=waived(record.calibration.findings),
            bias_valid=change.bias_valid,
        )
        outcome, findings = Outcome.ACCEPTED.value, waived(record.findings)
        history.write(replace(record, outcome=outcome, findings=findings, calibration=calibration))
        calibration = with_push_test(calibration, [history.basis()])
        history.activate(calibration)
    return calibration


def can_be_accepted(record: Record) -> bool:
    """Is it a full run that nothing but a change holds back?"""
    return record.mode == "full" and not any(f.blocking for f in waived(record.findings))


def change_advice(history: History, change: Change) -> str:
    """What settles ``change``. It names ``accept`` only where that command will succeed."""
    advice = "If the change is a mistake, put it right and make a supervised check. Otherwise"
    with suppress(StoreDamaged):
        if (record := history.record(change.run)) and can_be_accepted(record):
            return f"{advice} run {history.command('accept')}."
    return f"{advice} make a supervised full run with accept_change."
