"""A wrong set-up in words: its causes, and the exact fix of each."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.diagnosis.payload import NEAR_ZERO, NEAR_ZERO_KG, STATE_PRESET
from ft_payload_estimator.diagnosis.setup_hypotheses import rotation_deg, rpy_deg
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.model import Conventions, Finding, angle_deg

MOST_CAUSES = 3
# What is wrong, and how to mend it at the source.
_SWITCHES = {
    "reaction_sign": (
        "The wrench has the opposite sign, so the mass comes out negative",
        "Negate it in the driver",
    ),
    "inverted_orientation": (
        "The orientation is inverted: it is that of the base in the sensor frame",
        "Swap the two frames in the lookup",
    ),
    "quaternion_order": ("The quaternions are in the order w, x, y, z", "Put w last"),
    "wrench_in_base_frame": (
        "The wrench is given along the base's axes, not the sensor's",
        "Use the driver's wrench in the sensor frame",
    ),
    "torque_unit": ("The torques are too large for N·m, and look like N·mm", "Convert them to N·m"),
}


def setup_findings(setups: list[Conventions], mass_kg: float, options: FitOptions) -> list[Finding]:
    """What differs from the stated set-up, likeliest first; blocking unless it is being fixed."""
    stated = options.conventions
    likeliest, *rivals = (_differences(setup, stated) for setup in setups)
    if not likeliest:
        return []
    named = {finding.code: finding for finding in likeliest}
    if mass_kg < NEAR_ZERO_KG and not options.preset_mass_kg:
        # What a compensated sensor leaves is mostly gain error, which can look like any mistake.
        named = {NEAR_ZERO.code: replace(NEAR_ZERO, blocking=True), **named}
    for others in rivals + _equivalents(setups[0], mass_kg, options):
        for other in others:
            if len(named) < MOST_CAUSES and other.code not in named:
                also = [f.code for f in others if f is not other]
                text = f", together with {' and '.join(also)}" if also else ""
                message = f"The data fits this too{text}. {other.message}"
                named[other.code] = replace(other, message=message)
    if not options.fix_conventions:
        offer = " --fix-conventions does that for you."
        return [replace(f, advice=f.advice + offer * (f in likeliest)) for f in named.values()]
    unused = [code for code in named if code not in {finding.code for finding in likeliest}]
    doubt = f" The data also fits: {', '.join(unused)}." if unused else ""
    done = f" That is now corrected, and recorded under conventions.{doubt}"
    return [replace(f, message=f.message + done, blocking=False) for f in likeliest]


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


def _differences(found: Conventions, stated: Conventions) -> list[Finding]:
    return [
        Finding(*_words(name, found, stated), blocking=True)
        for name in Conventions.declarations()
        if getattr(found, name) != getattr(stated, name)
    ]


def _words(name: str, found: Conventions, stated: Conventions) -> tuple[str, str, str]:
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
    if name == "mirrored_axis":
        what = f"Force and torque along {value} have" if len(value) == 1 else f"{value} has"
        problem, source = f"{what} the wrong sign", "Mend that in the driver"
    else:
        problem, source = _SWITCHES[name]
    code = "torque_units" if name == "torque_unit" else name
    if value == Conventions.declarations()[name].default:
        message = f"The data contradicts the stated {name}: {getattr(stated, name)}."
        return code, message, f"Leave {name} out."
    units = " Ncm is understood too, and Nm turns this check off." if name == "torque_unit" else ""
    return code, f"{problem}.", f"{source}, or {stating(name, value)}.{units}"


def _equivalents(best: Conventions, mass_kg: float, options: FitOptions) -> list[list[Finding]]:
    """Causes that give exactly the same readings as the likeliest, so no data can decide."""
    stated = options.conventions
    equivalents = []
    if best.reaction_sign != stated.reaction_sign:
        ceiling = tuple(0.0 - value for value in best.gravity_base)
        equivalent = replace(best, reaction_sign=stated.reaction_sign, gravity_base=ceiling)
        equivalents.append(_differences(equivalent, stated))
        if not options.preset_mass_kg:
            message = (
                "The sensor is already compensated, like a UR's, for a payload "
                f"{mass_kg:.3f} kg heavier than the tool."
            )
            equivalents.append(
                [Finding("precompensated_sensor", message, STATE_PRESET, blocking=True)]
            )
    elif best.mirrored_axis in ("x", "y", "z") and not stated.mirrored_axis:
        half = np.diag([1.0 if axis == best.mirrored_axis else -1.0 for axis in "xyz"])
        equivalent = replace(
            best,
            mirrored_axis="",
            reaction_sign=not best.reaction_sign,
            mounting_rpy_deg=rpy_deg(best.frame_R_sensor @ half),
        )
        equivalents.append(_differences(equivalent, stated))
    return equivalents
