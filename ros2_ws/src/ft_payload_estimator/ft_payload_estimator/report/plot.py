"""A small SVG plot. Matplotlib would take seconds for the dozens that a report holds."""

import math
from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.report.markup import Markup, tag

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 12, 20, 20


class Plot:
    """Axes from ``x_range`` across and ±``y_limit`` up. A point beyond them sits on the edge."""

    def __init__(
        self,
        title: str,
        x_range: tuple[float, float],
        y_limit: float,
        *,
        size: tuple[int, int] = (320, 124),
        x_ticks: Sequence[float] = (),
    ) -> None:
        low, high = x_range if x_range[1] > x_range[0] else (x_range[0] - 1, x_range[0] + 1)
        margin = 0.03 * (high - low)
        self._x_range, self._y_limit = (low - margin, high + margin), y_limit
        self._title, self._size = title, size
        self._parts = [tag("text", title, x=_LEFT, y=12, class_="title")]
        width, height = size
        for value in (-y_limit, 0.0, y_limit):
            y, kind = float(self._y(value)), "grid" if value else "zero"
            self._parts.append(tag("line", x1=_LEFT, x2=width - _RIGHT, y1=y, y2=y, class_=kind))
            self._parts.append(tag("text", f"{value:g}", x=_LEFT - 5, y=y + 3.5, class_="end"))
        for value in x_ticks or ticks(low, high):
            self.rule(value, "grid")
            x = float(self._x(value))
            self._parts.append(tag("text", f"{value:z.10g}", x=x, y=height - 6, class_="middle"))

    def rule(self, at: float, kind: str) -> None:
        """A vertical line."""
        x, bottom = float(self._x(at)), self._size[1] - _BOTTOM
        self._parts.append(tag("line", x1=x, x2=x, y1=_TOP, y2=bottom, class_=kind))

    def points(self, x: Floats, y: Floats, kinds: Sequence[str], tips: Sequence[str]) -> None:
        """Markers of the given CSS classes, each with a tooltip."""
        places = zip(self._x(x).tolist(), self._y(y).tolist(), kinds, tips, strict=True)
        self._parts += [marker(*place) for place in places]

    def line(self, x: Floats, y: Floats, kind: str) -> None:
        """A curve. A long one keeps the extremes of each pixel, so that ringing stays visible."""
        if len(x) > 2 * (pixels := self._size[0] - _LEFT - _RIGHT):
            starts = np.linspace(0, len(x), pixels, endpoint=False).astype(int)
            y = np.column_stack([np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)])
            x, y = np.repeat(x[starts], 2), y.ravel()
        pairs = zip(self._x(x).tolist(), self._y(y).tolist(), strict=True)
        points = " ".join(f"{a:.1f},{b:.1f}" for a, b in pairs)
        self._parts.append(tag("polyline", points=points, class_=kind))

    def svg(self) -> Markup:
        """The finished plot."""
        return figure(self._title, self._size, self._parts)

    def _x(self, value: float | Floats) -> Floats:
        return np.asarray(np.interp(value, self._x_range, (_LEFT, self._size[0] - _RIGHT)))

    def _y(self, value: float | Floats) -> Floats:
        limits = (-self._y_limit, self._y_limit)
        return np.asarray(np.interp(value, limits, (self._size[1] - _BOTTOM, _TOP)))


def figure(title: str, size: tuple[int, int], parts: Sequence[Markup]) -> Markup:
    """An inline SVG that scales with its column."""
    return tag("svg", *parts, viewBox=f"0 0 {size[0]} {size[1]}", role="img", aria_label=title)


def marker(x: float, y: float, kind: str, tip: str) -> Markup:
    """A pose. Its kinds differ in shape as well as colour."""
    if kind == "fitted":
        return tag("circle", tag("title", tip), cx=x, cy=y, r=3, class_=kind)
    shape = "m-4.5 0l4.5 -4.5 4.5 4.5 -4.5 4.5z" if kind == "validation" else "m-4 -4l8 8m0 -8l-8 8"
    return tag("path", tag("title", tip), d=f"M{x:.1f} {y:.1f}{shape}", class_=kind)


def round_up(value: float, steps: Sequence[float] = (1, 1.5, 2, 3, 5, 8, 10)) -> float:
    """The next round number."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in steps if step * power >= value * (1 - 1e-9))


def ticks(low: float, high: float, least_step: float = 0.0) -> list[float]:
    """A few round values within a range."""
    step = round_up(max((high - low) / 6, least_step, 1e-9), (1, 2, 5, 10))
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
