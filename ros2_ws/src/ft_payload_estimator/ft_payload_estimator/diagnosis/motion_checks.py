"""What is wrong with a log in motion, or missing from it, beyond what poses at rest can show."""

from collections.abc import Iterator, Sequence

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis.model_checks import NOTABLE_DRIFT
from ft_payload_estimator.diagnosis.payload import NEAR_ZERO_KG
from ft_payload_estimator.estimation import (
    DRIFTS,
    LONGEST_DELAY_S,
    WINDOW_S,
    InertiaClaim,
    MotionErrors,
    MotionModel,
    Prior,
    Regression,
    Scales,
    TermGroup,
    moment_information,
)
from ft_payload_estimator.model import (
    CHANNELS,
    INERTIA_ENTRIES,
    Finding,
    Samples,
    lengths,
    rms,
    weights,
)

_LEAST_SPREAD = 0.025  # RMS of s / g across the weakest axis
_LEAST_ERROR, _ERROR_SHARE = np.array([0.3, 0.02]), 0.04  # N and N·m RMS, and a share of the tool
_MOST_DISTURBED, _MOST_BESIDE_CABLE, _LAST_S = 0.3, 0.1, 0.6
_SCALE_ERROR, _NOTABLE_SCALE, _SIGMAS = 0.15, 0.05, 4.0
_QUICK_N, _QUICK_SHARE = 0.08, 0.004
_WORST_GAIN = 0.25
_NOTABLE_ORIGIN_M = 0.01
_FEWEST_TIES = 10
_WIDEST_MASS, _WIDEST_MASS_KG = 0.25, 0.02
_MOVE_MORE = "Tilt the tool by 30° or more about two axes, or accelerate it along two."
_CHECK_LOG = (
    "Check that x, y, z are the sensor's origin in the orientation's base frame, and check "
    "--position-unit and --time-unit."
)
DELAY_UNKNOWN = Finding(
    "delay_not_observable",
    "The motion does not show the wrench's delay to within 5 ms, so none is given.",
    "Move faster, with changes of direction.",
)
NARROW_ORIENTATIONS = Finding(
    "narrow_orientations",
    "The tool tilts too little to check gravity's direction and the sensor's axes. "
    "The result leans on its accelerations, and may be less exact in other orientations.",
    "Tilt the tool by 30° or more about two axes during the log.",
)


def excitation_findings(specific: Floats, gravity: float) -> list[Finding]:
    """`poor_motion`, if gravity less acceleration, (n, 3) in m/s², varies too little."""
    weakest = np.linalg.eigvalsh(moment_information(specific))[0] / len(specific)
    if (spread := np.sqrt(max(weakest, 0.0))) >= _LEAST_SPREAD * gravity:
        return []
    message = (
        f"The motion does not show the mass and its centre. Across one axis, gravity and "
        f"acceleration vary by only {spread:.2f} m/s² RMS, "
        f"and it takes {_LEAST_SPREAD * gravity:.2f}."
    )
    return [Finding("poor_motion", message, _MOVE_MORE, blocking=True)]


def precision_findings(mass_kg: float, width_kg: float) -> list[Finding]:
    """`poor_motion`, if the mass is less certain than a quarter of itself, plus 20 g."""
    if width_kg < _WIDEST_MASS * abs(mass_kg) + _WIDEST_MASS_KG:
        return []
    message = f"Against this sensor's errors, the motion shows the mass only to ±{width_kg:.2g} kg."
    return [Finding("poor_motion", message, _MOVE_MORE, blocking=True)]


def channel_findings(samples: Samples) -> list[Finding]:
    """`sensor_frozen`, `dead_channel` or `saturation`, from readings that repeat exactly."""
    wrench = samples.wrench
    constant = np.ptp(wrench, axis=0) == 0
    advice = "Check the sensor, its cable and its driver."
    if constant.all():
        return [Finding("sensor_frozen", "The wrench is the same in every row.", advice, True)]
    steps = np.diff(wrench, axis=0)
    # Made-up data is smooth, and coarse steps repeat: then an unloaded channel may be constant.
    noisy = ((steps[1:] * steps[:-1] < 0).mean(axis=0) > 0.3) & ((steps == 0).mean(axis=0) < 0.1)
    dead = constant & np.repeat(noisy.reshape(2, 3).any(axis=1), 3)
    if dead.any():
        values = ", ".join(f"{CHANNELS[c]} is {wrench[0, c] + 0.0:g}" for c in np.flatnonzero(dead))
        message = f"In every row {values}, with none of the noise that the other channels have."
        return [Finding("dead_channel", message, advice, blocking=True)]
    changing = wrench[1:][steps.any(axis=1)]
    if clips := [
        clip for c in np.flatnonzero(~constant) for clip in _clips(changing[:, c], int(c))
    ]:
        advice = "Move more gently, or use a lighter tool or a wider range."
        return [
            Finding("saturation", f"The sensor is saturated: {'; '.join(clips)}.", advice, True)
        ]
    return []


def frozen_findings(samples: Samples) -> list[Finding]:
    """For a fit that failed: `frozen_orientation`, if that may be why."""
    if np.ptp(samples.orientation, axis=0).any():
        return []
    message = "The orientation is exactly the same in every row."
    advice = "Check that the orientation's source was running, and that it is the sensor's frame."
    return [Finding("frozen_orientation", message, advice)]


def _clips(values: Floats, channel: int) -> Iterator[str]:
    """An extreme that is far more common than all the twenty readings next to it."""
    levels, counts = np.unique(values, return_counts=True)
    for level, count in ((levels[0], counts), (levels[-1], counts[::-1])):
        if len(count) > 20 and count[0] > max(
            _FEWEST_TIES, 0.005 * len(values), 5 * count[1:21].max()
        ):
            yield f"{CHANNELS[channel]} stops at {level:.4g} in {count[0]} rows"


def mismatch_findings(model: MotionModel) -> list[Finding]:
    """`motion_mismatch`, if the wrench does not follow the logged motion."""
    point, findings = model.point, []
    if abs(point.rigid.mass) < NEAR_ZERO_KG:
        return []
    if abs(point.delay_s) > LONGEST_DELAY_S + 0.05:
        message = f"The wrench seems to be {point.delay_s:.2f} s late, or even further off."
        findings.append(Finding("motion_mismatch", message, "Stamp both by one clock.", True))
    felt, sigma = _felt_acceleration(model)
    off = np.abs(felt - 1.0)
    if (wrong := off > np.maximum(_NOTABLE_SCALE, _SIGMAS * sigma)).any():
        shares = ", ".join(f"{felt[i]:z.2f} along {'xyz'[i]}" for i in np.flatnonzero(wrong))
        message = f"For each 1 m/s² that the positions show in the base, the sensor feels {shares}."
        advice = (
            f"{_CHECK_LOG} A hanging cable has weight but no inertia. A driver that removes the "
            "inertial load needs the static model."
        )
        blocking = bool(off[wrong].max() > _SCALE_ERROR)
        findings.append(Finding("motion_mismatch", message, advice, blocking))
    # Sensors wander slowly. What changes from window to window is motion that was not logged.
    quick = rms(np.diff(model.residuals[model.used], 2, axis=0))[0] / np.sqrt(6.0)
    limit = _QUICK_N + _QUICK_SHARE * abs(point.rigid.mass) * model.conventions.gravity
    if quick > limit and not any(finding.blocking for finding in findings):
        message = (
            f"{quick:.2f} N RMS of quickly changing force do not follow the logged motion. The "
            f"limit for this tool is {limit:.2f} N."
        )
        advice = f"{_CHECK_LOG} Look for a loose part, or for wrenches and poses on two clocks."
        findings.append(Finding("motion_mismatch", message, advice, blocking=True))
    return findings


def _felt_acceleration(model: MotionModel) -> tuple[Floats, Floats]:
    """(3,) what a free factor on the acceleration along each base axis comes to, and its σ."""
    point, scales = model.point, model.posterior.scales

    def with_factors(*, noisier: bool) -> Regression:
        means = model.log.means(point.delay_s, model.conventions, model.options, noisier=noisier)
        in_base = np.einsum("nij,ni->nj", means.sensor_R_base, means.terms[:, :3])
        terms = -point.rigid.load @ (means.sensor_R_base * in_base[:, None, :])
        return model.regression_of(model.used, model.ratios, TermGroup("each", terms, Prior(1, 1)))

    regression = with_factors(noisier=False)
    posterior = regression.given(Scales(scales.noise, {**scales.groups, "each": 1.0}))
    at = posterior.columns["each"]
    # Noise in the positions is not felt either. It pulls the factors down by Σ Nᵀ N.
    noise = (with_factors(noisier=True).design - regression.design)[:, :, at]
    pull = posterior.covariance[at, at] @ np.einsum("nci,ncj,c->i", noise, noise, 1 / scales.noise)
    sigma = np.sqrt(posterior.covariance.diagonal()[at]) + np.abs(pull)
    return 1.0 + posterior["felt"] + posterior["each"], sigma


def axis_findings(model: MotionModel) -> list[Finding]:
    """`poor_fit`, if the force is not along the acceleration. Tilted poses would name the cause."""
    mass = model.point.rigid.mass
    error = np.linalg.norm(model.load[:3] - mass * np.eye(3), 2)
    if abs(mass) < NEAR_ZERO_KG or error < max(_WORST_GAIN, 2 * model.options.gain_tolerance) * abs(
        mass
    ):
        return []
    message = "The force is not along the acceleration: an axis is turned, mirrored or weak."
    return [Finding("poor_fit", message, "Tilt the tool too, so that the cause is named.", True)]


def shows_drift(model: MotionModel) -> bool:
    """Does the bias drift by a notable amount, even with the fit's doubt taken off?

    Instants of one log share the sensor's slow wander, which passes for drift among poses.
    """
    posterior = model.posterior
    columns = np.r_[tuple(posterior.columns[name] for name in DRIFTS if name in posterior.columns)]
    design = model.design[model.used][:, :, columns]
    variance = (design @ posterior.covariance[np.ix_(columns, columns)] * design).sum(axis=2)
    least = lengths(design @ posterior.mean[columns]) - lengths(np.sqrt(np.abs(variance)))
    return bool((least > NOTABLE_DRIFT).any())


def disturbed_findings(model: MotionModel, found: Sequence[Finding]) -> list[Finding]:
    """`disturbed_motion`, for the windows that were left out.

    Less may be left out if a cable was ``found`` too: that may be the rest of one long pull.
    """
    log = model.log
    known = log.known(model.point.delay_s)
    if not (out := known & ~model.used).any():
        return []
    force, torque = np.linalg.norm(model.residuals[out].reshape(-1, 2, 3), axis=2).max(axis=0)
    message = (
        f"At {_spans(log.seconds, out)} the wrench is off by up to {force:.2f} N and "
        f"{torque:.3f} N·m, as in a contact, with a workpiece or after a tare. "
    )
    if out.sum() > _MOST_DISTURBED * known.sum():
        fate = f"That is {out.sum() / known.sum():.0%} of the log: too much to leave out."
    elif out.sum() > _MOST_BESIDE_CABLE * known.sum() and "cable_drag" in (f.code for f in found):
        fate = "A cable pulls in the rest of the log too, and the fit cannot tell the two apart."
    elif log.seconds[out][-1] - log.seconds[model.used][-1] > _LAST_S:
        fate = "It lasts to the log's end, so the result may no longer hold."
    else:
        return [Finding("disturbed_motion", message + "That is left out.", "Keep the tool clear.")]
    advice = "Cut the log to a part in which the tool moves freely and holds nothing."
    return [Finding("disturbed_motion", message + fate, advice, blocking=True)]


def _spans(seconds: Floats, rows: Bools) -> str:
    edges = np.flatnonzero(np.diff(np.r_[0, rows, 0])).reshape(-1, 2) - np.arange(2)
    spans = [f"{a:.1f} to {b:.1f} s" for a, b in seconds[edges] + [-WINDOW_S / 4, WINDOW_S / 4]]
    return ", ".join(spans[:5]) + f" and {len(spans) - 5} more times" * (len(spans) > 5)


def held_out_findings(model: MotionModel, errors: MotionErrors) -> list[Finding]:
    """`validation_failed`, if unseen motion errs by over 0.3 N or 0.02 N·m, plus 4%."""
    rigid, unseen = model.point.rigid, model.residuals + errors.unseen
    limit = _LEAST_ERROR + _ERROR_SHARE * weights(
        rigid.mass, rigid.moment, model.conventions.gravity
    )
    validation = model.log.validation & model.log.known(model.point.delay_s)
    for rows, what in (
        (model.used, "motion that the fit had not seen"),
        (validation, "the validation rows"),
    ):
        if rows.any() and ((error := rms(unseen[rows])) > limit).any():
            message = (
                f"On {what} the error is {error[0]:.2f} N and {error[1]:.3f} N·m RMS. The limits "
                f"are {limit[0]:.2f} N and {limit[1]:.3f} N·m."
            )
            advice = f"Look for a contact, a cable, a loose part or two clocks. {_CHECK_LOG}"
            return [Finding("validation_failed", message, advice, blocking=True)]
    return []


def origin_findings(origin_m: Floats, ci95_m: Floats) -> list[Finding]:
    """`position_offset`, if the logged position is clearly not that of the sensor's origin."""
    if not (np.abs(origin_m) > np.maximum(_NOTABLE_ORIGIN_M, 2.0 * ci95_m)).any():
        return []
    offset = ", ".join(f"{1e3 * value:z.0f}" for value in origin_m)
    message = (
        f"The torques are about a point at ({offset}) mm from the logged position, which may be "
        "the flange's or the TCP's. That is corrected. The centre of mass is from that point."
    )
    return [Finding("position_offset", message, "Log the position of the sensor's own origin.")]


def inertia_findings(claim: InertiaClaim, ci95: Floats) -> list[Finding]:
    """Why there is no tensor, if there is none."""
    if not claim.possible:
        message = "No rigid body has the inertia that fits this log, so none is given."
        return [Finding("impossible_inertia", message, f"Look for a loose part. {_CHECK_LOG}")]
    if claim.shown.all():
        return []
    names = np.array(INERTIA_ENTRIES)
    message = (
        f"The motion does not show the inertia's {', '.join(names[~claim.shown])}, so no "
        f"tensor is given. The best is known to ±{1e3 * ci95[~claim.shown].min():.2g} g·m²."
    )
    advice = "For the tensor, rotate the tool quickly back and forth about each of its three axes."
    return [Finding("inertia_not_observable", message, advice)]
