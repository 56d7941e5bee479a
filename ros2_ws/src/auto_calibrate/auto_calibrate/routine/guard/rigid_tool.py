"""Could a rigid tool alone have given the force at every instant so far, and how heavy is it?

    Δf = W Δ(u − a/g) − Δ(α × W r + ω × (ω × W r)) / g − W d Δ(rate)

for its weight W, its centre r and the delay d. A push would have to begin with the move, and keep
both the direction and the size of that to within the axes' gain errors.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from auto_calibrate.routine.guard.felt_motion import ANGULAR, GRAVITY, LINEAR, RATE, TERMS, Instant
from auto_calibrate.routine.guard.tool_estimate import (
    LATENCY_S,
    LEVERS,
    LONGEST_LEVER_M,
    UNVISITED_ERROR,
    ToolEstimate,
)
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import specific_force

GAIN_ERROR = 0.15
_SHAKING = 0.5  # of the contact limit
_OUTLIERS = 0.05  # of the instants before the newest
_INDEPENDENT_EVERY = 4  # instants
_BOUNDS = np.array([1.0, *[LONGEST_LEVER_M] * 3, LATENCY_S])  # of W, W r and W d, over W's


class RigidTool:
    """Fits to ``instants`` of a tool that weighs ``heaviest_N`` at most."""

    def __init__(self, instants: Sequence[Instant], limit_N: float, heaviest_N: float) -> None:
        self._heaviest_N = heaviest_N
        self._terms = np.array([instant.terms for instant in instants])
        self._rotations = np.array([instant.base_R_sensor for instant in instants])
        self._design = np.tensordot(self._terms, _columns(), 1)
        forces = np.array([instant.wrench[:3] for instant in instants])
        self._forces = forces - forces[0]
        sizes = np.linalg.norm(self._forces, axis=1)
        self._tolerance_N = _SHAKING * limit_N + GAIN_ERROR * sizes

    def heavier_than(self, weight_N: float) -> ToolEstimate | None:
        """The tool, if it may be. Until the arm has moved enough to tell, it may weigh anything."""
        if not (found := self._weigh(self._design)):
            return None
        found_N, interval_N = found
        most_N = found_N + interval_N
        if most_N < weight_N * (1 - GAIN_ERROR):
            return None
        if found_N - interval_N > self._heaviest_N * (1 + GAIN_ERROR):
            return None
        doubts = np.array([UNVISITED_ERROR * most_N + interval_N, most_N * LONGEST_LEVER_M])
        doubt = np.multiply.outer(doubts**2, np.eye(3))
        return ToolEstimate(found_N * np.eye(6, 3), doubt, (1 + GAIN_ERROR) * most_N * LEVERS)

    def needs_wrong_setup(self) -> bool:
        """Does it fit only with another direction of gravity, or a wrench in the base frame?"""
        rotations = self._rotations
        # A robot that subtracts a payload shows less weight than inertia.
        right = np.concatenate([self._design, self._terms[:, GRAVITY, None]], axis=-1)
        tilted = np.concatenate([right, rotations.swapaxes(1, 2)], axis=-1)
        in_base = np.concatenate([rotations @ right, rotations], axis=-1)
        return not self._weigh(right) and bool(self._weigh(tilted) or self._weigh(in_base))

    def _weigh(self, design: Floats) -> tuple[float, float] | None:
        """W and its interval, if (n, 3, k) columns fit. Those past the fifth are weights too."""
        design, tolerance_N = design - design[0], self._tolerance_N
        errors_N = tolerance_N[:, None] * _INDEPENDENT_EVERY**0.5
        x = (design / errors_N[..., None]).reshape(self._forces.size, -1)
        y = (self._forces / errors_N).ravel()
        bounds = self._heaviest_N * np.r_[_BOUNDS, np.ones(x.shape[1] - len(_BOUNDS))]
        covariance = np.linalg.inv(np.diag(bounds**-2) + x.T @ x)
        values = covariance @ (x.T @ y)
        missed = np.linalg.norm(self._forces - design @ values, axis=1) > tolerance_N
        if missed[-1] or missed.mean() > _OUTLIERS:
            return None
        return float(values[0]), float(np.sqrt(covariance[0, 0]))


@cache
def _columns() -> Floats:
    """(TERMS, 3, 5) the force of each term, for a unit of W, of each of W r, and of −W d."""
    columns = np.zeros((TERMS, 3, len(_BOUNDS)))
    columns[GRAVITY, :, 0], columns[LINEAR, :, 0] = np.eye(3), -np.eye(3)
    columns[ANGULAR, :, 1:4] = np.array([specific_force(axis)[:, 3:] for axis in np.eye(3)]).T
    columns[RATE, :, 4] = np.eye(3)
    return columns
