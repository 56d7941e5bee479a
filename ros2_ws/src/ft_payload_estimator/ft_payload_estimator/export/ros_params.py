"""``payload.*``: parameters for any node."""

from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export import losses
from ft_payload_estimator.export.document import Export, as_parameters, quoted
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import recorded_frame


def ros_params(calibration: Calibration, options: ExportOptions) -> Export:
    """The rigid model's four values, and the whole calibration for the C++ header.

    A node that reads only the four values would misread data with conventions. So they are then
    refused, or on request left out.
    """
    losses.require_bias(calibration)
    for key in ("sensor_frame", "base_frame"):
        named, recorded = getattr(options, key).lstrip("/"), recorded_frame(calibration, key)
        if named and recorded and named != recorded:
            raise InputError(
                f"its values hold in {quoted(recorded)}, and not in {quoted(named)}",
                advice=f"Leave --{key.replace('_', '-')} out.",
            )
    payload: dict[str, Any] = {}
    notes = ["payload.affine.* is the whole calibration, as the C++ header takes it."]
    if not options.affine_only:
        losses.refuse_conventions(
            calibration,
            (*losses.SIGNS_AND_UNITS, *losses.FRAMES, *losses.ORIENTATION),
            "Mend the driver and calibrate again, or pass --affine-only for the C++ header.",
        )
        payload = {
            "mass": calibration.mass_kg,
            "com_sensor": calibration.com_sensor_m,
            "force_bias": calibration.force_bias_N,
            "torque_bias": calibration.torque_bias_Nm,
            "gravity_base": calibration.conventions.gravity_base,
        }
        if calibration.inertia_com_kgm2 is not None:
            payload["inertia_com"] = calibration.inertia_com_kgm2
            notes.append("payload.inertia_com is ixx iyy izz ixy ixz iyz about the centre of mass.")
        if calibration.precompensated:
            payload["total_mass"] = calibration.total_mass_kg
            payload["total_com_sensor"] = calibration.total_com_m
        if not losses.is_upright(calibration):
            notes.append("The base is not upright: the node must read payload.gravity_base.")
        if lost := losses.without_corrections(calibration):
            notes.append(f"The other keys are the rigid model. {lost}")
    affine = calibration.affine()
    payload["affine"] = {
        "wxyz": affine.wxyz,
        "inverted": affine.inverted,
        "wrench_in_base": affine.wrench_in_base,
        "wrench_scale": affine.wrench_scale,
        "frame_R_sensor": affine.frame_R_sensor.ravel(),
        "gravity_base": affine.gravity_base,
        "load": affine.load.ravel(),
        "bias": affine.bias,
    }
    if any(calibration.conventions.wrench_base_rpy_deg):
        payload["affine"]["base_R_wrench"] = affine.base_R_wrench.ravel()
        notes.append("The node MUST read payload.affine.base_R_wrench, which is rarely present.")
    if calibration.is_dynamic:
        payload["affine"]["inertial_load"] = calibration.inertial_load().ravel() + 0.0
    if calibration.wrench_delay_s is not None:
        payload["wrench_delay_s"] = calibration.wrench_delay_s
        notes.append("Pair each wrench with the motion of payload.wrench_delay_s before its stamp.")
    notes.append(losses.only_difference(calibration))
    return as_parameters(options.node or "/**", {"payload": payload}, notes)
