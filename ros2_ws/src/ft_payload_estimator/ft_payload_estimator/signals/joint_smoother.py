"""Joint velocities and accelerations from joint states as they arrive."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals.joint_noise import JointNoise
from ft_payload_estimator.signals.motion import LONGEST_GAP_S

MAX_ACCELERATION = 300.0  # rad/s² or m/s²: beyond it, the positions have jumped
_JUMP = 0.05  # rad or m: so they have if they are further off than that explains, plus this
_HOLD_S = 0.025  # a reading that repeats for longer is at rest, not a driver's copy of the last
_MOVING = 0.02  # rad/s or m/s
_SETTLING_S, _SETTLING_STATES = 0.05, 5
_SMOOTHED, _KEPT = 48, 512  # states that each reading still corrects, and that can be asked for
_LEAST_JERK, _JERK_PER_S, _ACTIVITY_S = 0.2, 0.4, 0.5


class JointSmoother:
    """A fixed-lag Kalman smoother (Anderson and Moore, Optimal Filtering, section 7.3).

    Each joint's state x = (q, q̇, q̈) is driven by white jerk. Its position is measured, and its
    velocity if that is given and agrees with the positions. With C_j = cov(x_j, x_now), each
    reading's innovation ν, of covariance S, also corrects the states before it::

        K_j = C_j Hᵀ S⁻¹        x_j += K_j ν        C_j −= K_j H P

    So `at` is the more exact the later it is asked, and a wrench's delay is a look-ahead. The
    readings' noise is measured, and the jerk's density grows with the recent accelerations. All
    joints share one covariance. Units are rad, or m for a sliding joint, and s.

    Attributes:
        newest: The stamp up to which the motion is known, or None while the filter settles: after
            its start, a gap, a jump of the positions, or a clock that went back.
    """

    def __init__(self, joints: int) -> None:
        self.newest: float | None = None
        self._noise = JointNoise(joints)
        self._stamps: list[float] = []
        self._states = np.zeros((6 * _KEPT, joints))
        self._cross = np.zeros((6 * _KEPT, 3))
        self._last: tuple[float, ...] = ()
        self._activity = 0.0

    @property
    def uses_velocities(self) -> bool:
        """Are velocities given, and have they agreed with the positions?"""
        return self._noise.velocity < math.inf

    def update(
        self, stamp: float, positions: Sequence[float], velocities: Sequence[float] | None = None
    ) -> None:
        """Add a reading, unless it is out of order or its positions are not finite."""
        if not math.isfinite(stamp + sum(positions)):
            return
        if velocities is not None and not math.isfinite(sum(velocities)):
            velocities = None
        values = (*positions, *(() if velocities is None else velocities))
        dt = stamp - self._stamps[-1] if self._stamps else math.inf
        if values == self._last and max(map(abs, values[len(positions) :]), default=0) > _MOVING:
            if 0 < dt < _HOLD_S and self.newest is not None:
                self.newest = stamp
            return  # positions that stand while their velocities do not are a dead driver's
        if abs(dt) > LONGEST_GAP_S:
            self._restart(stamp, positions)
        elif dt < 1e-5:
            return
        elif values != self._last or dt >= _HOLD_S or self.uses_velocities:
            self._filter(stamp, dt, np.array(values).reshape(-1, len(positions)))
        self._last, stamps = values, self._stamps
        if len(stamps) > _SETTLING_STATES and stamp - stamps[0] > _SETTLING_S:
            self.newest = stamp

    def at(self, t: float) -> Floats | None:
        """(3, joints) q, q̇ and q̈, or None if ``t`` is before all that is known.

        Beyond `newest`, the acceleration is held. An angle goes on past ±π without a jump.
        """
        stamps = self._stamps
        index = bisect_right(stamps, t) - 1
        if self.newest is None or index < _SETTLING_STATES - 1:
            return None
        dt, row = t - stamps[index], 3 * index
        if index + 1 == len(stamps):
            return _transition(dt) @ self._states[row : row + 3]
        later = t - stamps[index + 1]
        w = dt / (dt - later)
        v = 1.0 - w
        blend = (
            (v, v * dt, v * dt * dt / 2, w, w * later, w * later * later / 2),
            (0.0, v, v * dt, 0.0, w, w * later),
            (0.0, 0.0, v, 0.0, 0.0, w),
        )
        return np.asarray(np.dot(blend, self._states[row : row + 6]))

    def _restart(self, stamp: float, positions: Sequence[float]) -> None:
        self.newest, self._stamps, self._activity = None, [stamp], 0.0
        self._states[0], self._states[1:3] = positions, 0.0
        self._cross[:3] = np.diag([1e-6, 1.0, 25.0])
        self._noise.restart()

    def _filter(self, stamp: float, dt: float, reading: Floats) -> None:
        if len(self._stamps) == 2 * _KEPT:
            del self._stamps[:_KEPT]
            for kept in (self._states, self._cross):
                kept[: 3 * _KEPT] = kept[3 * _KEPT :]
        end = 3 * len(self._stamps) + 3
        rows = slice(max(end - 3 * _SMOOTHED, 0), end)
        states, cross, step = self._states[rows], self._cross[rows], _transition(dt)
        states[-3:] = now = step.dot(states[-6:-3])
        innovation = reading - now[: len(reading)]
        jump = min(_JUMP + MAX_ACCELERATION * dt * dt / 2, math.pi)
        if max(map(abs, innovation[0].tolist())) > jump:
            turns = 2 * math.pi * np.round(innovation[0] / (2 * math.pi))
            reading[0] -= turns
            innovation[0] -= turns
            if np.abs(innovation[0]).max() > jump:
                self._restart(stamp, reading[0].tolist())
                return
        noise = self._noise
        noise.update(stamp, reading)

        cross[:-3] = cross[:-3].dot(step.T)
        density = _LEAST_JERK + _JERK_PER_S * self._activity
        cross[-3:] = prior = step.dot(cross[-6:-3]) + density * _white_jerk(dt)
        (qq, qv, _), (_, vv, _) = prior[:2].tolist()
        qq += noise.position
        if self.uses_velocities:
            vv += noise.velocity
            gain = cross[:, :2].dot(np.array(((vv, -qv), (-qv, qq))) / (qq * vv - qv * qv))
        else:
            gain = cross[:, :1] / qq
        states += gain.dot(innovation[: gain.shape[1]])
        cross -= gain.dot(prior[: gain.shape[1]])
        cross[-3:] = (cross[-3:] + cross[-3:].T) / 2
        self._stamps.append(stamp)

        peak = max(map(abs, states[-1].tolist()))
        self._activity += (peak**2 - self._activity) * min(dt / _ACTIVITY_S, 1.0)
        if peak > MAX_ACCELERATION:
            self._restart(stamp, reading[0].tolist())


def _transition(dt: float) -> Floats:
    return np.array(((1.0, dt, dt * dt / 2), (0.0, 1.0, dt), (0.0, 0.0, 1.0)))


def _white_jerk(dt: float) -> Floats:
    """The covariance that a unit density of jerk adds to (q, q̇, q̈) in ``dt``."""
    a, b, c = dt**4 / 8, dt**3 / 6, dt**2 / 2
    return np.array(((dt**5 / 20, a, b), (a, 2 * b, c), (b, c, dt)))
