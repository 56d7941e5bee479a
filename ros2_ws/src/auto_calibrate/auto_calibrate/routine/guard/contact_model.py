"""What the tool alone can do to the wrench. The rest is contact."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from auto_calibrate.routine.guard.excitation import Excitation
from auto_calibrate.routine.guard.motion_watch import MotionWatch
from auto_calibrate.routine.guard.tool_estimate import (
    LATENCY_S,
    ToolEstimate,
    before_the_run,
    from_poses,
    may_hide_weight,
    unknown_tool,
)
from auto_calibrate.routine.guard.wrong_setups import setups_that_fit
from auto_calibrate.routine.protocols import Arm, Readings
from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator import Calibration, FitOptions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine
from ft_payload_estimator.signals import NoiseFloor, RecentMean

# The wrench is compared with the baseline, and with itself this long ago: over a short time the
# tool's weight can change little, however unsure we are of it.
LAGS_S = (0.1, 0.4, 1.6)
# A slow sensor has one reading in 40 ms. It gets this many in a mean: more the noisier it is.
FEWEST_READINGS, MOST_READINGS = 2, 5
NOISE_SIGMAS = 6.0
UNKNOWN_NOISE = 2.0  # times the limits
WEIGHING_RAD = 0.2  # poses that differ by this much have weighed the tool
CONFIRMING_POSES = 6  # if so many fit a rigid tool, the conventions are right
# A row holds a time, unit gravity in the sensor frame, the wrench after the conventions, and the
# force that the arm's motion may have added to it.
TIME, DIRECTION, WRENCH, FORCE, MOTION = 0, slice(1, 4), slice(4, 10), slice(4, 7), 10
_NO_ROWS = np.empty((0, MOTION + 1))
_HALVES = np.kron(np.eye(2), np.ones((3, 1)))


class ContactModel:
    """Holds changes of the wrench against two estimates of the tool. Either can find a contact.

    One is known before the run, and one is fitted to the poses as they come in. Only changes
    count, so a bias that has moved since the last calibration is no contact. Both allow for
    the most that a move can add. A `MotionWatch` predicts that too, until the tool is known and
    from the first brisk move on.
    """

    def __init__(
        self,
        options: GuardOptions,
        fit: FitOptions,
        previous: Calibration | None = None,
        *,
        retreating: bool = False,
        arm: Arm | None = None,
    ) -> None:
        """If ``retreating``, the tool may start in contact, and that force may fall away.

        The joint states of the ``arm`` give the sensor's motion.
        """
        self._options, self._fit, self._previous = options, fit, previous
        self._retreating = retreating and previous is not None
        self._frames = previous.affine() if previous else Affine.of(fit.conventions)
        self._gravity, self._limits = fit.gravity, options.contact_limits
        self._mean = RecentMean(MOST_READINGS)
        self._blind_until = -np.inf
        self._history: list[Floats] = []
        self._times: list[float] = []  # of the history
        self._poses: Floats = _NO_ROWS
        self._rotations: list[Floats] = []
        self._offset = np.zeros(6)
        self._prior = before_the_run(previous, 0.0, options, fit)
        self._fitted: ToolEstimate | None = None
        self._setup_confirmed = self._tool_known = previous is not None
        self._weighed = self._may_hide = self._brisk = False
        self._accelerations: Floats = np.zeros((1, 2))
        self._watch = None
        if arm is not None and not self._retreating:
            self._watch = MotionWatch(arm, self._frames, previous, options.max_force_N)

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
        self._history, self._times, self._poses, self._rotations = [], [], _NO_ROWS, []
        if self._watch:
            self._watch.rebase()

    def expect(self, move: Excitation) -> None:
        """The arm is about to make this move."""
        self._accelerations, self._brisk = move.accelerations, self._brisk or move.brisk
        if self._watch and (self._brisk or not self._tool_known):
            self._watch.begin(self._widest())
        elif self._watch:
            self._watch.end()

    def check_motion(self, readings: Readings) -> None:
        """Add one or more readings, whose stamps pair them with joint states. Raises Stopped."""
        if self._watch is None or readings.t[0] < self._blind_until:
            return
        for change in self._watch.surprises(readings, self._limits):
            tool = self._watch.rigid_tool(readings.t[-1], self._limits[0])
            if self._setup_confirmed or not (tool and tool.needs_wrong_setup()):
                raise _contact(change)

    def check(self, t: Floats, wrench: Floats, quaternion: Floats) -> None:
        """Add readings, the last of them taken at about ``quaternion``. Raises Stopped."""
        now, mean = float(t[-1]), self._mean.update(t, wrench)
        if now < self._blind_until or (not self._history and self._mean.count < self._mean.fewest):
            return
        row = self._row(now, mean, quaternion)
        if not self._weighed:
            self._weigh(row)
        self._remember(now, row)
        trailing = self._row_before(now - max(LATENCY_S, self._mean.span_s))
        lag_rad = math.dist(row[DIRECTION].tolist(), trailing[DIRECTION].tolist())
        earlier = np.array([*(self._row_before(now - lag) for lag in LAGS_S), self._history[0]])
        row[MOTION] = self._prior.motion_N(self._accelerations, lag_rad)
        either_N = np.maximum(row[MOTION], earlier[:, MOTION])
        change = self._unexplained(self._prior, row - earlier, either_N)
        if change is not None and not self._is_hidden_weight(now, row - earlier, either_N):
            raise _contact(change)
        if self._fitted is not None:
            motion_N = self._fitted.motion_N(self._accelerations, lag_rad)
            change = self._unexplained(self._fitted, row - self._poses, motion_N)
            if change is not None and not self._wrong_setup(row, quaternion, motion_N):
                raise _contact(change)

    def learn(self, t: float, wrench: Floats, quaternion: Floats) -> None:
        """Add the (n, 6) readings of a pose at rest. Raises Stopped if the tool is pushed."""
        row = self._row(t, wrench.mean(axis=0), quaternion)
        poses = np.array([*self._poses, row])
        if len(self._poses):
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
            if np.ptp(poses[:, DIRECTION], axis=0).max() > WEIGHING_RAD:
                if self._may_hide and fitted.weight[0] > self._prior.weight[0]:
                    self._prior = unknown_tool(fitted.weight[0])
                self._tool_known, self._may_hide = True, False
        self._poses = poses
        self._rotations.append(self._frames.to_sensor(quaternion, np.eye(3)))

    def forecast(self, moves: Sequence[Excitation], weight_N: float) -> dict[str, float]:
        """The unexplained force, in N, at which the guard will stop these moves.

        Returns:
            For a ``sudden`` push and a ``slow`` one in the first move, and for a ``slow_later``
            one in the second half of the moves, or of a sweep, if the tool weighs ``weight_N``.
            On a zeroed sensor, also for one that grows ``like_a_weight`` that it may hide.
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
        forces_N = np.array(
            [threshold(self._prior, first, moment), slow(self._prior, first), max(later)]
        )
        if self._watch:
            watched_N = self._watch.forecast(self._widest(), moves, weight_N, self._limits[0])
            forces_N = np.minimum(forces_N, watched_N)
        names = "sudden", "slow_first_move", "slow_later"
        return {
            **dict(zip(names, forces_N.round(1).tolist(), strict=True)),
            **({"like_a_weight": self._options.max_force_N} if self._may_hide else {}),
        }

    def _row(self, t: float, raw: Floats, quaternion: Floats) -> Floats:
        direction = self._frames.gravity(quaternion) / self._gravity
        wrench = self._frames.sensor_wrench(raw, quaternion)
        return np.array([t, *direction.tolist(), *wrench.tolist(), 0.0])

    def _weigh(self, row: Floats) -> None:
        self._offset = row[WRENCH] - self._prior.load @ row[DIRECTION] - self._frames.bias
        offset_N = float(np.linalg.norm(self._offset[:3]))
        self._prior = before_the_run(self._previous, offset_N, self._options, self._fit)
        self._may_hide = not self._previous and may_hide_weight(offset_N, self._options, self._fit)
        self._weighed = True

    def _widest(self) -> ToolEstimate:
        return unknown_tool(self._options.max_force_N) if self._may_hide else self._prior

    def _is_hidden_weight(self, now: float, changes: Floats, motion_N: Floats) -> bool:
        """Does a heavier tool than the prior's explain these changes, and all of the motion so far?

        A sensor that was zeroed under the tool shows its weight only when the arm moves.
        """
        if not (self._may_hide and self._watch):
            return False
        prior_N, rigid = self._prior.weight[0], self._watch.rigid_tool(now, self._limits[0])
        if (tool := rigid.heavier_than(prior_N) if rigid else None) is None:
            return False
        return self._unexplained(tool, changes, motion_N * tool.weight[0] / prior_N) is None

    def _unexplained(
        self, estimate: ToolEstimate, changes: Floats, motion_N: Floats | float = 0.0
    ) -> Floats | None:
        """N and N·m of the worst of the differences between rows, if it is a contact."""
        tilts = changes[:, DIRECTION]
        residuals = changes[:, WRENCH] - tilts.dot(estimate.load.T)
        if self._retreating:
            held = self._offset
            released = -residuals[:, :3] @ held[:3] / (held[:3] @ held[:3] + 1e-12)
            residuals += np.outer(np.clip(released, 0.0, 1.0), held)
        sizes = np.sqrt((residuals * residuals).dot(_HALVES))
        if not np.count_nonzero(sizes > self._limits):
            return None
        ratios = sizes / (self._limits + estimate.allowance(tilts, changes[:, TIME], motion_N))
        worst = int(ratios.argmax())
        return np.asarray(sizes[worst // 2]) if ratios.flat[worst] > 1.0 else None

    def _wrong_setup(self, row: Floats, quaternion: Floats, motion_N: float | None) -> bool:
        """Could a convention explain ``row``, which is a pose if ``motion_N`` is None?"""
        extra_N = 0.0 if motion_N is None else self._limits[0] + motion_N
        return not self._setup_confirmed and bool(self._setup(row, quaternion, extra_N))

    def _setup(self, row: Floats, quaternion: Floats, extra_N: float) -> str:
        rows = np.array([*self._poses, row])
        rotations = np.array([*self._rotations, self._frames.to_sensor(quaternion, np.eye(3))])
        t, directions, forces = rows[:, TIME], rows[:, DIRECTION], rows[:, FORCE]
        return next(setups_that_fit(t, directions, rotations, forces, extra_N), "")

    def _remember(self, t: float, row: Floats) -> None:
        """Keep the baseline, which is the first row, and the rows within the longest lag."""
        self._history.append(row)
        self._times.append(t)
        while len(self._times) > 3 and self._times[2] < t - LAGS_S[-1]:
            del self._history[1], self._times[1]

    def _row_before(self, t: float) -> Floats:
        return self._history[max(bisect_right(self._times, t) - 1, 0)]


def _contact(change: Floats) -> Stopped:
    return Stopped(
        "contact",
        f"The wrench changed by {change[0]:.1f} N and {change[1]:.2f} N·m more than the tool can "
        "explain.",
    )
