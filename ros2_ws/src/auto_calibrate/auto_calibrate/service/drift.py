"""The drift monitor: it measures whenever the arm rests anyway, and never moves it."""

import numpy as np

from auto_calibrate.routine import Cell, Latest
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import MIN_SAMPLES, JointRest, has_trend, magnitudes

WINDOW_S = 2.0
WINDOWS = 2  # in a row, so that a passing touch is no drift
FRESH_S = 0.5


class DriftMonitor:
    """Compares steady windows of the wrench with a calibration.

    Attributes:
        offset: N and N·m that the last window left unexplained; None before the first.
    """

    def __init__(self, force_N: float, torque_Nm: float) -> None:
        self._limits = np.array([force_N, torque_Nm])
        self._rest = JointRest()
        self._began = 0.0
        self._rows: list[Floats] = []
        self._beyond = 0
        self.offset: tuple[float, float] | None = None

    @property
    def drifted(self) -> bool:
        return self._beyond >= WINDOWS

    def reset(self) -> None:
        """The calibration has changed, or the sensor may have."""
        self._rest.reset()
        self._beyond, self.offset = 0, None

    def update(self, cell: Cell, calibration: Calibration | None) -> None:
        """Take what has arrived. Without a calibration to compare with, it is dropped."""
        now, wrench = cell.clock.now(), cell.wrench.drain().wrench
        joints, orientation = _fresh(cell.arm.joints()), _fresh(cell.orientation.latest())
        if calibration is None or joints is None or orientation is None:
            self._rest.reset()
        elif self._rest.moved(joints):
            self._began, self._rows = now, []
        else:
            self._rows.append(wrench)
            if now - self._began >= WINDOW_S:
                self._judge(np.concatenate(self._rows), orientation, calibration)
                self._began, self._rows = now, []

    def _judge(self, wrench: Floats, orientation: Floats, calibration: Calibration) -> None:
        if (
            len(wrench) < MIN_SAMPLES
            or not np.isfinite(wrench).all()
            or (wrench == wrench[0]).all()
        ):
            return  # a dead sensor says nothing about its bias
        external = calibration.compensate(wrench, orientation)
        if has_trend(external, self._limits / 2):
            return
        offset = magnitudes(external.mean(axis=0))
        self.offset = float(offset[0]), float(offset[1])
        self._beyond = self._beyond + 1 if (offset > self._limits).any() else 0


def _fresh(latest: Latest | None) -> Floats | None:
    usable = latest is not None and latest.age_s <= FRESH_S and np.isfinite(latest.value).all()
    return latest.value if latest is not None and usable else None
