"""Parameters for the ros2_control plugin ``ft_payload_control/PayloadCompensator``."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export import losses
from ft_payload_estimator.export.document import Export, as_parameters, quoted
from ft_payload_estimator.export.frames import named_base, required_frame
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.export.ros2_control import BROADCASTER, active_offsets
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import UR_TCP, preset_is_unknown, recorded_frame, require_accepted

COMPENSATOR = "payload_compensator"
MAX_DELAY_S = 0.1  # how far back the plugin remembers the joints


def compensator_parameters(
    calibration: Calibration,
    links: Collection[str] = (),
    sensor_link: str = "",
    base_link: str = "",
    *,
    offset: ArrayLike = (0.0,) * 6,
    multiplier: ArrayLike = (1.0,) * 6,
) -> dict[str, Any]:
    """The whole calibration in its affine form, as plain values under the plugin's dotted names.

    Args:
        links: The names of the URDF's links, if they are known. A sensor frame that is none of
            them is placed on the flange that the run recorded.
        sensor_link: The link that carries the sensor. Default: as just said.
        base_link: The link in which gravity is given. Default: as the run recorded, or else the
            URDF's root.
        offset: Those of the broadcaster that gave the calibration its (raw + offset) × multiplier.
            The plugin reads the hardware itself, so they are folded in.
        multiplier: Likewise.

    Raises:
        InputError: The calibration was rejected, or its frames cannot be placed in the URDF.
    """
    require_accepted(calibration)
    options = ExportOptions(sensor_frame=sensor_link, base_frame=base_link)
    return _parameters(calibration, links, options, offset, multiplier)


def _parameters(
    calibration: Calibration,
    links: Collection[str],
    options: ExportOptions,
    offset: ArrayLike,
    multiplier: ArrayLike,
) -> dict[str, Any]:
    link, link_T_frame = _placement(calibration, links, options)
    base, _ = named_base(calibration, options.base_frame)
    if links and (missing := [name for name in (link, base) if name and name not in links]):
        raise InputError(
            f"the calibration's frame {quoted(missing[0])} is no link of the URDF",
            advice="Calibrate with sensor_frame (or flange_frame) and base_frame set to links.",
        )
    affine, delay_s = calibration.affine(), calibration.wrench_delay_s or 0.0
    if abs(delay_s) > MAX_DELAY_S:
        raise InputError(
            f"the wrench's delay of {delay_s:g} s is beyond {MAX_DELAY_S:g} s",
            advice="Stamp the wrenches and the joints by one clock, and calibrate again.",
        )
    scale = affine.wrench_scale * finite("multiplier", multiplier, 6)
    shift = scale * finite("offset", offset, 6)
    if affine.wrench_in_base and shift.any():
        raise InputError(
            "cannot carry the broadcaster's offsets for a wrench along the base's axes",
            advice="Remove the offsets, and calibrate again.",
        )
    inertial = np.zeros((6, 12)) if preset_is_unknown(calibration) else calibration.inertial_load()
    arrays = {
        "sensor_origin": link_T_frame[:3, 3],
        "link_R_sensor": link_T_frame[:3, :3] @ affine.frame_R_sensor,
        "wrench_scale": scale,
        "base_R_wrench": affine.base_R_wrench,
        "gravity_base": affine.gravity_base,
        "load": affine.load,
        "bias": affine.bias - shift,
        "inertial_load": inertial,
    }
    return {
        "sensor.link": link,
        "base_link": base,
        **{f"calibration.{key}": (value.ravel() + 0.0).tolist() for key, value in arrays.items()},
        "calibration.wrench_in_base": bool(affine.wrench_in_base),
        "calibration.delay_s": float(delay_s),
        "calibration.tool": str(calibration.provenance.get("tool") or ""),
        "calibration.valid": bool(calibration.bias_valid),
    }


def compensator(calibration: Calibration, options: ExportOptions) -> Export:
    """The same as a parameter file."""
    losses.require_bias(calibration)
    offset, multiplier = active_offsets(options.active_params, BROADCASTER)
    values = _parameters(calibration, (), options, offset, multiplier)
    notes = [
        "The whole calibration. Add the plugin's type and sensor.name in a file of your own.",
        named_base(calibration, options.base_frame)[1],
        losses.only_difference(calibration),
    ]
    if preset_is_unknown(calibration):
        notes.append("Not carried: the inertial load, which is that of the whole tool.")
    if not options.active_params:
        notes.append(losses.NO_ACTIVE_OFFSETS)
    return as_parameters(options.node or COMPENSATOR, values, notes)


def _placement(
    calibration: Calibration, links: Collection[str], options: ExportOptions
) -> tuple[str, Floats]:
    """A link, and the pose in it of the frame whose orientation the fit was given."""
    sensor = recorded_frame(calibration, "sensor_frame")
    only_on_tf = bool(sensor) and (sensor not in links if links else sensor.endswith(UR_TCP))
    stated = calibration.provenance.get("sensor_frame_on_tf") is False
    if not options.sensor_frame and (only_on_tf or stated):
        options = replace(options, sensor_frame=recorded_frame(calibration, "flange_frame"))
    link, link_T_frame = required_frame(calibration, options)
    if only_on_tf and link == sensor:
        raise InputError(
            f"{quoted(sensor)} is no link of the URDF, and its pose in one is not recorded",
            advice="Calibrate with flange_frame set to the link that carries the sensor.",
        )
    return link, link_T_frame
