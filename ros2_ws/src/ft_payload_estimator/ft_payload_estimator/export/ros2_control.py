"""Parameters for the controllers and filters of ros2_control, Jazzy on.

These subtract from the sensor's readings, so for a sensor that compensates by itself they get the
difference, not the whole tool. They take the orientation from the robot's model, so conventions
about the samples' quaternions do not concern them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export import losses
from ft_payload_estimator.export.document import Export, as_parameters, as_yaml, quoted, xyz
from ft_payload_estimator.export.frames import named_base, required_frame
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.parameters import Declaration
from ft_payload_estimator.robot import UR_TCP, recorded_frame

BROADCASTER = "force_torque_sensor_broadcaster"
ADMITTANCE = "admittance_controller"
USUAL_BASE = "base_link"
_CHANNELS = [f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz"]
_SAME_DEG = 0.5  # a UR without its factory calibration is off by a few tenths
_MEND_FRAMES = "Mend the driver, or the sensor's joint in the URDF, and calibrate again."


def broadcaster(calibration: Calibration, options: ExportOptions) -> Export:
    """It publishes (raw + offset) × multiplier, which also mends signs and units."""
    offset, multiplier, notes = _offsets(calibration, options)
    if any(calibration.conventions.mounting_rpy_deg):
        notes.append("Not carried: the mounting rotation. The wrench keeps the sensor's own axes.")
    values = {"offset": _wrench(offset), "multiplier": _wrench(multiplier)}
    return as_parameters(options.node or BROADCASTER, values, notes)


def wrench_reference(calibration: Calibration, options: ExportOptions) -> Export:
    """A message that admittance_controller adds to the hardware's reading: minus the bias."""
    losses.refuse_conventions(calibration, losses.SIGNS_AND_UNITS, "Use `--to broadcaster`.")
    offset, multiplier, notes = _offsets(calibration, options)
    if (multiplier != 1.0).any():
        raise InputError("cannot carry the active multipliers", advice="Use `--to broadcaster`.")
    use = f"A geometry_msgs/msg/WrenchStamped for /{ADMITTANCE}/wrench_reference."
    return as_yaml({"wrench": _wrench(offset)}, [use, *notes])


def gravity_filter(calibration: Calibration, options: ExportOptions) -> Export:
    """The first filter of the broadcaster's chain, whose result is on ``~/wrench_filtered``."""
    notes = _weight_notes(calibration, options)
    base, check = named_base(calibration, options.base_frame)
    if not base:
        notes.append(f"The base frame is taken to be {USUAL_BASE}; --base-frame names another.")
    frame, frame_T_sensor = required_frame(calibration, options)
    params = {
        "world_frame": base or USUAL_BASE,
        "sensor_frame": frame,
        "tool": {
            "mass": calibration.mass_kg,
            # It moves the wrench to that frame, with the moment arm.
            "CoG": (frame_T_sensor @ [*calibration.com_sensor_m, 1.0])[:3],
            "gravity_field": calibration.conventions.gravity_base,
        },
    }
    entry = {"name": "payload", "type": "control_filters/GravityCompensationWrench"}
    values = {"sensor_filter_chain": {"filter1": {**entry, "params": params}}}
    return as_parameters(options.node or BROADCASTER, values, [*notes, check])


def admittance(calibration: Calibration, options: ExportOptions) -> Export:
    """It subtracts a weight that points along −z of its ``fixed_world_frame``."""
    notes = _weight_notes(calibration, options)
    weight = calibration.mass_kg * calibration.conventions.gravity
    sensor = recorded_frame(calibration, "sensor_frame")
    if sensor.endswith(UR_TCP) and not options.sensor_frame:
        flange = recorded_frame(calibration, "flange_frame") or sensor.removesuffix("_controller")
        options = replace(options, sensor_frame=flange)
    frame, frame_T_sensor = required_frame(calibration, options)
    # It only rotates the wrench, so the centre stays measured from the sensor's origin.
    lever = frame_T_sensor[:3, :3] @ calibration.com_sensor_m
    values: dict[str, Any] = {
        "gravity_compensation": {"frame": {"id": frame}, "CoG": {"pos": lever, "force": weight}}
    }
    if sensor.endswith(UR_TCP) or frame.endswith(UR_TCP):
        _require_link_for_tcp(frame, frame_T_sensor)
        values["ft_sensor"] = {"frame": {"id": frame}}
        notes.append(
            f"{quoted(sensor)} is no URDF link, so name it nowhere in the controller's parameters. "
            f"{quoted(frame)} has its axes. CoG.pos is from the TCP, where the wrench is measured."
        )
    if options.world_frame:
        # Its kinematics start at kinematics.base, and cannot look above that link.
        values["kinematics"] = {"base": options.world_frame}
        values["fixed_world_frame"] = {"frame": {"id": options.world_frame}}
    elif not losses.is_upright(calibration):
        raise InputError(
            f"cannot carry gravity along {list(calibration.conventions.gravity_base)}",
            advice="Give the URDF a root link whose z axis points up; name it with --world-frame.",
        )
    return as_parameters(options.node or ADMITTANCE, values, notes)


def _offsets(calibration: Calibration, options: ExportOptions) -> tuple[Floats, Floats, list[str]]:
    losses.require_bias(calibration)
    losses.refuse_conventions(calibration, ["wrench_in_base_frame"], _MEND_FRAMES)
    offset, multiplier = active_offsets(options.active_params, options.node or BROADCASTER)
    multiplier = multiplier * calibration.conventions.wrench_scale
    bias = [*calibration.force_bias_N, *calibration.torque_bias_Nm]
    notes = [losses.without_weight(calibration)]
    if not options.active_params:
        notes.append(losses.NO_ACTIVE_OFFSETS)
    return offset - bias / multiplier, multiplier, notes


def _weight_notes(calibration: Calibration, options: ExportOptions) -> list[str]:
    losses.refuse_conventions(calibration, losses.FRAMES, _MEND_FRAMES)
    if not options.behind_broadcaster:
        # A negative weight would cancel a reaction sign, and the arm would then fight a push.
        losses.refuse_conventions(
            calibration,
            losses.SIGNS_AND_UNITS,
            "`--to broadcaster` mends that; put this behind it and pass --behind-broadcaster.",
        )
    return [
        losses.without_bias(calibration),
        losses.without_corrections(calibration),
        losses.only_difference(calibration),
    ]


def _require_link_for_tcp(frame: str, frame_T_tcp: Floats) -> None:
    """admittance_controller ignores every push on a frame that is no link, and says nothing."""
    if frame.endswith(UR_TCP):
        raise InputError(
            f"{quoted(frame)} is no URDF link, so the controller would ignore every push",
            advice="Calibrate with flange_frame:=tool0, and leave --sensor-frame out.",
        )
    if (angle_deg := np.degrees(Rotation.from_matrix(frame_T_tcp[:3, :3]).magnitude())) > _SAME_DEG:
        raise InputError(
            f"the wrench is along the TCP's axes, which are {angle_deg:.1f}° from those of "
            f"{quoted(frame)}",
            advice="Use `--to compensator`, or name a link with the TCP's axes by --sensor-frame "
            "and --urdf.",
        )


def _wrench(values: Floats) -> dict[str, dict[str, float]]:
    return {"force": xyz(values[:3]), "torque": xyz(values[3:])}


def active_offsets(path: str, node: str) -> tuple[Floats, Floats]:
    """(6,) offsets and (6,) multipliers of ``node`` in a ROS parameter file, if one is named.

    Raises:
        InputError: The file has no section for the node, or a value is unusable.
    """
    if not path:
        return np.zeros(6), np.ones(6)
    sections: dict[str, dict[str, object]] = {}
    for key, value in _flattened(read_yaml(path), ""):
        owner, found, name = key.partition(".ros__parameters.")
        if found:
            sections.setdefault("/" + owner.replace(".", "/").lstrip("/"), {})[name] = value
    own = [owner for owner in sections if owner.endswith("/" + node.lstrip("/"))]
    if len(own) > 1 or not (own or list(sections) == ["/**"]):
        raise InputError(
            f"has {len(own) or 'no'} sections for {node}",
            where=path,
            advice=f"Choose with --node from: {', '.join(sections)}." if sections else "",
        )
    values = {**sections.get("/**", {}), **(sections[own[0]] if own else {})}

    def numbers(group: str, default: float) -> Floats:
        check, keys = Declaration(default, "").checked, [f"{group}.{name}" for name in _CHANNELS]
        return np.array([check(f"{path}: {key}", values.get(key, default)) for key in keys])

    multiplier = numbers("multiplier", 1.0)
    if not multiplier.all():
        raise InputError("a multiplier is zero, so that axis was not measured", where=path)
    return numbers("offset", 0.0), multiplier


def _flattened(value: object, prefix: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flattened(item, f"{prefix}.{key}" if prefix else str(key))
    else:
        yield prefix, value
