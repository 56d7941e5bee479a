"""What the model had to correct, and what it could not explain."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.diagnosis.channels import unequal_gains
from ft_payload_estimator.diagnosis.setup_hypotheses import rpy_deg
from ft_payload_estimator.diagnosis.setup_messages import mounting_advice, stating
from ft_payload_estimator.estimation import CABLE, DRIFTS, FitOptions, SensorModel, least_tolerance
from ft_payload_estimator.model import CHANNELS, Conventions, Finding, lengths

# Cross-talk of 3%, which data sheets allow, reads like a sensor that is turned by nearly 2°.
_NOTABLE_DEG = {"mounting": 2.0, "tilt": 1.0}
_CLEAR = 4.0  # times the scatter between poses
NOTABLE_DRIFT = np.array([0.2, 0.01])  # N and N·m
_SIGMAS = 3.0
_STIFF = 3.0  # a cable blocks at this many times the error of a sound sensor


def model_findings(
    model: SensorModel, conventions: Conventions, options: FitOptions
) -> list[Finding]:
    """Scatter, small rotations, gains and drift."""
    if (poor := poor_fit(model, options)) and poor[0].blocking:
        return poor
    fate = "That is corrected." if options.model == "auto" else "The rigid model ignores that."
    findings = poor + _drift(model, options)
    if cable := cable_findings(model):  # it passes in part for a rotation or a gain
        return cable + findings
    scales = model.posterior.scales.groups
    cross_talk = max(scales["force_cross_talk"], scales["torque_cross_talk"]) ** 0.5
    if (angle := _notable_deg(model, "mounting")) > 2.0 * np.degrees(cross_talk):
        small = Rotation.from_rotvec(model.point.mounting).as_matrix()
        advice = mounting_advice(rpy_deg(conventions.frame_R_sensor @ small))
        message = f"The sensor's axes are turned {angle:.1f}° from its frame. {fate}"
        if angle < 2 * _NOTABLE_DEG["mounting"]:
            advice += " Strong cross-talk between the axes reads alike."
        findings.append(Finding("mounting_rotation", message, advice))
    if angle := _notable_deg(model, "tilt"):
        advice = f"Level the base, or {stating('gravity_base', tuple(model.gravity_base))}."
        message = f"The base is tilted by {angle:.1f}°, or a cable pulls sideways. {fate}"
        findings.append(Finding("base_tilt", message, advice))
    at, least = model.posterior.columns["force_gain"], least_tolerance(model)
    sigma = np.sqrt(model.posterior.covariance[at, at].diagonal().mean())
    # Torque that leaks into the forces shows between their axes, and as much in their gains.
    tolerance, leak = options.gain_tolerance, 2.0 * scales["force_cross_talk"] ** 0.5
    if tolerance and least - sigma > tolerance + max(0.5 * tolerance, leak):
        message = (
            f"The force axes' gains differ by {2 * least:.1%}, which gain_tolerance does not "
            f"allow. {fate} The intervals assume ±{least:.1%}."
        )
        advice = "State the sensor's real gain_tolerance. Cross-talk from the torques reads alike."
        findings.append(Finding("gain_error", message, advice))
    return findings


def poor_fit(model: SensorModel, options: FitOptions) -> list[Finding]:
    """`poor_fit`, if the readings are not those of a rigid tool on a working sensor.

    The scatter between poses may be 0.6 N and 0.04 N·m, plus 7% of the tool's weight and torque.
    """
    if unequal := unequal_gains(model, options):
        return unequal
    scatter = model.scatter
    limit = np.array([0.6, 0.04]) + 0.07 * model.weights
    advice = (
        "Check that each wrench belongs to its orientation, that the arm was still, that no cable "
        "pulls and nothing is loose. Wrenches estimated from joint torques are not supported."
    )
    if (scatter < 0.4 * limit).all():
        return []
    message = (
        f"No model explains {scatter[0]:.2f} N and {scatter[1]:.3f} N·m RMS between poses. The "
        f"limits for this tool are {limit[0]:.2f} N and {limit[1]:.3f} N·m."
    )
    return [Finding("poor_fit", message, advice, blocking=bool((scatter > limit).any()))]


def cable_findings(model: SensorModel) -> list[Finding]:
    """`cable_drag`, if the model's cable pulls by more than a sound sensor errs.

    A cable passes in part for weight and for a tilt of the base. So less is enough where the rest
    stands clear of the scatter.
    """
    pull = model.effect(*CABLE)[model.used]
    clear = (lengths(pull) > _CLEAR * model.scatter).any()
    hidden = clear and (model.matters(2.0 * pull) or _notable_deg(model, "tilt"))
    if not (model.matters(pull) or hidden):
        return []
    force, torque = lengths(pull).max(axis=0)
    message = (
        f"Something pulls on the tool as it rotates, as a stiff cable or hose does: up to "
        f"{force:.2f} N and {torque:.3f} N·m more than at the first pose."
    )
    advice = "Give the cables a slack loop, or clamp them on the arm's side of the sensor."
    return [Finding("cable_drag", message, advice, blocking=model.matters(pull / _STIFF))]


def _drift(model: SensorModel, options: FitOptions) -> list[Finding]:
    drift = model.effect(*DRIFTS)[model.used]
    size = lengths(drift).max(axis=0)
    if not (size > np.maximum(NOTABLE_DRIFT, _SIGMAS * model.scatter)).any():
        return []
    channel = CHANNELS[int((np.abs(drift).max(axis=0) / np.repeat(NOTABLE_DRIFT, 3)).argmax())]
    fate = (
        "That is removed, and the bias is that of the run's end."
        if options.model == "auto"
        else "The rigid model takes some of that for weight."
    )
    message = f"The bias drifts by {size[0]:.2f} N and {size[1]:.3f} N·m, most in {channel}. {fate}"
    advice = "Let the sensor warm up, and measure the bias again before fine work."
    return [Finding("drift", message, advice)]


def _notable_deg(model: SensorModel, name: str) -> float:
    """The angle of a rotation that is both certain and large enough to mention, else 0."""
    if (at := model.posterior.columns.get(name)) is None:
        return 0.0
    vector = model.posterior[name]
    angle = float(np.degrees(np.linalg.norm(vector)))
    certainty = vector @ np.linalg.solve(model.posterior.covariance[at, at], vector)
    return angle if angle > _NOTABLE_DEG[name] and certainty > _SIGMAS**2 else 0.0
