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
    if (abs(mass_kg) < NEAR_ZERO_KG or not has_com) and not options.preset_mass_kg:
        findings.append(NEAR_ZERO)
    return findings
