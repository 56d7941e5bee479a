"""What the store remembers of a run, and where a calibration came from."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from auto_calibrate.routine import Outcome, RunResult
from auto_calibrate.store.documents import read_document, require_keys, write_document
from ft_payload_estimator import Calibration, Finding, InputError
from ft_payload_estimator.io import located
from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class Lineage(Parameters):
    """A calibration's place in its history. Runs count from 1, and 0 stands for none.

    It is stored inside the calibration, so that one rename changes both.
    """

    run: int = parameter(0, "The run that gave this calibration.", low=0)
    fit_run: int = parameter(0, "The full run that gave its mass and CoM.", low=0)
    previous_fit_run: int = parameter(0, "The full run whose result that one replaced.", low=0)
    route_run: int = parameter(0, "The supervised run whose paths are replayed.", low=0)
    bias_moved_N: float = parameter(0.0, "The updates since the last multi-pose run.", low=0.0)
    bias_moved_Nm: float = parameter(0.0, "The same sum for the torque bias.", low=0.0)
    checked_time: str = parameter("", "When that run was.")

    @classmethod
    def of(cls, calibration: Calibration | None, where: str = "calibration") -> Self:
        """What ``calibration`` carries. One from elsewhere has no past. Raises InputError."""
        stored: object = calibration.provenance.get("history", {}) if calibration else {}
        if not isinstance(stored, dict):
            raise InputError(f"provenance.history is {stored!r}", where=where)
        return cls.from_mapping(stored, f"{where}: provenance.history")

    def onto(self, calibration: Calibration) -> Calibration:
        return replace(calibration, provenance={**calibration.provenance, "history": asdict(self)})


_ACCEPTED_KEYS = {"provenance": {"history": Lineage().as_mapping()}, "bias_valid": True}


@dataclass(frozen=True)
class Record:
    """One run in a tool's history.

    Attributes:
        outcome: An `Outcome`, or ``unfinished`` while it runs and after it was killed.
        calibration: Its result, even a rejected one.
        measured: What a check found: ``worst_force_N`` and ``worst_torque_Nm`` at its worst pose,
            and the whole tool's ``mass_kg`` if some tool explains the poses.
    """

    run: int
    mode: str
    time: str
    supervised: bool
    outcome: str = "unfinished"
    findings: tuple[Finding, ...] = ()
    measured: dict[str, float] = field(default_factory=dict)
    calibration: Calibration | None = None

    def ended(self, result: RunResult) -> Self:
        measured: Any = result.checks.get("measured", {})
        return replace(
            self,
            outcome=result.outcome.value,
            findings=result.findings,
            measured=measured,
            calibration=result.calibration,
        )

    def write(self, path: Path) -> None:
        values = dict(vars(self))
        values["findings"] = [asdict(finding) for finding in self.findings]
        values["calibration"] = self.calibration and self.calibration.to_mapping()
        write_document(path, values)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The record in ``path``, or None if there is none. Raises InputError if it is damaged."""
        kinds = {"run": int, "mode": str, "time": str, "supervised": bool, "outcome": str}
        if (values := read_document(path, findings=list, calibration=object, **kinds)) is None:
            return None
        try:
            datetime.fromisoformat(values["time"])
            findings = tuple(Finding(**finding) for finding in values["findings"])
            measured = {key: float(value) for key, value in values.get("measured", {}).items()}
        except (AttributeError, TypeError, ValueError):
            raise InputError("its time, a finding or a figure is unreadable") from None
        if (outcome := values["outcome"]) not in (*Outcome, cls.outcome):
            raise InputError(f"{outcome!r} is no outcome", where=located(path, values, "outcome"))
        calibration = None
        if values["calibration"] is not None or outcome == Outcome.ACCEPTED:
            calibration = Calibration.from_mapping(values["calibration"], str(path))
            Lineage.of(calibration, str(path))
            model = _ACCEPTED_KEYS if outcome == Outcome.ACCEPTED else {"bias_valid": True}
            require_keys(values["calibration"], model, path, "calibration.")
        plain = {key: values[key] for key in kinds}
        return cls(**plain, findings=findings, measured=measured, calibration=calibration)
