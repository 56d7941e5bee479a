"""From rows of samples to one mean a pose."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Finding, Samples
from ft_payload_estimator.signals import find_stretches, mean_orientations

_MOST_VISITS = 10  # of one row each; more are rows of several poses that were interleaved


class _MotionMeans(Samples):
    """Means of a log that was never still."""


def pose_means(samples: Samples, fewest: int = 3) -> Samples:
    """One row a pose, in time order. ``pose`` holds the given numbers, or counts from 1.

    A pose is a run of rows with one ``pose`` number, or else what `find_stretches` finds with
    ``fewest``. Taking the means of the result changes nothing.

    Raises:
        InputError: There are no samples, or a continuous log is neither still nor slow.
    """
    if not len(samples):
        raise InputError("there are no samples")
    if samples.pose is not None:
        return _numbered(samples, samples.pose)
    starts, ends, moving = find_stretches(samples.t, samples.wrench, samples.orientation, fewest)
    if samples.validation is not None:  # a pose ends where the role changes
        changes = np.flatnonzero(np.diff(samples.validation)) + 1
        inside = np.searchsorted(starts, changes) > np.searchsorted(ends, changes, "right")
        starts, ends = np.union1d(starts, changes[inside]), np.union1d(ends, changes[inside])
    return _means(samples, starts, ends, _MotionMeans if moving else Samples)


def motion_findings(poses: Samples) -> list[Finding]:
    """A warning if `pose_means` had to take ``poses`` while the sensor was moving."""
    if not isinstance(poses, _MotionMeans):
        return []
    message = (
        f"The log has too few still poses, so {len(poses)} windows of slow motion stand in for "
        "them. Their accelerations, and any delay of the wrench, count as errors."
    )
    return [Finding("never_still", message, "For the best result, hold each pose for a second.")]


def pose_numbers(poses: Samples) -> Ints:
    """The numbers of the rows of `pose_means`."""
    return np.arange(1, len(poses) + 1) if poses.pose is None else poses.pose


def pose_names(poses: Samples) -> NDArray[np.object_]:
    """The text by which the user knows each row of `pose_means`: its name, or else its number."""
    return pose_numbers(poses).astype(str).astype(object) if poses.name is None else poses.name


def named(names: Iterable[object]) -> str:
    """Such as "poses 3, 4 and 9"."""
    *most, last = map(str, names)
    if len(most) > 11:
        return f"poses {', '.join(most[:10])} and {len(most) - 9} more"
    return f"poses {', '.join(most)} and {last}" if most else f"pose {last}"


def _numbered(samples: Samples, pose: Ints) -> Samples:
    key = 2 * pose + (0 if samples.validation is None else samples.validation)
    starts = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])
    _, first, group = np.unique(key[starts], return_index=True, return_inverse=True)
    in_time_order = samples.t is not None and (np.diff(samples.t) > 0).all()
    if len(pose) == len(starts) > _MOST_VISITS * len(first) and not in_time_order:
        order = np.argsort(first[group], kind="stable")
        return _numbered(samples[order], pose[order])
    return _means(samples, starts, np.r_[starts[1:], len(pose)], Samples)


def _means(samples: Samples, starts: Ints, ends: Ints, kind: type[Samples]) -> Samples:
    cuts = np.union1d(starts, ends[ends < len(samples)])
    wanted, middles = np.searchsorted(cuts, starts), (starts + ends) // 2

    def mean(column: Floats) -> Floats:
        return np.asarray((np.add.reduceat(column, cuts)[wanted].T / (ends - starts)).T)

    return kind(
        mean(samples.wrench),
        mean_orientations(samples.orientation, cuts)[wanted],
        None if samples.t is None else mean(samples.t),
        np.arange(1, len(starts) + 1) if samples.pose is None else samples.pose[starts],
        None if samples.validation is None else samples.validation[starts],
        None if samples.name is None else samples.name[starts],
        None if samples.angles is None else samples.angles[middles],
    )
