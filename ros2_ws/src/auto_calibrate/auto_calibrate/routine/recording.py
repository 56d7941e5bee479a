"""The log of a sweep: every wrench, with the sensor's pose at that wrench's own stamp."""

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.routine.guard import GuardedLoop
from auto_calibrate.routine.protocols import Readings
from auto_calibrate.routine.stops import RunError
from ft_payload_estimator import Finding, Samples
from ft_payload_estimator.model import unit
from ft_payload_estimator.signals import Trajectory, track_of

SLOWEST_HZ = 20.0
_REST_S = 1.0  # the most that is kept of the rest before the sweep
_CUTOFF_HZ = 20.0  # well above the fit's own, so that the fit still sees the poses' noise
_BACK_S, _AHEAD_S = 0.25, 1.0  # a step of the stamps, beyond the time that passed, that is a jump
_LEAST_COVERED = 0.7


def require_rates(loop: GuardedLoop) -> None:
    """Raise RunError if the stamps of the recent joint states or wrenches cannot carry a sweep."""
    streams = (
        ("joint states", loop.cell.arm.joint_samples().stamp, "all of the arm's joints together"),
        ("wrenches", loop.at_rest().stamp, "each wrench with its own stamp"),
    )
    for name, stamps, what in streams:
        steps = np.diff(np.unique(stamps))
        rate_hz = 1.0 / np.median(steps) if len(steps) > 1 else 0.0
        if rate_hz < 0.9 * SLOWEST_HZ:
            message = (
                f"The {name}' stamps advance at {rate_hz:.0f} Hz, and a sweep needs "
                f"{SLOWEST_HZ:g} Hz."
            )
            advice = f"Publish {what} at 100 Hz, or use method poses."
            raise RunError(Finding("poor_log", message, advice))


class Recording:
    """Gathers what arrives at each tick, from the rest before a move until `finish`."""

    def __init__(self, loop: GuardedLoop) -> None:
        self._loop, self._departure = loop, loop.now
        self._readings = [loop.at_rest(_REST_S)]
        self._joints = [loop.cell.arm.joint_samples()]
        loop.listeners.append(self._take)

    def finish(self) -> Samples:
        """The log, whose rows at rest have the role validation. Its time counts from its start.

        Raises:
            RunError: The stamps jumped, or too much is missing.
            InputError: The arm has hardly moved.
        """
        self._loop.listeners.remove(self._take)
        readings = _finite(Readings.join(self._readings))
        steps = np.diff(readings.stamp)
        if (steps < -_BACK_S).any() or (steps > np.diff(readings.t) + _AHEAD_S).any():
            advice = "Keep the computers' clocks from being set during a run, and start a new one."
            raise RunError(Finding("poor_log", "The wrench's stamps jumped in the sweep.", advice))
        t = readings.stamp - readings.stamp[:1]
        poses = self._poses(float(readings.stamp[0]) if len(t) else 0.0)
        known = poses.depth_s(t) >= 0.0
        if not len(t) or known.mean() < _LEAST_COVERED:
            message = f"The joint states cover only {known.mean():.0%} of the sweep's wrenches."
            advice = "Stamp both by one clock, and look for an overloaded computer or network."
            raise RunError(Finding("poor_log", message, advice))
        position, orientation = np.hsplit(poses.poses(t[known]), [3])
        at_rest = (readings.t <= self._departure) | (readings.t > self._loop.still_since)
        return Samples(
            readings.wrench[known],
            unit(orientation),
            t[known],
            validation=at_rest[known],
            position=position,
        )

    def _take(self, readings: Readings) -> None:
        self._readings.append(readings)
        newest = self._joints[-1].stamp.max(initial=-np.inf)
        if len(joints := self._loop.cell.arm.joint_samples(newest)):
            self._joints.append(joints)

    def _poses(self, zero: float) -> Trajectory:
        """Splines through the sensor's poses at the joint states' own stamps, less ``zero``."""
        t = np.concatenate([part.stamp for part in self._joints]) - zero
        joints = np.vstack([part.positions for part in self._joints])
        kept = (t > -_REST_S) & np.isfinite(joints).all(axis=1)
        base_T_sensor = self._loop.cell.arm.chain.base_T_sensor(joints[kept])
        quaternions = Rotation.from_matrix(base_T_sensor[:, :3, :3]).as_quat()
        wrench = np.zeros((len(quaternions), 6))
        poses = Samples(wrench, quaternions, t[kept], position=base_T_sensor[:, :3, 3])
        return Trajectory(track_of(poses), _CUTOFF_HZ)


def _finite(readings: Readings) -> Readings:
    """Without the rows that have stopped a run as `sensor_invalid`."""
    rows = np.isfinite(readings.wrench).all(axis=1)
    return Readings(readings.t[rows], readings.stamp[rows], readings.wrench[rows])
