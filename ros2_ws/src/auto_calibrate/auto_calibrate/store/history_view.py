"""A store's runs for people: a table, and plots of mass and bias over time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from auto_calibrate.routine import Outcome
from auto_calibrate.store.documents import StoreDamaged
from auto_calibrate.store.history import History
from auto_calibrate.store.records import Lineage, Record
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.report import rounded, with_interval

_ROW = "{:1}{:>4}  {:16}  {:6}  {:10}  {:>15}  {:>23}  {}"
_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 50


def describe_mass(calibration: Calibration) -> str:
    """The whole tool's mass in kg, to the digits that its interval supports."""
    mass_kg, widths = calibration.total_mass_kg, calibration.ci95
    return with_interval(mass_kg, widths.mass_kg) if widths else f"{mass_kg:.4g}"


def describe_check(measured: Mapping[str, float], calibration: Calibration) -> str:
    """What a check found, against the ``calibration`` that it checked."""
    parts = []
    if (mass_kg := measured.get("mass_kg")) is not None:
        parts.append(f"mass change {mass_kg - calibration.total_mass_kg:+z.2f} kg")
    if (force_N := measured.get("worst_force_N")) is not None:
        parts.append(f"worst pose {force_N:.2f} N and {measured.get('worst_torque_Nm', 0):.3f} N·m")
    return ", ".join(parts)


def tool_lines(history: History) -> list[str]:
    """A tool's runs, oldest first, their trends, and the damage in any of its files."""
    notes, active = [], None
    with suppress(StoreDamaged):
        active = history.active()
    run = Lineage.of(active).run
    if active:
        bias = "" if active.bias_valid else " Its bias is invalid until it is measured again."
        notes.append(f"The active calibration has {describe_mass(active)} kg.{bias}")
    for read in (history.active, history.change, history.route, history.way_back):
        try:
            read()
        except StoreDamaged as error:
            notes.append(str(error))
    records = history.records()
    head = _ROW.format("", "run", "UTC", "mode", "outcome", "mass, kg", "force bias, N", "findings")
    rows = [_row(record, record.run == run) for record in records]
    notes += [f.message for r in records for f in r.findings if f.code == "damaged_record"]
    return [f"Tool {history.tool} (* is active)", head, *rows, *_trends(records), *notes]


def _row(record: Record, is_active: bool) -> str:
    """Only what this run measured: a check or a bias run inherits the mass in its calibration."""
    mass, biases, notes = "", "", list(dict.fromkeys(f.code for f in record.findings))
    if found := record.calibration:
        if record.mode == "full":
            mass = describe_mass(found)
        elif "mass_kg" in record.measured:
            mass = f"{record.measured['mass_kg']:.2f}"
        widths = found.ci95.force_bias_N if found.ci95 else np.full(3, 0.1)
        biases = " ".join(f"{text:>7}" for text in map(rounded, found.force_bias_N, widths))
        notes += filter(None, [describe_check(record.measured, found)])
    when = record.time[:16].replace("T", " ")
    cells = (record.run, when, record.mode, record.outcome, mass, biases, ", ".join(notes))
    return _ROW.format("*" if is_active else "", *cells).rstrip()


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
        heights = (values - values.min()) / max(float(np.ptp(values)), 0.01) * (len(_BARS) - 1)
        bars = "".join(_BARS[round(float(height))] for height in heights)
        lines.append(f"{name:>11}  {bars}  {values.min():.2f} to {values.max():.2f}")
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
    if checks := [(t, r.measured["mass_kg"]) for t, r, _ in points if "mass_kg" in r.measured]:
        column[0].plot(*zip(*checks, strict=True), "k+", label="measured by a check")
        column[0].legend()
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
