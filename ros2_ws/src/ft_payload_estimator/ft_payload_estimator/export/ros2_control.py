"""Parameters for the controllers and filters of ros2_control, Jazzy on.

These subtract from the sensor's readings, so for a sensor that compensates by itself they get the
difference, not the whole tool. They take the orientation from the robot's model, so conventions
about the samples' quaternions do not concern them.
"""

from typing import Any

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export import losses
from ft_payload_estimator.export.active_params import read_active
from ft_payload_estimator.export.document import Export, as_parameters, as_yaml, xyz
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import recorded_frame

BROADCASTER = "force_torque_sensor_broadcaster"
ADMITTANCE = "admittance_controller"
USUAL_BASE = "base_link"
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
    if not (base := options.base_frame or recorded_frame(calibration, "base_frame")):
        notes.append(f"The base frame is taken to be {USUAL_BASE}; --base-frame names another.")
    params = {
        "world_frame": base or USUAL_BASE,
        "sensor_frame": _sensor_frame(calibration, options),
        "tool": {
            "mass": calibration.mass_kg,
            "CoG": calibration.com_sensor_m,
            "gravity_field": calibration.conventions.gravity_base,
        },
    }
    entry = {"name": "payload", "type": "control_filters/GravityCompensationWrench"}
    values = {"sensor_filter_chain": {"filter1": {**entry, "params": params}}}
    return as_parameters(options.node or BROADCASTER, values, notes)


def admittance(calibration: Calibration, options: ExportOptions) -> Export:
    """It subtracts a weight that points along −z of its ``fixed_world_frame``."""
    notes = _weight_notes(calibration, options)
    weight = calibration.mass_kg * calibration.conventions.gravity
    values: dict[str, Any] = {
        "gravity_compensation": {
            "frame": {"id": _sensor_frame(calibration, options)},
            "CoG": {"pos": calibration.com_sensor_m, "force": weight},
        }
    }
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
    offset, multiplier = read_active(options.active_params, options.node or BROADCASTER)
    multiplier = multiplier * calibration.conventions.wrench_scale
    bias = [*calibration.force_bias_N, *calibration.torque_bias_Nm]
    notes = [losses.without_weight(calibration)]
    if not options.active_params:
        notes.append(
            "This assumes that the broadcaster had no offsets or multipliers during the "
            "calibration. If it had, name its parameter file with --active-params."
        )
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


def _sensor_frame(calibration: Calibration, options: ExportOptions) -> str:
    if not (frame := options.sensor_frame or recorded_frame(calibration, "sensor_frame")):
        raise InputError(
            "the calibration does not record its sensor frame", advice="Pass --sensor-frame."
        )
    return frame


def _wrench(values: Floats) -> dict[str, dict[str, float]]:
    return {"force": xyz(values[:3]), "torque": xyz(values[3:])}
