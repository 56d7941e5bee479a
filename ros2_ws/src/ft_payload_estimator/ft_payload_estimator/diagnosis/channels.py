"""Faults of single channels: a limit that they stop at, or a gain unlike the others."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis.disturbances import Disturbances
from ft_payload_estimator.diagnosis.payload import NEAR_ZERO_KG, STATE_PRESET
from ft_payload_estimator.estimation import (
    FitOptions,
    SensorModel,
    named,
    pose_names,
)
from ft_payload_estimator.model import CHANNELS, Finding, Samples

_SAME = 1e-9
_FINEST = np.array([1e-3, 2e-5])  # N and N·m: scatter below this is that of made-up data
_COINCIDENCE = 7.0  # log odds against a tie, beyond which it is none
# The weakest of three channels, over the strongest. A sensor within ±10% stays above 0.82.
_WEAK = 0.79
_WORST_GAIN = 0.3
_CROSS_TALK, _RANGE_LEVER_M = 0.02, 0.05  # a share of the load; a torque range over a force range
_FEWEST_REPEATS = 5
_FINE_STEPS = 2.0  # a channel that scatters by this many steps does not repeat by chance
_CHECK_SENSOR = "Check the sensor's cable and its calibration file, and push along that axis."


def constant_channels(poses: Samples, model: SensorModel) -> list[Finding]:
    """`dead_channel`, for a channel that repeats one value although the others have noise.

    An unloaded channel may repeat in noiseless made-up data, or if its steps exceed its noise.
    """
    constant = (np.ptp(poses.wrench, axis=0) <= _SAME).reshape(2, 3)
    gaps = np.diff(np.sort(poses.wrench, axis=0), axis=0).T.reshape(2, 3, -1)
    repeats = ((gaps <= _SAME).any(axis=2) & ~constant).any(axis=1)
    noisy = model.scatter > _FINE_STEPS * np.where(repeats, _resolution(poses), _FINEST)
    noisy[constant.all(axis=1)] = noisy.any()
    dead = (constant & noisy[:, None]).ravel() & (len(poses) >= _FEWEST_REPEATS)
    if not dead.any():
        return []
    values = ", ".join(
        f"{CHANNELS[c]} is {poses.wrench[0, c] + 0.0:g}" for c in np.flatnonzero(dead)
    )
    message = f"At every pose {values}, with none of the noise that the other channels have."
    return [Finding("dead_channel", message, _CHECK_SENSOR, blocking=True)]


def unequal_gains(model: SensorModel, options: FitOptions) -> list[Finding]:
    """`dead_channel` if one channel's gain is far from the others', or `poor_fit` for a mix."""
    mass, tolerance = model.point.rigid.mass, options.gain_tolerance
    if mass <= NEAR_ZERO_KG:
        return []
    weak = min(_WEAK, (1 - tolerance) / (1 + tolerance) - 0.02)
    compensated = "" if options.preset_is_stated else f" Is it already compensated? {STATE_PRESET}"
    # What a compensated sensor leaves of a tool has the gain errors of the whole tool.
    for channels, gains, margins in () if options.preset_is_unknown else _gains(model):
        low, high = (gains + margins).argmin(), (gains - margins).argmax()
        if (least := gains[high] - margins[high]) > 0 and gains[low] + margins[low] < weak * least:
            message = (
                f"{CHANNELS[channels[low]]} reads only {max(gains[low], 0) / gains[high]:.0%} of "
                f"what {CHANNELS[channels[high]]} reads for the same load."
            )
            return [Finding("dead_channel", message, _CHECK_SENSOR + compensated, blocking=True)]
    masses = np.linalg.svd(model.load[:3], compute_uv=False)
    if np.abs(masses / mass - 1.0).max() > max(_WORST_GAIN, 2 * tolerance):
        message = (
            f"The tool seems to weigh {masses.min():.3f} kg along one direction and "
            f"{masses.max():.3f} kg along another."
        )
        return [Finding("poor_fit", message, f"Check the sensor.{compensated}", blocking=True)]
    return []


def saturation_findings(
    disturbances: Disturbances, model: SensorModel, poses: Samples
) -> list[Finding]:
    """`saturation`, for the clips among ``disturbances`` and for extremes that repeat exactly."""
    clips = [(d.channel, d.poses) for d in disturbances if d.kind == "clip"]
    clips += [tie for tie in _ties(model, poses) if tie[0] not in dict(clips)]
    if not clips:
        return []
    places = [
        f"{CHANNELS[channel]} stops at {poses.wrench[at, channel].mean():.4g} "
        f"({named(pose_names(poses)[at])})"
        for channel, at in clips
    ]
    # One reading alone may as well be a touch, and is left out like one.
    certain = sum(int(at.sum()) for _, at in clips) > 1
    message = f"The sensor {'is' if certain else 'may be'} saturated: {'; '.join(places)}."
    advice = "Use less tilt, a lighter tool or a wider range. A tare does not restore the range."
    return [Finding("saturation", message, advice, blocking=certain)]


def _gains(model: SensorModel) -> Iterator[tuple[list[int], Floats, Floats]]:
    """Channels that measure one quantity, what each makes of it, and the margins of that.

    First the model's gains. Its priors hide a dead channel that the poses load little, so the load
    matrix L is also found by plain least squares. Its force rows each hold the mass, and each
    component of the first moment stands in two torque rows: L[τᵢ, gⱼ] = −L[τⱼ, gᵢ].
    """
    yield [0, 1, 2], 1.0 + model.force_gains, np.zeros(3)
    yield [3, 4, 5], 1.0 + model.torque_gains, _cross_talk_margins(model)
    gravity, residuals = model.readings.gravity[model.used], model.residuals[model.used]
    if (freedom := len(gravity) - 4) < 2:
        return
    centred, rigid = gravity - gravity.mean(axis=0), model.point.rigid
    solver = np.linalg.pinv(centred)
    added = solver @ residuals
    load, left = model.load + added.T, (residuals - centred @ added).var(axis=0) * len(gravity)
    sigmas = np.sqrt(left.reshape(2, 3).mean(axis=1) / freedom)
    margins = stdtrit(3 * freedom, 0.9995) * np.outer(sigmas, np.linalg.norm(solver, axis=1))
    yield [0, 1, 2], load.diagonal(), margins[0] + _CROSS_TALK * rigid.mass
    coupled = _CROSS_TALK * (np.linalg.norm(rigid.moment) + _RANGE_LEVER_M * rigid.mass)
    for i, j in ((0, 1), (1, 2), (2, 0)):
        moments = np.array([-load[3 + i, j], load[3 + j, i]])
        yield [3 + i, 3 + j], moments * np.sign(moments.sum()), margins[1, [j, i]] + 2 * coupled


def _cross_talk_margins(model: SensorModel) -> Floats:
    """(3,) how much of each torque channel's gain may be cross-talk: 2 RMS(L[τⱼ, gⱼ]) / |h × eᵢ|.

    Gravity along an axis makes no torque about it, so L[τⱼ, gⱼ] is cross-talk alone. As much may
    hide in the other entries, and counts most in a channel that the first moment h loads little.
    """
    cross_talk = np.sqrt(np.mean(model.load[3:].diagonal() ** 2))
    loads = np.linalg.norm(np.cross(model.point.rigid.moment, np.eye(3)), axis=1)
    return np.asarray(2.0 * cross_talk / np.maximum(loads, _SAME))


def _resolution(poses: Samples) -> Floats:
    """(2,) the smallest step between two readings of a force channel, and of a torque channel."""
    gaps = np.diff(np.sort(poses.wrench, axis=0), axis=0)
    finest = np.where(gaps > _SAME, gaps, np.inf).min(axis=0).reshape(2, 3).min(axis=1)
    return np.asarray(np.maximum(finest, _FINEST))


def _ties(model: SensorModel, poses: Samples) -> Iterator[tuple[int, Bools]]:
    """Clipping a ring of poses fits as a gain error, but leaves readings with no scatter."""
    resolution = _resolution(poses)
    for channel, values in enumerate(poses.wrench.T):
        for extreme in (values.min(), values.max()):
            tied = np.abs(values - extreme) <= _SAME
            if 1 < tied.sum() < len(values) - 1:
                scatter = model.scatter[0]
                if channel >= 3:  # torque about the tool's own axis may be far quieter
                    scatter = np.sqrt(np.mean(model.residuals[~tied, channel] ** 2))
                repeats = len(np.unique(poses.wrench[tied], axis=0)) - 1
                if (
                    repeats * np.log(max(2.0 * scatter / resolution[channel // 3], 1.0))
                    > _COINCIDENCE
                ):
                    yield channel, tied
