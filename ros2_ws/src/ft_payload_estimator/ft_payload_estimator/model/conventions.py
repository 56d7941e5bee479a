"""How a driver's data differs from what the wrench model assumes."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model.angles import GRAVITY_BASE
from ft_payload_estimator.parameters import Parameters, parameter

TORQUE_UNITS = {"Nm": 1.0, "Ncm": 0.01, "Nmm": 0.001}
CHANNELS = ("fx", "fy", "fz", "tx", "ty", "tz")


@dataclass(frozen=True)
class Conventions(Parameters):
    """Signs, axes, units and large rotations. The defaults change nothing."""

    gravity_base: tuple[float, ...] = parameter(
        GRAVITY_BASE, "Gravity in the base frame, m/s². Set it for a wall or ceiling.", length=3
    )
    reaction_sign: bool = parameter(
        False, "The driver reports the wrench that the sensor exerts on the tool."
    )
    mirrored_axis: str = parameter(
        "",
        "An axis whose force and torque both have the wrong sign (x, y, z), or one such channel.",
        choices=("", "x", "y", "z", *CHANNELS),
    )
    torque_unit: str = parameter(
        "",
        "The unit of the torques. Unless it is stated, N·m is assumed and checked.",
        choices=("", *TORQUE_UNITS),
    )
    wrench_in_base_frame: bool = parameter(False, "The wrench is given along the base's axes.")
    quaternion_order: str = parameter(
        "xyzw", "The order of the four numbers given as qx, qy, qz, qw.", choices=("xyzw", "wxyz")
    )
    inverted_orientation: bool = parameter(
        False, "The orientation is that of the base in the sensor frame."
    )
    mounting_rpy_deg: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "The sensor's axes in the frame whose orientation is given, as in a URDF but in degrees.",
        length=3,
        low=-360.0,
        high=360.0,
    )
    _: KW_ONLY  # what follows must not move the positional arguments of FitOptions
    gravity_points_up: bool = parameter(
        False, "The columns gx, gy, gz point up, as an accelerometer's do at rest."
    )
    wrench_base_rpy_deg: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "With wrench_in_base_frame: the wrench's axes in the orientation's base frame, such as "
        "0 0 180 for a UR's base in its base_link. Zeros are checked; 0 0 360 is not.",
        length=3,
        low=-360.0,
        high=360.0,
    )
    wrench_gain: float = parameter(
        1.0,
        "What the sensor reads for a true 1 N, on all axes. Readings are divided by it.",
        low=0.5,
        high=2.0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if max(map(abs, self.gravity_base)) > 100.0 or self.gravity < 1.5:
            raise InputError(
                f"must be an acceleration in m/s², not {list(self.gravity_base)}",
                where="gravity_base",
                advice="An upright base has [0.0, 0.0, -9.80665].",
            )
        if any(self.wrench_base_rpy_deg) and not self.wrench_in_base_frame:
            raise InputError(
                "is given without wrench_in_base_frame",
                where="wrench_base_rpy_deg",
                advice="For a wrench along the sensor's axes, state mounting_rpy_deg instead.",
            )

    @property
    def gravity(self) -> float:
        """The magnitude of gravity, m/s²."""
        return float(np.linalg.norm(self.gravity_base))

    @property
    def wrench_scale(self) -> Floats:
        """(6,) factors that undo the sign, a mirrored axis, the gain and the torque's unit."""
        scale = np.repeat([1.0, TORQUE_UNITS.get(self.torque_unit, 1.0)], 3) / self.wrench_gain
        scale[[self.mirrored_axis in (name, name[1]) for name in CHANNELS]] *= -1.0
        return np.asarray(-scale if self.reaction_sign else scale)

    @property
    def frame_R_sensor(self) -> Floats:
        """The mounting rotation as a matrix."""
        return _matrix(self.mounting_rpy_deg)

    @property
    def base_R_wrench(self) -> Floats:
        """The axes of a wrench that is given in a base frame, as a matrix."""
        return _matrix(self.wrench_base_rpy_deg)

    def changed(self) -> dict[str, object]:
        """The conventions that are not at their defaults, as plain values."""
        values = self.as_mapping()
        return {k: values[k] for k, v in Conventions().as_mapping().items() if values[k] != v}


def _matrix(rpy_deg: tuple[float, ...]) -> Floats:
    if not any(rpy_deg):
        return np.eye(3)
    return np.asarray(Rotation.from_euler("xyz", rpy_deg, degrees=True).as_matrix())
