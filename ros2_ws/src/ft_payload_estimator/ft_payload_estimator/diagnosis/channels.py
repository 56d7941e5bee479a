"""Faults of single channels: a limit that they stop at, or a gain unlike the others."""

from collections.abc import Iterator

import numpy as np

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
    for names, errors in ((CHANNELS[:3], model.force_gains), (CHANNELS[3:], model.torque_gains)):
        gains = 1.0 + errors
        # What a compensated sensor leaves of a tool has the gain errors of the whole tool.
        if gains.min() < weak * gains.max() and not options.preset_is_unknown:
            message = (
                f"{names[gains.argmin()]} reads only {max(gains.min(), 0) / gains.max():.0%} of "
                f"what {names[gains.argmax()]} reads for the same load."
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
