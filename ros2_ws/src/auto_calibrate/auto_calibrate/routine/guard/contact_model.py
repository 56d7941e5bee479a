"""What the tool alone can do to the wrench. The rest is contact."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from auto_calibrate.routine.guard.excitation import Excitation
from auto_calibrate.routine.guard.tool_estimate import (
    ToolEstimate,
    before_the_run,
    from_poses,
    hidden_weight,
    may_hide_weight,
    unknown_tool,
)
from auto_calibrate.routine.guard.wrong_setups import setups_that_fit
from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator import Calibration, FitOptions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine, lengths
from ft_payload_estimator.signals import NoiseFloor, RecentMean

# The wrench is compared with the baseline, and with itself this long ago: over a short time the
# tool's weight can change little, however unsure we are of it.
LAGS_S = (0.1, 0.4, 1.6)
LATENCY_S = 0.1  # the orientation may trail the wrench by this much
# A slow sensor has one reading in 40 ms. It gets this many in a mean: more the noisier it is.
FEWEST_READINGS, MOST_READINGS = 2, 5
NOISE_SIGMAS = 6.0
UNKNOWN_NOISE = 2.0  # times the limits
CONFIRMING_POSES = 6  # if so many fit a rigid tool, the conventions are right
# A row holds a time, unit gravity in the sensor frame, the wrench after the conventions, and the
# force that the arm's motion may have added to it.
TIME, DIRECTION, WRENCH, FORCE, MOTION = 0, slice(1, 4), slice(4, 10), slice(4, 7), 10


class ContactModel:
    """Holds changes of the wrench against two estimates of the tool. Either can find a contact.

    One is known before the run, and one is fitted to the poses as they come in. Only changes
    count, so a bias that has moved since the last calibration is no contact.

    Attributes:
        accelerations: Those of the `Excitation` of the latest move.
    """

    def __init__(
        self,
        options: GuardOptions,
        fit: FitOptions,
        previous: Calibration | None = None,
        *,
        retreating: bool = False,
    ) -> None:
        """If ``retreating``, the tool may start in contact, and that force may fall away."""
        self._options, self._fit, self._previous = options, fit, previous
        self._retreating = retreating and previous is not None
        self._frames = previous.affine() if previous else Affine.of(fit.conventions)
        self._limits = options.contact_limits
        self._mean = RecentMean(MOST_READINGS)
        self._blind_until = -np.inf
        self._history: list[Floats] = []
        self._poses: list[Floats] = []
        self._rotations: list[Floats] = []
        self._offset = np.zeros(6)
        self._prior = before_the_run(previous, 0.0, options, fit)
        self._fitted: ToolEstimate | None = None
        self._setup_confirmed = previous is not None
        self._weighed = self._may_hide = self._weighed_in_flight = False
        self.accelerations: Floats = np.zeros((1, 2))

    def allow_for_any_noise(self) -> None:
        """Widen the limits until `allow_for` is called. The arm must not move meanwhile."""
        self._limits = UNKNOWN_NOISE * self._options.contact_limits

    def allow_for(self, noise: NoiseFloor) -> None:
        """Average no longer than the noise needs, and add what is left of it to the limits."""
        limits, spread = self._options.contact_limits, noise.spread[::3]
        needed = (2 * NOISE_SIGMAS**2 * (spread / limits) ** 2).max()
        self._mean.fewest = int(np.clip(np.ceil(needed), FEWEST_READINGS, MOST_READINGS))
        count = max(self._mean.fewest, self._mean.count)
        self._limits = np.hypot(limits, NOISE_SIGMAS * spread * np.sqrt(2 / count))

    def rebase(self, t: float) -> None:
        """The bias is about to step. Take a new baseline at ``t``."""
        self._blind_until, self._fitted = t, None
        self._history, self._poses, self._rotations = [], [], []

    def check(self, t: Floats, wrench: Floats, quaternion: Floats) -> None:
        """Add readings, the last of them taken at about ``quaternion``. Raises Stopped."""
        now, mean = float(t[-1]), self._mean.update(t, wrench)
        if now < self._blind_until or (not self._history and self._mean.count < self._mean.fewest):
            return
        row = self._row(now, mean, quaternion)
        if not self._weighed:
            self._weigh(row)
        self._remember(row)
        trailing = self._row_before(now - max(LATENCY_S, self._mean.span_s))
        lag_rad = float(np.linalg.norm((row - trailing)[DIRECTION]))
        earlier = np.array([*(self._row_before(now - lag) for lag in LAGS_S), self._history[0]])
        row[MOTION] = self._prior.motion_N(self.accelerations, lag_rad)
        either_N = np.maximum(row[MOTION], earlier[:, MOTION])
        change = self._unexplained(self._prior, row - earlier, either_N)
        if change is not None and not self._weigh_in_flight(row, lag_rad):
            raise _contact(change)
        if self._fitted is not None:
            motion_N = self._fitted.motion_N(self.accelerations, lag_rad)
            change = self._unexplained(self._fitted, row - self._poses, motion_N)
            if change is not None and not self._wrong_setup(row, quaternion, motion_N):
                raise _contact(change)

    def learn(self, t: float, wrench: Floats, quaternion: Floats) -> None:
        """Add the (n, 6) readings of a pose at rest. Raises Stopped if the tool is pushed."""
        row = self._row(t, wrench.mean(axis=0), quaternion)
        poses = np.array([*self._poses, row])
        if self._poses:
            columns = poses[:, TIME], poses[:, DIRECTION], poses[:, WRENCH]
            rigid, fitted = from_poses(*columns, self._options, self._fit)
            # The refined fit would take a held push for a gain error, and the rigid one cannot.
            first, second = np.triu_indices(len(poses), 1)
            change = self._unexplained(rigid, poses[second] - poses[first])
            if change is None and self._fitted is not None:
                change = self._unexplained(self._fitted, row - self._poses)
            if change is not None and not self._wrong_setup(row, quaternion, None):
                raise _contact(change)
            if len(poses) >= CONFIRMING_POSES and not self._setup_confirmed:
                self._setup_confirmed = self._setup(row, quaternion, 0.0) == "right"
            self._fitted = fitted
            if self._weighed_in_flight:
                self._prior = unknown_tool(fitted.weight[0])
        self._poses.append(row)
        self._rotations.append(self._frames.to_sensor(quaternion, np.eye(3)))

    def forecast(self, moves: Sequence[Excitation], weight_N: float) -> dict[str, float]:
        """The unexplained force, in N, at which the guard will stop these moves.

        Returns:
            For a ``sudden`` push and a ``slow`` one in the first move, and for a ``slow_later``
            one in the second half of the moves, if the tool's weight is ``weight_N``. On a
            zeroed sensor, also for one ``like_a_weight``, which grows as a hidden weight would.
        """

        def threshold(estimate: ToolEstimate, move: Excitation, tilts: Floats) -> float:
            motion_N = estimate.motion_N(move.accelerations, move.tilt_rate * LATENCY_S)
            return float(self._limits[0] + estimate.allowance(tilts, 0.0, motion_N)[:, 0].max())

        def slow(estimate: ToolEstimate, move: Excitation) -> float:
            return threshold(estimate, move, move.directions - move.directions[0])

        first, half = moves[0], (len(moves) + 1) // 2
        ends = np.array([first.directions[0], *(move.directions[-1] for move in moves[:half])])
        shown_N = weight_N - self._fit.preset_mass_kg * self._fit.gravity
        wrench = np.hstack([shown_N * ends, np.zeros_like(ends)])
        fitted = from_poses(np.zeros(len(ends)), ends, wrench, self._options, self._fit)[1]
        later = (min(slow(fitted, move), slow(self._prior, move)) for move in moves[half - 1 :])
        moment = np.array([[first.tilt_rate * LAGS_S[0], 0.0, 0.0]])
        return {
            "sudden": round(threshold(self._prior, first, moment), 1),
            "slow_first_move": round(slow(self._prior, first), 1),
            "slow_later": round(max(later), 1),
            **({"like_a_weight": self._options.max_force_N} if self._may_hide else {}),
        }

    def _row(self, t: float, raw: Floats, quaternion: Floats) -> Floats:
        direction = self._frames.gravity(quaternion) / self._fit.gravity
        return np.concatenate([[t], direction, self._frames.sensor_wrench(raw, quaternion), [0.0]])

    def _weigh(self, row: Floats) -> None:
        self._offset = row[WRENCH] - self._prior.load @ row[DIRECTION] - self._frames.bias
        offset_N = float(np.linalg.norm(self._offset[:3]))
        self._prior = before_the_run(self._previous, offset_N, self._options, self._fit)
        self._may_hide = not self._previous and may_hide_weight(offset_N, self._options, self._fit)
        self._weighed = True

    def _weigh_in_flight(self, row: Floats, lag_rad: float) -> bool:
        """Expect a heavier tool, if one explains every row since the baseline that is kept.

        A sensor that was zeroed under the tool shows its weight only when the tool tilts.
        """
        if not self._may_hide:
            return False
        rows = np.array(self._history)
        changes = rows - rows[0]
        tool = hidden_weight(changes[:, DIRECTION], changes[:, FORCE], self._options, self._fit)
        if tool is None:
            return False
        motion_N = tool.motion_N(self.accelerations, lag_rad)
        if self._unexplained(tool, row - rows, motion_N) is not None:
            return False
        self._prior, self._weighed_in_flight = tool, True
        return True

    def _unexplained(
        self, estimate: ToolEstimate, changes: Floats, motion_N: Floats | float = 0.0
    ) -> Floats | None:
        """N and N·m of the worst of the differences between rows, if it is a contact."""
        tilts = changes[:, DIRECTION]
        residuals = changes[:, WRENCH] - tilts @ estimate.load.T
        if self._retreating:
            held = self._offset
            released = -residuals[:, :3] @ held[:3] / (held[:3] @ held[:3] + 1e-12)
            residuals += np.outer(np.clip(released, 0.0, 1.0), held)
        sizes = lengths(residuals)
        ratios = sizes / (self._limits + estimate.allowance(tilts, changes[:, TIME], motion_N))
        return np.asarray(sizes[ratios.max(axis=1).argmax()]) if ratios.max() > 1.0 else None

    def _wrong_setup(self, row: Floats, quaternion: Floats, motion_N: float | None) -> bool:
        """Could a convention explain ``row``, which is a pose if ``motion_N`` is None?"""
        extra_N = 0.0 if motion_N is None else self._limits[0] + motion_N
        return not self._setup_confirmed and bool(self._setup(row, quaternion, extra_N))

    def _setup(self, row: Floats, quaternion: Floats, extra_N: float) -> str:
        rows = np.array([*self._poses, row])
        rotations = np.array([*self._rotations, self._frames.to_sensor(quaternion, np.eye(3))])
        t, directions, forces = rows[:, TIME], rows[:, DIRECTION], rows[:, FORCE]
        return next(setups_that_fit(t, directions, rotations, forces, extra_N), "")

    def _remember(self, row: Floats) -> None:
        """Keep the baseline, which is the first row, and the rows within the longest lag."""
        self._history.append(row)
        while len(self._history) > 3 and self._history[2][TIME] < row[TIME] - LAGS_S[-1]:
            del self._history[1]

    def _row_before(self, t: float) -> Floats:
        return self._history[max(bisect_right(self._history, t, key=itemgetter(TIME)) - 1, 0)]


def _contact(change: Floats) -> Stopped:
    return Stopped(
        "contact",
        f"The wrench changed by {change[0]:.1f} N and {change[1]:.2f} N·m more than the tool can "
        "explain.",
    )
