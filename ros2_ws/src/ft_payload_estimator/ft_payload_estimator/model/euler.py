"""Orientations as three angles, in the conventions that robots' makers use."""

from itertools import permutations

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats

# The conventions met in practice, no two of them the same, with the words for messages.
ANGLE_CONVENTIONS = {
    "fixed-xyz": "angles about the fixed x, y and z axes (a URDF, FANUC, Mitsubishi, Yaskawa)",
    "kuka": "KUKA's A, B, C, about the moving z, y and x axes",
    "moving-xyz": "angles about the moving x, y and z axes",
    "moving-zyz": "angles about the moving z, y and z axes",
    "rotation-vector": "a rotation vector (UR)",
}
_ORDERS = [*map("".join, permutations("xyz")), "zyz", "zxz"]
_MAKERS = {"kuka": "moving-zyx", "fanuc": "fixed-xyz", "ur": "rotation-vector"}
ANGLE_CHOICES = (
    *_MAKERS,
    "rotation-vector",
    *(f"{axes}-{order}" for axes in ("fixed", "moving") for order in _ORDERS),
)


def quaternions_of(angles: Floats, convention: str, *, by_axis: bool = True) -> Floats:
    """``base_R_sensor`` as (n, 4) ``xyzw``, from (n, 3) radians and one of `ANGLE_CHOICES`.

    ``fixed-xyz`` is R = Rz·Ry·Rx and ``moving-xyz`` is R = Rx·Ry·Rz. With ``by_axis``, the columns
    are the angles about x, y and z whatever the order of the rotations. Without it, for ``kuka``,
    and where an axis repeats, they stand in the order of the rotations.
    """
    axes, _, order = _MAKERS.get(convention, convention).partition("-")
    if axes == "rotation":
        return np.asarray(Rotation.from_rotvec(np.array(angles)).as_quat())
    if by_axis and convention != "kuka" and order[0] != order[2]:
        angles = angles[:, ["xyz".index(axis) for axis in order]]
    sequence = order.upper() if axes == "moving" else order
    return np.asarray(Rotation.from_euler(sequence, np.array(angles)).as_quat())
