"""What the tool alone can do to the wrench. The rest is contact."""

from bisect import bisect_right
from operator import itemgetter

import numpy as np

from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine, Conventions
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
    """

    def __init__(
        self, options: GuardOptions, previous: Calibration | None, gravity_base: Floats
    ) -> None:
        self._options, self._previous = options, previous
        self._g = float(np.linalg.norm(gravity_base))
        self._frames = Affine.of(Conventions(tuple(gravity_base)))
        self._weight = self._doubt = options.max_tool_mass_kg * self._g
        self._weighed = previous is None
        self._mean = RecentMean()
        self._detector = ContactDetector(options)
        self._history: list[Floats] = []  # rows of time, direction of gravity, residual
        self._blind_until = -np.inf
        self.acceleration = 0.0

    def rebase(self, t: float) -> None:
        """The bias is about to step. Take a new baseline at ``t``."""
        self._blind_until = t
        self._history.clear()

    def check(self, t: Floats, wrench: Floats, quaternion: Floats) -> None:
        """Add readings, the last of them taken at about ``quaternion``. Raises Stopped."""
        now, mean = float(t[-1]), self._mean.update(t, wrench)
        if now < self._blind_until:
            return
        expected = self._previous.predict(quaternion) if self._previous else 0.0
        row = np.concatenate([[now], self._frames.gravity(quaternion) / self._g, mean - expected])
        if not self._weighed:
            self._weigh(row[4:7])
        self._remember(row)
        earlier = [self._row_before(now - lag) for lag in (LATENCY_S, *LAGS_S)]
        change = row - np.array([*earlier, self._history[0]])
        tilt = np.sqrt((change[:, 1:4] ** 2).sum(axis=1))
        force = self._doubt * tilt + DRIFT_N_PER_S * change[:, 0]
        force += self._weight * (tilt[0] + self.acceleration / self._g)
        if self._detector.judge(change[:, 4:], np.outer(force, [1.0, LONGEST_LEVER_M])):
            sizes = magnitudes(change[:, 4:])
            force_N, torque_Nm = sizes[np.argmax(sizes[:, 0] - force)]
            raise Stopped(
                "contact",
                f"The wrench changed by {force_N:.1f} N and {torque_Nm:.2f} N·m, which is more "
                "than the tool can explain.",
            )

    def _weigh(self, offset: Floats) -> None:
        """An offset at the first reading may be a new bias, or the weight of another tool."""
        assert self._previous is not None
        known = abs(self._previous.mass_kg) * self._g
        unknown = min(float(np.linalg.norm(offset)), max(self._weight, known))
        self._weight, self._doubt = known + unknown, MODEL_ERROR * known + unknown
        self._weighed = True

    def _remember(self, row: Floats) -> None:
        """Keep the baseline, which is the first row, and the rows within the longest lag."""
        self._history.append(row)
        while len(self._history) > 3 and self._history[2][0] < row[0] - LAGS_S[-1]:
            del self._history[1]

    def _row_before(self, t: float) -> Floats:
        return self._history[max(bisect_right(self._history, t, key=itemgetter(0)) - 1, 0)]
