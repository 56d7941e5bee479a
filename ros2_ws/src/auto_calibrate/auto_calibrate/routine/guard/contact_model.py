"""What the tool alone can do to the wrench. The rest is contact."""

from bisect import bisect_right

import numpy as np

from auto_calibrate.routine.settings import GuardOptions
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import ContactDetector, RecentMean, magnitudes

# The wrench is compared with the baseline, and with itself this long ago: over a short time the
# tool's weight can change little, however unsure we are of it.
LAGS_S = (0.1, 0.4, 1.6)
LATENCY_S = 0.1  # the orientation may trail the wrench by this much
MODEL_ERROR = 0.1  # of the tool's weight; covers axis gains that a rigid calibration leaves out
LONGEST_LEVER_M = 0.3
DRIFT_N_PER_S = 1.0 / 60


class ContactModel:
    """Compares changes of the wrench with the last calibration, or else with the heaviest tool.

    Only changes count, so a bias that has moved since the calibration is no contact.

    Attributes:
        acceleration: The most, in m/s², that the current move does to the tool.
        unexplained: N and N·m at the last contact.
    """

    def __init__(
        self, options: GuardOptions, previous: Calibration | None, gravity_base: Floats
    ) -> None:
        self._options, self._previous = options, previous
        self._g = float(np.linalg.norm(gravity_base))
        self._down = np.asarray(gravity_base) / self._g
        self._weight = self._doubt = options.max_tool_mass_kg * self._g
        self._weighed = previous is None
        self._mean = RecentMean()
        self._detector = ContactDetector(options)
        self._times: list[float] = []
        self._history: list[Floats] = []  # rows of time, direction of gravity, residual
        self._quaternion: list[float] = []
        self._direction, self._expected = np.zeros(3), np.zeros(6)
        self._blind_until = -np.inf
        self.acceleration = 0.0
        self.unexplained: Floats = np.zeros(2)

    def rebase(self, t: float) -> None:
        """The bias is about to step. Take a new baseline at ``t``."""
        self._blind_until = t
        self._times.clear()
        self._history.clear()

    def is_contact(self, t: Floats, wrench: Floats, quaternion: Floats) -> bool:
        """Add one or more readings, the last of them taken at about ``quaternion``."""
        now, mean = float(t[-1]), self._mean.update(t, wrench)
        if now < self._blind_until:
            return False
        self._turn_to(quaternion)
        row = np.concatenate([[now], self._direction, mean - self._expected])
        if not self._weighed:
            self._weigh(row[4:7])
        self._remember(now, row)
        earlier = [max(bisect_right(self._times, now - lag) - 1, 0) for lag in (LATENCY_S, *LAGS_S)]
        change = row - np.array([self._history[i] for i in (*earlier, 0)])
        turned = np.sqrt((change[:, 1:4] ** 2).sum(axis=1))
        force = self._doubt * turned + DRIFT_N_PER_S * change[:, 0]
        force += self._weight * (turned[0] + self.acceleration / self._g)
        if not self._detector.judge(change[:, 4:], np.outer(force, [1.0, LONGEST_LEVER_M])):
            return False
        excess = magnitudes(change[:, 4:])[:, 0] - force
        self.unexplained = magnitudes(change[np.argmax(excess), 4:])
        return True

    def _weigh(self, offset: Floats) -> None:
        """An offset at the first reading may be a new bias, or the weight of another tool."""
        assert self._previous is not None
        known = abs(self._previous.mass_kg) * self._g
        unknown = min(float(np.linalg.norm(offset)), max(self._weight, known))
        self._weight, self._doubt = known + unknown, MODEL_ERROR * known + unknown
        self._weighed = True

    def _turn_to(self, quaternion: Floats) -> None:
        if (values := quaternion.tolist()) == self._quaternion:
            return
        self._quaternion = values
        # Written out, because this runs at every tick and SciPy's Rotation is slow to set up.
        x, y, z, w = values
        cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
        turned = cross @ self._down
        scale = 2 / (x * x + y * y + z * z + w * w)
        self._direction = self._down + scale * (cross @ turned - w * turned)
        if self._previous is not None:
            self._expected = np.ravel(self._previous.predict(quaternion))

    def _remember(self, now: float, row: Floats) -> None:
        """Keep the baseline, which is the first row, and the rows within the longest lag."""
        self._times.append(now)
        self._history.append(row)
        while len(self._times) > 3 and self._times[2] < now - LAGS_S[-1]:
            del self._times[1], self._history[1]
