"""What a move does to the tool."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.planner import Chain
from auto_calibrate.routine.guard.tool_estimate import SHORTEST_LEVER_M
from auto_calibrate.routine.trajectory import Trajectory
from ft_payload_estimator.arrays import Floats

STEP_S = 0.1
_BRISK = 0.2  # of the weight


@dataclass(frozen=True, eq=False)
class Excitation:
    """A move as the sensor feels it, at even steps of time.

    Attributes:
        directions: (n, 3) unit gravity in the sensor frame.
        accelerations: (n, 2) |a| / g and (|α| + |ω|²) / g, for the sensor's acceleration a and its
            angular velocity ω and acceleration α. A tool of weight W whose centre of mass is r
            away adds at most W · (the first + r · the second) to the force.
        tilt_rate: The greatest speed of ``directions``, rad/s.
        neighbours: (3, n, 4, 4) the sensor's pose a step before each step, at it, and after it.
        brisk: Is it a sweep, or is its inertial load too large to be simply allowed for?
    """

    directions: Floats
    accelerations: Floats
    tilt_rate: float
    step_s: float
    neighbours: Floats
    brisk: bool

    @classmethod
    def of(cls, chain: Chain, trajectory: Trajectory, gravity_base: Floats) -> "Excitation":
        """By finite differences along the trajectory."""
        g = float(np.linalg.norm(gravity_base))
        step = min(STEP_S, trajectory.duration_s / 6)
        times = np.arange(-step, trajectory.duration_s + 2 * step, step)
        poses = chain.base_T_sensor(trajectory.at(times))
        base_R_sensor = poses[:, :3, :3]
        steps = Rotation.from_matrix(base_R_sensor[1:] @ base_R_sensor[:-1].swapaxes(1, 2))
        rotations = steps.as_rotvec()
        linear = _lengths(np.diff(poses[:, :3, 3], n=2, axis=0))
        angular = _lengths(np.diff(rotations, axis=0)) + _lengths(rotations[1:]) ** 2
        directions = gravity_base / g @ base_R_sensor
        accelerations = np.column_stack([linear, angular]) / (g * step**2)
        inertial = (accelerations @ [1.0, SHORTEST_LEVER_M]).max()
        return cls(
            directions[1:-1],
            accelerations,
            float(_lengths(np.diff(directions, axis=0)).max() / step),
            step,
            np.array([poses[:-2], poses[1:-1], poses[2:]]),
            trajectory.accelerations is not None or bool(inertial > _BRISK),
        )


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1))
