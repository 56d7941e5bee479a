"""The calibrated tool as a body, and the frames between it and the robot."""

from collections.abc import Container
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, parallel_axis, tensor

NO_MASS_KG = 1e-6
UR_TCP = "tool0_controller"  # the frame of a UR's built-in sensor


@dataclass(frozen=True, eq=False)
class Body:
    """A mass and its centre. Adding a negative mass takes a part away.

    Attributes:
        inertia_kgm2: (3, 3) about the centre, if it is known. A sum has one if its first body
            has; a second without one then counts as a point mass.
    """

    mass_kg: float
    com_m: Floats
    inertia_kgm2: Floats | None = field(default=None, kw_only=True)

    def __add__(self, other: "Body") -> "Body":
        mass = self.mass_kg + other.mass_kg
        if abs(mass) < NO_MASS_KG:
            return Body(0.0, np.zeros(3))
        com, inertia = (self.mass_kg * self.com_m + other.mass_kg * other.com_m) / mass, None
        if self.inertia_kgm2 is not None:
            inertia = self._inertia_about(com) + other._inertia_about(com)
        return Body(mass, com, inertia_kgm2=inertia)

    def _inertia_about(self, point_m: Floats) -> Floats:
        own = 0.0 if self.inertia_kgm2 is None else self.inertia_kgm2
        return own + parallel_axis(self.mass_kg, self.com_m - point_m)

    def seen_from(self, parent_T_frame: Floats) -> "Body":
        """The same body in another frame's coordinates: r′ = R r + p, and I′ = R I Rᵀ."""
        rotation, own = parent_T_frame[:3, :3], self.inertia_kgm2
        inertia = None if own is None else rotation @ own @ rotation.T
        return Body(
            self.mass_kg, rotation @ self.com_m + parent_T_frame[:3, 3], inertia_kgm2=inertia
        )


@dataclass(frozen=True, eq=False)
class Payload(Body):
    """A measured body, with the half-widths of its 95% intervals: zero if there are none."""

    mass_ci95_kg: float
    com_ci95_m: Floats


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


def preset_is_unknown(calibration: Calibration) -> bool:
    """Are the mass and its centre only a difference from a set payload that nobody stated?"""
    if calibration.precompensated:
        return False
    warnings = {finding.code for finding in calibration.findings if not finding.blocking}
    named = warnings & {"unknown_preset", "precompensated_sensor"}
    return bool(named) or recorded_frame(calibration, "sensor_frame").endswith(UR_TCP)


def whole_tool(calibration: Calibration) -> Body:
    """All that hangs on the sensor, in the frame whose orientation the fit was given.

    That is the frame which the robot knows by name, even if the sensor's axes are rotated from it.

    Raises:
        InputError: The calibration was rejected, or holds only a difference.
    """
    require_accepted(calibration)
    if preset_is_unknown(calibration):
        raise InputError(
            "the tool's total is not known (unknown_preset): the sensor subtracts the payload that "
            f"is set on the robot, and {calibration.mass_kg:z.3f} kg is only what it leaves",
            advice="Calibrate again, or fit the run's samples.csv again, with the set payload as "
            "preset_mass_kg and its centre, or with preset_is_zero if none is set.",
        )
    entries, frame_T_sensor = calibration.inertia_com_kgm2, np.eye(4)
    frame_T_sensor[:3, :3] = calibration.conventions.frame_R_sensor
    mass, inertia = (
        max(calibration.total_mass_kg, 0.0),
        None if entries is None else tensor(entries),
    )
    return Body(mass, calibration.total_com_m, inertia_kgm2=inertia).seen_from(frame_T_sensor)


def flange_payload(calibration: Calibration) -> Payload:
    """The whole tool from the flange, as a robot's pendant takes it: r = R · r_sensor + p.

    The centre's interval includes how far the sensor's frame wandered on the flange.

    Raises:
        InputError: As `whole_tool`, or the sensor's pose on the flange is not known.
    """
    flange_T_sensor = require_flange_T_sensor(calibration)
    tool = whole_tool(calibration).seen_from(flange_T_sensor)
    if (ci95 := calibration.ci95) is None:
        return Payload(tool.mass_kg, tool.com_m, 0.0, np.zeros(3), inertia_kgm2=tool.inertia_kgm2)
    rotation = flange_T_sensor[:3, :3] @ calibration.conventions.frame_R_sensor
    spread = calibration.provenance.get("flange_T_sensor_spread_m", 0.0)
    width = np.sqrt(rotation**2 @ ci95.com_sensor_m**2)
    width += np.abs(finite("provenance.flange_T_sensor_spread_m", spread))
    return Payload(tool.mass_kg, tool.com_m, ci95.mass_kg, width, inertia_kgm2=tool.inertia_kgm2)


def flange_preset(calibration: Calibration) -> Body:
    """The payload that the fit took to be set on the robot, from the flange."""
    assert calibration.precompensated
    centre = calibration.conventions.frame_R_sensor @ calibration.precompensated.com_sensor_m
    preset = Body(calibration.precompensated.mass_kg, centre)
    return preset.seen_from(require_flange_T_sensor(calibration))


def with_preset_centre(calibration: Calibration, com_flange_m: Floats) -> Calibration:
    """The same measured difference, for a set payload with this centre from the flange.

    The total's centre moves by m_set · Δr_set / m_total.
    """
    if not (preset := calibration.precompensated) or calibration.total_mass_kg < NO_MASS_KG:
        advice = "State its mass as preset_mass_kg, and fit again."
        raise InputError("the calibration records no set payload", advice=advice)
    rotation = require_flange_T_sensor(calibration)[:3, :3] @ calibration.conventions.frame_R_sensor
    shift = rotation.T @ (com_flange_m - flange_preset(calibration).com_m)
    total = preset.total_com_m + shift * preset.mass_kg / calibration.total_mass_kg
    moved = replace(preset, com_sensor_m=preset.com_sensor_m + shift, total_com_m=total)
    return replace(calibration, precompensated=moved)


def for_tf(calibration: Calibration) -> Calibration:
    """For orientations from tf, whose quaternions are in order whatever the samples' were."""
    plain = replace(calibration.conventions, quaternion_order="xyzw", inverted_orientation=False)
    return replace(calibration, conventions=plain)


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


def sensor_on_link(calibration: Calibration, links: Container[str]) -> tuple[str, Floats] | None:
    """The link to which the run's sensor frame is fixed, and ``link_T_sensor``; None if unknown.

    A frame that is no link, such as a UR's TCP, or one that the user stated, hangs on the flange.
    """
    sensor, flange = (recorded_frame(calibration, f"{part}_frame") for part in ("sensor", "flange"))
    if sensor in links and calibration.provenance.get("sensor_frame_on_tf", True):
        return sensor, np.eye(4)
    if flange in links and (pose := recorded_flange_T_sensor(calibration)) is not None:
        return flange, pose
    return None


def require_flange_T_sensor(calibration: Calibration) -> Floats:
    """As `recorded_flange_T_sensor`, raising InputError unless it is from the robot's flange."""
    advice = "Pass --flange-to-sensor X Y Z ROLL PITCH YAW (m and rad)."
    if (matrix := recorded_flange_T_sensor(calibration)) is None:
        problem = "the calibration does not record where the sensor is on the flange"
        raise InputError(problem, advice=advice)
    on_ur = recorded_frame(calibration, "sensor_frame").endswith(("tool0", UR_TCP))
    if on_ur and recorded_frame(calibration, "flange_frame").endswith("flange"):
        problem = "the run measured from the link `flange`, whose axes are not those of tool0"
        raise InputError(problem, advice=f"Calibrate with flange_frame:=tool0. Or: {advice}")
    return matrix
