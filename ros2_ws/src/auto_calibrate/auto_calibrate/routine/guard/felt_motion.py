"""The wrench beside the motion that the sensor felt at the same time, from the joint states."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from auto_calibrate.routine.protocols import Arm, JointSamples, Readings
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine, motion_terms
from ft_payload_estimator.signals import changed_rows

INSTANT_EVERY_S = 0.04
HALF_WINDOW_S = 0.06
SHARP_HALF_WINDOW_S = 0.22  # a longer one blurs a sweep's load
# The terms of the tool's load: a constant, unit gravity u, the `motion_terms` over g, and the rate
# of u − a/g, which stands for a small delay.
GRAVITY, LINEAR, ANGULAR, RATE, TERMS = slice(1, 4), slice(4, 7), slice(7, 16), slice(16, 19), 19
_STATES = 3.9  # in half a window, which is longer for slow joint states
_LONGEST_HALF_WINDOW_S = 0.45
_KEPT_TICKS, _KEPT_S = 75, 0.4
_JUMP_S = 0.05
_SAME_CLOCK_S = 0.15
_SIGMAS = 3.0
_ROUGH_M_S2 = 1.0  # beyond this the window widens
_REACH_M = 0.5  # from a joint's acceleration to the tool's
_POWERS = np.arange(4)
_BELL_WIDTH = 7**-0.5  # the σ of (1 − x²)²
_PARABOLA = (_BELL_WIDTH * np.array([[-1.0], [0.0], [1.0]])) ** _POWERS[:3]


def load_terms(poses: Floats, step_s: float, frames: Affine) -> Floats:
    """(..., TERMS), without the rate, from (3, ..., 4, 4) poses that are ``step_s`` apart.

    a = Rᵀ p̈, and ω and α are the skew-symmetric parts of Rᵀ Ṙ and Rᵀ R̈. Gravity is the mean of
    the outer two, like a wrench that is averaged under a bell whose σ is the step.
    """
    before, now, after = poses[..., :3, :]
    turn, g = frames.frame_R_sensor, np.sqrt(frames.gravity_base @ frames.gravity_base)
    both = after + before
    derivatives = np.array([(after - before) / (2 * step_s), (both - 2 * now) / step_s**2])
    local = (now[..., :3] @ turn).swapaxes(-1, -2) @ derivatives
    spin = local[..., :3] @ turn
    omega, alpha = (spin - spin.swapaxes(-1, -2))[..., [2, 0, 1], [1, 2, 0]] / 2
    terms = np.zeros((*omega.shape[:-1], TERMS))
    terms[..., 0] = 1.0
    terms[..., GRAVITY] = frames.gravity_base @ both[..., :3] @ turn / (2 * g)
    terms[..., LINEAR.start : ANGULAR.stop] = motion_terms(local[1, ..., 3], omega, alpha) / g
    return terms


def half_window_s(joints: JointSamples) -> float:
    """Long enough for a cubic through joint states that come at this rate."""
    if len(joints) < 2:
        return np.inf
    period_s = (joints.stamp[-1] - joints.stamp[0]) / (len(joints) - 1)
    return max(HALF_WINDOW_S, _STATES * float(period_s))


@dataclass(frozen=True, eq=False)
class Instant:
    """The mean of a short window.

    Attributes:
        t: Its middle, on the cell's clock.
        terms: (TERMS,).
        wrench: (6,) N and N·m after the conventions.
        roughness: By how much uneven joint states may falsify the tool's acceleration, m/s².
    """

    t: float
    half_s: float
    terms: Floats
    base_R_sensor: Floats
    wrench: Floats
    roughness: float


class Instants:
    """Pairs the readings with the joint states by their stamps, half a window late.

    A cubic through the joint states gives the motion. Its second derivative is a mean of the
    acceleration under nearly the same bell, (1 − x²)², under which the wrench is averaged.
    """

    def __init__(self, arm: Arm, frames: Affine, delay_s: float) -> None:
        """A wrench acted ``delay_s`` before its stamp."""
        self._arm, self._frames, self._delay_s = arm, frames, delay_s
        self._readings: deque[Readings] = deque(maxlen=_KEPT_TICKS)
        self._next, self._half_s = -np.inf, HALF_WINDOW_S
        self._least_s = HALF_WINDOW_S
        self._last: Instant | None = None

    @property
    def newest_s(self) -> float:
        """The time of the newest instant."""
        return self._last.t if self._last else -np.inf

    def add(self, readings: Readings) -> None:
        """Take one or more readings."""
        if self._readings and readings.stamp[0] < self._readings[-1].stamp[-1] - _JUMP_S:
            self.forget()
        self._readings.append(readings)

    def forget(self) -> None:
        """The readings so far do not belong with those to come."""
        self._readings.clear()
        self._next = -np.inf

    def due(self) -> Iterator[Instant]:
        """Those that have become known. There are none in a gap, or between different clocks."""
        if not self._readings:
            return
        newest, now = float(self._readings[-1].stamp[-1]), float(self._readings[-1].t[-1])
        self._next = max(self._next, newest - _KEPT_S - self._half_s)
        if self._next + self._half_s > newest:
            return
        joints = self._arm.joint_samples(self._next - self._delay_s - 1.5 * self._half_s)
        needed_s = max(half_window_s(joints), self._least_s)
        self._half_s = half_s = min(needed_s, _LONGEST_HALF_WINDOW_S)
        if needed_s > half_s:
            return
        known = float(joints.stamp[-1]) + self._delay_s
        if abs(known - newest) > _SAME_CLOCK_S + abs(self._delay_s):
            return
        recent = [part for part in self._readings if part.stamp[-1] > self._next - 2 * half_s]
        stamps = np.concatenate([part.stamp for part in recent])
        wrench = np.concatenate([part.wrench for part in recent])
        # A broadcaster repeats the last wrench under new stamps while its sensor is late.
        fresh = changed_rows(wrench)
        stamps, wrench = stamps[fresh], wrench[fresh]
        while (middle := self._next) + half_s <= min(newest, known):
            self._next += INSTANT_EVERY_S
            x = (stamps - middle) / half_s
            bell = np.maximum(1.0 - x * x, 0.0) ** 2
            total = bell.sum()
            if abs(bell @ x) < 0.15 * total and (
                motion := _motion(joints, middle - self._delay_s, half_s)
            ):
                yield self._instant(now + middle - newest, bell @ wrench / total, *motion)

    def _instant(self, t: float, raw: Floats, states: Floats, roughness: float) -> Instant:
        frames, poses = self._frames, self._arm.chain.base_T_sensor(states)
        terms = load_terms(poses, _BELL_WIDTH * self._half_s, frames)
        if last := self._last:
            change = terms - last.terms
            terms[RATE] = (change[GRAVITY] - change[LINEAR]) / max(t - last.t, INSTANT_EVERY_S)
        rotation, wrench = poses[1, :3, :3] @ frames.frame_R_sensor, raw * frames.wrench_scale
        if frames.wrench_in_base:
            wrench = (wrench.reshape(2, 3) @ frames.base_R_wrench.T @ rotation).ravel()
        least_s = self._least_s * (1.25 if roughness > _ROUGH_M_S2 else 0.99)
        self._least_s = min(max(least_s, HALF_WINDOW_S), SHARP_HALF_WINDOW_S)
        self._last = Instant(t, self._half_s, terms, rotation, wrench, roughness)
        return self._last


def _motion(joints: JointSamples, middle: float, half_s: float) -> tuple[Floats, float] | None:
    """(3, dof) states a σ before, at and after ``middle``, and the `Instant.roughness`."""
    first, end = joints.stamp.searchsorted([middle - half_s, middle + half_s])
    x, positions = (joints.stamp[first:end] - middle) / half_s, joints.positions[first:end]
    if len(x) < len(_POWERS) + 2 or x[0] > -0.5 or x[-1] < 0.5:
        return None
    moved = positions - positions[0]
    moved -= 2 * np.pi * np.rint(moved / (2 * np.pi))  # a continuous joint may wrap
    powers = np.vander(x, len(_POWERS), increasing=True)
    covariance = np.linalg.inv(powers.T @ powers + 1e-12 * np.eye(len(_POWERS)))
    coefficients = covariance @ (powers.T @ moved)
    variance = np.square(moved - powers @ coefficients).sum() / (len(x) - len(_POWERS))
    roughness = _SIGMAS * _REACH_M * 2 * abs(covariance[2, 2] * variance) ** 0.5 / half_s**2
    return positions[0] + _PARABOLA @ coefficients[:3], float(roughness)
