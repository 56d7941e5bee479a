"""A calibration and its findings, for the terminal."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding

_SHOWN = (
    ("mass_kg", "Mass", "kg", 1.0, 5),
    ("com_sensor_m", "Centre of mass", "mm", 1e3, 2),
    ("force_bias_N", "Force bias", "N", 1.0, 3),
    ("torque_bias_Nm", "Torque bias", "N·m", 1.0, 4),
)


class Value(NamedTuple):
    """One of the four results as text. ``ci95`` is empty when the calibration has none."""

    key: str
    label: str
    unit: str
    numbers: list[str]
    ci95: list[str]


def values(calibration: Calibration) -> list[Value]:
    """The four results, in the units and to the digits that people read."""
    mapping = calibration.to_mapping()
    ci95 = mapping.get("ci95") or {}
    return [
        Value(key, label, unit, _text(mapping[key], *form), _text(ci95.get(key), *form))
        for key, label, unit, *form in _SHOWN
    ]


def calibration_table(calibration: Calibration) -> Table:
    """The four results with their intervals."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("", "Estimate", "± (95%)", "Unit"):
        table.add_column(heading, overflow="fold")
    for value in values(calibration):
        table.add_row(value.label, ", ".join(value.numbers), ", ".join(value.ci95), value.unit)
    return table


def print_findings(findings: Iterable[Finding], console: Console | None = None) -> None:
    """Print each finding on one unwrapped line, blocking ones first, and its advice below."""
    for finding in sorted(findings, key=lambda f: not f.blocking):
        kind, style = ("error", "bold red") if finding.blocking else ("warning", "yellow")
        line = Text.assemble(
            (f"{kind} [{_safe(finding.code)}]", style), " ", _safe(finding.message)
        )
        if finding.advice:
            line.append(f"\n  {_safe(finding.advice)}")
        (console or Console()).print(line, soft_wrap=True)


def print_calibration(calibration: Calibration, console: Console | None = None) -> None:
    """Print the results, then the findings."""
    console = console or Console()
    console.print(calibration_table(calibration))
    print_findings(calibration.findings, console)


def _text(numbers: float | Sequence[float] | None, scale: float, digits: float) -> list[str]:
    if numbers is None:
        return []
    listed = numbers if isinstance(numbers, Sequence) else [numbers]
    return [f"{n * scale:z.{digits}f}" if math.isfinite(n) else "unknown" for n in listed]


def _safe(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
