"""The report's figure of how the sensor settled after each move."""

from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.report.markup import Markup, tag
from ft_payload_estimator.report.plot import Plot, round_up
from ft_payload_estimator.signals import SettlingTrace

MOST_TRACES = 60


def settling(traces: Sequence[SettlingTrace]) -> Markup:
    """The three forces of each wait, less their final values."""
    plots = [_plot(trace) for trace in traces[:MOST_TRACES]]
    if len(traces) > MOST_TRACES:
        plots.append(tag("p", f"The first {MOST_TRACES} of {len(traces)} are drawn."))
    return tag("div", *plots, class_="plots")


def _plot(trace: SettlingTrace) -> Markup:
    usable = np.isfinite(trace.t) & (np.abs(trace.wrench.reshape(-1, 6)) < 1e12).all(axis=1)
    t, force = trace.t[usable], trace.wrench.reshape(-1, 6)[usable, :3]
    if len(t):
        force = force - force[-max(1, len(t) // 10) :].mean(axis=0)
    result = "never settled" if trace.settled_s is None else f"{trace.settled_s:.2f} s"
    x_range = (float(t.min(initial=0.0)), float(t.max(initial=trace.settled_s or 0.0)))
    plot = Plot(f"{trace.label}: {result}", x_range, round_up(np.abs(force).max(initial=1e-3)))
    for axis, values in zip("xyz", force.T, strict=True):
        plot.line(t, values, f"trace {axis}")
    if trace.settled_s is not None:
        plot.rule(trace.settled_s, "settled")
    return plot.svg()
