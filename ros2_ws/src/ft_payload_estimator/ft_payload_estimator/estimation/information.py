"""What a set of poses can tell about the rigid model.

Every function takes unit gravity directions in the sensor frame, (n, 3). With the biases free, all
that matters is their scatter matrix C = Σ (u − ū)(u − ū)ᵀ: the information is g²·tr C on the mass,
and g²·(tr C·I − C) on the first moment.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import STANDARD_GRAVITY, direction, rigid_design, sphere

REQUIRED_RANK = 10
# Typical differences between a real sensor's poses, which no averaging removes.
FORCE_SCATTER_N = 0.07
TORQUE_SCATTER_NM = 0.0015
_SAME_DIRECTION = np.radians(0.1)  # RMS spread that is an arm's jitter, not another pose


def _scatter(directions: Floats) -> Floats:
    centred = directions - directions.mean(axis=-2, keepdims=True)
    return np.asarray(centred.swapaxes(-1, -2) @ centred)


def moment_information(directions: Floats) -> Floats:
    """tr C·I − C, (..., 3, 3)."""
    c = _scatter(directions)
    return np.asarray(np.trace(c, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - c)


def rank(directions: Floats) -> int:
    """The design matrix's rank: 6 from one direction, 9 from two, and 10 from three or more."""
    if not len(directions):
        return 0
    spread = np.linalg.eigvalsh(_scatter(directions)) / len(directions)
    return (6, 9, 10, 10)[int((spread > _SAME_DIRECTION**2).sum())]


def condition_number(directions: Floats, gravity: float = STANDARD_GRAVITY) -> float:
    """That of the design matrix in SI units; infinite below full rank."""
    if rank(directions) < REQUIRED_RANK:
        return float("inf")
    return float(np.linalg.cond(rigid_design(gravity * directions).reshape(-1, 10)))


def d_criterion(directions: Floats) -> Floats:
    """The fourth root of the information's determinant, for sets of directions (..., n, 3)."""
    moment = moment_information(directions)
    determinant = np.trace(moment, axis1=-2, axis2=-1) / 2 * np.linalg.det(moment)
    return np.asarray(np.maximum(determinant, 0.0) ** 0.25)


@lru_cache(maxsize=256)
def best_d_criterion(count: int, max_tilt_deg: float) -> float:
    """The largest `d_criterion` of ``count`` poses within a tilt, one of them the reference."""
    from scipy.optimize import minimize  # slow to import, and a fit does not need it

    limit = np.radians(min(max_tilt_deg, 180.0))

    def poses(angles: Floats) -> Floats:
        tilt, azimuth = np.split(angles, 2, axis=-1)
        free = np.stack(
            [np.sin(tilt) * np.cos(azimuth), np.sin(tilt) * np.sin(azimuth), np.cos(tilt)], -1
        )
        return np.concatenate([np.broadcast_to([0.0, 0.0, 1.0], free[..., :1, :].shape), free], -2)

    def loss(angles: Floats) -> tuple[float, Floats]:
        steps = np.vstack([np.zeros(len(angles)), 1e-7 * np.eye(len(angles))])
        values = -np.log(d_criterion(poses(angles + steps)) + 1e-300)
        return float(values[0]), (values[1:] - values[0]) / 1e-7

    def ring(size: int, tilt: float) -> Floats:
        azimuths = 2 * np.pi * np.arange(count - 1) / size
        return np.concatenate([np.where(np.arange(count - 1) < size, tilt, 0.0), azimuths])

    # The optimum is one ring with the other poses at the reference, or close to that.
    rings = [ring(size, t) for size in range(2, count) for t in (limit, min(limit, 1.9), limit / 2)]
    start = max(rings, key=lambda angles: float(d_criterion(poses(angles))))
    nudge = np.random.default_rng(0).normal(0.0, 0.1, len(start))
    bounds = [(0.0, limit)] * (count - 1) + [(None, None)] * (count - 1)
    polished = minimize(loss, start + nudge, jac=True, bounds=bounds, method="L-BFGS-B")
    return float(max(np.exp(-polished.fun), d_criterion(poses(start))))


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Half-widths of 95% intervals from scatter alone, infinite below full rank."""

    mass_kg: float
    com_m: Floats  # (3,)


def expected_accuracy(
    directions: Floats,
    mass_kg: float = 1.0,
    force_scatter_N: float = FORCE_SCATTER_N,
    torque_scatter_Nm: float = TORQUE_SCATTER_NM,
) -> Accuracy:
    """±1.96 σ of a rigid fit to a tool of ``mass_kg``, with σ² = scatter² / information."""
    if rank(directions) < REQUIRED_RANK:
        return Accuracy(float("inf"), np.full(3, np.inf))
    information = STANDARD_GRAVITY**2 * moment_information(directions)
    moment = 1.96 * torque_scatter_Nm * np.sqrt(np.diag(np.linalg.inv(information)))
    mass = 1.96 * force_scatter_N / np.sqrt(np.trace(information) / 2)
    return Accuracy(float(mass), moment / max(abs(mass_kg), 1e-9))


def weakest_direction(directions: Floats) -> Floats:
    """The unit vector in the sensor frame along which the centre of mass is least certain."""
    axis = np.linalg.eigh(moment_information(directions))[1][:, 0]
    return np.asarray(axis * np.sign(axis[np.abs(axis).argmax()]))


def best_next_direction(
    directions: Floats, max_tilt_deg: float = 90.0, *, up: bool = False
) -> Floats:
    """The direction within a tilt of the reference that would add most to the information."""
    if not len(directions):
        return direction(0.0, 0.0, up=up)
    offered = sphere(2000, max_tilt_deg, up=up)
    count = len(directions)
    step = (offered - directions.mean(axis=0)) * np.sqrt(count / (count + 1))
    # The ridge stands for a little prior knowledge, which ranks poses below full rank too.
    c = _scatter(directions) + 1e-3 * np.eye(3) + step[:, :, None] * step[:, None, :]
    trace = np.trace(c, axis1=1, axis2=2)
    return np.asarray(
        offered[np.argmax(trace * np.linalg.det(trace[:, None, None] * np.eye(3) - c))]
    )
