"""Roll and pitch, quaternions, and the direction of gravity in the sensor frame.

At the reference pose the sensor's z axis points down (``up=False``), so gravity is along +z. A pose
is the reference rotated by roll about its x axis, then by pitch about the new y axis.
"""

import numpy as np
from numpy.typing import ArrayLike

from ft_payload_estimator.arrays import Floats

STANDARD_GRAVITY = 9.80665
GRAVITY_BASE = (0.0, 0.0, -STANDARD_GRAVITY)
_GENERATORS = np.cross(np.eye(3), np.eye(3)[:, None])


def unit(vectors: ArrayLike) -> Floats:
    """Vectors (..., k) scaled to length one."""
    array = np.asarray(vectors, dtype=float)
    return np.asarray(array / np.sqrt(np.einsum("...i,...i", array, array))[..., None])


def direction(roll_deg: ArrayLike, pitch_deg: ArrayLike, *, up: bool = False) -> Floats:
    """The unit direction (..., 3) of gravity in the sensor frame at a pose."""
    roll, pitch = np.broadcast_arrays(np.radians(roll_deg), np.radians(pitch_deg))
    down = np.stack([-np.cos(roll) * np.sin(pitch), np.sin(roll), np.cos(roll) * np.cos(pitch)], -1)
    return -down if up else down


def roll_pitch_deg(directions: ArrayLike, *, up: bool = False) -> tuple[Floats, Floats]:
    """The inverse of `direction`: roll within ±90° and pitch within ±180°."""
    x, y, z = np.moveaxis(unit(directions) * (-1.0 if up else 1.0), -1, 0)
    return np.degrees(np.arctan2(y, np.hypot(x, z))) + 0.0, np.degrees(np.arctan2(0.0 - x, z))


def tilt_deg(directions: ArrayLike, *, up: bool = False) -> Floats:
    """How far each direction is from that of the reference pose."""
    return angle_deg(directions, direction(0.0, 0.0, up=up))


def angle_deg(first: ArrayLike, second: ArrayLike) -> Floats:
    """The angles between vectors (..., 3), which broadcast."""
    a, b = unit(first), unit(second)
    return np.asarray(
        np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))
    )


def rotate(quaternions: Floats, vectors: Floats, *, back: bool = False) -> Floats:
    """``R·v``, or ``Rᵀ·v`` with ``back``, for ``xyzw`` quaternions of any length. Broadcasts.

    For q = (u, w), R·v = v + w·t + u × t with t = 2 u × v / |q|².
    """
    single = quaternions.ndim == vectors.ndim == 1  # as at each tick of a loop; scalars are faster
    x, y, z, w = quaternions if single else (quaternions[..., i] for i in range(4))
    a, b, c = vectors if single else (vectors[..., i] for i in range(3))
    if back:
        w = -w
    scale = 2.0 / (x * x + y * y + z * z + w * w)
    p, q, r = scale * (y * c - z * b), scale * (z * a - x * c), scale * (x * b - y * a)
    rotated = a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p
    return np.array(rotated) if single else np.stack(rotated, axis=-1)


def skew(vectors: Floats) -> Floats:
    """The matrices (..., 3, 3) for which ``skew(a) @ b`` is ``a × b``."""
    return np.asarray(vectors @ _GENERATORS.reshape(3, 9)).reshape(*np.shape(vectors), 3)


def sphere(count: int, max_tilt_deg: float = 180.0, *, up: bool = False) -> Floats:
    """``count`` directions spread evenly within a tilt of the reference: a Fibonacci spiral."""
    index = np.arange(count)
    z = 1.0 - (1.0 - np.cos(np.radians(max_tilt_deg))) * (index + 0.5) / count
    azimuth, radius = index * np.pi * (3.0 - np.sqrt(5.0)), np.sqrt(1.0 - z * z)
    return np.column_stack([radius * np.cos(azimuth), radius * np.sin(azimuth), -z if up else z])
