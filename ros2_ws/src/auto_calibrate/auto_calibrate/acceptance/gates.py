"""What a result must pass before controllers may trust it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ft_payload_estimator import Calibration, Finding
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.parameters import Parameters, parameter

# An operator can accept these. Every other blocking finding is final.
CHANGES = frozenset({"tool_changed", "conventions_changed"})
# No gate asks for more than this, however light the tool: 0.5 N, and 0.03 N·m.
MASS_FLOOR_KG = 0.05
MOMENT_FLOOR_KGM = 0.003
SHORTEST_LEVER_M = 0.05  # a balanced tool's CoM is not known any better for being near zero
SAME_ROTATION_DEG = 10.0
_EXACT_CONVENTIONS = (
    "wrench_in_base_frame",
    "quaternion_order",
    "inverted_orientation",
    "wrench_gain",
)


@dataclass(frozen=True)
class GateOptions(Parameters):
    """Limits on a result, and on how far it may lie from the active calibration."""

    max_interval_fraction: float = parameter(
        0.2,
        "The widest 95% interval of the mass and of its first moment, as a fraction of the value.",
        low=0.0,
        high=10.0,
    )
    max_held_out_force_N: float = parameter(
        0.0,
        "The largest RMS force error at poses that the fit has not seen. 0 leaves it to the "
        "fit's own validation.",
        low=0.0,
    )
    max_held_out_torque_Nm: float = parameter(0.0, "The same for the torque.", low=0.0)
    max_mass_change_kg: float = parameter(
        0.05, "A larger change of mass is a changed tool, unless the fraction allows it.", low=0.0
    )
    max_mass_change_fraction: float = parameter(
        0.03, "The same limit as a fraction of the mass. The larger one counts.", low=0.0, high=10.0
    )
    max_com_change_m: float = parameter(
        0.005, "A larger shift of the centre of mass is a changed tool.", low=0.0
    )
    max_bias_change_N: float = parameter(
        2.0,
        "The most that updates at rest may move the force bias, summed since the last check or "
        "full run.",
        low=0.0,
    )
    max_bias_change_Nm: float = parameter(0.1, "The same for the torque bias.", low=0.0)


def apply(new: Calibration, earlier: Sequence[Calibration], gates: GateOptions) -> list[Finding]:
    """The gates that an accepted fit fails: its own quality first, then a change of tool."""
    found = _intervals(new, gates) + _held_out(new, gates)
    for old in earlier:
        found = found or changes(new, old, gates)
    return found


def changes(new: Calibration, old: Calibration, gates: GateOptions) -> list[Finding]:
    """How ``new`` differs from ``old`` by more than one tool's results do."""
    if differing := differing_conventions(new, old):
        message = f"The conventions differ from the active calibration's: {', '.join(differing)}."
        advice = "Look for a change in the driver or the mounting."
        return [Finding("conventions_changed", message, advice, blocking=True)]
    if any(f.code == "unknown_preset" for c in (new, old) for f in c.findings):
        new, old = (replace(c, precompensated=None) for c in (new, old))  # one has no total
    return tool_change(old, new.total_mass_kg, new.total_mass_kg * new.total_com_m, gates)


def tool_change(
    old: Calibration, mass_kg: float, moment_kgm: Floats, gates: GateOptions
) -> list[Finding]:
    """A finding if this tool is not the one that ``old`` describes.

    With m and h = m r the whole tool's mass and first moment in the sensor frame, it compares
    |m − m_old| and |h − m r_old|. The moment stays well defined where the mass is near zero.
    """
    before = old.total_mass_kg
    limit_kg = max(gates.max_mass_change_kg, gates.max_mass_change_fraction * abs(before))
    offset_kgm = float(np.linalg.norm(moment_kgm - mass_kg * old.total_com_m))
    if abs(mass_kg - before) > limit_kg:
        message = (
            f"The mass is {mass_kg:.3f} kg, and was {before:.3f} kg: a change of "
            f"{mass_kg - before:+.3f} kg, where {limit_kg:.3f} kg is allowed."
        )
    elif offset_kgm > max(gates.max_com_change_m * abs(mass_kg), MOMENT_FLOOR_KGM):
        shift_mm = 1e3 * offset_kgm / max(abs(mass_kg), MASS_FLOOR_KG)
        message = (
            f"The centre of mass has moved by {shift_mm:.1f} mm, where "
            f"{1e3 * gates.max_com_change_m:g} mm is allowed."
        )
    else:
        return []
    advice = "Look for a part left in the tool, a lost one, or a taut cable."
    return [Finding("tool_changed", message, advice, blocking=True)]


def _intervals(calibration: Calibration, gates: GateOptions) -> list[Finding]:
    if (widths := calibration.ci95) is None:
        return [Finding("wide_interval", "The result has no intervals.", blocking=True)]
    mass_kg, share = abs(calibration.total_mass_kg), gates.max_interval_fraction
    lever_m = max(float(np.linalg.norm(calibration.total_com_m)), SHORTEST_LEVER_M)
    com_m = float(widths.com_sensor_m.max())
    has_com = mass_kg > max(widths.mass_kg, MASS_FLOOR_KG)
    if widths.mass_kg > MASS_FLOOR_KG + share * mass_kg:
        message = f"The mass is known only to ±{widths.mass_kg:.3f} kg."
    elif has_com and mass_kg * com_m > MOMENT_FLOOR_KGM + share * mass_kg * lever_m:
        message = f"The centre of mass is known only to ±{1e3 * com_m:.1f} mm."
    else:
        return []
    advice = "Allow more tilt or more poses, look for a cable, or raise max_interval_fraction."
    return [Finding("wide_interval", message, advice, blocking=True)]


def _held_out(calibration: Calibration, gates: GateOptions) -> list[Finding]:
    limits = (
        ("force_rmse_N", "N", "max_held_out_force_N", gates.max_held_out_force_N),
        ("torque_rmse_Nm", "N·m", "max_held_out_torque_Nm", gates.max_held_out_torque_Nm),
    )
    findings = []
    for key, unit, name, limit in limits:
        error = calibration.held_out.get(key)
        if limit and (error is None or not error <= limit):
            seen = "was not measured" if error is None else f"is {error:.3g} {unit}"
            message = f"The error at unseen poses {seen}, and {name} is {limit:g}."
            advice = "Use validation poses, and look for a cable or a loose part."
            findings.append(Finding("validation_failed", message, advice, blocking=True))
    return findings


def differing_conventions(new: Calibration, old: Calibration) -> list[str]:
    """Rotations are estimates, so they need only be close. The rest must be equal."""
    ours, theirs = new.conventions, old.conventions
    least = np.cos(np.radians(SAME_ROTATION_DEG))
    down, was_down = (np.array(c.gravity_base) / c.gravity for c in (ours, theirs))
    scale, was_scale = (c.wrench_scale * c.wrench_gain for c in (ours, theirs))
    same = {
        "the signs or units": np.allclose(scale, was_scale),
        "mounting_rpy_deg": (np.sum(ours.frame_R_sensor * theirs.frame_R_sensor) - 1) / 2 > least,
        "wrench_base_rpy_deg": (np.sum(ours.base_R_wrench * theirs.base_R_wrench) - 1) / 2 > least,
        "gravity_base": down @ was_down > least,
        **{name: getattr(ours, name) == getattr(theirs, name) for name in _EXACT_CONVENTIONS},
    }
    return [name for name, equal in same.items() if not equal]
