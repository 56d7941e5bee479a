"""Asked at every tick: is anything off? It is no safety-rated function."""

import math

import numpy as np

from auto_calibrate.routine.protocols import Latest, Readings
from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator.arrays import Floats

# Discovery can take this long, so the first message of each stream gets more time than the rest.
FIRST_MESSAGE_S = 5.0
_ONES = np.ones(3)


class StreamChecks:
    """The wrench, the orientation and the joint states must be fresh, finite and in range."""

    def __init__(self, options: GuardOptions, now: float) -> None:
        self._options = options
        self._started = self._changed = now
        self._heard: float | None = None
        self._last = np.full(6, np.nan)

    def check(
        self, now: float, readings: Readings, orientation: Latest | None, joints: Latest | None
    ) -> None:
        """Take the readings since the last call. Raises Stopped."""
        if len(readings):
            self._check_values(readings.t, readings.wrench)
        self._check_sensor_alive(now)
        self._check_fresh(now, joints, "stale_joints", "joint state")
        self._check_fresh(now, orientation, "stale_orientation", "orientation of the sensor")

    def _check_values(self, t: Floats, wrench: Floats) -> None:
        squares = np.square(wrench).reshape(-1, 2, 3).dot(_ONES)
        force, torque = np.sqrt(np.maximum.reduce(squares)).tolist()
        if not math.isfinite(force + torque):
            raise Stopped("sensor_invalid", "The sensor sent a value that is not finite.")
        limits = self._options
        if force > limits.max_force_N or torque > limits.max_torque_Nm:
            raise Stopped(
                "overload",
                f"The sensor read {force:.1f} N and {torque:.2f} N·m; the limits are "
                f"{limits.max_force_N:g} N and {limits.max_torque_Nm:g} N·m.",
            )
        self._heard = float(t[-1])
        if np.count_nonzero(wrench != self._last):
            self._changed, self._last = self._heard, wrench[-1]

    def _check_sensor_alive(self, now: float) -> None:
        timeout = self._options.sensor_timeout_s
        if self._heard is None:
            if now - self._started > FIRST_MESSAGE_S:
                raise Stopped("sensor_silent", f"No wrench arrived within {FIRST_MESSAGE_S:g} s.")
        elif now - self._heard > timeout:
            raise Stopped("sensor_silent", f"No wrench has arrived for {now - self._heard:.2f} s.")
        elif self._heard - self._changed > timeout:
            raise Stopped("sensor_frozen", f"All six values stayed the same for {timeout:g} s.")

    def _check_fresh(self, now: float, latest: Latest | None, cause: str, what: str) -> None:
        if latest is None:
            if now - self._started > FIRST_MESSAGE_S:
                raise Stopped(cause, f"No {what} arrived within {FIRST_MESSAGE_S:g} s.")
        elif latest.age_s > self._options.state_timeout_s:
            raise Stopped(cause, f"The newest {what} is {latest.age_s:.2f} s old.")
        elif not math.isfinite(sum(latest.value.tolist())):
            raise Stopped(cause, f"The newest {what} is not finite.")
