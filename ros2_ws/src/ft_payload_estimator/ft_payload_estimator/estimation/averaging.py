"""From rows of samples to one mean a pose."""

import numpy as np

from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Samples, unit

_JUMP = np.radians(3.0)  # consecutive rows this far apart are no continuous log
_JITTER = np.radians(0.05)


def pose_means(samples: Samples) -> Samples:
    """One row a pose, in time order. ``pose`` holds the given numbers, or counts from 1.

    A pose is a run of rows with one ``pose`` number, a still stretch of a continuous log, or else
    a single row. Only where most rows repeat the orientation before them are repeats one pose.

    Raises:
        InputError: There are no samples, or a continuous log is never still.
    """
    if not len(samples):
        raise InputError("there are no samples")
    if samples.pose is not None:
        return _numbered(samples, samples.pose)
    if samples.t is not None and _is_continuous(samples):
        return _still(samples, samples.t)
    moved = _steps(samples.orientation) > _JITTER
    if samples.validation is not None:
        moved |= np.diff(samples.validation)
    repeats = moved.sum() < 0.4 * len(moved)
    return _means(samples, np.flatnonzero(np.r_[True, moved | ~repeats]))


def pose_numbers(poses: Samples) -> Ints:
    """The numbers by which the user knows the rows of `pose_means`."""
    return np.arange(1, len(poses) + 1) if poses.pose is None else poses.pose


def named(numbers: Ints) -> str:
    """Such as "poses 3, 4 and 9"."""
    *most, last = (str(number) for number in numbers)
    if len(most) > 11:
        return f"poses {', '.join(most[:10])} and {len(most) - 9} more"
    return f"poses {', '.join(most)} and {last}" if most else f"pose {last}"


def _numbered(samples: Samples, pose: Ints) -> Samples:
    role = np.zeros(len(pose), bool) if samples.validation is None else samples.validation
    key = 2 * pose + role
    starts = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])
    _, first, group = np.unique(key[starts], return_index=True, return_inverse=True)
    if len(starts) == len(pose) and len(starts) > 2 * len(first):  # shuffled, not visited again
        order = np.argsort(first[group], kind="stable")
        return _numbered(samples[order], pose[order])
    return _means(samples, starts)


def _is_continuous(samples: Samples) -> bool:
    return len(samples) > 1 and bool(np.mean(_steps(samples.orientation) > _JUMP) < 0.3)


def _steps(orientation: Floats) -> Floats:
    """(n − 1,) the angles between consecutive rows."""
    squares = np.einsum("ij,ij->i", orientation, orientation)
    cosine = np.einsum("ij,ij->i", orientation[1:], orientation[:-1])
    cosine = np.clip(cosine / np.sqrt(squares[1:] * squares[:-1]), -1.0, 1.0)
    return np.asarray(
        2 * np.arccos(np.abs(cosine)) if orientation.shape[1] == 4 else np.arccos(cosine)
    )


def _still(samples: Samples, t: Floats) -> Samples:
    from ft_payload_estimator.signals import still_stretches

    stretches = still_stretches(t, samples.wrench, samples.orientation)
    if not stretches:
        raise InputError(
            "the log has no stretch in which the sensor is still",
            advice="Hold each pose for a second or more, or number the poses in a column 'pose'.",
        )
    return _renumbered(Samples.join([_means(samples[s], np.zeros(1, int)) for s in stretches]))


def _renumbered(poses: Samples) -> Samples:
    numbers = np.arange(1, len(poses) + 1)
    return Samples(poses.wrench, poses.orientation, poses.t, numbers, poses.validation)


def _means(samples: Samples, starts: Ints) -> Samples:
    counts = np.diff(np.r_[starts, len(samples)])

    def mean(column: Floats) -> Floats:
        if len(starts) == len(samples):
            return column
        return np.asarray((np.add.reduceat(column, starts).T / counts).T)

    turns = unit(samples.orientation)
    if len(starts) < len(samples):
        # q and −q are one orientation. Doing the same to gravity keeps its mean from vanishing.
        agree = np.einsum("ij,ij->i", turns, np.repeat(turns[starts], counts, axis=0))
        np.negative(turns, out=turns, where=agree[:, None] < 0.0)
    return Samples(
        mean(samples.wrench),
        unit(mean(turns)),
        None if samples.t is None else mean(samples.t),
        np.arange(1, len(starts) + 1) if samples.pose is None else samples.pose[starts],
        None if samples.validation is None else samples.validation[starts],
    )
