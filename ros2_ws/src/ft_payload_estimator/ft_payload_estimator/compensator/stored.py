"""What auto_calibrate's runs leave on disk for a compensator that has no service to ask."""

import os
from pathlib import Path
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.model import Calibration

MOUNTED, ACTIVE, CHANGE, RUN = "mounted.yaml", "active.yaml", "change.yaml", "run.yaml"


def store_path(named: str) -> Path:
    """The store that is named, or else the robot's."""
    usual = Path(os.environ.get("ROS_HOME") or "~/.ros") / "auto_calibrate"
    return (Path(named) if named else usual).expanduser()


def active_path(store: Path) -> Path:
    """The mounted tool's calibration, which may not exist. Raises InputError."""
    mounted = _document(store / MOUNTED, tool=str)
    return store / "tools" / str(mounted.get("tool", "default")) / ACTIVE


def reported_change(path: Path, calibration: Calibration | None) -> str:
    """How a later run found the tool to differ from ``calibration``, which came from ``path``.

    A store says so beside the active calibration, and a run's folder in its record.

    Raises:
        InputError: The store's report is damaged.
    """
    if path.name == ACTIVE:
        change = _document(path.with_name(CHANGE), run=int, message=str)
        history = calibration.provenance.get("history") if calibration else None
        run = history.get("run") if isinstance(history, dict) else None
        settled = not change or (isinstance(run, int) and change["run"] <= run)
        return "" if settled else str(change["message"])
    record = {} if path.exists() else _document(path.with_name(RUN), findings=list)
    findings = (f for f in record.get("findings", ()) if isinstance(f, dict))
    return next((str(f.get("message")) for f in findings if f.get("code") == "tool_changed"), "")


def _document(path: Path, **kinds: type) -> dict[str, Any]:
    if not os.path.lexists(path):
        return {}
    values = read_yaml(path)
    for key, kind in kinds.items():
        if not isinstance(values, dict) or not isinstance(values.get(key), kind):
            raise InputError(f"is damaged: it has no {key}", where=str(path))
    return dict(values)
