"""Set-ups other than the stated one that might explain the data, each from a closed form."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.payload import LONGEST_LEVER_M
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
    "wrench_base_rpy_deg": 2.0,
}
_AGAINST_ONE_CHANNEL = 2.0
_AGAINST_ANY = 5.0
_NO_PRESET = FitOptions()


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A set-up, and the rigid fit under it.

    Attributes:
        changes: The conventions that differ from the stated ones, by name.
        moment_kgm: (3,) the first moment.
        misfit: (2,) RMS of force and torque.
    """

    changes: dict[str, Any]
    mass: float
    moment_kgm: Floats
    misfit: Floats

    @property
    def is_possible(self) -> bool:
        """A mass near zero fits a constant force under any set-up, but it cannot make a torque."""
        return bool(self.mass * LONGEST_LEVER_M > np.linalg.norm(self.moment_kgm))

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
        return Hypothesis(changes, rigid.mass + options.preset_mass_kg, rigid.moment, misfit)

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
    if poses.angles is not None and stated.quaternion_order == "xyzw":
        del others["quaternion_order"]
    if any(stated.wrench_base_rpy_deg):
        del others["wrench_in_base_frame"]
    readings = [
        {name: value for (name, value), on in zip(others.items(), switches, strict=True) if on}
        for switches in product((False, True), repeat=len(others))
    ]
    in_base = {} if stated.wrench_in_base_frame else {"wrench_in_base_frame": True}
    yaws = _wrench_base_yaws(poses, replace(stated, wrench_in_base_frame=True))
    return readings + [in_base | {"wrench_base_rpy_deg": (0.0, 0.0, yaw)} for yaw in yaws]


def _wrench_base_yaws(poses: Samples, conventions: Conventions) -> Iterator[float]:
    """Rotations about z from the wrench's base frame to the orientation's that may fit, in degrees.

    The readings are linear in (cos, sin, 1) of the yaw, and so are the rigid fit's residuals.
    """
    if any(conventions.wrench_base_rpy_deg):
        return
    residuals = []
    for yaw in (0.0, 90.0, 180.0):
        rotated = replace(conventions, wrench_base_rpy_deg=(0.0, 0.0, yaw))
        readings = PoseReadings.of(poses, rotated, _NO_PRESET)
        rigid = fit_rigid(readings.gravity, readings.wrench)
        residuals.append((readings.wrench - rigid.wrench(readings.gravity)).reshape(-1, 2, 3))
    fixed = (residuals[0] + residuals[2]) / 2
    parts = np.array([residuals[0] - fixed, residuals[1] - fixed, fixed])
    yaws = np.arange(-179.0, 181.0)
    mix = np.array([np.cos(np.radians(yaws)), np.sin(np.radians(yaws)), np.ones(len(yaws))])
    squares = np.einsum("ay,abk,by->yk", mix, np.einsum("ankc,bnkc->abk", parts, parts), mix)
    best = float(yaws[np.log(np.maximum(squares, 1e-12)).sum(axis=1).argmin()])
    quarter = 90.0 * round(best / 90.0)
    best = quarter if abs(best - quarter) <= 2 else best
    # Without a bias, a half turn more only reverses the centre of mass, and fits as well.
    for yaw in (best, best + 180.0):
        if abs(yaw := 180.0 - (180.0 - yaw) % 360.0) >= LARGE_ROTATION_DEG:
            yield yaw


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
