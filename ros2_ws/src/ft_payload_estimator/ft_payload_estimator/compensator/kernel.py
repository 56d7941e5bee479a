"""`Calibration.compensate` for a single reading, where NumPy's cost per call would dominate."""

from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine, rotated_terms, skew


def wrench_transform(target_T_source: Floats) -> Floats:
    """The (6, 6) matrix that moves a wrench to another frame's axes and origin.

    f′ = R f and τ′ = R τ + p × R f, with R and p those of ``target_T_source``.
    """
    rotation, translation = target_T_source[:3, :3], target_T_source[:3, 3]
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = rotation
    matrix[3:, :3] = skew(translation) @ rotation
    return matrix


class Kernel:
    """One matrix, applied to (wrench, gravity in the given frame, 1) and the motion terms.

    That is `Affine`'s external = scale · raw − load · g − bias, in N and N·m, less what the
    (6, 12) ``inertial`` load makes of the motion.
    With ``frame_axes`` the result is along the axes of the frame whose orientation is given,
    which differ from the sensor's by the calibration's mounting rotation.
    """

    def __init__(
        self, affine: Affine, inertial: Floats | None = None, *, frame_axes: bool = False
    ) -> None:
        self._affine = affine
        self._to_base = np.kron(np.eye(2), affine.base_R_wrench) * affine.wrench_scale
        self._gravity: list[float] = affine.gravity_base.tolist()
        to_sensor = np.kron(np.eye(2), affine.frame_R_sensor.T)
        reading = to_sensor if affine.wrench_in_base else np.diag(affine.wrench_scale)
        matrix = np.column_stack([reading, -affine.load @ affine.frame_R_sensor.T, -affine.bias])
        by_motion = np.zeros((6, 12))
        if inertial is not None:
            by_motion = -inertial @ rotated_terms(np.eye(12), affine.frame_R_sensor.T).T
        axes = to_sensor.T if frame_axes else np.eye(6)
        self._at_rest: Floats = axes @ matrix
        self._in_motion: Floats = axes @ np.hstack([matrix, by_motion])

    def __call__(
        self,
        wrench: Sequence[float],
        quaternion: Sequence[float],
        terms: Sequence[float] | None = None,
    ) -> Floats:
        """The external wrench, (6,). The unit quaternion and the terms are the given frame's."""
        affine = self._affine
        if affine.wxyz:
            w, x, y, z = quaternion
        else:
            x, y, z, w = quaternion
        if not affine.inverted:
            w = -w
        if affine.wrench_in_base:
            scaled = self._to_base.dot(wrench).tolist()
            wrench = (*_rotated(x, y, z, w, *scaled[:3]), *_rotated(x, y, z, w, *scaled[3:]))
        values = (*wrench, *_rotated(x, y, z, w, *self._gravity), 1.0)
        external: Floats = (
            self._at_rest.dot(values) if terms is None else self._in_motion.dot((*values, *terms))
        )
        return external


def _rotated(
    x: float, y: float, z: float, w: float, a: float, b: float, c: float
) -> tuple[float, float, float]:
    """v + w·p + u × p with p = 2 u × v, for the quaternion (u, w) and the vector v."""
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p
