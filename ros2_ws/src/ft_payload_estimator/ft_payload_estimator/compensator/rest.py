"""The last half second of readings, and whether the arm was at rest during it."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.model import Calibration, Samples
from ft_payload_estimator.signals import BLOCKS, is_level, rotation_deg

WINDOW_S = 0.5
MAX_ROTATION_DEG = 0.3
_MOST_READINGS = 10_000


class RecentReadings:
    """Raw wrenches with their quaternions, by time of arrival."""

    def __init__(self, force_N: float, torque_Nm: float) -> None:
        """At rest, the force and the torque vary by less than these."""
        self._limits = np.array([force_N, torque_Nm])
        self._rows: deque[tuple[float, ...]] = deque(maxlen=_MOST_READINGS)

    def add(self, arrival: float, wrench: Sequence[float], quaternion: Sequence[float]) -> None:
        """Keep one reading, and forget those that the window no longer needs."""
        rows = self._rows
        rows.append((arrival, *wrench, *quaternion))
        while len(rows) > BLOCKS and rows[1][0] <= arrival - WINDOW_S:
            rows.popleft()

    def clear(self) -> None:
        """After a gap, in which anything may have happened."""
        self._rows.clear()

    def at_rest(self, calibration: Calibration) -> Samples | None:
        """The window, if it is full and neither the orientation nor the wrench changed in it."""
        if len(self._rows) < BLOCKS:
            return None
        rows = np.array(self._rows)
        if rows[-1, 0] - rows[0, 0] < WINDOW_S and len(rows) < _MOST_READINGS:
            return None
        wrench, quaternions = rows[:, 1:7], rows[:, 7:]
        if rotation_deg(quaternions, quaternions[-1]).max() > MAX_ROTATION_DEG:
            return None
        level = is_level(calibration.compensate(wrench, quaternions), self._limits)
        return Samples(wrench, quaternions) if level else None
