"""Pose means after the conventions: what the model is fitted to."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.model import Affine, Conventions, Samples, rigid_load

_TYPICAL_POSE_S = 5.0
_LONGEST_GAP = 10.0  # typical gaps; a longer one may be a jump of the clock


@dataclass(frozen=True, eq=False)
class PoseReadings:
    """One row a pose, along the sensor's axes.

    Attributes:
        wrench: (n, 6), with the payload that a compensated sensor subtracts added back.
        gravity: (n, 3) m/s².
        sensor_R_base: (n, 3, 3), or None if only gravity was given.
        seconds: (n,) rising from 0.
    """

    wrench: Floats
    gravity: Floats
    sensor_R_base: Floats | None
    gravity_base: Floats
    seconds: Floats

    @classmethod
    def of(cls, poses: Samples, conventions: Conventions, options: FitOptions) -> "PoseReadings":
        """Apply ``conventions``, and the preset payload of ``options``."""
        frames, orientation = Affine.of(conventions), poses.orientation
        gravity = frames.gravity(orientation)
        wrench = frames.sensor_wrench(poses.wrench, orientation) + gravity @ preset_load(options).T
        sensor_R_base = None
        if orientation.shape[1] == 4:
            sensor_R_base = frames.to_sensor(orientation[:, None], np.eye(3)).swapaxes(1, 2)
        return cls(wrench, gravity, sensor_R_base, frames.gravity_base, _seconds(poses))

    def __len__(self) -> int:
        return len(self.wrench)

    @property
    def g(self) -> float:
        """The magnitude of gravity."""
        return float(np.linalg.norm(self.gravity_base))

    @property
    def directions(self) -> Floats:
        """(n, 3) unit gravity."""
        return self.gravity / self.g


def preset_load(options: FitOptions) -> Floats:
    """(6, 3) wrench per m/s² of gravity that a compensated sensor subtracts."""
    mass = options.preset_mass_kg
    return rigid_load(mass, mass * np.array(options.preset_com_m)) / options.wrench_gain


def _seconds(poses: Samples) -> Floats:
    gaps = np.full(len(poses) - 1, _TYPICAL_POSE_S)
    if poses.t is not None and ((stated := np.diff(poses.t)) > 0).any():
        typical = np.median(stated[stated > 0])
        gaps = np.where(stated > 0, np.minimum(stated, _LONGEST_GAP * typical), typical)
    return np.concatenate([[0.0], np.cumsum(gaps)])
