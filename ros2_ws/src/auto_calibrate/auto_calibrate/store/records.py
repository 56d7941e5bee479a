"""What the store remembers of a run, and where a calibration came from."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Self

from auto_calibrate.store.documents import DAMAGED, read_document, write_document
from ft_payload_estimator import Calibration, Finding, InputError

UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Lineage:
    """A calibration's place in its history. Runs count from 1, and 0 stands for none.

    It is stored inside the calibration, so that one rename changes both.

    Attributes:
        run: The run that gave this calibration.
        fit_run: The full run that gave its mass and CoM.
        previous_fit_run: The full run whose result that one replaced.
        route_run: The supervised run whose paths an unattended run replays.
        bias_moved_N, bias_moved_Nm: The sum of the bias updates since the last multi-pose run.
        checked_time: When that run was.
    """

    run: int = 0
    fit_run: int = 0
    previous_fit_run: int = 0
    route_run: int = 0
    bias_moved_N: float = 0.0
    bias_moved_Nm: float = 0.0
    checked_time: str = ""

    @classmethod
    def of(cls, calibration: Calibration | None) -> Self:
        """What ``calibration`` carries. One from elsewhere has no past."""
        stored = calibration.provenance.get("history", {}) if calibration else {}
        values = {}
        for field in fields(cls):
            value = stored.get(field.name, field.default) if isinstance(stored, dict) else None
            kinds = (int, float) if field.type is float else (field.type,)
            if type(value) not in kinds or not (isinstance(value, str) or value >= 0):  # type: ignore[operator]
                raise InputError(f"provenance.history.{field.name} is {value!r}", advice=DAMAGED)
            values[field.name] = value
        return cls(**values)  # type: ignore[arg-type]

    def onto(self, calibration: Calibration) -> Calibration:
        """``calibration`` carrying this lineage."""
        return replace(calibration, provenance={**calibration.provenance, "history": asdict(self)})


@dataclass(frozen=True)
class Record:
    """One run in a tool's history.

    Attributes:
        outcome: An `Outcome`, or UNFINISHED while it runs and after it was killed.
        calibration: Its result, even a rejected one.
    """

    run: int
    mode: str
    time: str
    supervised: bool
    outcome: str = UNFINISHED
    findings: tuple[Finding, ...] = ()
    calibration: Calibration | None = None

    def write(self, path: Path) -> None:
        """Replace ``path`` atomically."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["findings"] = [asdict(finding) for finding in self.findings]
        values["calibration"] = self.calibration and self.calibration.to_mapping()
        write_document(path, values)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The record in ``path``, or None if there is none. Raises InputError if it is damaged."""
        kinds = {"run": int, "mode": str, "time": str, "supervised": bool, "outcome": str}
        if (values := read_document(path, findings=list, **kinds)) is None:
            return None
        try:
            findings = tuple(
                Finding(str(f["code"]), str(f["message"]), str(f["advice"]), bool(f["blocking"]))
                for f in values["findings"]
            )
        except (TypeError, KeyError):
            raise InputError("a finding is incomplete", where=str(path), advice=DAMAGED) from None
        stored = values.get("calibration")
        calibration = None if stored is None else Calibration.from_mapping(stored, str(path))
        plain = {key: values[key] for key in kinds}
        return cls(**plain, findings=findings, calibration=calibration)
