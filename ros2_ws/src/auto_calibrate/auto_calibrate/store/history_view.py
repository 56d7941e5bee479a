"""A store's runs for people: a table, and plots of mass and bias over time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console

from auto_calibrate.routine import Outcome
from auto_calibrate.store.history import History
from auto_calibrate.store.records import Lineage, Record
from auto_calibrate.store.store import Store
from ft_payload_estimator import Calibration, InputError

_ROW = "{:1}{:>4}  {:16}  {:5}  {:10}  {:>8}  {:>23}  {}"
_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 50


def print_history(store: Store, tools: Sequence[str]) -> None:
    """Print each tool's runs, oldest first, and whatever needs an operator."""
    lines = [line for tool in tools for line in (*_tool_lines(store.history(tool)), "")]
    if not tools:
        lines.append("There are no runs yet.")
    if latch := store.latch():
        lines.append(f"LATCHED by {latch}. Look at the cell, then: auto-calibrate acknowledge")
    console = Console()
    text = "\n".join(lines).rstrip().encode(console.encoding, "replace").decode(console.encoding)
    console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)


def _tool_lines(history: History) -> list[str]:
    notes, active = [], None
    try:
        active = history.active()
        if active and not active.bias_valid:
            notes.append("The active bias is invalid until it is measured again.")
        if change := history.change():
            notes.append(f"Run {change.run} found a change that waits for you. {change.message}")
    except InputError as error:
        notes.append(str(error))
    records = history.records()
    head = _ROW.format("", "run", "UTC", "mode", "outcome", "mass, kg", "force bias, N", "findings")
    rows = [_row(record, record.run == Lineage.of(active).run) for record in records]
    notes += [f.message for r in records for f in r.findings if f.code == "damaged_record"]
    return [f"Tool {history.tool} (* is active)", head, *rows, *_trends(records), *notes]


def _row(record: Record, is_active: bool) -> str:
    found = record.calibration
    return _ROW.format(
        "*" if is_active else "",
        record.run,
        record.time[:16].replace("T", " "),
        record.mode,
        record.outcome,
        f"{found.total_mass_kg:.4f}" if found else "",
        " ".join(f"{value:7.2f}" for value in found.force_bias_N) if found else "",
        ", ".join(dict.fromkeys(finding.code for finding in record.findings)),
    ).rstrip()


def _trends(records: Sequence[Record]) -> list[str]:
    """A line of bars for the mass and each force bias, over the last accepted runs."""
    accepted = [r.calibration for r in records if r.calibration and r.outcome == Outcome.ACCEPTED]
    if len(accepted) < 2:
        return []
    table = np.array([[c.total_mass_kg, *c.force_bias_N] for c in accepted[-_MOST_BARS:]])
    lines = []
    for name, values in zip(
        ("mass, kg", "bias x, N", "bias y, N", "bias z, N"), table.T, strict=True
    ):
        heights = (values - values.min()) / max(float(np.ptp(values)), 1e-3) * (len(_BARS) - 1)
        bars = "".join(_BARS[round(float(height))] for height in heights)
        lines.append(f"{name:>11}  {bars}  {values.min():.3f} to {values.max():.3f}")
    return lines


def plot_history(histories: Mapping[str, Sequence[Record]], path: Path) -> None:
    """Draw a column of plots for each tool. Raises InputError if there is nothing to draw."""
    from matplotlib.figure import Figure

    points = {tool: found for tool, records in histories.items() if (found := _points(records))}
    if not points:
        raise InputError("no run has a result to plot", where=str(path))
    figure = Figure(figsize=(7 * len(points), 7.5), layout="constrained")
    grid: Any = figure.subplots(3, len(points), sharex="col", squeeze=False)
    for column, (tool, found) in zip(grid.T, points.items(), strict=True):
        _draw_mass(column[0], [point for point in found if point[1].mode == "full"])
        _draw_biases(column[1:], [point for point in found if point[1].outcome == Outcome.ACCEPTED])
        column[0].set_title(tool)
    figure.savefig(path, dpi=120)


_Point = tuple[datetime, Record, Calibration]


def _points(records: Sequence[Record]) -> list[_Point]:
    points = []
    for record in records:
        with suppress(ValueError):
            if record.calibration:
                points.append((datetime.fromisoformat(record.time), record, record.calibration))
    return points


def _draw_mass(axes: Any, points: Sequence[_Point]) -> None:
    for accepted, style, label in ((True, "o-", "accepted, ±95%"), (False, "rx", "not accepted")):
        if chosen := [(t, c) for t, r, c in points if (r.outcome == Outcome.ACCEPTED) == accepted]:
            times, masses = [t for t, _ in chosen], [c.total_mass_kg for _, c in chosen]
            widths = [c.ci95.mass_kg if c.ci95 and accepted else 0.0 for _, c in chosen]
            axes.errorbar(times, masses, widths, fmt=style, label=label)
            axes.legend()
    axes.set_ylabel("mass, kg")
    axes.grid(alpha=0.3)


def _draw_biases(column: Any, points: Sequence[_Point]) -> None:
    from matplotlib.dates import ConciseDateFormatter

    kinds = (("force_bias_N", "force bias, N"), ("torque_bias_Nm", "torque bias, N·m"))
    for axes, (name, label) in zip(column, kinds, strict=True):
        for index, axis in enumerate("xyz"):
            values = [getattr(calibration, name)[index] for _, _, calibration in points]
            axes.plot([time for time, _, _ in points], values, ".-", label=axis)
        axes.set_ylabel(label)
        axes.grid(alpha=0.3)
        axes.legend(ncols=3)
    time_axis = column[-1].xaxis
    time_axis.set_major_formatter(ConciseDateFormatter(time_axis.get_major_locator()))  # type: ignore[no-untyped-call]
    column[-1].set_xlabel("UTC")
