"""The tool as a body, for a robot's description or its controller.

These never see the sensor's readings. They get the whole tool, and of the conventions only the
mounting rotation concerns them.
"""

import math

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export.document import Export, as_xml, as_yaml, xyz
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import (
    Body,
    pose_matrix,
    recorded_flange_T_sensor,
    recorded_frame,
    whole_tool,
)

STAND_IN_DENSITY = 1000.0  # kg/m³: a gripper is metal, and mostly air


def urdf(calibration: Calibration, options: ExportOptions) -> Export:
    """The ``<inertial>`` of a link that coincides with the sensor frame."""
    tool = whole_tool(calibration)
    frame = options.sensor_frame or recorded_frame(calibration, "sensor_frame")
    moment, stand_in = _sphere(tool)
    origin = " ".join(repr(float(value)) for value in tool.com_m)
    element = (
        "<inertial>\n"
        f'  <origin xyz="{origin}" rpy="0 0 0"/>\n'
        f'  <mass value="{tool.mass_kg!r}"/>\n'
        f'  <inertia ixx="{moment!r}" ixy="0.0" ixz="0.0" iyy="{moment!r}" iyz="0.0" '
        f'izz="{moment!r}"/>\n'
        "</inertial>\n"
    )
    use = (
        f"For a link fixed to {frame or 'the sensor frame'} with no offset. It stands for all "
        "that hangs on the sensor, so no other link beyond the sensor may have a mass."
    )
    return as_xml(element, [use, stand_in, _uncertainty(calibration)])


def ur(calibration: Calibration, options: ExportOptions) -> Export:
    """The request of ``ur_msgs/srv/SetPayload``."""
    load, notes = _on_flange(calibration, options, "tool0 (ur_description's `flange` is turned)")
    use = "A ur_msgs/srv/SetPayload request for /io_and_status_controller/set_payload."
    notes.append("Not carried: an inertia tensor, which static poses cannot give.")
    notes.append("Setting a payload tares a UR's own sensor, which ends a calibration of it.")
    return as_yaml({"mass": load.mass_kg, "center_of_gravity": xyz(load.com_m)}, [use, *notes])


def franka(calibration: Calibration, options: ExportOptions) -> Export:
    """The request of ``franka_msgs/srv/SetLoad``: what the configured end effector lacks."""
    load, notes = _on_flange(calibration, options, "link8")
    if not options.end_effector_mass_kg:
        notes.append(
            "This assumes that no end effector is configured. The robot adds the two, so pass a "
            "configured one with --end-effector-mass-kg and --end-effector-com-m."
        )
    elif not options.end_effector_com_m:
        raise InputError("--end-effector-mass-kg needs --end-effector-com-m")
    elif options.end_effector_mass_kg > load.mass_kg:
        raise InputError(
            f"the configured end effector is heavier than all that is there, {load.mass_kg:.4f} kg",
            advice="Check --adapter-mass-kg, or configure a lighter end effector.",
        )
    else:
        load += Body(-options.end_effector_mass_kg, np.array(options.end_effector_com_m))
    moment, stand_in = _sphere(load)
    values = {
        "mass": load.mass_kg,
        "center_of_mass": load.com_m,
        "load_inertia": (moment * np.eye(3)).ravel(order="F"),
    }
    use = "A franka_msgs/srv/SetLoad request for /service_server/set_load."
    return as_yaml(values, [use, *notes, stand_in])


def _on_flange(
    calibration: Calibration, options: ExportOptions, flange: str
) -> tuple[Body, list[str]]:
    """Everything that the flange carries, measured from it."""
    if options.flange_to_sensor:
        flange_T_sensor, origin = pose_matrix(options.flange_to_sensor), "the flange given"
    elif (recorded := recorded_flange_T_sensor(calibration)) is not None:
        flange_T_sensor, origin = recorded, recorded_frame(calibration, "flange_frame")
    else:
        raise InputError(
            "the calibration does not record where the sensor is on the flange",
            advice="Pass --flange-to-sensor X Y Z ROLL PITCH YAW (m and rad).",
        )
    load = whole_tool(calibration).seen_from(flange_T_sensor)
    notes = [
        f"Measured from {origin or 'the flange of the run'}. The robot means {flange}; if that is "
        "another frame, pass --flange-to-sensor.",
        _uncertainty(calibration),
    ]
    if options.adapter_mass_kg:
        centre = np.array(options.adapter_com_m or flange_T_sensor[:3, 3] / 2)
        load += Body(options.adapter_mass_kg, centre)
    elif calibration.precompensated is None:
        notes.append(
            "NOT INCLUDED: the sensor's body and adapter, which it cannot weigh. Each 0.1 kg of "
            "them is 1 N of error. Pass --adapter-mass-kg unless the sensor is built in."
        )
    return load, notes


def _sphere(body: Body) -> tuple[float, str]:
    radius = (3 * body.mass_kg / (4 * math.pi * STAND_IN_DENSITY)) ** (1 / 3)
    return float(0.4 * body.mass_kg * radius**2), (
        f"Static poses give no inertia tensor. A solid sphere of radius {1000 * radius:.0f} mm "
        "stands in for it, which is too little for a long tool. Static loads are not affected."
    )


def _uncertainty(calibration: Calibration) -> str:
    text = "Not carried: the bias and the corrections, which belong to the sensor."
    if ci95 := calibration.ci95:
        com_mm = 1000 * ci95.com_sensor_m.max()
        text += f" The tool is known to {ci95.mass_kg:.2g} kg and {com_mm:.2g} mm (95%)."
    return text
