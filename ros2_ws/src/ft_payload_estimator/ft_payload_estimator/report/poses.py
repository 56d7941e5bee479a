"""The report's figures of the poses: on a sphere, and their residuals."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import pose_means
from ft_payload_estimator.model import (
    Affine,
    Calibration,
    Conventions,
    Samples,
    roll_pitch_deg,
    unit,
)
from ft_payload_estimator.report.markup import Markup, tag
from ft_payload_estimator.report.plot import Plot, figure, marker, round_up, ticks

MOST_POSES = 300
_MOST_LABELS = 40
_AXES = ("Fx, N", "Fy, N", "Fz, N", "Tx, mN·m", "Ty, mN·m", "Tz, mN·m")
_KINDS = {"fitted": "fitted", "validation": "validation", "left-out": "left out"}


@dataclass(frozen=True, eq=False)
class Poses:
    """The poses that are drawn, of ``total``. Residuals are in N and mN·m."""

    total: int
    numbers: Floats
    kinds: list[str]
    directions: Floats
    residuals: Floats | None

    @classmethod
    def of(cls, samples: Samples, calibration: Calibration | None) -> "Poses":
        """Raises InputError if the samples hold no pose."""
        means = pose_means(samples)
        assert means.pose is not None
        listed = calibration.diagnostics.get("left_out") if calibration else None
        left_out = np.isin(means.pose, listed or [])
        rows = np.union1d(
            np.linspace(0, len(means) - 1, MOST_POSES).round().astype(int),
            np.flatnonzero(left_out)[:MOST_POSES],
        )
        shown = means[rows]
        kinds = np.full(len(rows), "fitted", object)
        if shown.validation is not None:
            kinds[shown.validation] = "validation"
        kinds[left_out[rows]] = "left-out"
        frames = Affine.of(calibration.conventions if calibration else Conventions())
        residuals = None
        if calibration:
            external = calibration.compensate(shown.wrench, shown.orientation)
            residuals = np.nan_to_num(external * np.repeat([1.0, 1e3], 3))
        directions = unit(frames.gravity(shown.orientation))
        return cls(len(means), means.pose[rows].astype(float), list(kinds), directions, residuals)

    @property
    def up(self) -> bool:
        """Do the poses lie around a reference with the sensor's z axis up?"""
        return bool(self.directions[:, 2].mean() < -0.1)


def legend(poses: Poses) -> Markup:
    """The kinds of marker in use."""
    items = [
        tag("span", figure(text, (12, 12), [marker(6.0, 6.0, kind, text)]), text)
        for kind, text in _KINDS.items()
        if kind in poses.kinds
    ]
    if poses.total > len(poses.kinds):
        items.append(tag("span", f"{len(poses.kinds)} of {poses.total} poses are drawn"))
    return tag("p", *items, class_="legend")


def sphere(poses: Poses) -> Markup:
    """Both halves of the sphere of gravity's directions."""
    halves = [_half(poses, up) for up in (poses.up, not poses.up)]
    return tag("div", *halves, class_="spheres")


def residuals(poses: Poses) -> Markup:
    """Each axis against the pose's number, its roll and its pitch."""
    assert poses.residuals is not None
    roll, pitch = roll_pitch_deg(poses.directions, up=poses.up)
    across = {"pose": poses.numbers, "roll, °": roll, "pitch, °": pitch}
    used = poses.residuals[[kind != "left-out" for kind in poses.kinds]]
    largest = np.abs(used).reshape(-1, 2, 3).max(axis=(0, 2), initial=1e-3)
    plots = []
    for axis, (name, values) in enumerate(zip(_AXES, poses.residuals.T, strict=True)):
        tips = [f"pose {n:.0f}: {v:.3g}" for n, v in zip(poses.numbers, values, strict=True)]
        for label, x in across.items():
            if label == "pose":
                x_range = (float(x.min()), float(x.max()))
                x_ticks = ticks(*x_range, 1.0)
            else:
                reach = next(r for r in (30, 60, 90, 180) if r + 1 >= np.abs(x).max())
                x_range, x_ticks = (-reach, reach), [reach * i / 2 for i in range(-2, 3)]
            limit = round_up(largest[axis // 3])
            plot = Plot(f"{name} against {label}", x_range, limit, x_ticks=x_ticks)
            plot.points(x, values, poses.kinds, tips)
            plots.append(plot.svg())
    return tag("div", *plots, class_="plots")


def _half(poses: Poses, up: bool) -> Markup:
    """An equal-area view along the sensor's z axis, so that even spacing looks even."""
    x0, y0, radius = 170.0, 178.0, 135.0
    title = f"Sensor's z axis {'up' if up else 'down'}"
    parts = [tag("text", title, x=x0, y=14, class_="title middle")]
    for tilt in (90, 60, 30):
        r = float(radius * np.sqrt(1 - np.cos(np.radians(tilt))))
        parts.append(tag("circle", cx=x0, cy=y0, r=r, class_="globe" if tilt == 90 else "grid"))
        parts.append(tag("text", f"{tilt}°", x=x0 - 0.38 * r + 2, y=y0 + 0.92 * r - 4))
    parts.append(tag("line", x1=x0 - radius, x2=x0 + radius, y1=y0, y2=y0, class_="grid"))
    parts.append(tag("line", x1=x0, x2=x0, y1=y0 - radius, y2=y0 + radius, class_="grid"))
    parts.append(tag("text", "+x", x=x0 + radius + 7, y=y0 + 13))
    parts.append(tag("text", "+y", x=x0 - 16, y=y0 - radius - 7))
    labels: dict[tuple[float, float], list[str]] = {}
    rows = zip(poses.directions.tolist(), poses.numbers, poses.kinds, strict=True)
    for (x, y, z), number, kind in rows:
        if (z > 0.01 if poses.up else z < -0.01) == (up == poses.up):  # the rim goes to the first
            continue
        scale = radius / (1 + abs(z)) ** 0.5
        at = (x0 + scale * x, y0 - scale * y)
        parts.append(marker(*at, kind, f"pose {number:.0f}"))
        if len(poses.kinds) <= _MOST_LABELS:
            at = next((p for p in labels if abs(p[0] - at[0]) + abs(p[1] - at[1]) < 12), at)
            labels.setdefault(at, []).append(f"{number:.0f}")
    for (x, y), numbers in labels.items():
        text = ", ".join(numbers[:4] + ["…"] * (len(numbers) > 4))
        left = x > x0 + radius / 2 and len(numbers) > 1
        side, kind = (-5, "pose end") if left else (5, "pose")
        parts.append(tag("text", text, x=x + side, y=y - 5, class_=kind))
    return figure(title, (340, 325), parts)
