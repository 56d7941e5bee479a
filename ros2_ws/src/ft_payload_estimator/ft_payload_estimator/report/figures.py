"""The report's figures, as inline SVG. Importing this module loads Matplotlib."""

import io
import warnings
from collections.abc import Sequence

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import roll_pitch_deg
from ft_payload_estimator.report.poses import MOST_TRACES, Poses
from ft_payload_estimator.report.summary import printable
from ft_payload_estimator.report.windows import Windows
from ft_payload_estimator.signals import SettlingTrace

MOST_LABELS = 40
MOST_TICKS = 14
WIDTH_IN = 10.0
_CHANNELS = ("Fx, N", "Fy, N", "Fz, N", "Tx, mN·m", "Ty, mN·m", "Tz, mN·m")
_MARKERS = {"fitted": "oC0", "validation": "DC1", "left out": "XC3"}
_STYLE = {
    "text.parse_math": False,  # a label may hold dollar signs
    "svg.fonttype": "none",
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # placing a title by measuring costs a third of the time
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.9",
    "lines.markersize": 4.5,
    "lines.linewidth": 0.8,
    "legend.frameon": False,
}


def draw(
    poses: Poses | None, traces: Sequence[SettlingTrace], windows: Windows | None = None
) -> dict[str, str]:
    """The SVG of each of the figures below, where there is data for it."""
    figures = {}
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has the fonts
        if poses:
            figures["spheres"] = spheres(poses)
        if poses and poses.residuals is not None:
            figures["residuals"] = residuals(poses)
        if windows:
            figures["motion"] = motion(windows)
        if traces:
            figures["settling"] = settling(traces)
        return {name: _svg(figure) for name, figure in figures.items()}


def spheres(poses: Poses) -> Figure:
    """Gravity's directions in Lambert's equal-area projection, at radius √(1 − |z|).

    Even spacing on the sphere looks even. The half that holds the reference comes first.
    """
    figure = Figure((WIDTH_IN, 4.4))
    halves = figure.subplots(1, 2, subplot_kw={"polar": True}, gridspec_kw={"bottom": 0.07})
    x, y, z = poses.directions.T
    azimuth, radius = np.arctan2(y, x), np.sqrt(np.maximum(1 - np.abs(z), 0.0))
    far = z > 0.01 if poses.up else z < -0.01
    for axes, shown, up in zip(halves, (~far, far), (poses.up, not poses.up), strict=True):
        _mark(axes, azimuth, np.where(shown, radius, np.nan), poses)
        axes.set_title(f"Sensor's z axis {'up' if up else 'down'}", pad=24)
        axes.set_thetagrids([0, 90, 180, 270], ["+x", "+y", "−x", "−y"])
        axes.set_rgrids(np.sqrt(1 - np.cos(np.radians([30, 60, 90]))), ["30°", "60°", "90°"])
        axes.tick_params(labelcolor="0.5")
        axes.set_ylim(0, 1.03)
        if len(radius) <= MOST_LABELS:
            _label(axes, azimuth[shown], radius[shown], poses.names[shown].tolist())
    figure.legend(*halves[0].get_legend_handles_labels(), loc="lower center")
    return figure


def residuals(poses: Poses) -> Figure:
    """Each channel's residual against the pose's number, its roll and its pitch."""
    assert poses.residuals is not None
    figure = Figure((WIDTH_IN, 7.5))
    margins = {"left": 0.07, "right": 0.99, "bottom": 0.08, "top": 0.99, "wspace": 0.06}
    grid = figure.subplots(6, 3, sharex="col", sharey="row", gridspec_kw=margins)
    roll, pitch = roll_pitch_deg(poses.directions, up=poses.up)
    columns = {"pose": poses.numbers.astype(float), "roll, °": roll, "pitch, °": pitch}
    used = np.abs(poses.residuals[poses.kinds != "left out"])
    limits = np.repeat(1.2 * used.reshape(-1, 2, 3).max(axis=(0, 2), initial=1e-3), 3)
    for row, name, values, limit in zip(grid, _CHANNELS, poses.residuals.T, limits, strict=True):
        row[0].set(ylabel=name, ylim=(-1.1 * limit, 1.1 * limit))
        row[0].yaxis.set_major_locator(MaxNLocator(4, symmetric=True, steps=[1, 2, 5]))
        for axes, x in zip(row, columns.values(), strict=True):
            axes.axhline(0, color="0.5")
            _mark(axes, x, np.clip(values, -limit, limit), poses)
    for axes, label in zip(grid[-1], columns, strict=True):
        axes.set_xlabel(label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 3, 5]))
    if poses.names.tolist() != poses.numbers.astype(str).tolist():
        ticks = slice(None, None, -(-len(poses.names) // MOST_TICKS))
        names = [_short(name, 8) for name in poses.names[ticks]]
        grid[-1, 0].set_xticks(poses.numbers[ticks], names, rotation=45, ha="right")
        grid[-1, 0].set_xlabel("")
    return figure


def motion(windows: Windows) -> Figure:
    """Roll and pitch, force, and torque against time."""
    figure = Figure((WIDTH_IN, 5.5))
    margins = {"left": 0.07, "right": 0.93, "bottom": 0.08, "top": 0.99}
    rows = figure.subplots(3, sharex=True, gridspec_kw=margins)
    angles = roll_pitch_deg(windows.directions, up=bool(windows.directions[0, 2] < 0))
    panels = (
        ("angle, °", ["roll", "pitch"], np.transpose(angles)),
        ("force, N", ["Fx", "Fy", "Fz"], windows.wrench[:, :3]),
        ("torque, mN·m", ["Tx", "Ty", "Tz"], windows.wrench[:, 3:]),
    )
    for axes, (name, labels, values) in zip(rows, panels, strict=True):
        axes.plot(windows.seconds, values, label=labels)
        axes.set_ylabel(name)
        axes.legend(loc="center left", bbox_to_anchor=(1.0, 0.5))
    rows[-1].set_xlabel("time, s")
    return figure


def settling(traces: Sequence[SettlingTrace]) -> Figure:
    """The forces of the `MOST_TRACES` longest waits, less their final values."""
    waits_s = [np.inf if trace.settled_s is None else trace.settled_s for trace in traces]
    longest = np.sort(np.argsort(np.negative(waits_s), kind="stable")[:MOST_TRACES])
    rows = -(-len(longest) // 3)
    height = 1.6 * rows + 0.25
    figure = Figure((WIDTH_IN, height))
    figure.subplots_adjust(0.06, 0.3 / height, 0.99, 1 - 0.5 / height, wspace=0.22, hspace=0.55)
    for place, trace in enumerate((traces[i] for i in longest), start=1):
        axes = figure.add_subplot(rows, 3, place)
        usable = np.isfinite(trace.t) & (np.abs(trace.wrench) < 1e12).all(axis=1)
        t, force = trace.t[usable], trace.wrench[usable, :3]
        if len(t):
            force = force - force[-max(1, len(t) // 10) :].mean(axis=0)
        for name, values in zip("xyz", force.T, strict=True):
            axes.plot(t, values, label=f"F{name}")
        result = "never settled"
        if trace.settled_s is not None:
            axes.axvline(trace.settled_s, color="k", linestyle="--")
            result = f"{trace.settled_s:.2f} s"
        axes.set_title(f"{_short(trace.label, 28)}: {result}")
        axes.locator_params(nbins=4)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="upper center", ncols=3)
    return figure


def _mark(axes: Axes, x: Floats, y: Floats, poses: Poses) -> None:
    """The kinds of pose differ in shape as well as in colour."""
    for kind, marker in _MARKERS.items():
        if (rows := poses.kinds == kind).any():
            axes.plot(x[rows], y[rows], marker, label=kind)


def _label(axes: Axes, azimuth: Floats, radius: Floats, names: Sequence[str]) -> None:
    """Poses that nearly coincide share one label."""
    points = radius * np.exp(1j * azimuth)
    groups: dict[int, list[str]] = {}
    for point, name in zip(points, names, strict=True):
        first = int(np.argmax(np.abs(points - point) < 0.07))
        groups.setdefault(first, []).append(name)
    for first, group in groups.items():
        text, place = _short(", ".join(group), 18), (azimuth[first], radius[first])
        axes.annotate(text, place, (4, 3), textcoords="offset points", annotation_clip=False)


def _short(text: str, width: int) -> str:
    return printable(text if len(text) <= width else text[: width - 1] + "…")


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return "<svg" + text.getvalue().partition("<svg")[2]
