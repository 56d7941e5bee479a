"""A store's runs for people: a table, and plots of mass and bias over time."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from auto_calibrate.routine import Outcome
from auto_calibrate.store.history import History
from auto_calibrate.store.records import Lineage, Record
from auto_calibrate.store.store import Store
from ft_payload_estimator import InputError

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
    print("\n".join(lines).rstrip())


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
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    tools = [tool for tool, records in histories.items() if any(r.calibration for r in records)]
    if not tools:
        raise InputError("no run has a result to plot", where=str(path))
    with rc_context({"date.converter": "concise", "axes.grid": True, "grid.alpha": 0.3}):
        figure = Figure(figsize=(7 * len(tools), 7.5), layout="constrained")
        grid: Any = figure.subplots(3, len(tools), sharex="col", squeeze=False)
        for column, tool in zip(grid.T, tools, strict=True):
            _draw(column, histories[tool])
            column[0].set(title=tool, ylabel="mass, kg")
            column[1].set(ylabel="force bias, N")
            column[2].set(ylabel="torque bias, N·m", xlabel="UTC")
        figure.savefig(path, dpi=120)


def _draw(column: Any, records: Sequence[Record]) -> None:
    points = [(datetime.fromisoformat(r.time), r, r.calibration) for r in records if r.calibration]
    for accepted, style, label in ((True, "o-", "accepted, ±95%"), (False, "rx", "not accepted")):
        chosen = [(t, r, c) for t, r, c in points if (r.outcome == Outcome.ACCEPTED) == accepted]
        if fits := [(t, c) for t, r, c in chosen if r.mode == "full"]:
            times, masses = [t for t, _ in fits], [c.total_mass_kg for _, c in fits]
            widths = [c.ci95.mass_kg if c.ci95 and accepted else 0.0 for _, c in fits]
            column[0].errorbar(times, masses, widths, fmt=style, label=label)
            column[0].legend()
        if accepted and chosen:
            for axes, name in zip(column[1:], ("force_bias_N", "torque_bias_Nm"), strict=True):
                biases = [getattr(c, name) for _, _, c in chosen]
                axes.plot([t for t, _, _ in chosen], biases, ".-", label=list("xyz"))
                axes.legend(ncols=3)
