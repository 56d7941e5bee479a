"""The guard's model of the tool in motion, for when the most that a move can add is too much."""

from collections.abc import Iterator, Sequence

import numpy as np

from auto_calibrate.routine.guard.excitation import STEP_S, Excitation
from auto_calibrate.routine.guard.felt_motion import (
    ANGULAR,
    GRAVITY,
    LINEAR,
    SHARP_HALF_WINDOW_S,
    TERMS,
    Instants,
    half_window_s,
    load_terms,
)
from auto_calibrate.routine.guard.rigid_tool import RigidTool
from auto_calibrate.routine.guard.running_fit import LAGS_S, RunningFit
from auto_calibrate.routine.guard.tool_estimate import ToolEstimate
from auto_calibrate.routine.protocols import Arm, Readings
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine

_FRESH_S = 1.0
_SWEPT_ERROR = 0.3  # what a sweep's result leaves open of the tensor and the delay
_RISE_N_PER_S, _LATE_S = 10.0, 0.1


class MotionWatch:
    """Holds the wrench against the load that the measured motion gives the tool."""

    def __init__(
        self, arm: Arm, frames: Affine, previous: Calibration | None, max_force_N: float
    ) -> None:
        self._arm, self._frames, self._previous = arm, frames, previous
        self._max_force_N = max_force_N
        self._instants = Instants(arm, frames, (previous and previous.wrench_delay_s) or 0.0)
        self._fit: RunningFit | None = None

    def begin(self, prior: ToolEstimate) -> None:
        """Before a move: watch from now on, unless it does already."""
        self._fit = self._fit or self._new_fit(prior)

    def end(self) -> None:
        """Forget what was learnt, and only keep the latest readings until `begin`."""
        self._fit = None

    def surprises(self, readings: Readings, limits: Floats) -> Iterator[Floats]:
        """Take readings, and give N and N·m of each change that is beyond the tool's load."""
        self._instants.add(readings)
        if (fit := self._fit) is None:
            return
        for instant in self._instants.due():
            sharp = instant.half_s <= SHARP_HALF_WINDOW_S
            change = fit.unexplained(instant, limits) if sharp else None
            fit.learn(instant)
            if change is not None:
                yield change

    def rebase(self) -> None:
        """The bias is about to step."""
        self.end()
        self._instants.forget()

    def rigid_tool(self, now: float, limit_N: float) -> RigidTool | None:
        """What the motion since `begin` shows, if the joint states have shown it."""
        if not (self._fit and self._fit.lessons) or now - self._instants.newest_s > _FRESH_S:
            return None
        return RigidTool(self._fit.lessons, limit_N, self._max_force_N)

    def forecast(
        self, prior: ToolEstimate, moves: Sequence[Excitation], weight_N: float, limit_N: float
    ) -> Floats:
        """N of a sudden and of a rising push in the first move, and of one in the second half.

        They are infinite where it will not judge.
        """
        start = next((k for k, move in enumerate(moves) if move.brisk), None)
        if start is None or half_window_s(self._arm.joint_samples()) > SHARP_HALF_WINDOW_S:
            return np.full(3, np.inf)
        terms = [load_terms(move.neighbours, move.step_s, self._frames) for move in moves]
        resting = load_terms(moves[start].neighbours[[0, 0, 0], :1], STEP_S, self._frames)
        watched = np.vstack([resting, *terms[start:]])
        allowed_N = limit_N + self._new_fit(prior).rehearse(watched, STEP_S, weight_N)[:, 1:]
        forces_N = np.array([allowed_N[0], _rising_N(allowed_N)])
        forces_N = np.hstack([np.full((2, sum(map(len, terms[:start]))), np.inf), forces_N])
        first, later = forces_N[:, : len(terms[0])], forces_N[1, forces_N.shape[1] // 2 :]
        return np.array([*first.max(axis=1), later.max()])

    def _new_fit(self, prior: ToolEstimate) -> RunningFit:
        known, g = np.zeros((TERMS, 6)), float(np.linalg.norm(self._frames.gravity_base))
        doubt_N, weight_N = float(np.sqrt(prior.doubt[0].max())), float(prior.weight[0])
        if self._previous:
            known[GRAVITY] = prior.load.T
            known[LINEAR.start : ANGULAR.stop] = g * self._previous.inertial_load().T
            if self._previous.wrench_delay_s is not None:
                weight_N = max(doubt_N, _SWEPT_ERROR * weight_N)
        return RunningFit(known, doubt_N, weight_N, g)


def _rising_N(allowed_N: Floats) -> Floats:
    """How far a push gets that begins to rise at each step, under (lags, n) thresholds.

    A fit is taken to have learnt all of the push that came before it.
    """
    steps = np.arange(int(LAGS_S[-1] / STEP_S))
    pushes_N = _RISE_N_PER_S * STEP_S * steps
    unlearnt_N = np.minimum(pushes_N, _RISE_N_PER_S * LAGS_S[:, None])
    ahead = np.minimum(np.arange(allowed_N.shape[1])[:, None] + steps, allowed_N.shape[1] - 1)
    noticed = (unlearnt_N[:, None] > allowed_N[:, ahead]).any(axis=0)
    return np.asarray(np.where(noticed, pushes_N, np.inf).min(axis=1) + _RISE_N_PER_S * _LATE_S)
