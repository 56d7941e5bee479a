"""The frames that an export names, and the user's corrections to what the run recorded."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export.document import quoted
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import (
    UR_TCP,
    pose_matrix,
    recorded_flange_T_sensor,
    recorded_frame,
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


def named_frame(calibration: Calibration, name: str) -> tuple[str, Floats, str]:
    """The frame ``name`` (by default the sensor's), ``frame_T_sensor``, and a note.

    Raises:
        InputError: It is a UR's flange, and the TCP was not recorded.
    """
    sensor, name = recorded_frame(calibration, "sensor_frame"), name.lstrip("/")
    if not name or not sensor or name == sensor:
        return name or sensor, np.eye(4), ""
    flange_T_sensor = recorded_flange_T_sensor(calibration)
    if name == recorded_frame(calibration, "flange_frame") and flange_T_sensor is not None:
        return name, flange_T_sensor, ""
    if sensor.endswith(UR_TCP) and name.endswith(("tool0", "flange", "wrist_3_link", "ft_frame")):
        raise InputError(
            f"the wrench was measured at the TCP, whose pose in {quoted(name)} is not recorded",
            advice=f"Calibrate with flange_frame:={quoted(name)}.",
        )
    note = f"CHECK that {quoted(name)} coincides with {quoted(sensor)}, in which the run measured."
    return name, np.eye(4), note
