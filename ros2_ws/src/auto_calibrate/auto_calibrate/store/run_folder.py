"""A run's folder: samples.csv, report.html, run.yaml and, when accepted, payload_estimate.yaml."""

from dataclasses import asdict
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from auto_calibrate.routine import Outcome, Route, RunHooks, RunResult, Settings
from ft_payload_estimator import Samples, __version__
from ft_payload_estimator.io import dump_yaml, save_calibration, write_atomic
from ft_payload_estimator.io.samples import append_samples
from ft_payload_estimator.report import render_report

ESTIMATE, RECORD, SAMPLES, REPORT = FILES = (
    "payload_estimate.yaml",
    "run.yaml",
    "samples.csv",
    "report.html",
)


class RunFolder(RunHooks):
    """Saves samples pose by pose, and the rest at the end. Methods raise OSError.

    The four files always describe one run. Those of a run already there move to
    ``earlier/<number>/``; a run that never started (refused, or dry) leaves them as they are.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._claimed = False

    def planned(self, route: Route) -> None:
        """Find out before the arm moves whether the folder can be written."""
        self.path.mkdir(parents=True, exist_ok=True)
        probe = self.path / ".writable"
        write_atomic(probe, "\n")
        probe.unlink()

    def sampled(self, samples: Samples) -> None:
        self._claim()
        append_samples(samples, self.path / SAMPLES)

    def write(self, result: RunResult, settings: Settings) -> None:
        """Record how the run ended. The estimate comes last, so it never stands alone."""
        if result.outcome in (Outcome.REFUSED, Outcome.READY) and self._present():
            return
        self._claim()
        record = _record(result, settings)
        write_atomic(self.path / RECORD, dump_yaml(record))
        report = render_report(
            result.calibration,
            result.samples,
            verdict=result.outcome.value,
            findings=result.findings,
            traces=result.traces,
            facts={"Robot time": describe_time(result), "Finished": record["finished"]},
        )
        write_atomic(self.path / REPORT, report)
        if result.outcome is Outcome.ACCEPTED and result.calibration is not None:
            save_calibration(result.calibration, self.path / ESTIMATE)

    def _present(self) -> list[str]:
        return [name for name in FILES if (self.path / name).exists()]

    def _claim(self) -> None:
        if self._claimed:
            return
        self.path.mkdir(parents=True, exist_ok=True)
        if present := self._present():
            folders = (self.path / "earlier" / str(number) for number in count(1))
            earlier = next(folder for folder in folders if not folder.exists())
            earlier.mkdir(parents=True)
            for name in present:
                (self.path / name).rename(earlier / name)
        self._claimed = True


def describe_time(result: RunResult) -> str:
    """The robot time and its parts, for people."""
    parts = ", ".join(f"{name} {s:.1f} s" for name, s in result.times_s.items() if s >= 0.05)
    return f"{result.robot_time_s:.1f} s ({parts})" if parts else "none"


def _record(result: RunResult, settings: Settings) -> dict[str, Any]:
    fit_options = (result.fit_options or settings.fit).as_mapping()
    return {
        "format": 1,
        "outcome": result.outcome.value,
        "robot_time_s": round(result.robot_time_s, 3),
        "times_s": {name: round(seconds, 3) for name, seconds in result.times_s.items()},
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": __version__,
        "moved": result.moved,
        "tared": result.tared,
        "stop": asdict(result.stop) if result.stop else None,
        "findings": [asdict(finding) for finding in result.findings],
        "checks": result.checks,
        "provenance": result.calibration.provenance if result.calibration else {},
        "fit_options": fit_options,
        "settings": {k: v for k, v in settings.as_mapping().items() if k not in fit_options},
    }
