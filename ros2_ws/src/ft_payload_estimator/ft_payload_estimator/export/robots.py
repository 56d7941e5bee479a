"""The tool as a body, for a robot's description or its controller.

These never see the sensor's readings. They get the whole tool, and of the conventions only the
mounting rotation concerns them.
"""

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export.document import Export, as_xml, as_yaml, quoted, xyz
from ft_payload_estimator.export.frames import named_frame
from ft_payload_estimator.export.inertia import by_name, inertia_of, stated_inertia, why_unmeasured
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import (
    UR_TCP,
    Body,
    flange_payload,
    flange_preset,
    recorded_frame,
    require_flange_T_sensor,
    whole_tool,
)

HEAVIEST_KG = 100.0  # far beyond what any UR or Franka lifts
SAME_POINT_M = 0.001
_SENSORS_OWN = "Not carried: the bias and the corrections, which belong to the sensor."


def urdf(calibration: Calibration, options: ExportOptions) -> Export:
    """The ``<inertial>`` of a link that coincides with the sensor frame."""
    frame, frame_T_sensor = named_frame(calibration, options)
    tool = whole_tool(calibration).seen_from(frame_T_sensor)
    inertia, source = inertia_of(tool, calibration)
    entries = " ".join(f'{name}="{value!r}"' for name, value in sorted(by_name(inertia).items()))
    origin = " ".join(repr(float(value)) for value in tool.com_m)
    element = (
        "<inertial>\n"
        f'  <origin xyz="{origin}" rpy="0 0 0"/>\n'
        f'  <mass value="{tool.mass_kg!r}"/>\n'
        f"  <inertia {entries}/>\n"
        "</inertial>\n"
    )
    use = (
        f"For a link fixed to {quoted(frame) or 'the sensor frame'} with no offset. "
        "It stands for all that hangs on the sensor, so no other link beyond it may have a mass."
    )
    check = "That frame is the pendant's TCP and no link. For the flange, export for tool0."
    check = check if frame.endswith(UR_TCP) else ""
    ci95 = calibration.ci95
    known = _uncertainty(ci95.mass_kg, ci95.com_sensor_m) if ci95 else ""
    return as_xml(element, [use, check, _other_origin(calibration), source, _SENSORS_OWN, known])


def ur(calibration: Calibration, options: ExportOptions) -> Export:
    """The request of ``ur_msgs/srv/SetPayload``."""
    load, notes = _on_flange(calibration, options, "tool0 (ur_description's flange is rotated)")
    use = "A ur_msgs/srv/SetPayload request for /io_and_status_controller/set_payload."
    values = {"mass": load.mass_kg, "center_of_gravity": xyz(load.com_m)}
    if load.inertia_kgm2 is not None:
        inertia, source = inertia_of(load, calibration)
        values |= by_name(inertia)
        notes.append(f"{source} Drivers before 3.8.0 take none: delete ixx to iyz for them.")
    elif calibration.is_dynamic:
        notes.append(f"{why_unmeasured(calibration)}, so none is carried.")
    else:
        notes.append("Not carried: an inertia tensor, which static poses cannot give.")
    notes.append("Setting a payload tares a UR's own sensor, which ends a calibration of it.")
    if calibration.precompensated:
        centre = ",".join(f"{value:z.5f}" for value in load.com_m)
        notes.append(
            f"Once it is set, calibrate again with preset_mass_kg:={load.mass_kg:.4f} and "
            f"preset_com_flange_m:=[{centre}]. preset_com_m is another thing: it is from the TCP."
        )
    return as_yaml(values, [use, *notes])


def franka(calibration: Calibration, options: ExportOptions) -> Export:
    """The request of ``franka_msgs/srv/SetLoad``: what the configured end effector lacks."""
    load, notes = _on_flange(calibration, options, "link8")
    mass_kg = options.end_effector_mass_kg
    own = stated_inertia(options.end_effector_inertia_kgm2, mass_kg, "end-effector", calibration)
    if not mass_kg:
        notes.append(
            "This assumes that no end effector is configured. The robot adds the two, so pass a "
            "configured one with --end-effector-mass-kg and --end-effector-com-m."
        )
    elif not options.end_effector_com_m:
        raise InputError("--end-effector-mass-kg needs --end-effector-com-m")
    elif mass_kg > load.mass_kg:
        raise InputError(
            f"the configured end effector is heavier than all that is there, {load.mass_kg:.4f} kg",
            advice="Check --adapter-mass-kg, or configure a lighter end effector.",
        )
    else:
        centre = np.array(options.end_effector_com_m)
        load += Body(-mass_kg, centre, inertia_kgm2=None if own is None else -own)
        if own is None and load.inertia_kgm2 is not None:
            notes.append(
                "The end effector was taken away as a point mass, so the robot counts its own "
                "inertia twice. Pass that as --end-effector-inertia-kgm2."
            )
    inertia, source = inertia_of(load, calibration)
    values = {
        "mass": load.mass_kg,
        "center_of_mass": load.com_m,
        "load_inertia": inertia.ravel(order="F"),
    }
    use = "A franka_msgs/srv/SetLoad request for /service_server/set_load."
    return as_yaml(values, [use, *notes, source])


def _on_flange(
    calibration: Calibration, options: ExportOptions, flange: str
) -> tuple[Body, list[str]]:
    """Everything that the flange carries, measured from it."""
    payload, sensor_m = flange_payload(calibration), require_flange_T_sensor(calibration)[:3, 3]
    if payload.mass_kg > HEAVIEST_KG:
        advice = "Was it typed in grams? It must be in kilograms."
        raise InputError(f"no such robot lifts {payload.mass_kg:g} kg", advice=advice)
    origin = quoted(recorded_frame(calibration, "flange_frame")) or "the flange of the run"
    notes = [
        f"Measured from {'the flange given' if options.flange_to_sensor else origin}. The robot "
        f"means {flange}; if that is another frame, pass --flange-to-sensor.",
        _set_payload(calibration, options, sensor_m),
        _other_origin(calibration),
        _SENSORS_OWN,
        _uncertainty(payload.mass_ci95_kg, payload.com_ci95_m) if calibration.ci95 else "",
    ]
    load: Body = payload
    mass_kg = options.adapter_mass_kg
    own = stated_inertia(options.adapter_inertia_kgm2, mass_kg, "adapter", calibration)
    if mass_kg:
        load += Body(mass_kg, np.array(options.adapter_com_m or sensor_m / 2), inertia_kgm2=own)
        if own is None and load.inertia_kgm2 is not None:
            notes.append("The adapter counts as a point mass. --adapter-inertia-kgm2 mends that.")
    elif calibration.precompensated is None:
        notes.append(
            "NOT INCLUDED: the sensor's body and adapter, which it cannot weigh. Each 0.1 kg of "
            "them is 1 N of error. Pass --adapter-mass-kg unless the sensor is built in."
        )
    return load, notes


def _set_payload(calibration: Calibration, options: ExportOptions, sensor_m: Floats) -> str:
    """No data can show a wrong centre of the set payload, and it goes straight into the total."""
    if not (preset := calibration.precompensated) or not preset.mass_kg:
        return ""
    cure = "pass the pendant's centre as --preset-com-flange-m X Y Z (m)."
    offset_m = float(np.linalg.norm(sensor_m))
    if offset_m > SAME_POINT_M and not (preset.com_sensor_m.any() or options.preset_com_flange_m):
        raise InputError(
            f"the set payload's centre was not stated, and the sensor frame is "
            f"{1000 * offset_m:.0f} mm from the flange",
            advice=f"To say where it was, {cure}",
        )
    centre = ", ".join(f"{1000 * value:z.1f}" for value in flange_preset(calibration).com_m)
    return (
        f"CHECK that the pendant showed {preset.mass_kg:g} kg at ({centre}) mm during the "
        f"calibration: this total includes that payload. If it showed another centre, {cure}"
    )


def _other_origin(calibration: Calibration) -> str:
    if all(finding.code != "position_offset" for finding in calibration.findings):
        return ""
    return (
        "CHECK the sensor frame's origin. The centre of mass is from the point about which the "
        "sensor gives its torques, and the calibration's log had the position of another point."
    )


def _uncertainty(mass_kg: float, com_m: Floats) -> str:
    return f"The tool is known to {mass_kg:.2g} kg and {1000 * com_m.max():.2g} mm (95%)."
