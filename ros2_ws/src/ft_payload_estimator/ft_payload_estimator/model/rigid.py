"""The rigid model at rest, along the sensor's axes, in SI units::

    force  = m g + b_f
    torque = h × g + b_τ

g is gravity, m the tool's mass, h = m r its first moment about the sensor's origin, and b the bias.
"""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model.angles import skew

_IDENTITY = np.eye(3)


def rigid_load(mass_kg: float, moment_kgm: Floats) -> Floats:
    """The (6, 3) matrix [m I; h×] that maps gravity in the sensor frame to a tool's wrench."""
    return np.concatenate([mass_kg * _IDENTITY, skew(moment_kgm)])


RIGID_LOADS = np.array([rigid_load(row[0], row[1:]) for row in np.eye(4)])


@dataclass(frozen=True, eq=False)
class Rigid:
    """A mass in kg, its first moment (3,) in kg·m, and the bias (6,)."""

    mass: float
    moment: Floats
    bias: Floats

    @property
    def load(self) -> Floats:
        """(6, 3) wrench per m/s² of gravity."""
        return rigid_load(self.mass, self.moment)

    @property
    def values(self) -> Floats:
        """All ten, in the order of `rigid_design`."""
        return np.concatenate([[self.mass], self.moment, self.bias])

    def wrench(self, gravity: Floats) -> Floats:
        """(n, 6) readings for gravity (n, 3) in the sensor frame."""
        return gravity @ self.load.T + self.bias


def fit_rigid(gravity: Floats, wrench: Floats) -> Rigid:
    """Least squares for (n, 6) wrenches at (n, 3) gravity vectors. What they leave open is zero.

    With d = g − ḡ and C = Σ d dᵀ, the normal equations are m tr C = Σ d · f and
    (tr C · I − C) h = Σ d × τ.
    """
    mean = gravity.mean(axis=0)
    centred = gravity - mean
    scatter, cross = centred.T @ centred, centred.T @ wrench
    spread, jitter = np.trace(scatter), 1e-6 * len(gravity) * float(gravity[0] @ gravity[0])
    mass = np.trace(cross[:, :3]) / spread if spread > jitter else 0.0
    twist = cross[:, 3:] - cross[:, 3:].T
    values, axes = np.linalg.eigh(spread * np.eye(3) - scatter)
    known = values > jitter
    along = axes[:, known].T @ np.array([twist[1, 2], twist[2, 0], twist[0, 1]]) / values[known]
    moment = axes[:, known] @ along
    return Rigid(float(mass), moment, wrench.mean(axis=0) - rigid_load(mass, moment) @ mean)


def rms(residuals: Floats) -> tuple[float, float]:
    """The RMS per axis of force and of torque in (n, 6) residuals."""
    force, torque = np.sqrt(np.square(residuals).reshape(-1, 2, 3).mean(axis=(0, 2)))
    return float(force), float(torque)


def rigid_design(gravity: Floats) -> Floats:
    """(n, 6, 10) how the readings depend on mass, first moment and bias."""
    bias = np.broadcast_to(np.eye(6), (len(gravity), 6, 6))
    return np.concatenate([(RIGID_LOADS @ gravity.T).T, bias], axis=2)


def lengths(wrenches: Floats) -> Floats:
    """(n, 2) the lengths of the force and of the torque."""
    return np.asarray(np.linalg.norm(wrenches.reshape(-1, 2, 3), axis=2))


def weights(mass: float, moment: Floats, gravity: float) -> Floats:
    """(2,) a tool's weight in N, and its largest torque in N·m, with a lever of 3 cm at least."""
    lever = max(float(np.linalg.norm(moment)), 0.03 * abs(mass))
    return np.array([gravity * abs(mass), gravity * lever])


def clearly_negative(mass_kg: float, width_kg: float) -> bool:
    """Is a mass below zero by twice its interval, and by more than a few grams?"""
    return mass_kg < -2.0 * width_kg - 0.005
