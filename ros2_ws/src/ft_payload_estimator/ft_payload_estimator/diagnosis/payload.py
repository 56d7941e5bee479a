"""Whether a tool can have the fitted mass and centre of mass."""

from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.model import Finding, clearly_negative

LONGEST_LEVER_M = 1.5
STATE_PRESET = (
    "State the payload that is set on the robot with preset_mass_kg and preset_com_m "
    "(--preset-mass-kg, --preset-com-m)."
)
NEAR_ZERO_KG = 0.05
NEAR_ZERO = Finding(
    "precompensated_sensor",
    "The sensor sees almost no weight. If a tool is mounted, the driver already subtracts a "
    "payload, as a UR's does, and this fit is only the difference.",
    STATE_PRESET,
)
UNKNOWN_PRESET = Finding(
    "unknown_preset",
    "The sensor subtracts the payload that is set on the robot, and that payload is not stated. "
    "The mass and the centre are only the difference from it: they serve to compensate this "
    "sensor, but they are not the tool's, and no total can be exported.",
    f"{STATE_PRESET} If none is set, state preset_is_zero (--preset-is-zero).",
)


def tool_findings(
    mass_kg: float, width_kg: float, has_com: bool, options: FitOptions
) -> list[Finding]:
    """About a whole tool's mass, which is known to ±``width_kg``."""
    findings = []
    if clearly_negative(mass_kg, width_kg):
        message = f"The mass is negative: {mass_kg:.3f} ± {width_kg:.3f} kg."
        advice = "Check the sign of the wrench, gravity_base and preset_mass_kg."
        findings.append(Finding("reaction_sign", message, advice, blocking=True))
    if not has_com:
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
