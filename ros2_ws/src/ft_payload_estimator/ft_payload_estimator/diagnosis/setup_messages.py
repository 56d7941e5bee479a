"""A wrong set-up in words: its causes, and the exact fix of each."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.diagnosis.payload import (
    NEAR_ZERO,
    NEAR_ZERO_KG,
    STATE_PRESET,
    lever_m,
    torque_unit_choices,
)
from ft_payload_estimator.diagnosis.setup_hypotheses import rotation_deg
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.model import Conventions, Finding, Rigid, angle_deg

# The code, what is wrong, and how to mend it at the source.
_SWITCHES = {
    "reaction_sign": (
        "reaction_sign",
        "The wrench has the opposite sign, so the mass comes out negative",
        "Negate it in the driver",
    ),
    "gravity_points_up": (
        "gravity_sign",
        "gx, gy and gz point up, as an accelerometer's do at rest",
        "Negate them",
    ),
    "inverted_orientation": (
        "inverted_orientation",
        "The orientation is inverted: it is that of the base in the sensor frame",
        "Swap the two frames in the lookup",
    ),
    "quaternion_order": (
        "quaternion_order",
        "The quaternions are in the order w, x, y, z",
        "Put w last",
    ),
    "wrench_in_base_frame": (
        "wrench_in_base_frame",
        "The wrench is given along the base's axes, not the sensor's",
        "Use the driver's wrench in the sensor frame",
    ),
}


def setup_findings(
    setups: list[Conventions], rigid: Rigid, doubt: str, options: FitOptions
) -> list[Finding]:
    """What differs from the stated set-up, likeliest first; blocking unless it is being fixed.

    Args:
        setups: All that fit. ``rigid`` is the tool under the first.
        doubt: Why the first may not be applied, if it may not.
    """
    likeliest, *rivals = (_differences(setup, options.conventions, rigid) for setup in setups)
    if not likeliest:
        return []
    if not doubt and options.fix_conventions:
        done = " That is now corrected, and recorded under conventions."
        return [replace(f, message=f.message + done, blocking=False) for f in likeliest]
    last = doubt or "--fix-conventions does that for you."
    findings = [*likeliest[:-1], replace(likeliest[-1], advice=f"{likeliest[-1].advice} {last}")]
    if not doubt:
        return findings
    negated = replace(options.conventions, reaction_sign=not options.reaction_sign)
    if not options.preset_is_stated:
        if rigid.mass < NEAR_ZERO_KG:
            # What a compensated sensor leaves is mostly gain error, which looks like any mistake.
            findings.insert(0, replace(NEAR_ZERO, blocking=True))
        elif negated in setups or setups[0].reaction_sign != options.reaction_sign:
            message = (
                "The sensor is already compensated, like a UR's, for a payload "
                f"{rigid.mass:.3f} kg heavier than the tool."
            )
            preset = Finding(NEAR_ZERO.code, message, STATE_PRESET, blocking=True)
            if options.sensor_compensates:
                findings.insert(0, preset)
            else:
                rivals.append([preset])
    named = {_cause(finding) for finding in findings}
    for rival in rivals:
        for finding in rival:
            if _cause(finding) not in named:
                named.add(_cause(finding))
                also = " and ".join(f.code for f in rival if f is not finding)
                opening = f"The data fits this too{f', together with {also}' if also else ''}."
                findings.append(replace(finding, message=f"{opening} {finding.message}"))
    return findings


def _cause(finding: Finding) -> str:
    """Each mirrored axis is a cause of its own, and all angles of a rotation are one."""
    return finding.message if finding.code == "mirrored_axis" else finding.code


def stating(name: str, value: object) -> str:
    """How to state an option, in a parameter file and on the command line."""
    flag = "--" + name.replace("_", "-")
    if isinstance(value, tuple):
        numbers = [str(round(number, 5) + 0.0) for number in value]
        return f"state {name}: [{', '.join(numbers)}] ({flag} {' '.join(numbers)})"
    if value is True:
        return f"state {name}: true ({flag})"
    return f"state {name}: {value} ({flag} {value})"


def mounting_advice(angles_deg: tuple[float, ...]) -> str:
    """The rpy for the URDF, and the option."""
    rpy = " ".join(f"{round(a, 4) + 0.0:.4f}" for a in np.radians(angles_deg))
    return (
        f'In the URDF, hang the sensor\'s frame on the frame now in use with rpy="{rpy}" and use '
        f"it, or {stating('mounting_rpy_deg', angles_deg)}."
    )


def _differences(found: Conventions, stated: Conventions, rigid: Rigid) -> list[Finding]:
    return [
        Finding(*_words(name, found, stated, rigid), blocking=True)
        for name in Conventions.declarations()
        if getattr(found, name) != getattr(stated, name)
    ]


def _words(
    name: str, found: Conventions, stated: Conventions, rigid: Rigid
) -> tuple[str, str, str]:
    value = getattr(found, name)
    if name == "mounting_rpy_deg":
        angle = rotation_deg(stated.frame_R_sensor.T @ found.frame_R_sensor)
        message = f"The sensor's axes are turned {angle:.1f}° from the frame that is given for it."
        return "mounting_rotation", message, mounting_advice(value)
    if name == "gravity_base":
        angle = float(angle_deg(value, stated.gravity_base))
        mount = ", as on a ceiling" if angle > 170 else ", as on a wall" if 80 < angle < 100 else ""
        message = f"Gravity is {angle:.1f}° from where gravity_base puts it{mount}."
        return "base_tilt", message, f"Use an upright base frame, or {stating(name, value)}."
    if name == "wrench_base_rpy_deg":
        angle = rotation_deg(stated.base_R_wrench.T @ found.base_R_wrench)
        message = (
            f"The wrench's base frame is turned {angle:.0f}° about z from the orientation's. A "
            "UR's base and base_link are 180° apart."
        )
        advice = f"Log both in one frame, or {stating(name, value)}. 0 0 360 says that they are."
        return "wrench_base_rotated", message, advice
    if name == "torque_unit":  # the search is always made in N·mm
        message = "The torques are too large for N·m, and look like N·mm or N·cm."
        return "torque_units", message, torque_unit_choices(1e3 * lever_m(rigid))
    if name == "mirrored_axis":
        what = f"Force and torque along {value} have" if len(value) == 1 else f"{value} has"
        code, problem, source = name, f"{what} the wrong sign", "Mend that in the driver"
    else:
        code, problem, source = _SWITCHES[name]
    if value == Conventions.declarations()[name].default:
        message = f"The data contradicts the stated {name}: {getattr(stated, name)}."
        return code, message, f"Leave {name} out."
    return code, f"{problem}.", f"{source}, or {stating(name, value)}."
