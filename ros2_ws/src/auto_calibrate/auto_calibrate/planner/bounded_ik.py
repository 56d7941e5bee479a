"""Joint values for many orientations at once, all close to where the arm starts."""

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from ft_payload_estimator.arrays import Bools, Floats, finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import angle_deg

PATH_SLACK_DEG = 2.0  # a straight move between two poses on the tilt limit bulges a little
LIMIT_MARGIN = 0.01  # rad or m kept clear of every joint limit
_ORIENTATION_WEIGHT = 1e5
_LONGEST_STEP = 0.35  # small steps follow one branch
_SEARCH_STEPS, _CLOSING_STEPS = 13, 3


class BoundedIK:
    """Inverse kinematics within the bounds of a run.

    Attributes:
        base_R_reference: The reference pose with the heading nearest the start.
        sign: +1 when the reference's z axis points along gravity, else −1.
        origin: Where the sensor starts, in the base.
        low, high: (dof,) the joints' range, by their limits and their travel.
    """

    def __init__(
        self, options: TourOptions, chain: Chain, start: Floats, gravity_base: Floats
    ) -> None:
        chain = chain.to_body()  # the bound is on the sensor, wherever its wrench is reported
        self.options, self.chain = options, chain
        self.start = finite("the arm's joint values", start, len(chain.joint_names))
        gravity = finite("gravity_base", gravity_base, 3)
        if not gravity.any():
            raise InputError("gravity is zero", where="gravity_base", advice="Give it in m/s².")
        self.sign = -1.0 if options.reference == "up" else 1.0
        vertical = self.sign * gravity / np.linalg.norm(gravity)
        pose = chain.base_T_sensor(self.start)
        self.origin = pose[:3, 3]
        axis = np.cross(pose[:3, 2], vertical)
        sine = np.linalg.norm(axis)
        axis = axis / sine if sine > 1e-9 else pose[:3, 0]
        swing = Rotation.from_rotvec(axis * np.arctan2(sine, pose[:3, 2] @ vertical))
        self.base_R_reference = swing.as_matrix() @ pose[:3, :3]
        self._travel = np.where(chain.revolute, np.radians(options.max_joint_travel_deg), np.inf)
        self.low = np.maximum(chain.lower, self.start - self._travel) + LIMIT_MARGIN
        self.high = np.minimum(chain.upper, self.start + self._travel) - LIMIT_MARGIN

    def rotations(self, joints: Floats) -> Floats:
        """The (..., 3, 3) reference_R_sensor that joint values give."""
        return np.asarray(self.base_R_reference.T @ self.chain.base_T_sensor(joints)[..., :3, :3])

    def allows(self, path: Floats) -> str:
        """Why the (n, dof) path breaks a bound of the run, or "" if it does not.

        A path that begins or ends beyond the tilt limit, as the start may, can tilt that far.
        """
        options = self.options
        travel = np.abs(path - self.start).max(axis=0)
        if (travel > self._travel + 1e-6).any():
            joint = int((travel - self._travel).argmax())
            return (
                f"{self.chain.joint_names[joint]} turns {np.degrees(travel[joint]):.0f}° from its "
                f"start, beyond max_joint_travel_deg ({options.max_joint_travel_deg:g})"
            )
        poses = self.chain.base_T_sensor(path)
        shift = np.linalg.norm(poses[:, :3, 3] - self.origin, axis=1).max()
        if shift > options.max_sensor_shift_m + 1e-6:
            return (
                f"the sensor strays {shift:.3f} m from its start, "
                f"beyond max_sensor_shift_m ({options.max_sensor_shift_m:g})"
            )
        tilt = angle_deg(poses[:, :3, 2], self.base_R_reference[:, 2])
        at_start = np.abs(path[[0, -1]] - self.start).max(axis=1) < 0.02
        if tilt.max() > max([options.max_tilt_deg, *tilt[[0, -1]][at_start]]) + PATH_SLACK_DEG:
            return (
                f"the sensor tilts {tilt.max():.0f}°, "
                f"beyond max_tilt_deg ({options.max_tilt_deg:g})"
            )
        return ""

    def solve(self, rotations: Floats, seed: Floats, offsets: Floats) -> tuple[Floats, Bools]:
        """The joints nearest ``seed`` for each of the (n, 3, 3) rotations reference_R_sensor.

        Each step is damped least squares (Wampler, 1986) on the pose error e, in m and rad along
        the base's axes, with a pull towards the seed: (JᵀWJ + 1.5 I) Δq = JᵀWe + (seed − q).
        The sensor's position is free within its bound. A non-zero row of the (n, 3) ``offsets``
        draws it to that place, in the base's axes and in parts of the bound.

        Returns:
            (n, dof) joint values, and which of them give their rotation within every bound.
        """
        bound = self.options.max_sensor_shift_m
        targets = self.base_R_reference @ rotations
        aims = self.origin + bound * offsets
        least = np.where(offsets.any(axis=1), 30.0, 0.1) / bound**2
        weights = np.full((len(rotations), 6), _ORIENTATION_WEIGHT)
        weights[:, :3] = least[:, None]
        joints = np.tile(seed, (len(rotations), 1))
        for step in range(_SEARCH_STEPS + _CLOSING_STEPS):
            poses, jacobians = self.chain.pose_and_jacobian(joints)
            strayed = np.linalg.norm(poses[:, :3, 3] - self.origin, axis=1) / (0.85 * bound)
            pull = np.maximum(least, weights[:, 0] * np.clip(strayed, 0.7, 2.0) ** 3)
            weights[:, :3] = pull[:, None]
            errors = np.hstack([aims - poses[:, :3, 3], _rotation_to(targets, poses[:, :3, :3])])
            homing = seed - joints
            if step >= _SEARCH_STEPS:
                errors[:, :3], homing[:] = 0.0, 0.0
            joints = self._step(joints, jacobians, weights, errors, homing)
        poses = self.chain.base_T_sensor(joints)
        reached = np.linalg.norm(_rotation_to(targets, poses[:, :3, :3]), axis=1) < 2e-4
        near = np.linalg.norm(poses[:, :3, 3] - self.origin, axis=1) <= 0.97 * bound
        return joints, reached & near

    def same_branch(self, joints: Floats, seed: Floats) -> Bools:
        """Are the (n, dof) joints on the side of every singularity that ``seed`` is on?

        Only an arm with six joints has separate branches, and a singular seed is on both.
        """
        _, jacobians = self.chain.pose_and_jacobian(np.vstack([seed, joints]))
        jacobians = jacobians[..., jacobians[0].any(axis=0)]
        if jacobians.shape[-1] != 6 or np.linalg.cond(jacobians[0]) > 300.0:
            return np.ones(len(joints), dtype=bool)
        sides = np.linalg.det(jacobians)
        return np.asarray(sides[1:] * sides[0] > 0.0)

    def _step(
        self, joints: Floats, jacobians: Floats, weights: Floats, errors: Floats, homing: Floats
    ) -> Floats:
        weighted = jacobians.swapaxes(1, 2) * weights[:, None]
        identity = np.eye(joints.shape[1])
        normal = weighted @ jacobians + 1.5 * identity
        gradient = weighted @ errors[..., None] + homing[..., None]
        step = np.linalg.solve(normal, gradient)[..., 0]
        held = ((joints <= self.low) & (step < 0)) | ((joints >= self.high) & (step > 0))
        if (rows := held.any(axis=1)).any():
            stiff = normal[rows] + 1e12 * held[rows, None] * identity
            step[rows] = np.linalg.solve(stiff, gradient[rows])[..., 0]
        step /= np.maximum(1.0, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        return np.asarray(np.clip(joints + step, self.low, self.high))


def _rotation_to(targets: Floats, rotations: Floats) -> Floats:
    """(n, 3) rotation vectors. SciPy's conversion would take most of the solver's time."""
    error = targets @ rotations.swapaxes(1, 2)
    vector = 0.5 * (error[:, [2, 0, 1], [1, 2, 0]] - error[:, [1, 2, 0], [2, 0, 1]])
    cosine = 0.5 * (np.trace(error, axis1=1, axis2=2) - 1.0)
    for row in np.flatnonzero(cosine < -1.0 + 1e-9):  # a rotation by π leaves no skew part
        axes = error[row] + np.eye(3)
        vector[row] = 1e-6 * axes[axes.diagonal().argmax()]
    sine = np.linalg.norm(vector, axis=1).clip(1e-15)
    return np.asarray(vector * (np.arctan2(sine, cosine) / sine)[:, None])
