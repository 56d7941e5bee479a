"""What a format cannot carry: refused if the result would be wrong, else put in figures."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, Conventions
from ft_payload_estimator.robot import preset_is_unknown
from ft_payload_estimator.signals import magnitudes

SIGNS_AND_UNITS = ("reaction_sign", "mirrored_axis", "torque_unit", "wrench_gain")
FRAMES = ("wrench_in_base_frame", "mounting_rpy_deg")
ORIENTATION = ("quaternion_order", "inverted_orientation")
ORIENTATIONS_TRIED = 2000
NO_ACTIVE_OFFSETS = (
    "This assumes that the broadcaster had no offsets or multipliers during the calibration. "
    "If it had, name its parameter file with --active-params."
)


def refuse_conventions(calibration: Calibration, names: Iterable[str], advice: str) -> None:
    """Raise InputError if one of the named conventions is in force."""
    changed = calibration.conventions.changed()
    if changed.get("torque_unit") == "Nm":
        del changed["torque_unit"]
    if found := [f"{name}: {changed[name]}" for name in names if name in changed]:
        raise InputError(f"cannot carry the convention {', '.join(found)}", advice=advice)


def require_bias(calibration: Calibration) -> None:
    """Raise InputError if the bias no longer holds."""
    if not calibration.bias_valid:
        raise InputError(
            "the calibration's bias ended with a tare or a rollback",
            advice="Measure the bias again.",
        )


def is_upright(calibration: Calibration) -> bool:
    """Does gravity point along the base's −z?"""
    x, y, z = calibration.conventions.gravity_base
    return bool(np.hypot(x, y) < -1e-4 * z)


def without_corrections(calibration: Calibration) -> str:
    """How far the rigid model is from the whole calibration, at worst."""
    plain = replace(calibration, conventions=Conventions(calibration.conventions.gravity_base))
    quaternions = np.random.default_rng(0).normal(size=(ORIENTATIONS_TRIED, 4))
    lost = plain.predict(quaternions) - replace(plain, corrections=None).predict(quaternions)
    if not lost.any():
        return ""
    return (
        "Not carried: the corrections for gain, cross-talk and small rotations. "
        f"That leaves up to {_sizes(*magnitudes(lost).max(axis=0))}, over all orientations."
    )


def without_bias(calibration: Calibration) -> str:
    """For a format that holds only the tool."""
    sizes = np.linalg.norm([calibration.force_bias_N, calibration.torque_bias_Nm], axis=1)
    return f"Not carried: the bias, which leaves {_sizes(*sizes)}. `--to broadcaster` removes it."


def without_weight(calibration: Calibration) -> str:
    """For a format that holds only the bias."""
    weight = abs(calibration.mass_kg) * calibration.conventions.gravity
    sizes = _sizes(weight, weight * float(np.linalg.norm(calibration.com_sensor_m)))
    return (
        f"Not carried: the tool's weight, which leaves up to {sizes}. `--to admittance` or "
        "`--to gravity-filter` removes it. The bias holds until the next tare or power cycle."
    )


def only_difference(calibration: Calibration) -> str:
    """For a format that is applied to the readings of a sensor that compensates by itself."""
    if preset_is_unknown(calibration):
        return (
            "This is NOT the whole tool, only what the payload that is set on the robot leaves. "
            "It ends when that payload is changed."
        )
    if calibration.precompensated is None:
        return ""
    return (
        f"The sensor already subtracts {calibration.precompensated.mass_kg:g} kg, so this is the "
        f"rest of a {calibration.total_mass_kg:.3f} kg tool. It ends when that payload is changed."
    )


def _sizes(force_N: float, torque_Nm: float) -> str:
    return f"{force_N:.3g} N and {torque_Nm:.3g} Nm"
