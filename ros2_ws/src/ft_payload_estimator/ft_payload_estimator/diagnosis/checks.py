"""Findings about the poses, the tool, and what the model had to correct."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.setup_hypotheses import rpy_deg
from ft_payload_estimator.diagnosis.setup_messages import (
    NEAR_ZERO,
    NEAR_ZERO_KG,
    STATE_PRESET,
    mounting_advice,
    stating,
)
from ft_payload_estimator.estimation import DRIFTS, FitOptions, Model, information, least_tolerance
from ft_payload_estimator.model import (
    CHANNELS,
    Conventions,
    Finding,
    clearly_negative,
    lengths,
    roll_pitch_deg,
    tilt_deg,
)

# The RMS turn about the weakest axis: a ring of poses at a tilt of 8°, and one at 15°.
_LEAST_SPREAD, _FAIR_SPREAD = 0.1, 0.18
_NOTABLE_DEG = 1.0
_NOTABLE_DRIFT = np.array([0.2, 0.01])  # N and N·m
_SIGMAS = 3.0
_WORST_GAIN = 0.3


def pose_findings(directions: Floats) -> list[Finding]:
    """`poor_poses`, with the pose to add, if unit gravity ``directions`` are too much alike."""
    rank, count = information.rank(directions), len(directions)
    if rank == information.REQUIRED_RANK:
        weakest = np.linalg.eigvalsh(information.moment_information(directions))[0]
        if (spread := np.sqrt(weakest / count)) >= _FAIR_SPREAD:
            return []
        message = f"The poses differ too little: {np.degrees(spread):.1f}° RMS about one axis."
    else:
        spread, distinct = 0.0, {0: "no direction", 6: "one direction", 9: "two directions"}[rank]
        message = (
            f"The poses have {distinct} of gravity, which gives rank {rank} of 10. It takes three, "
            "and turning about the vertical adds none."
        )
    up = bool(count and directions[:, 2].mean() < 0)
    reach = max(60.0, float(tilt_deg(directions, up=up).max(initial=0.0)))
    added: list[str] = []
    while not added or information.rank(directions) < information.REQUIRED_RANK:
        best = information.best_next_direction(directions, reach, up=up)
        directions = np.vstack([directions, best])
        roll, pitch = (round(float(angle)) for angle in roll_pitch_deg(best, up=up))
        added.append(f"{{roll_deg: {roll}, pitch_deg: {pitch}}}")
    advice = (
        f"Add {' and '.join(added)}, counted from the sensor's z axis {'up' if up else 'down'}."
    )
    return [Finding("poor_poses", message, advice, blocking=bool(spread < _LEAST_SPREAD))]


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
        findings.append(
            Finding("com_not_observable", message, "With no tool, that is as expected.")
        )
    if (abs(mass_kg) < NEAR_ZERO_KG or not has_com) and not options.preset_mass_kg:
        findings.append(NEAR_ZERO)
    return findings


def model_findings(model: Model, conventions: Conventions, options: FitOptions) -> list[Finding]:
    """Scatter, small rotations, gains and drift."""
    if (poor := poor_fit(model)) and poor[0].blocking:
        return poor
    fate = "That is corrected." if options.model == "auto" else "The rigid model ignores that."
    findings = poor + _drift(model, options)
    if angle := _notable_deg(model, "mounting"):
        turn = conventions.frame_R_sensor @ Rotation.from_rotvec(model.point.mounting).as_matrix()
        advice = mounting_advice(replace(conventions, mounting_rpy_deg=rpy_deg(turn)))
        message = f"The sensor's axes are turned {angle:.1f}° from its frame. {fate}"
        findings.append(Finding("mounting_rotation", message, advice))
    if angle := _notable_deg(model, "tilt"):
        advice = (
            f"Level the base, or {stating('gravity_base', tuple(model.gravity_base.tolist()))}."
        )
        message = f"The base is tilted by {angle:.1f}°, or a cable pulls sideways. {fate}"
        findings.append(Finding("base_tilt", message, advice))
    if 0 < 1.5 * options.gain_tolerance < (least := least_tolerance(model)):
        message = (
            f"The force axes' gains differ by {2 * least:.1%}, which gain_tolerance does not "
            f"allow. {fate} The intervals assume ±{least:.1%}."
        )
        findings.append(Finding("gain_error", message, "State the sensor's real gain_tolerance."))
    return findings


def poor_fit(model: Model) -> list[Finding]:
    """`poor_fit`, if the readings are not those of a rigid tool on a working sensor."""
    scatter = model.scatter
    limit = np.array([0.6, 0.04]) + 0.07 * model.weights
    advice = (
        "Check that each wrench belongs to its orientation, that the arm was still, that no cable "
        "pulls and nothing is loose. Wrenches estimated from joint torques are not supported."
    )
    mass = model.point.rigid.mass
    gains = np.linalg.svd(model.load[:3], compute_uv=False)
    if mass > NEAR_ZERO_KG and np.abs(gains / mass - 1.0).max() > _WORST_GAIN:
        weakest = CHANNELS[int(np.linalg.norm(model.load[:3], axis=1).argmin())]
        message = (
            f"The tool seems to weigh {gains.min():.3f} kg along one axis (nearest {weakest}) and "
            f"{gains.max():.3f} kg along another."
        )
        advice = f"Look for a dead channel. Is the sensor already compensated? {STATE_PRESET}"
        return [Finding("poor_fit", message, advice, blocking=True)]
    if (scatter < 0.4 * limit).all():
        return []
    message = (
        f"No model explains {scatter[0]:.2f} N and {scatter[1]:.3f} N·m RMS between poses. The "
        f"limits for this tool are {limit[0]:.2f} N and {limit[1]:.3f} N·m."
    )
    return [Finding("poor_fit", message, advice, blocking=bool((scatter > limit).any()))]


def _drift(model: Model, options: FitOptions) -> list[Finding]:
    drift = model.effect(*DRIFTS)[model.used]
    size = lengths(drift).max(axis=0)
    scatter = model.scatter
    if not (size > np.maximum(_NOTABLE_DRIFT, _SIGMAS * scatter)).any():
        return []
    channel = CHANNELS[int((np.abs(drift).max(axis=0) / np.repeat(_NOTABLE_DRIFT, 3)).argmax())]
    fate = (
        "That is removed, and the bias is that of the run's end."
        if options.model == "auto"
        else "The rigid model takes some of that for weight."
    )
    message = f"The bias drifts by {size[0]:.2f} N and {size[1]:.3f} N·m, most in {channel}. {fate}"
    advice = "Let the sensor warm up, and measure the bias again before fine work."
    return [Finding("drift", message, advice)]


def _notable_deg(model: Model, name: str) -> float:
    """The angle of a rotation that is both certain and large enough to mention, else 0."""
    if (at := model.posterior.columns.get(name)) is None:
        return 0.0
    vector = model.posterior[name]
    angle = float(np.degrees(np.linalg.norm(vector)))
    certainty = vector @ np.linalg.solve(model.posterior.covariance[at, at], vector)
    return angle if angle > _NOTABLE_DEG and certainty > _SIGMAS**2 else 0.0
