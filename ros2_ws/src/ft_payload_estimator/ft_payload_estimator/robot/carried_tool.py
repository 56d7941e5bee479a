"""The calibrated tool on a URDF, for whatever holds its weight."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, tensor_entries
from ft_payload_estimator.robot.mounting import (
    Body,
    recorded_frame,
    sensor_on_link,
    whole_tool,
)
from ft_payload_estimator.robot.urdf import Urdf, link_mass

GRAVITY_COMPENSATIONS = ("whole_arm", "tool_only")


@dataclass(frozen=True, eq=False)
class CarriedTool:
    """The tool in the frame of ``link``, where it replaces every link beyond.

    Attributes:
        joints: The joints that move ``link``, from the root outward.
        robot_payload: The part of ``tool`` that the calibration found to be set on the robot.
        gravity: (3,) m/s² along the axes of the URDF's root.
    """

    link: str
    joints: tuple[str, ...]
    tool: Body
    robot_payload: Body
    gravity: Floats


def carried_tool(calibration: Calibration, robot: Urdf, sensor_frame: str = "") -> CarriedTool:
    """The tool on the sensor's link, or on the flange if the sensor frame is only on tf.

    Raises:
        InputError: The calibration holds no whole tool, or does not suit the URDF.
    """
    tool, preset = whole_tool(calibration), Body(0.0, np.zeros(3))
    if known := calibration.precompensated:
        preset = Body(known.mass_kg, calibration.conventions.frame_R_sensor @ known.com_sensor_m)
    recorded = recorded_frame(calibration, "sensor_frame")
    if not (link := sensor_frame.lstrip("/") or recorded):
        raise InputError(
            "the calibration does not record its sensor frame", advice="Name the sensor frame."
        )
    if link == recorded and (place := sensor_on_link(calibration, robot.links)):
        link, link_T_sensor = place
        tool, preset = tool.seen_from(link_T_sensor), preset.seen_from(link_T_sensor)
    joints = tuple(robot.arm_joints(link))
    root_R_base = robot.root_T_link(recorded_frame(calibration, "base_frame"), {})[:3, :3]
    return CarriedTool(
        link, joints, tool, preset, root_R_base @ calibration.conventions.gravity_base
    )


def check_gravity_compensation(choice: str) -> None:
    """Raise InputError unless ``choice`` is one of `GRAVITY_COMPENSATIONS`."""
    if choice not in GRAVITY_COMPENSATIONS:
        raise InputError(
            f"must be whole_arm or tool_only, not {choice!r}",
            where="gravity_compensation",
            advice="Choose tool_only if the robot adds its links' weight to an effort command.",
        )


def impedance_parameters(
    calibration: Calibration, urdf: str, gravity_compensation: str, sensor_frame: str = ""
) -> dict[str, object]:
    """What ``ft_payload_control/ImpedanceController`` needs to hold this tool, by dotted name.

    Args:
        urdf: The text that the controller manager has.
        gravity_compensation: ``whole_arm``, or ``tool_only`` for a robot that holds its own links.

    Raises:
        InputError: As `carried_tool`, for another ``gravity_compensation``, or for a link's
            mass that cannot be read.
    """
    check_gravity_compensation(gravity_compensation)
    robot = Urdf(urdf, "URDF")
    carried = carried_tool(calibration, robot, sensor_frame)
    for link in robot.links.keys() - robot.subtree(carried.link):
        link_mass(robot.links[link])
    tool, preset = carried.tool, carried.robot_payload
    inertia = np.zeros(6) if tool.inertia_kgm2 is None else tensor_entries(tool.inertia_kgm2)
    return {
        "joints": list(carried.joints),
        "gravity_compensation": gravity_compensation,
        "gravity": carried.gravity.tolist(),
        "tool.link": carried.link,
        "tool.mass_kg": float(tool.mass_kg),
        "tool.com_m": tool.com_m.tolist(),
        "tool.inertia_kgm2": inertia.tolist(),
        "robot_payload.mass_kg": float(preset.mass_kg),
        "robot_payload.com_m": preset.com_m.tolist(),
    }
