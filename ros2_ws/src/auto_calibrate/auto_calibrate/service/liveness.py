"""Whether the sensor and the arm are up while no run is on, and so no guard looks."""

import math

import numpy as np

from auto_calibrate.routine import GuardOptions, Latest, Readings

# Nothing moves on this judgement, and controllers stop on it, so it is slower than the guard's.
LEAST_TIMEOUT_S = 2.0


class Liveness:
    """Follows the three streams of a cell.

    Attributes:
        problem: What is down, or "".
    """

    def __init__(self) -> None:
        self.problem = "The service has not yet found the robot and its sensor."
        self._changed = -math.inf
        self._last = np.full(6, np.nan)

    def heard(self, now: float) -> None:
        """A run has taken the readings up to ``now``, and its guard found them sound."""
        self._changed = now

    def update(
        self,
        now: float,
        readings: Readings,
        joints: Latest | None,
        orientation: Latest | None,
        limits: GuardOptions,
    ) -> None:
        """Take what has arrived since the last call."""
        wrench = readings.wrench
        if np.isfinite(wrench).all() and (wrench != self._last).any():
            self._changed, self._last = float(readings.t[-1]), wrench[-1]
        timeout_s = max(limits.state_timeout_s, LEAST_TIMEOUT_S)
        if now - self._changed > max(limits.sensor_timeout_s, LEAST_TIMEOUT_S):
            self.problem = "The sensor is silent, repeats one value, or sends NaN."
        elif not is_fresh(joints, timeout_s):
            self.problem = "No joint states arrive."
        elif not is_fresh(orientation, timeout_s):
            self.problem = "The sensor's orientation does not arrive on tf."
        else:
            self.problem = ""


def is_fresh(latest: Latest | None, timeout_s: float) -> bool:
    """Is there a finite value that is at most this old?"""
    return bool(latest and latest.age_s <= timeout_s and np.isfinite(latest.value).all())
