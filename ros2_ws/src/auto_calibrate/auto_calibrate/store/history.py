"""One tool's runs and its active calibration. Whoever changes them holds the store's lock."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from auto_calibrate.routine import Route, RunResult
from auto_calibrate.store import documents
from auto_calibrate.store.records import Lineage, Record
from ft_payload_estimator import Calibration, Finding, InputError
from ft_payload_estimator.io import (
    MEGABYTE,
    load_calibration,
    read_text,
    save_calibration,
    write_atomic,
)
from ft_payload_estimator.version import FORMAT

KEEP_RUNS = 50
MAX_ROUTE_BYTES = 64 * MEGABYTE
_RUN_FOLDER = re.compile(r"([0-9]{6,})-(full|check|bias)")


@dataclass(frozen=True)
class Change:
    """A run found another tool than the active calibration describes.

    Attributes:
        bias_valid: Does that run's bias still hold?
    """

    run: int
    message: str
    bias_valid: bool = True


class History:
    """The folder of one tool. Replacing ``active.yaml`` is what makes a result count."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tool = path.name
        self.active_path = path / "active.yaml"
        self._change_path = path / "change.yaml"

    def active(self) -> Calibration | None:
        """The calibration in use, if any. Raises InputError if its file is damaged."""
        if not self.active_path.exists():
            return None
        calibration = load_calibration(self.active_path)
        Lineage.of(calibration, str(self.active_path))
        return calibration

    def references(self, *, supervised: bool) -> list[Calibration]:
        """What a new result is held against: the active calibration, if there is one.

        Unsupervised, also the last supervised one, so that small changes cannot add up unnoticed.
        """
        if (active := self.active()) is None:
            return []
        record = None if supervised else self.record(Lineage.of(active).route_run)
        return [active, record.calibration] if record and record.calibration else [active]

    def activate(self, calibration: Calibration) -> None:
        """Put ``calibration`` to use, which settles any reported change."""
        save_calibration(calibration, self.active_path)
        with suppress(OSError):  # it is active all the same
            documents.remove(self._change_path)

    def invalidate_bias(self) -> None:
        """The sensor's zero is no longer the one that was measured."""
        with suppress(InputError):  # nobody can use a file that cannot be read
            if (active := self.active()) and active.bias_valid:
                save_calibration(replace(active, bias_valid=False), self.active_path)
        with suppress(InputError):
            if change := self.change():
                self.report_change(replace(change, bias_valid=False))

    def change(self) -> Change | None:
        """The change that waits for an operator, if any."""
        values = documents.read_document(self._change_path, run=int, message=str, bias_valid=bool)
        if values is None or values["run"] <= Lineage.of(self.active()).run:
            return None
        return Change(values["run"], values["message"], values["bias_valid"])

    def report_change(self, change: Change) -> None:
        """Remember ``change`` until a calibration is activated."""
        documents.write_document(self._change_path, vars(change))

    def folders(self) -> dict[int, Path]:
        """The folder of each run, oldest first."""
        named = ((_RUN_FOLDER.fullmatch(path.name), path) for path in self.path.glob("runs/*"))
        return dict(sorted((int(match[1]), path) for match, path in named if match))

    def folder(self, record: Record) -> Path:
        return self.path / "runs" / f"{record.run:06d}-{record.mode}"

    def begin(self, mode: str, *, supervised: bool) -> Record:
        run = max([Lineage.of(self.active()).run, *self.folders()]) + 1
        record = Record(run, mode, documents.timestamp(), supervised)
        documents.make_folder(self.folder(record))
        for draft in self.path.glob(".*.tmp"):  # what killed writers left of their atomic writes
            draft.unlink()
        self.write(record)
        return record

    def write(self, record: Record) -> None:
        record.write(self.folder(record) / "record.yaml")

    def overrule(self, record: Record, result: RunResult) -> None:
        """Record a failure to store. The old record goes first, which works even on a full disk."""
        documents.remove(self.folder(record) / "record.yaml")
        self.write(record.ended(result))

    def record(self, run: int) -> Record | None:
        """The record of ``run``, or None if it is not kept. Raises InputError if it is damaged."""
        folder = self.folders().get(run)
        return Record.read(folder / "record.yaml") if folder else None

    def records(self) -> list[Record]:
        """Every run, oldest first. One whose record is missing or damaged says so."""
        records = []
        for run, folder in self.folders().items():
            blank = Record(run, folder.name.partition("-")[2], "", False)
            try:
                records.append(Record.read(folder / "record.yaml") or blank)
            except InputError as error:
                finding = Finding("damaged_record", str(error), blocking=True)
                records.append(replace(blank, outcome="unreadable", findings=(finding,)))
        return records

    def save_route(self, record: Record, route: Route) -> None:
        """Keep the paths that someone saw in that run."""
        text = json.dumps({"format": FORMAT, **route.to_mapping()}, separators=(",", ":"))
        write_atomic(self.folder(record) / "route.json", text)

    def route(self) -> Route | None:
        """The paths of the last supervised run that the active calibration builds on."""
        folder = self.folders().get(Lineage.of(self.active()).route_run)
        if folder is None:
            return None
        path = folder / "route.json"
        text = read_text(path, MAX_ROUTE_BYTES)
        try:
            values = json.loads(text)
        except (ValueError, RecursionError):
            advice = "Make a supervised full run."
            raise InputError("is not JSON", where=str(path), advice=advice) from None
        return Route.from_mapping(documents.checked(values, path), str(path))

    def prune(self, keep: int = KEEP_RUNS) -> None:
        """Keep the newest ``keep`` runs of each mode, and all that are still needed.

        Those are the runs that the active calibration, its route, a rollback and a reported
        change rest on.
        """
        lineage, change = Lineage.of(self.active()), self.change()
        needed = {lineage.run, lineage.fit_run, lineage.previous_fit_run, lineage.route_run}
        if change:
            needed.add(change.run)
        for mode in ("full", "check", "bias"):
            runs = [item for item in self.folders().items() if item[1].name.endswith(mode)]
            for run, folder in runs[:-keep]:
                if run not in needed:
                    shutil.rmtree(folder, ignore_errors=True)
