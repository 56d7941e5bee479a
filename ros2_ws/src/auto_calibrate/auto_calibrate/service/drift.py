"""The drift monitor: it measures whenever the arm rests anyway, and never moves it."""

import numpy as np

from auto_calibrate.routine import Latest
from auto_calibrate.service.liveness import is_fresh
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import MIN_SAMPLES, JointRest, has_trend, magnitudes

WINDOW_S = 2.0
WINDOWS = 2  # in a row, so that a passing touch is no drift
FRESH_S = 0.5
ZEROED_LIMITS = 3.0  # a reading of zero is a sign of a tare only this far from the expected one


class DriftMonitor:
    """Compares steady windows of the wrench with a calibration.

    Attributes:
        offset: N and N·m that the last window left unexplained; None before the first.
        zeroed: The drift began with all six raw values near zero. A tare leaves that, and a push
            hardly ever does.
    """

    def __init__(self, force_N: float, torque_Nm: float) -> None:
        self._limits = np.array([force_N, torque_Nm])
        self._rest = JointRest()
        self._began = 0.0
        self._rows: list[Floats] = []
        self.reset()

    @property
    def drifted(self) -> bool:
        return self._beyond >= WINDOWS

    def reset(self) -> None:
        """The calibration has changed, or the sensor may have."""
        self._rest.reset()
        self._beyond, self.zeroed = 0, False
        self.offset: tuple[float, float] | None = None

    def update(
        self,
        now: float,
        wrench: Floats,
        joints: Latest | None,
        orientation: Latest | None,
        calibration: Calibration | None,
        may_touch: bool,
    ) -> None:
        """Take the (n, 6) readings that have arrived. Without a calibration they are dropped.

        Args:
            may_touch: The tool may well hold or touch something, so only a tare counts as drift.
        """
        fresh = is_fresh(joints, FRESH_S) and is_fresh(orientation, FRESH_S)
        if not (calibration and joints and orientation and fresh):
            self._rest.reset()
        elif self._rest.moved(joints.value):
            self._began, self._rows = now, []
        else:
            self._rows.append(wrench)
            if now - self._began >= WINDOW_S:
                self._judge(np.concatenate(self._rows), orientation.value, calibration, may_touch)
                self._began, self._rows = now, []

    def _judge(
        self, wrench: Floats, orientation: Floats, calibration: Calibration, may_touch: bool
    ) -> None:
        if (
            len(wrench) < MIN_SAMPLES
            or not np.isfinite(wrench).all()
            or not np.ptp(wrench, 0).any()
        ):
            return  # a dead sensor says nothing about its bias
        external = calibration.compensate(wrench, orientation)
        if has_trend(external, self._limits / 2):
            return
        offset = magnitudes(external.mean(axis=0))
        raw = magnitudes(wrench.mean(axis=0) * calibration.conventions.wrench_scale)
        zeroed = (raw <= self._limits / 2).all() and (offset > ZEROED_LIMITS * self._limits).any()
        beyond = (offset > self._limits).any()
        if may_touch and beyond and not zeroed:
            return
        self.offset = float(offset[0]), float(offset[1])
        self._beyond = self._beyond + 1 if beyond else 0
        self.zeroed = bool(self.drifted and (zeroed or self.zeroed))
