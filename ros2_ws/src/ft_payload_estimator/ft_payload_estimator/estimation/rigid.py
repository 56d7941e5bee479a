"""The rigid model by least squares, in closed form."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.affine import rigid_load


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

    def wrench(self, gravity: Floats) -> Floats:
        """(n, 6) readings for gravity (n, 3) in the sensor frame."""
        return gravity @ self.load.T + self.bias


def fit_rigid(gravity: Floats, wrench: Floats) -> Rigid:
    """Fit (n, 6) wrenches at (n, 3) gravity vectors. What the poses leave open is zero."""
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
