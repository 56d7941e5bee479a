"""The disturbances of a run in words."""

import numpy as np
from numpy.typing import NDArray

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.channels import saturation_findings
from ft_payload_estimator.diagnosis.disturbances import Disturbance, Disturbances, spoiled
from ft_payload_estimator.estimation import SensorModel, named, pose_names
from ft_payload_estimator.model import Finding, Samples, angle_deg, lengths

_SAME_POSE_DEG = 2.0
_TARE = "Tare only before the first pose, keep the sensor powered, and record again."
_CABLE = "Give the cables slack at every pose, and keep the tool clear."


def disturbance_findings(
    disturbances: Disturbances, model: SensorModel, poses: Samples, *, left_out: bool
) -> list[Finding]:
    """A finding for each disturbance that matters. ``model`` has the terms of all of them."""
    names = pose_names(poses)
    findings = saturation_findings(disturbances, model, poses)
    for disturbance in disturbances:
        effect = model.effect(*disturbance.names)
        if disturbance.kind != "clip" and not disturbance.is_brief:
            findings.append(_lasting(disturbance, effect, names, blocking=model.matters(effect)))
    errors = model.effect(*(name for d in disturbances if d.is_brief for name in d.names))
    bad = spoiled(disturbances, len(poses))
    for end in (0, -1):
        if bad[end] and model.matters(errors[end]) and _end_may_be_right(end, model, poses):
            message = (
                f"The {'last' if end else 'first'} pose ({names[end]}) differs from all the "
                f"others by {_size(errors[[end]])}. That is a tare or a changed load next to it, "
                "or a touch at it."
            )
            findings.append(Finding("bias_step", message, f"{_TARE} {_CABLE}", blocking=True))
            bad[end] = False
    if bad.any():
        fate = "left out" if left_out else "kept, because the model is rigid"
        message = f"P{named(names[bad])[1:]}: off by {_size(errors[bad])}, and {fate}."
        findings.append(Finding("outlier_pose", message, _CABLE))
    return findings


def _size(effect: Floats) -> str:
    force, torque = lengths(effect).max(axis=0)
    return f"{'up to ' * (len(effect) > 1)}{force:.2f} N and {torque:.3f} N·m"


def _lasting(
    disturbance: Disturbance, effect: Floats, names: NDArray[np.object_], *, blocking: bool
) -> Finding:
    if disturbance.kind == "pull":
        message = (
            f"Something pulls on the tool at {named(names[disturbance.poses])}: {_size(effect)}."
        )
        return Finding("cable_drag", message, _CABLE, blocking)
    if disturbance.kind == "loose":
        message = (
            f"The centre of mass moves back and forth with the tilt. It is elsewhere at "
            f"{named(names[disturbance.poses])}, by up to {lengths(effect)[:, 1].max():.3f} N·m."
        )
        advice = "Look for a loose part, or for play in the tool's fingers or its mount."
        return Finding("payload_changed", message, advice, blocking)
    first = int(disturbance.poses.sum())
    when = f"between poses {names[first - 1]} and {names[first]}"
    if disturbance.kind == "load":
        message = f"The tool's weight changes by {_size(effect[:1])} {when}."
        advice = "Look for a part that fell or shifted, or a cable that hangs on the tool."
        return Finding("payload_changed", message, advice, blocking)
    message = f"The bias jumps by {_size(effect[:1])} {when}"
    if blocking:
        return Finding("bias_step", f"{message}, as after a tare.", _TARE, blocking=True)
    advice = "Let the sensor warm up, and measure the bias again before fine work."
    return Finding("drift", f"{message}. The bias is that of the run's end.", advice)


def _end_may_be_right(end: int, model: SensorModel, poses: Samples) -> bool:
    """Might a lone first or last pose be right, and all the others be wrong for the run's end?"""
    gravity = model.readings.gravity
    returns = angle_deg(gravity[0], gravity[-2:]).min() < _SAME_POSE_DEG
    if poses.t is not None and (returns or np.any(poses.validation)):
        return True  # a run that checks itself promises a result that holds at its end
    return _tared(model, -1 if end else 1) and not _tared(model, -2 if end else 0)


def _tared(model: SensorModel, pose: int) -> bool:
    """Is the bias at this pose minus the tool's wrench in some orientation, as after a tare?"""
    readings, load = model.readings, model.load
    bias = readings.wrench[pose] - load @ readings.gravity[pose]
    gravity = np.linalg.lstsq(load[:3], -bias[:3], rcond=None)[0]
    gravity *= readings.g / (np.linalg.norm(gravity) + 1e-12)
    return not model.matters(bias + load @ gravity)
