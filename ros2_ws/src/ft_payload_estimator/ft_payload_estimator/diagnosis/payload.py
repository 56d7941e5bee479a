"""Whether a tool can have the fitted mass and centre of mass."""

import numpy as np

from ft_payload_estimator.estimation import FitOptions, PoseReadings
from ft_payload_estimator.model import Calibration, Finding, Rigid, clearly_negative

LONGEST_LEVER_M = 1.5
USUAL_LEVER_M = 0.5  # the centre of hardly any tool is farther from its sensor
_FARTHEST_M = 2.0  # even in a stated unit
BEHIND_M = 0.005
_NEAREST_M = 0.001
_CLEAR = 20.0  # times the residuals
_USUAL_HEAVIEST_SHARE = 0.2  # of heaviest_tool_kg
NEAR_ZERO_KG = 0.05
STATE_PRESET = (
    "State the payload that is set on the robot with preset_mass_kg and preset_com_m "
    "(--preset-mass-kg, --preset-com-m)."
)
NEAR_ZERO = Finding(
    "precompensated_sensor",
    "The sensor sees almost no weight. If a tool is mounted, either the driver already subtracts a "
    "payload, as a UR's does, and this fit is only the difference; or the sensor was tared "
    "(zeroed) at every pose; or the forces are not in N.",
    f"{STATE_PRESET} Tare only before the first pose.",
)
UNKNOWN_PRESET = Finding(
    "unknown_preset",
    "The sensor subtracts the payload that is set on the robot, and that payload is not stated. "
    "The mass and the centre are only the difference from it: they serve to compensate this "
    "sensor, but they are not the tool's, and no total can be exported.",
    f"{STATE_PRESET} If none is set, state preset_is_zero (--preset-is-zero).",
)
_STATE_SCALE = "For raw counts or another unit, give --counts-per-N and --counts-per-Nm."


def scale_findings(readings: PoseReadings, options: FitOptions, *, whole: bool) -> list[Finding]:
    """`implausible_scale`, from the medians of |f − f̃| and |g − g̃|, whose ratio is about the mass.

    No sign or frame changes these lengths, so this holds before the set-up is known. Readings that
    are all ``whole`` numbers are taken for counts at a tenth of the mass.
    """
    force, gravity = (
        np.median(np.linalg.norm(rows - np.median(rows, axis=0), axis=1))
        for rows in (readings.wrench[:, :3], readings.gravity)
    )
    mass_kg = force / max(gravity, 1.0)
    limit_kg = options.heaviest_tool_kg * (0.2 if whole else 2.0)
    return [_too_heavy(mass_kg, blocking=True)] if mass_kg > limit_kg else []


def tool_findings(
    calibration: Calibration, width_kg: float, has_com: bool, options: FitOptions
) -> list[Finding]:
    """About the whole tool, whose mass would be known to ±``width_kg`` if the gains were exact."""
    mass_kg, findings = calibration.total_mass_kg, []
    if clearly_negative(mass_kg, width_kg):
        message = (
            f"The mass is negative: {mass_kg:.3f} ± {width_kg:.3f} kg. The wrench has the opposite "
            "sign, or gravity has, or the sensor subtracts a payload that is heavier than the tool."
        )
        advice = (
            "Check reaction_sign, gravity_base, gravity_points_up and preset_mass_kg. Two pushes "
            "tell which: see ft-payload fit --push-test."
        )
        findings.append(Finding("reaction_sign", message, advice, blocking=True))
    if mass_kg > _USUAL_HEAVIEST_SHARE * options.heaviest_tool_kg:
        findings.append(_too_heavy(mass_kg, blocking=bool(mass_kg > options.heaviest_tool_kg)))
    if has_com:
        findings += _centre_findings(calibration, options)
    else:
        message = (
            f"CoM not observable: the mass, {mass_kg:.4f} ± {width_kg:.4f} kg, is too close to "
            "zero. It is given as zero."
        )
        advice = "With no tool, that is as expected."
        findings.append(Finding("com_not_observable", message, advice))
    said = options.preset_is_stated or options.sensor_compensates
    if (abs(mass_kg) < NEAR_ZERO_KG or not has_com) and not said:
        findings.append(NEAR_ZERO)
    return findings


def lever_m(rigid: Rigid) -> float:
    """The distance of the centre of mass from the sensor's origin."""
    return float(np.linalg.norm(rigid.moment)) / max(abs(rigid.mass), 1e-9)


def torque_unit_choices(lever: float) -> str:
    """Advice for a centre that would be ``lever`` metres away if the torques were in N·m."""
    choices = [
        f"state torque_unit: {unit} (--torque-unit {unit}) for a centre {mm:.3g} mm away"
        for unit, mm in (("Nmm", lever), ("Ncm", 10 * lever))
    ]
    if lever < 20:  # the likelier first
        choices.reverse()
    return f"Convert the torques to N·m, or {', or '.join(choices)}. Nm turns this check off."


def _too_heavy(mass_kg: float, *, blocking: bool) -> Finding:
    doubt = "are probably not" if blocking else "may not be"
    message = f"The tool would weigh about {mass_kg:,.0f} kg. The readings {doubt} in N."
    advice = f"{_STATE_SCALE} If the tool is that heavy, raise heaviest_tool_kg."
    return Finding("implausible_scale", message, advice, blocking)


def _centre_findings(calibration: Calibration, options: FitOptions) -> list[Finding]:
    assert calibration.ci95 is not None
    centre, width = calibration.total_com_m, calibration.ci95.com_sensor_m
    lever = float(np.linalg.norm(centre))
    far = f"The centre of mass would be {lever:.2f} m from the sensor."
    if options.preset_is_unknown:  # the centre of a difference can be anywhere
        return [Finding("implausible_scale", far, STATE_PRESET, True)] * (lever > _FARTHEST_M)
    findings = []
    if lever > min(USUAL_LEVER_M + np.linalg.norm(width), LONGEST_LEVER_M):
        origin = "Check too that the torques are about the sensor's origin, and not the base's."
        if not calibration.conventions.torque_unit:
            advice = f"{torque_unit_choices(lever)} {origin}"
            findings.append(Finding("torque_units", far, advice, lever > LONGEST_LEVER_M))
        elif lever > LONGEST_LEVER_M or not options.torque_unit:
            blocking = lever > _FARTHEST_M or not options.torque_unit
            findings.append(Finding("implausible_scale", far, f"{_STATE_SCALE} {origin}", blocking))
    torque = lever * abs(calibration.total_mass_kg) * calibration.conventions.gravity
    if lever < _NEAREST_M and torque > _CLEAR * calibration.diagnostics["torque_rmse_Nm"] + 1e-5:
        message = f"The centre of mass would be only {1e3 * lever:.2g} mm from the sensor's origin."
        advice = "The torques may be too small: check torque_unit and --counts-per-Nm."
        findings.append(Finding("implausible_scale", message, advice))
    at_tcp = options.sensor_compensates or options.preset_com_m[2] < 0  # as a UR's frame is
    if centre[2] + width[2] < -BEHIND_M and not at_tcp:
        message = (
            f"The centre of mass is at z = {1e3 * centre[2]:.0f} mm, on the arm's side of the "
            "sensor. The torques may be about another point, such as the TCP, or be reversed."
        )
        advice = (
            "That is as expected if the sensor's frame is at the TCP, or its z axis points into "
            "the arm. Otherwise check the driver's torque origin, as ft-payload push-test does."
        )
        findings.append(Finding("com_behind_sensor", message, advice))
    return findings
