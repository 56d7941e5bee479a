"""How a sensor's bias moves by itself."""

import numpy as np

from auto_calibrate.sim.scenario import Flaws, presets
from ft_payload_estimator.arrays import Floats

_WALK_STEP_S = 0.5


class Wander:
    """Warm-up and a random walk: b(t) = w (1 − exp(−t/τ)) + σ B(t / 60 s), B a Wiener process."""

    def __init__(self, flaws: Flaws, seed: int) -> None:
        self._flaws = flaws
        self._random = np.random.default_rng([seed, 3])
        scale = np.repeat([1.0, presets.DRIFT_LEVER_M], 3)
        directions = self._random.standard_normal((2, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        self._warm = flaws.warm_up_N * scale * directions.ravel()
        self._step = flaws.walk_N * scale * np.sqrt(_WALK_STEP_S / 60)
        self._knots = np.zeros((1, 6))

    def at(self, t: Floats) -> Floats:
        """(n, 6) the change of the bias since time 0, in N and N·m."""
        change = np.outer(-np.expm1(-t / self._flaws.warm_up_s), self._warm)
        if self._flaws.walk_N:
            whole, share = np.divmod(t / _WALK_STEP_S, 1.0)
            knot = whole.astype(int)
            while len(self._knots) < knot.max() + 2:
                steps = self._step * self._random.standard_normal((len(self._knots) + 256, 6))
                self._knots = np.vstack([self._knots, self._knots[-1] + steps.cumsum(axis=0)])
            before, after = self._knots[knot], self._knots[knot + 1]
            change += before + share[:, None] * (after - before)
        return change
