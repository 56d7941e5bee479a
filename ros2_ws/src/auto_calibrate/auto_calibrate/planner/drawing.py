"""A picture of a pose set."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from auto_calibrate.poses import PoseSet, angles_of, directions
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import tilt_deg

SUFFIXES = (".png", ".svg", ".pdf")


def draw(pose_set: PoseSet, max_tilt_deg: float, path: Path) -> None:
    """Save the sphere of gravity directions, flattened about the reference: radius is tilt."""
    if path.suffix.lower() not in SUFFIXES:
        advice = f"End its name in one of {', '.join(SUFFIXES)}."
        raise InputError("is no kind of picture that can be drawn", where=str(path), advice=advice)
    figure = Figure(figsize=(6.0, 6.4), layout="constrained")
    axes = figure.add_subplot(projection="polar")
    around = np.linspace(0.0, 2 * np.pi, 181)
    axes.plot(around, np.full(181, max_tilt_deg), "--", color="0.4", lw=1, label="tilt limit")
    for poses, marker, label in (
        (pose_set.poses, "o", "fit"),
        (pose_set.validation, "^", "validation"),
    ):
        angles = angles_of(poses)
        unit = directions(angles)
        points = np.column_stack([np.arctan2(-unit[:, 0], unit[:, 1]), tilt_deg(unit)])
        axes.plot(*points.T, marker, markersize=8, label=label)
        for (roll, pitch), point in zip(angles, points, strict=True):
            text = f"{round(roll)}, {round(pitch)}"
            axes.annotate(text, point, (0, 7), textcoords="offset points", ha="center", size=8)
    axes.set_xticks(np.radians([0, 90, 180, 270]), ["+roll", "+pitch", "−roll", "−pitch"])
    axes.set_ylim(0.0, 1.25 * max_tilt_deg)
    axes.yaxis.set_major_formatter("{x:g}°")
    axes.tick_params(axis="y", colors="0.5", labelsize=8)
    axes.tick_params(axis="x", pad=8)
    axes.set_title(f"{pose_set.name}: roll, pitch in degrees", parse_math=False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=3, frameon=False)
    figure.savefig(path, dpi=110)
