"""A whole calibration as a few constant matrices and flags."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model.angles import rotate, unit
from ft_payload_estimator.model.conventions import Conventions


@dataclass(frozen=True, eq=False)
class Affine:
    """Everything that compensation needs::

        q = the four numbers given, read as w, x, y, z if wxyz, and normalised
        R = (matrix(q)ᵀ if inverted else matrix(q)) · frame_R_sensor        # base_R_sensor
        w = wrench_scale * raw                                              # element by element
        if wrench_in_base: w = (Rᵀ · base_R_wrench · w[:3], Rᵀ · base_R_wrench · w[3:])
        external = w − load · (Rᵀ · gravity_base) − bias

    A gravity vector ``v`` given in place of ``q`` stands for ``Rᵀ · gravity_base`` as
    ``frame_R_sensorᵀ · v · |gravity_base| / |v|``, negated if ``gravity_up``. All methods
    broadcast over leading axes.
    """

    wxyz: bool
    inverted: bool
    wrench_in_base: bool
    wrench_scale: Floats  # (6,)
    frame_R_sensor: Floats  # (3, 3)
    gravity_base: Floats  # (3,)
    load: Floats  # (6, 3)
    bias: Floats  # (6,)
    base_R_wrench: Floats  # (3, 3)
    gravity_up: bool

    @classmethod
    def of(cls, conventions: Conventions) -> "Affine":
        """The conventions alone, with no tool and no bias."""
        return cls(
            conventions.quaternion_order == "wxyz",
            conventions.inverted_orientation,
            conventions.wrench_in_base_frame,
            conventions.wrench_scale,
            conventions.frame_R_sensor,
            np.array(conventions.gravity_base),
            np.zeros((6, 3)),
            np.zeros(6),
            conventions.base_R_wrench,
            conventions.gravity_points_up,
        )

    def to_sensor(self, orientation: Floats, vectors: Floats) -> Floats:
        """``Rᵀ · vectors``, for quaternions as they are given."""
        in_frame = rotate(self._xyzw(orientation), vectors, back=not self.inverted)
        return in_frame @ self.frame_R_sensor

    def gravity(self, orientation: Floats) -> Floats:
        """Gravity (..., 3) in the sensor frame, m/s²."""
        if orientation.shape[-1] == 3:
            length = np.linalg.norm(self.gravity_base) * (-1.0 if self.gravity_up else 1.0)
            return np.asarray(unit(orientation) @ (self.frame_R_sensor * length))
        return self.to_sensor(orientation, self.gravity_base)

    def sensor_wrench(self, raw: Floats, orientation: Floats) -> Floats:
        """A raw reading after the conventions: SI, along the sensor's axes, with the tool."""
        wrench = raw * self.wrench_scale
        if not self.wrench_in_base:
            return wrench
        to_base = self.base_R_wrench.T
        halves = [self.to_sensor(orientation, wrench[..., i : i + 3] @ to_base) for i in (0, 3)]
        return np.concatenate(halves, axis=-1)

    def external(self, raw: Floats, orientation: Floats) -> Floats:
        """What remains of a raw reading without the tool's weight and the bias."""
        return self.sensor_wrench(raw, orientation) - self._expected(orientation)

    def raw(self, orientation: Floats) -> Floats:
        """The raw reading when nothing touches the tool."""
        wrench = self._expected(orientation)
        if self.wrench_in_base:
            q, to_frame = self._xyzw(orientation), self.frame_R_sensor.T
            halves = [
                rotate(q, wrench[..., i : i + 3] @ to_frame, back=self.inverted) for i in (0, 3)
            ]
            wrench = np.concatenate([half @ self.base_R_wrench for half in halves], axis=-1)
        return wrench / self.wrench_scale

    def _expected(self, orientation: Floats) -> Floats:
        return self.gravity(orientation) @ self.load.T + self.bias

    def _xyzw(self, orientation: Floats) -> Floats:
        if orientation.shape[-1] != 4:
            raise InputError(
                "a wrench in the base frame needs the whole orientation, not only gravity",
                advice="Give quaternions.",
            )
        return orientation[..., [1, 2, 3, 0]] if self.wxyz else orientation
