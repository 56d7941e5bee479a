"""Is something touching the tool?"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.parameters import Parameters, parameter

AVERAGE_S = 0.04  # a hammer tap on the arm reads 23 N raw, and 3 N over this long
RELEASE = 0.7  # a contact ends below this share of its threshold, so that the flag cannot chatter


@dataclass(frozen=True)
class ContactLimits(Parameters):
    """How much unexplained wrench is a contact."""

    contact_force_N: float = parameter(
        4.0, "Unexplained force, averaged over 40 ms, that counts as contact.", low=0.1, high=1e4
    )
    contact_torque_Nm: float = parameter(
        1.0, "Unexplained torque, averaged over 40 ms, that counts as contact.", low=0.01, high=1e3
    )

    @property
    def contact_limits(self) -> Floats:
        """The two, as (N, N·m)."""
        return np.array([self.contact_force_N, self.contact_torque_Nm])


def magnitudes(wrench: Floats) -> Floats:
    """The lengths of the force and of the torque: (..., 6) to (..., 2)."""
    lengths: Floats = np.sqrt((wrench.reshape(*wrench.shape[:-1], 2, 3) ** 2).sum(axis=-1))
    return lengths


class RecentMean:
    """The mean of the readings of the last `AVERAGE_S`, or of a slow sensor's ``fewest`` last."""

    def __init__(self, fewest: int = 1) -> None:
        self.fewest = fewest
        self._times: deque[float] = deque()
        self._rows: Floats = np.empty((0, 6))

    @property
    def count(self) -> int:
        return len(self._times)

    @property
    def span_s(self) -> float:
        return self._times[-1] - self._times[0]

    def update(self, t: Floats, wrench: Floats) -> Floats:
        """Add one or more readings, (n,) and (n, 6), and return the mean that ends with them."""
        times = self._times
        times.extend(t.tolist())
        while len(times) > self.fewest and not times[-1] - AVERAGE_S < times[0] <= times[-1]:
            times.popleft()
        self._rows = np.concatenate([self._rows, wrench])[-len(times) :]
        mean: Floats = self._rows.sum(axis=0) / len(times)
        return mean


class ContactDetector:
    """Thresholds with hysteresis on the wrench that the tool does not explain."""

    def __init__(self, limits: ContactLimits) -> None:
        self._limits = limits.contact_limits
        self._mean = RecentMean()
        self.in_contact = False

    def update(self, t: Floats, external: Floats) -> bool:
        """Add (n,) times and (n, 6) compensated wrenches. Is there contact after the last?"""
        return self.judge(self._mean.update(t, external)) if len(t) else self.in_contact

    def judge(self, unexplained: Floats) -> bool:
        """Is a (6,) mean wrench a contact?"""
        limits = self._limits * RELEASE if self.in_contact else self._limits
        self.in_contact = bool((magnitudes(unexplained) > limits).any())
        return self.in_contact
