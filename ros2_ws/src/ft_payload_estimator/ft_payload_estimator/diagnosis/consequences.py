"""Findings that are only the consequence of another, and would send the user the wrong way."""

from collections.abc import Sequence

from ft_payload_estimator.model import Finding

_DISTORTIONS = {"gain_error", "mounting_rotation", "base_tilt"}
_CONSEQUENCES = {
    "saturation": {*_DISTORTIONS, "dead_channel", "cable_drag"},
    "dead_channel": {*_DISTORTIONS, "cable_drag", "com_behind_sensor"},
    # A stiff cable can carry a light tool's whole weight.
    "cable_drag": {*_DISTORTIONS, "com_not_observable", "precompensated_sensor", "drift"},
    "poor_fit": {"com_not_observable", "com_behind_sensor"},
    "payload_changed": {*_DISTORTIONS, "drift"},
}


def without_consequences(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """``findings``, less those that an error among them or ``known`` explains, or already names."""
    hidden = {finding.code for finding in known if finding.blocking}
    for code in hidden | {finding.code for finding in findings if finding.blocking}:
        hidden = hidden | _CONSEQUENCES.get(code, set())
    return [finding for finding in findings if finding.code not in hidden]
