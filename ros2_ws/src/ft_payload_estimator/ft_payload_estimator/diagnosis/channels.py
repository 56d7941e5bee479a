"""Faults of single channels: a limit that they stop at, or a gain unlike the others."""

from collections.abc import Iterator

import numpy as np

from ft_payload_estimator.arrays import Bools
from ft_payload_estimator.diagnosis.disturbances import Disturbances
from ft_payload_estimator.diagnosis.payload import NEAR_ZERO_KG, STATE_PRESET
from ft_payload_estimator.estimation import SensorModel, named, pose_numbers
from ft_payload_estimator.model import CHANNELS, Finding, Samples

_SAME = 1e-9
_FINEST = np.array([1e-3, 2e-5])  # N and N·m: scatter below this is that of made-up data
_COINCIDENCE = 7.0  # log odds against a tie, beyond which it is none
_WORST_GAIN = 0.3


def unequal_gains(model: SensorModel) -> list[Finding]:
    """`poor_fit`, if the singular values of force per gravity are far from the mass."""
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
        f"({named(pose_numbers(poses)[at])})"
        for channel, at in clips
    ]
    # One reading alone may as well be a touch, and is left out like one.
    certain = sum(int(at.sum()) for _, at in clips) > 1
    message = f"The sensor {'is' if certain else 'may be'} saturated: {'; '.join(places)}."
    advice = "Use less tilt, a lighter tool or a wider range. A tare does not restore the range."
    return [Finding("saturation", message, advice, blocking=certain)]


def _ties(model: SensorModel, poses: Samples) -> Iterator[tuple[int, Bools]]:
    """Clipping a ring of poses fits as a gain error, but leaves readings with no scatter."""
    gaps = np.diff(np.sort(poses.wrench, axis=0), axis=0)
    finest = np.where(gaps > _SAME, gaps, np.inf).min(axis=0).reshape(2, 3).min(axis=1)
    for channel, values in enumerate(poses.wrench.T):
        resolution = max(finest[channel // 3], _FINEST[channel // 3])
        for extreme in (values.min(), values.max()):
            tied = np.abs(values - extreme) <= _SAME
            if 1 < tied.sum() < len(values) - 1:
                scatter = model.scatter[0]
                if channel >= 3:  # torque about the tool's own axis may be far quieter
                    scatter = np.sqrt(np.mean(model.residuals[~tied, channel] ** 2))
                repeats = len(np.unique(poses.wrench[tied], axis=0)) - 1
                if repeats * np.log(max(2.0 * scatter / resolution, 1.0)) > _COINCIDENCE:
                    yield channel, tied
