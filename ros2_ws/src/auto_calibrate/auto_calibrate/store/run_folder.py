"""A run's folder: samples.csv, report.html, run.yaml and, when accepted, payload_estimate.yaml."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from auto_calibrate.routine import Outcome, Route, RunHooks, RunResult, Settings
from auto_calibrate.store.documents import StoreBusy, locked, timestamp, write_document
from ft_payload_estimator import Samples, __version__
from ft_payload_estimator.io import save_calibration, write_atomic
from ft_payload_estimator.io.samples import append_samples
from ft_payload_estimator.report import render_report

ESTIMATE, RECORD, SAMPLES, REPORT = FILES = (
    "payload_estimate.yaml",
    "run.yaml",
    "samples.csv",
    "report.html",
)


class RunFolder(RunHooks):
    """Saves samples pose by pose and the rest at the end, in each of ``paths``. Raises OSError.

    The four files always describe one run. Those of a run already there move to
    ``earlier/<number>/``; a run that never started (refused, or dry) leaves them as they are.
    """

    def __init__(self, *paths: Path) -> None:
        self.paths = list(paths)
        self._claimed: set[Path] = set()
        self._finished = ""

    @contextmanager
    def including(self, path: Path) -> Iterator[None]:
        """Write to ``path`` too, and keep other runs out of it. Raises StoreBusy if one is in."""
        path.mkdir(parents=True, exist_ok=True)
        with locked(path) as held:
            if not held:
                advice = "Give each run an output folder of its own."
                raise StoreBusy("another run is writing to it", where=str(path), advice=advice)
            self.paths.append(path)
            yield

    def planned(self, route: Route) -> None:
        """Find out before the arm moves whether the folder can be written."""
        for path in self.paths:
            path.mkdir(parents=True, exist_ok=True)
            write_atomic(path / ".writable", "\n")
            (path / ".writable").unlink()

    def sampled(self, samples: Samples) -> None:
        for path in self.paths:
            append_samples(samples, self._claim(path) / SAMPLES)

    def write(self, result: RunResult, settings: Settings) -> None:
        """Record how the run ended. The estimate comes last, so it never stands alone."""
        self._finished = timestamp()
        for path in self.paths:
            if result.outcome in (Outcome.REFUSED, Outcome.READY) and _present(path):
                continue
            write_document(self._claim(path) / RECORD, _record(result, settings, self._finished))
            if result.outcome is Outcome.ACCEPTED and result.calibration is not None:
                save_calibration(result.calibration, path / ESTIMATE)

    def retract(self) -> None:
        """Leave nothing that calls the run accepted. Deleting works even on a full disk."""
        for path in self._claimed:
            for name in (ESTIMATE, RECORD):
                (path / name).unlink(missing_ok=True)

    def write_report(self, result: RunResult) -> None:
        """Add the page for people. The result stands without it, so a failure is only logged."""
        if not (paths := self._claimed.intersection(self.paths)):
            return
        page = render_report(
            result.calibration,
            result.samples,
            verdict=result.outcome.value,
            findings=result.findings,
            traces=result.traces,
            in_motion=result.samples is not None and result.samples.pose is None,
            facts={"Robot time": describe_time(result), "Finished": self._finished},
        )
        for path in paths:
            try:
                write_atomic(path / REPORT, page)
            except OSError as error:
                logging.getLogger(__name__).warning("The report could not be written: %s", error)

    def _claim(self, path: Path) -> Path:
        if path not in self._claimed:
            path.mkdir(parents=True, exist_ok=True)
            if present := _present(path):
                folders = (path / "earlier" / str(number) for number in count(1))
                earlier = next(folder for folder in folders if not folder.exists())
                earlier.mkdir(parents=True)
                for name in present:
                    (path / name).rename(earlier / name)
            self._claimed.add(path)
        return path


def _present(path: Path) -> list[str]:
    return [name for name in FILES if (path / name).exists()]


def describe_time(result: RunResult) -> str:
    parts = ", ".join(f"{name} {s:.1f} s" for name, s in result.times_s.items() if s >= 0.05)
    return f"{result.robot_time_s:.1f} s ({parts})" if parts else "none"


def _record(result: RunResult, settings: Settings, finished: str) -> dict[str, Any]:
    fit_options = (result.fit_options or settings.fit).as_mapping()
    return {
        "outcome": result.outcome.value,
        "robot_time_s": round(result.robot_time_s, 3),
        "times_s": {name: round(seconds, 3) for name, seconds in result.times_s.items()},
        "finished": finished,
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
