"""One tool's runs and its active calibration. Whoever changes them holds the store's lock."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from auto_calibrate.routine import Outcome, Route, RunResult
from auto_calibrate.store import documents
from auto_calibrate.store.commands import command
from auto_calibrate.store.documents import StoreDamaged, reading
from auto_calibrate.store.records import Lineage, Record
from auto_calibrate.store.routes import read_route, write_route
from ft_payload_estimator import Calibration, Finding, InputError
from ft_payload_estimator.io import (
    MAX_BYTES,
    calibration_from_yaml,
    parse_yaml,
    read_text,
    read_yaml,
    save_calibration,
)

KEEP_RUNS = 50
_MODES = ("full", "check", "bias", "return")
_RUN_FOLDER = re.compile(rf"([0-9]{{6,}})-({'|'.join(_MODES)})")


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
    """The folder of one tool. Replacing ``active.yaml`` is what makes a result count.

    A method that reads a damaged file raises StoreDamaged, with the cure as its advice.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tool = path.name
        self.active_path = path / "active.yaml"
        self._change_path = path / "change.yaml"
        self._rollback_path = path / "rollback.yaml"
        self._way_back_path = path / "way_back.json"

    def command(self, name: str, *words: object) -> str:
        """The text of the command ``name`` on this tool, for advice."""
        return command(self.path.parent.parent, name, *words, "--tool", self.tool)

    def active(self) -> Calibration | None:
        """The calibration in use, or None if the tool has never had one."""
        with reading(self.active_path, self.offer):
            if not self.active_path.exists():
                if self.last_good():
                    raise InputError("it is missing")
                return None
            text = read_text(self.active_path, MAX_BYTES)
            if (document := parse_yaml(text, str(self.active_path))) is None:
                raise InputError("it is empty")
            calibration = calibration_from_yaml(text, str(self.active_path))
            if origin := self._origin(calibration, "bias_valid" in document):
                written = read_yaml(self.folder(origin) / "record.yaml")["calibration"]
                documents.require_keys(document, written, self.active_path)
        return calibration

    def _origin(self, calibration: Calibration, has_last_key: bool) -> Record | None:
        """The run that wrote the active file, which therefore must have all of that run's keys.

        A file cut after its four values looks written by hand, but for its mass.
        """
        run = Lineage.of(calibration, str(self.active_path)).run
        if has_last_key and "tool" not in calibration.provenance:
            return None
        runs = self._accepted([run, *reversed(self.folders())])
        return next((r for r, c in runs if r.run == run or c.mass_kg == calibration.mass_kg), None)

    def basis(self) -> Calibration | None:
        """The active calibration or, if its file is damaged, that of the last good run."""
        try:
            return self.active()
        except StoreDamaged:
            record = self.last_good()
            return record.calibration if record else None

    def last_good(self) -> Record | None:
        """The readable, accepted run that was active last."""
        runs = list(reversed(self.folders()))
        with suppress(InputError):
            if rollback := documents.read_document(self._rollback_path, to=int, newest=int):
                undone = range(rollback["to"] + 1, rollback["newest"] + 1)
                runs = [run for run in runs if run not in undone]
        return next((record for record, _ in self._accepted(runs)), None)

    def offer(self) -> str:
        """Advice for someone whose active calibration is damaged."""
        if record := self.last_good():
            restore = self.command("rollback", "--to", record.run)
            return f"The last good run is {record.run}, of {record.time}. To restore it: {restore}."
        return "No good run is kept. Move the file away, and make a supervised full run."

    def _accepted(self, runs: Iterable[int]) -> Iterator[tuple[Record, Calibration]]:
        for run in runs:
            with suppress(StoreDamaged):
                record = self.record(run)
                if record and record.calibration and record.outcome == Outcome.ACCEPTED:
                    yield record, record.calibration

    def references(self, *, supervised: bool) -> list[Calibration]:
        """What a new result is held against: the `basis`, if there is one.

        Unsupervised, also the last supervised one, so that small changes cannot add up unnoticed.
        """
        if (basis := self.basis()) is None:
            return []
        record = None if supervised else self.record(Lineage.of(basis).route_run)
        return [basis, record.calibration] if record and record.calibration else [basis]

    def activate(self, calibration: Calibration) -> None:
        """Put ``calibration`` to use, which settles any reported change. A damaged file is kept."""
        try:
            self.active()
        except StoreDamaged:
            with suppress(FileNotFoundError):
                shutil.copyfile(self.active_path, self.path / "active.yaml.damaged")
        save_calibration(calibration, self.active_path)
        with suppress(OSError):  # it is active all the same
            documents.remove(self._change_path)

    def note_rollback(self, run: int) -> None:
        """Remember that the runs after ``run`` were undone, so that none is offered as good."""
        documents.write_document(self._rollback_path, {"to": run, "newest": max(self.folders())})

    def invalidate_bias(self) -> None:
        """The sensor's zero is no longer the one that was measured."""
        with suppress(StoreDamaged):  # nobody uses such a file, and a rollback ends its bias too
            if (active := self.active()) and active.bias_valid:
                save_calibration(replace(active, bias_valid=False), self.active_path)
        with suppress(StoreDamaged):
            if change := self.change():
                self.report_change(replace(change, bias_valid=False))

    def change(self) -> Change | None:
        """The change that waits for an operator, if any."""
        path = self._change_path
        with reading(path, "It reported a changed tool. Make a supervised check or full run."):
            values = documents.read_document(path, run=int, message=str, bias_valid=bool)
        if values is None or values["run"] <= Lineage.of(self.basis()).run:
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
        run = max([Lineage.of(self.basis()).run, *self.folders()]) + 1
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
        """The record of ``run``, or None if it is not kept."""
        if (folder := self.folders().get(run)) is None:
            return None
        path = folder / "record.yaml"
        with reading(path, "Restore it from a backup, or make a supervised full run."):
            record = Record.read(path)
            if record and self.folder(record) != folder:
                raise InputError(f"it is of the {record.mode} run {record.run}")
        return record

    def records(self) -> list[Record]:
        """Every run, oldest first. One whose record is missing or damaged says so."""
        records = []
        for run, folder in self.folders().items():
            blank = Record(run, folder.name.partition("-")[2], "", False)
            try:
                records.append(self.record(run) or blank)
            except StoreDamaged as error:
                finding = Finding("damaged_record", str(error), blocking=True)
                records.append(replace(blank, outcome="unreadable", findings=(finding,)))
        return records

    def save_route(self, record: Record, route: Route) -> None:
        """Keep the paths that someone saw in that run."""
        write_route(self.folder(record) / "route.json", route)

    def route(self) -> Route | None:
        """The paths of the last supervised run that the active calibration builds on."""
        if (folder := self.folders().get(Lineage.of(self.basis()).route_run)) is None:
            return None
        with reading(folder / "route.json", "Make a supervised full run."):
            return read_route(folder / "route.json")

    def save_way_back(self, route: Route | None) -> None:
        """Keep the route on which the arm may be left. None: it is back at its start."""
        if route is None:
            documents.remove(self._way_back_path)
        else:
            write_route(self._way_back_path, route)

    def way_back(self) -> Route | None:
        """The route of the last run, if that did not bring the arm back."""
        if not self._way_back_path.exists():
            return None
        with reading(self._way_back_path, "Jog the arm back to its start, and make a run."):
            return read_route(self._way_back_path)

    def prune(self, keep: int = KEEP_RUNS) -> None:
        """Keep the newest ``keep`` runs of each mode, and all that are still needed.

        Those are the runs that the active calibration, its route, a rollback and a reported
        change rest on.
        """
        lineage, change = Lineage.of(self.active()), self.change()
        needed = {lineage.run, lineage.fit_run, lineage.previous_fit_run, lineage.route_run}
        if change:
            needed.add(change.run)
        for mode in _MODES:
            runs = [item for item in self.folders().items() if item[1].name.endswith(mode)]
            for run, folder in runs[:-keep]:
                if run not in needed:
                    shutil.rmtree(folder, ignore_errors=True)
