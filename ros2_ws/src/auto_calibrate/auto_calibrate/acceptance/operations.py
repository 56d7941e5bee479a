"""What an operator does to a history: go back, or accept a change."""

from dataclasses import replace

from auto_calibrate.acceptance.gates import GateOptions, changes
from auto_calibrate.acceptance.verdict import waived
from auto_calibrate.routine import Outcome
from auto_calibrate.store import Lineage, Store
from ft_payload_estimator import Calibration, InputError


def roll_back(store: Store, tool: str, run: int | None = None) -> Calibration:
    """Make the calibration before the active one active, or that of ``run``.

    All updates of the bias since a full run count as one step, since the bias of the restored
    calibration is invalid in any case.

    Raises:
        InputError: There is none, or a run is in progress.
    """
    history = store.history(tool)
    where, advice = str(history.path), "`auto-calibrate history` lists the runs that are kept."
    with store.lock():
        active = history.active()
        now = Lineage.of(active)
        if run is None:
            run = now.previous_fit_run if now.run == now.fit_run else now.fit_run
            if not run:
                raise InputError("there is no earlier calibration", where=where, advice=advice)
        record = history.record(run)
        if record is None:
            raise InputError(f"there is no run {run}, or no longer", where=where, advice=advice)
        if record.outcome != Outcome.ACCEPTED or record.calibration is None:
            problem = f"run {run} was not accepted: it is {record.outcome}"
            raise InputError(problem, where=where, advice=advice)
        restored = replace(record.calibration, bias_valid=False)
        if active and now.route_run and not changes(restored, active, GateOptions()):
            # It is the same tool, so the paths that were seen last remain the ones to replay.
            restored = replace(Lineage.of(restored), route_run=now.route_run).onto(restored)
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
        findings = waived(record.findings) if record else ()
        if (
            record is None
            or record.mode != "full"
            or record.calibration is None
            or any(finding.blocking for finding in findings)
        ):
            raise InputError(
                f"run {change.run} found the change, but gave no calibration to accept",
                where=str(history.path),
                advice="Make a supervised full run, and accept its result.",
            )
        calibration = replace(
            record.calibration,
            findings=waived(record.calibration.findings),
            bias_valid=change.bias_valid,
        )
        outcome = Outcome.ACCEPTED.value
        history.write(replace(record, outcome=outcome, findings=findings, calibration=calibration))
        history.activate(calibration)
    return calibration
