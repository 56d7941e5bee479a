"""The frames that an export names, and the user's corrections to what the run recorded."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export.document import quoted
from ft_payload_estimator.export.losses import is_upright
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.io import read_text
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import (
    MAX_URDF_BYTES,
    UR_TCP,
    Urdf,
    pose_matrix,
    recorded_flange_T_sensor,
    recorded_frame,
    sensor_on_link,
    with_preset_centre,
)


def as_stated(calibration: Calibration, options: ExportOptions) -> Calibration:
    """With the flange and the set payload's centre that the options state."""
    if options.flange_to_sensor:
        provenance = calibration.provenance.copy()
        provenance["flange_T_sensor"] = pose_matrix(options.flange_to_sensor).tolist()
        provenance["flange_frame"] = ""
        calibration = replace(calibration, provenance=provenance)
    if options.preset_com_flange_m:
        calibration = with_preset_centre(calibration, np.array(options.preset_com_flange_m))
    return calibration


def named_frame(calibration: Calibration, options: ExportOptions) -> tuple[str, Floats]:
    """The frame that the options name (by default the sensor's), and ``frame_T_sensor``.

    Raises:
        InputError: It is another frame than the run's, and nothing says where it is.
    """
    sensor, name = recorded_frame(calibration, "sensor_frame"), options.sensor_frame.lstrip("/")
    flange = recorded_frame(calibration, "flange_frame")
    if options.flange_to_sensor:
        if not name or options.urdf:
            raise InputError("--flange-to-sensor needs --sensor-frame, and no --urdf")
        return name, pose_matrix(options.flange_to_sensor)
    if options.urdf and not (name and sensor):
        raise InputError("--urdf needs --sensor-frame, and a run that recorded its own")
    if not name or not sensor or name == sensor:
        return name or sensor, np.eye(4)
    flange_T_sensor = recorded_flange_T_sensor(calibration)
    if name == flange and flange_T_sensor is not None:
        return name, flange_T_sensor
    if options.urdf:
        urdf = Urdf(read_text(options.urdf, MAX_URDF_BYTES), options.urdf)
        link, link_T_sensor = sensor_on_link(calibration, urdf.links) or (sensor, np.eye(4))
        return name, _fixed_pose(urdf, name, link) @ link_T_sensor
    if sensor.endswith(UR_TCP) and flange_T_sensor is None:
        raise InputError(
            f"the wrench was measured at the TCP, whose pose in {quoted(name)} is not recorded",
            advice=f"Calibrate with flange_frame:={quoted(name)}.",
        )
    raise InputError(
        f"the run measured in {quoted(sensor)}, whose pose in {quoted(name)} is not recorded",
        advice="Pass --urdf, or state that pose with --flange-to-sensor: six zeros if the two "
        "frames coincide.",
    )


def required_frame(calibration: Calibration, options: ExportOptions) -> tuple[str, Floats]:
    """`named_frame` for a format that cannot do without the name. Raises InputError."""
    frame, frame_T_sensor = named_frame(calibration, options)
    if not frame:
        raise InputError(
            "the calibration does not record its sensor frame", advice="Pass --sensor-frame."
        )
    return frame, frame_T_sensor


def named_base(calibration: Calibration, name: str) -> tuple[str, str]:
    """The frame ``name`` (by default the run's base), and a note.

    Raises:
        InputError: It is another frame than the run's, and its heading would matter.
    """
    base, name = recorded_frame(calibration, "base_frame"), name.lstrip("/")
    if not name or not base or name == base:
        return name or base, ""
    if not is_upright(calibration) or calibration.conventions.wrench_in_base_frame:
        raise InputError(
            f"the calibration holds directions in {quoted(base)}, and not in {quoted(name)}",
            advice=f"Leave --base-frame out, or calibrate with base_frame:={quoted(name)}.",
        )
    return name, f"CHECK that the z axis of {quoted(name)} points up, like that of {quoted(base)}."


def _fixed_pose(urdf: Urdf, target: str, source: str) -> Floats:
    """``target_T_source`` of two links that no joint moves against each other."""
    if urdf.arm_joints(target) != urdf.arm_joints(source):
        problem = f"a joint moves {quoted(target)} against {quoted(source)}"
        raise InputError(problem, where=urdf.where, advice="Name a link that is fixed to it.")
    return np.linalg.inv(urdf.root_T_link(target, {})) @ urdf.root_T_link(source, {})
