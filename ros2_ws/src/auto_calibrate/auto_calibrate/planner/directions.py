"""Poses as points on a sphere.

The reference pose has its z axis vertical. A *direction* is that vertical in the sensor frame:
gravity's direction for the reference ``down``, its opposite for ``up``. So the reference is always
(0, 0, 1). *Angles* are (..., 2) roll and pitch in degrees.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from auto_calibrate.planner.options import TourOptions
from auto_calibrate.poses import SAME_DEG, Pose, directions
from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import roll_pitch_deg, sphere, tilt_deg

ROUNDING_DEG = 0.1  # by how much rounded angles may pass a limit


def rotations(angles: ArrayLike, yaw_deg: ArrayLike = 0.0) -> Floats:
    """(n, 3, 3) reference_R_sensor = Rz(yaw) Rx(roll) Ry(pitch)."""
    angles = np.reshape(angles, (-1, 2))
    euler = np.column_stack([np.broadcast_to(yaw_deg, len(angles)), angles])
    return np.asarray(Rotation.from_euler("ZXY", euler, degrees=True).as_matrix())


def within(angles: Floats, options: TourOptions, slack_deg: float = 1e-6) -> Bools:
    """Which of the (n, 2) angles keep to the limits of tilt, roll and pitch."""
    low, high = _box(options)
    inside = ((angles >= low - slack_deg) & (angles <= high + slack_deg)).all(axis=1)
    return np.asarray(inside & (tilt_deg(directions(angles)) <= options.max_tilt_deg + slack_deg))


def within_limits(unit: Floats, options: TourOptions, slack_deg: float) -> Bools:
    """Which of the (n, 3) directions keep to the tilt limit, and within a slack to the others."""
    inside = within(_spelt(unit, options), options, slack_deg)
    return np.asarray(inside & (tilt_deg(unit) <= options.max_tilt_deg))


def require_within(pose: Pose, angles: Floats, options: TourOptions) -> None:
    """Raise InputError if a user's pose, which has these (2,) angles, is beyond a limit."""
    if not within(angles[None], options, ROUNDING_DEG)[0]:
        tilt = tilt_deg(directions(angles))[0]
        problem = "is outside roll_limits_deg or pitch_limits_deg"
        if tilt > options.max_tilt_deg + ROUNDING_DEG:
            problem = f"tilts {tilt:.1f}°, beyond max_tilt_deg ({options.max_tilt_deg:g})"
        advice = "Change the pose, or raise the limit if the tool and its cables allow it."
        raise InputError(f"the pose {pose.label} {problem}", where=pose.where, advice=advice)


def candidates(options: TourOptions, rings: int, spokes: int) -> Floats:
    """Angles to choose from, the reference first: rings about it, pressed into the limits.

    Good designs lie on the boundary, so the boundary is where these are exact. The outermost
    ring has ``spokes`` poses, or more where it is beyond the equator.
    """
    rng = np.random.default_rng(options.pose_seed)
    low, high = _box(options)
    corner = np.maximum(-low, high)
    widest = options.max_tilt_deg
    if corner.max() < 90.0:
        widest = min(widest, float(tilt_deg(directions(corner))[0]))
    points, radius = [], max(np.sin(np.radians(min(widest, 90))), 1e-9)
    for tilt in np.radians(np.linspace(widest, 0.0, rings, endpoint=False)):
        count = max(1, round(spokes * np.sin(tilt) / radius))
        azimuth = 2 * np.pi * (np.arange(count) + rng.random()) / count
        flat = np.sin(tilt) * np.column_stack([np.cos(azimuth), np.sin(azimuth)])
        points.append(np.column_stack([flat, np.full(count, np.cos(tilt))]))
    pressed = np.clip(_spelt(np.concatenate(points), options), low, high)
    angles = np.vstack([np.zeros(2), _rounded(pressed, options)])
    angles = angles[within(angles, options)]
    unit = directions(angles)
    near = np.tril(unit @ unit.T > np.cos(np.radians(2.1 * SAME_DEG)), -1)
    kept = np.ones(len(angles), dtype=bool)
    for index in np.flatnonzero(near.any(axis=1)):
        kept[index] = not (near[index] & kept).any()
    return np.asarray(angles[kept])


def region(options: TourOptions, count: int = 400) -> Floats:
    """Angles spread evenly by area within the limits: where the calibration is to be used."""
    angles = _spelt(sphere(count, options.max_tilt_deg), options)
    inside = within(angles, options)
    return np.asarray(angles[inside] if inside.sum() >= 30 else np.clip(angles, *_box(options)))


def _box(options: TourOptions) -> Floats:
    return np.column_stack([options.roll_limits_deg, options.pitch_limits_deg])


def _spelt(unit: Floats, options: TourOptions) -> Floats:
    """Of the two pairs of angles that give each direction, the one nearer the limits."""
    usual = np.column_stack(roll_pitch_deg(unit))
    other = (np.array([180.0, 180.0]) + usual * [-1, 1] + 180.0) % 360.0 - 180.0
    excess = [np.abs(np.clip(a, *_box(options)) - a).sum(axis=1) for a in (usual, other)]
    return np.where((excess[1] < excess[0])[:, None], other, usual)


def _rounded(angles: Floats, options: TourOptions) -> Floats:
    """To a tenth of a degree: the nearest values that keep to the limits."""
    steps = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    around = (np.floor(angles * 10.0)[:, None] + steps) / 10.0 + 0.0
    outside = ~within(around.reshape(-1, 2), options).reshape(-1, 4)
    nearest = (np.abs(around - angles[:, None]).sum(axis=2) + outside).argmin(axis=1)
    return np.asarray(around[np.arange(len(angles)), nearest])
