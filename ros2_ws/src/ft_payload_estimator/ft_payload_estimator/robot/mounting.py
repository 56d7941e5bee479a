"""The calibrated tool as a body, and the frames between it and the robot."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration

NO_MASS_KG = 1e-6


@dataclass(frozen=True, eq=False)
class Body:
    """A mass and its centre. Adding a negative mass takes a part away."""

    mass_kg: float
    com_m: Floats

    def __add__(self, other: "Body") -> "Body":
        mass = self.mass_kg + other.mass_kg
        if abs(mass) < NO_MASS_KG:
            return Body(0.0, np.zeros(3))
        return Body(mass, (self.mass_kg * self.com_m + other.mass_kg * other.com_m) / mass)

    def seen_from(self, parent_T_frame: Floats) -> "Body":
        """The same body in another frame's coordinates."""
        return Body(self.mass_kg, parent_T_frame[:3, :3] @ self.com_m + parent_T_frame[:3, 3])


def pose_matrix(xyz_rpy: ArrayLike) -> Floats:
    """The 4×4 transform of a URDF's ``origin``: x, y, z in m, then roll, pitch, yaw in rad."""
    values = finite("a pose", xyz_rpy, 6)
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", values[3:]).as_matrix()
    matrix[:3, 3] = values[:3]
    return matrix


def require_accepted(calibration: Calibration, where: str = "") -> None:
    """Raise InputError for a calibration that nothing should rely on."""
    if calibration.accepted:
        return
    causes = ", ".join(finding.code for finding in calibration.findings if finding.blocking)
    if not causes:
        causes = "rank below 10" if calibration.total_mass_kg >= 0 else "a negative mass"
    raise InputError(
        f"this calibration was rejected ({causes})",
        where=where,
        advice="Mend the cause and calibrate again.",
    )


def whole_tool(calibration: Calibration) -> Body:
    """All that hangs on the sensor, in the frame whose orientation the fit was given.

    That is the frame which the robot knows by name, even if the sensor's axes are turned from it.

    Raises:
        InputError: The calibration was rejected.
    """
    require_accepted(calibration)
    mass = calibration.total_mass_kg
    return Body(max(mass, 0.0), calibration.conventions.frame_R_sensor @ calibration.total_com_m)


def recorded_frame(calibration: Calibration, key: str) -> str:
    """The ``sensor_frame``, ``base_frame`` or ``flange_frame`` of the run, or an empty string."""
    name = calibration.provenance.get(key)
    return name.lstrip("/") if isinstance(name, str) else ""


def recorded_flange_T_sensor(calibration: Calibration) -> Floats | None:
    """The sensor frame's pose on the flange, if the run recorded it."""
    if (value := calibration.provenance.get("flange_T_sensor")) is None:
        return None
    matrix = finite("provenance.flange_T_sensor", value, 4, 4)
    rotation = matrix[:3, :3]
    rigid = np.allclose(rotation.T @ rotation, np.eye(3), atol=1e-3) and np.linalg.det(rotation) > 0
    if not rigid or matrix[3, :3].any():
        raise InputError(
            "is no rigid transform",
            where="provenance.flange_T_sensor",
            advice="Write four rows, with the translation in the last column.",
        )
    return matrix
