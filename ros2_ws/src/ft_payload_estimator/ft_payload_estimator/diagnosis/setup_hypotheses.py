"""Set-ups other than the stated one that might explain the data, each from a closed form."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import FitOptions, PoseReadings
from ft_payload_estimator.model import (
    CHANNELS,
    Conventions,
    Samples,
    angle_deg,
    fit_rigid,
    rms,
    unit,
)

LARGE_ROTATION_DEG = 10.0
# Odds against each mistake, as logarithms. They decide only what the data leaves open.
_AGAINST = {
    "reaction_sign": 2.0,
    "mounting_rpy_deg": 3.0,
    "gravity_base": 3.0,
    "inverted_orientation": 4.0,
    "quaternion_order": 4.0,
    "wrench_in_base_frame": 4.0,
    "mirrored_axis": 5.5,
}
_AGAINST_ONE_CHANNEL = 2.0
_AGAINST_ANY = 5.0
_NO_PRESET = FitOptions()


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A set-up, and the rigid fit under it.

    Attributes:
        changes: The conventions that differ from the stated ones, by name.
        misfit: (2,) RMS of force and torque.
    """

    changes: dict[str, Any]
    mass: float
    moment_kgm: float
    misfit: Floats

    @property
    def log_odds_against(self) -> float:
        """Before the data is seen."""
        odds = sum(_AGAINST[name] for name in self.changes) + _AGAINST_ANY * bool(self.changes)
        return odds + _AGAINST_ONE_CHANNEL * (self.changes.get("mirrored_axis") in CHANNELS)


def rpy_deg(matrix: Floats) -> tuple[float, ...]:
    """A rotation matrix as a URDF's roll, pitch and yaw, in degrees."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # at a pitch of 90° any of the many answers will do
        return tuple(Rotation.from_matrix(matrix).as_euler("xyz", degrees=True).tolist())


def rotation_deg(matrix: Floats) -> float:
    """The angle of a rotation matrix."""
    return float(np.degrees(np.arccos(np.clip((np.trace(matrix) - 1.0) / 2.0, -1.0, 1.0))))


def hypotheses(poses: Samples, stated: Conventions, options: FitOptions) -> Iterator[Hypothesis]:
    """The stated set-up first, then each mistake and the likelier combinations."""

    def fitted(changes: dict[str, Any], gravity: Floats, wrench: Floats) -> Hypothesis:
        rigid = fit_rigid(gravity, wrench)
        misfit = np.array(rms(wrench - rigid.wrench(gravity)))
        mass, moment = rigid.mass + options.preset_mass_kg, float(np.linalg.norm(rigid.moment))
        return Hypothesis(changes, mass, moment, misfit)

    for reading in _orientation_readings(poses, stated):
        conventions = replace(stated, **reading)
        readings = PoseReadings.of(poses, conventions, _NO_PRESET)
        for sign, negated in ((1.0, {}), (-1.0, {"reaction_sign": not stated.reaction_sign})):
            wrench = sign * readings.wrench
            yield fitted(reading | negated, readings.gravity, wrench)
            # The difference that a compensated sensor sees may be negative.
            for side in (1.0, -1.0) if options.preset_mass_kg else (1.0,):
                for rotated, gravity in _rotations(readings, side * wrench[:, :3], conventions):
                    # The other sign with the opposite gravity is the same model, and simpler.
                    down = rotated.get("gravity_base", stated.gravity_base)
                    if sign > 0 or np.dot(down, stated.gravity_base) > 0:
                        yield fitted(reading | negated | rotated, gravity, wrench)
    for axis in ("", "x", "y", "z", *CHANNELS):
        if axis != stated.mirrored_axis:
            readings = PoseReadings.of(poses, replace(stated, mirrored_axis=axis), _NO_PRESET)
            yield fitted({"mirrored_axis": axis}, readings.gravity, readings.wrench)


def _orientation_readings(poses: Samples, stated: Conventions) -> list[dict[str, Any]]:
    if poses.orientation.shape[1] == 3:
        return [{}]
    others = {
        "quaternion_order": "wxyz" if stated.quaternion_order == "xyzw" else "xyzw",
        "inverted_orientation": not stated.inverted_orientation,
        "wrench_in_base_frame": not stated.wrench_in_base_frame,
    }
    return [
        {name: value for (name, value), on in zip(others.items(), switches, strict=True) if on}
        for switches in product((False, True), repeat=3)
    ]


def _rotations(
    readings: PoseReadings, force: Floats, conventions: Conventions
) -> Iterator[tuple[dict[str, Any], Floats]]:
    """A large mounting rotation, a large tilt, and both; each with gravity in the sensor frame."""
    force = force - force.mean(axis=0)

    def mounted(rotation: Floats) -> dict[str, Any]:
        return {"mounting_rpy_deg": rpy_deg(conventions.frame_R_sensor @ rotation)}

    # A wrench in the base frame rotates with the mounting, which then has no effect.
    mounting_matters = not conventions.wrench_in_base_frame
    mounting = _nearest_rotation(readings.gravity.T @ force)
    if mounting_matters and rotation_deg(mounting) >= LARGE_ROTATION_DEG:
        yield mounted(mounting), readings.gravity @ mounting
    if (sensor_R_base := readings.sensor_R_base) is None:
        return
    centred = (sensor_R_base - sensor_R_base.mean(axis=0)).reshape(-1, 3)
    inverse = np.linalg.pinv(centred, 1e-6)

    def down(forces: Floats) -> Floats:
        return unit(inverse @ forces.ravel() + 1e-12 * readings.gravity_base) * readings.g

    def is_large(gravity_base: Floats) -> bool:
        return bool(angle_deg(gravity_base, readings.gravity_base) >= LARGE_ROTATION_DEG)

    if is_large(gravity_base := down(force)):
        yield {"gravity_base": gravity_base}, sensor_R_base @ gravity_base
    if not mounting_matters or len(force) < 5:
        return
    # Rotated forces must lie in the span of the orientations: the smallest singular vector.
    spread = np.einsum("ik,nj->nikj", np.eye(3), force).reshape(-1, 9)
    outside = spread - centred @ (inverse @ spread)
    near = np.linalg.eigh(outside.T @ outside)[1][:, 0].reshape(3, 3)
    mounting = _nearest_rotation(near * (-1.0 if np.linalg.det(near) < 0 else 1.0))
    for _ in range(4):
        gravity_base = down(force @ mounting.T)
        mounting = _nearest_rotation((sensor_R_base @ gravity_base).T @ force)
    if is_large(gravity_base) and rotation_deg(mounting) >= LARGE_ROTATION_DEG:
        both = {"gravity_base": gravity_base, **mounted(mounting)}
        yield both, sensor_R_base @ gravity_base @ mounting


def _nearest_rotation(matrix: Floats) -> Floats:
    """For the matrix Σ gᵢ fᵢᵀ, this R maximises Σ gᵢ · R fᵢ: the orthogonal Procrustes problem."""
    left, _, right = np.linalg.svd(matrix)
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return np.asarray(left @ right)
