"""Noticing that someone else has zeroed the sensor."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Calibration, lengths

LEAST_STEP_N = 2.0
# What a tare leaves: under a tenth of the step, and under these in N and N·m.
LEFT_SHARE, MOST_LEFT = 0.1, np.array([1.0, 0.03])


class ZeroingDetector:
    """A tare takes all six raw channels to zero at once, from a free tool, and they stay there.

    A contact does that only if it cancels the reading on every axis, within a tenth of a second.
    Readings are judged in blocks: before the step, across it, and two after it.
    """

    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._blocks: deque[Floats] = deque(maxlen=4)
        self._rows: list[tuple[float, ...]] = []

    def add(self, wrench: Sequence[float], quaternion: Sequence[float]) -> None:
        """Add a raw reading to the current block."""
        self._rows.append((*wrench, *quaternion))

    def zeroed(self) -> bool:
        """End the block, which should last about 0.1 s. Has the sensor just been zeroed?"""
        if not self._rows:
            return False
        rows, self._rows = np.array(self._rows), []
        raw = rows[:, :6].mean(axis=0)
        external = self._calibration.compensate(raw, rows[len(rows) // 2, 6:])
        self._blocks.append(
            lengths(np.array([raw * self._calibration.affine().wrench_scale, external]))
        )
        if len(self._blocks) < 3:
            return False
        (raw_N, _), (step_N, _) = self._blocks[-1]
        left = np.maximum(self._blocks[-1][0], self._blocks[-2][0])
        if step_N < LEAST_STEP_N or raw_N > LEFT_SHARE * step_N or (left > MOST_LEFT).any():
            return False
        if len(self._blocks) == 3:  # zeroed before the output began, unless the data is made up
            return bool(np.ptp(rows[:, :6], axis=0).any())
        return bool(self._blocks[0][1, 0] < step_N / 2 and self._blocks[0][0, 0] > step_N / 2)
