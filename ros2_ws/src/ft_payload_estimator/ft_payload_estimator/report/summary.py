"""A calibration and its findings, for the terminal."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ft_payload_estimator.estimation import Validation
from ft_payload_estimator.model import Calibration, Finding

_POSES_SHOWN = 100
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


def quality(calibration: Calibration) -> dict[str, str]:
    """What a calibration says about its own fit, as text by label."""
    figures, lines = calibration.diagnostics, {}
    parts = [f"{figures[key]} {key}" for key in ("poses", "model") if key in figures]
    if figures.get("poses") == 1:
        parts[0] = "1 pose"
    if "rank" in figures:
        parts.append(f"rank {figures['rank']} of {figures.get('required_rank', 10)}")
    if isinstance(condition := figures.get("condition_number"), int | float):
        parts.append(f"condition number {condition:.1f}")
    if parts:
        lines["Fit"] = ", ".join(parts)
    for label, errors in (("Residual RMS", figures), ("Held-out RMS", calibration.held_out)):
        if "force_rmse_N" in errors and "torque_rmse_Nm" in errors:
            lines[label] = _errors(errors["force_rmse_N"], errors["torque_rmse_Nm"])
    if changed := calibration.conventions.changed():
        lines["Conventions"] = ", ".join(f"{name} = {value}" for name, value in changed.items())
    if calibration.precompensated:
        com = ", ".join(_text(calibration.total_com_m.tolist(), 1e3, 2))
        lines["With the preset payload"] = f"{calibration.total_mass_kg:.5f} kg at {com} mm"
    return lines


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
            (f"{kind} [{printable(finding.code)}]", style), " ", printable(finding.message)
        )
        if finding.advice:
            line.append(f"\n  {printable(finding.advice)}")
        (console or Console()).print(line, soft_wrap=True)


def print_calibration(calibration: Calibration, console: Console | None = None) -> None:
    """Print the results, then the findings."""
    console = console or Console()
    console.print(calibration_table(calibration))
    for label, text in quality(calibration).items():
        console.print(Text(f" {label}: {printable(text)}"), soft_wrap=True)
    print_findings(calibration.findings, console)


def print_validation(result: Validation, console: Console | None = None) -> None:
    """Print the residual at each pose, then the findings and the verdict."""
    console = console or Console()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Pose", "Force, N", "Torque, N·m", ""):
        table.add_column(heading, justify="right")
    sizes = np.linalg.norm(result.residuals.reshape(-1, 2, 3), axis=2)
    excess = (sizes / [result.force_limit_N, result.torque_limit_Nm]).max(axis=1)
    numbers = np.arange(1, len(sizes) + 1) if result.poses.pose is None else result.poses.pose
    for row in np.sort(np.argsort(-excess)[:_POSES_SHOWN]):
        verdict = Text("ok") if result.passed[row] else Text("too large", "bold red")
        table.add_row(str(numbers[row]), f"{sizes[row, 0]:.3f}", f"{sizes[row, 1]:.4f}", verdict)
    console.print(table)
    lines = [f" These are the worst {_POSES_SHOWN} poses."] if len(sizes) > _POSES_SHOWN else []
    lines.append(f" RMS per axis: {_errors(result.force_rmse_N, result.torque_rmse_Nm)}")
    lines.append(f" Limits: {_errors(result.force_limit_N, result.torque_limit_Nm)}")
    console.print(Text("\n".join(lines)), soft_wrap=True)
    print_findings(result.findings, console)
    verdict_text = "Passed" if result.accepted else "Failed"
    console.print(
        Text(f"{verdict_text}: {result.passed.sum()} of {len(sizes)} poses within limits.")
    )


def _errors(force: float, torque: float) -> str:
    return f"{force:.3f} N, {torque:.4f} N·m"


def _text(numbers: float | Sequence[float] | None, scale: float, digits: float) -> list[str]:
    if numbers is None:
        return []
    listed = numbers if isinstance(numbers, Sequence) else [numbers]
    return [f"{n * scale:z.{digits}f}" if math.isfinite(n) else "unknown" for n in listed]


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey, or what UTF-8 cannot hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
