"""The tool's load in motion, learnt in flight, and what may stay unexplained by it.

Each channel is linear in the same terms φ of an `Instant`. That holds for any rigid tool, behind
any gains, also if the sensor is rotated or mirrored. With prior bounds D on the coefficients and an
error e of one instant, Bayesian linear regression (Bishop, 2006, section 3.3) gives

    P = (D⁻² + Σ φ φᵀ / e²)⁻¹,   θ = P Σ φ yᵀ / e²,   and the doubt √(φᵀ P φ) of a prediction,

where y is what the last calibration, if there is one, leaves of the wrench.
"""

from collections import deque

import numpy as np

from auto_calibrate.routine.guard.felt_motion import (
    ANGULAR,
    GRAVITY,
    INSTANT_EVERY_S,
    LINEAR,
    RATE,
    TERMS,
    Instant,
)
from auto_calibrate.routine.guard.tool_estimate import (
    DRIFT_N_PER_S,
    LATENCY_S,
    LEVERS,
    LONGEST_LEVER_M,
    SHORTEST_LEVER_M,
    VISITED_ERROR,
)
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import magnitudes

# An instant is held against the fits of this long before, so that a push is not learnt.
LAGS_S = np.array([0.2, 0.6, 1.6, 4.0])
REFIT_EVERY = 5  # instants
INSTANT_ERROR_N, INSTANT_ERROR = 2.0, 0.05  # N, and a share of the weight
INERTIAL_ERROR = 0.15  # of the inertial force: an arm bends, and a delay is not quite linear
TIMING_ERROR_S = 0.01
MISFITS = 2.0  # times the RMS that the fit has left so far
USUAL_MISFIT_N = 0.3
RESTING_INSTANTS = 10  # more of one rest would teach nothing
_PRIOR_MARGIN = 1.25
_ANY_BIAS_N = 1e4
_KEPT_LESSONS = 3000
_LAGS = [round(lag_s / (REFIT_EVERY * INSTANT_EVERY_S)) for lag_s in LAGS_S.tolist()]
_STARTS = [LINEAR.start, ANGULAR.start, RATE.start]
_SHARES = np.array([INERTIAL_ERROR, INERTIAL_ERROR * SHORTEST_LEVER_M, TIMING_ERROR_S])


class RunningFit:
    """Judges each instant by what the earlier ones have shown, and learns from it.

    Attributes:
        lessons: The latest instants that it has learnt from. The last is always the newest, also
            in a long rest, where a push may grow.
    """

    def __init__(self, known: Floats, doubt_N: float, unswept_N: float, gravity: float) -> None:
        """The load is about ``known`` (TERMS, 6).

        Args:
            doubt_N: The weight that it may leave out.
            unswept_N: The weight of which it may leave out the inertia tensor and the delay.
        """
        self._known, self._gravity = known, gravity
        bounds = np.full(TERMS, doubt_N)
        bounds[0], bounds[RATE] = _ANY_BIAS_N, unswept_N * LATENCY_S
        bounds[ANGULAR] = max(doubt_N * LONGEST_LEVER_M, unswept_N * SHORTEST_LEVER_M)
        self._scale = _PRIOR_MARGIN**2 * np.outer(bounds, bounds)
        self._sums = np.zeros((TERMS + 6, TERMS + 6))  # Σ z zᵀ for z = (φ, y)
        # The coefficients, P, the weight and the (2,) RMS left: of each fit, and by lag.
        self._fits: deque[tuple[Floats, Floats, float, Floats]] = deque(maxlen=_LAGS[-1] + 1)
        self._lagging: list[Floats] = []
        self._count = self._rested = 0
        self._began = np.inf
        self.lessons: deque[Instant] = deque(maxlen=_KEPT_LESSONS)

    def unexplained(self, instant: Instant, limits: Floats) -> Floats | None:
        """N and N·m of what the earlier instants do not explain, if that is a contact."""
        if not self._lagging:
            return None
        coefficients, covariances, weights_N, misfits = self._lagging
        sizes = magnitudes(instant.wrench - instant.terms @ coefficients)
        allowed_N = _allowance_N(instant.terms, covariances, weights_N)
        allowed_N += DRIFT_N_PER_S * (instant.t - self._began)
        allowed_N += self._shaken_N(instant)
        ratios = sizes / (limits + allowed_N[:, None] * LEVERS + MISFITS * misfits)
        return np.asarray(sizes[ratios.max(axis=1).argmax()]) if ratios.max() > 1.0 else None

    def learn(self, instant: Instant) -> None:
        rate, self._began = instant.terms[RATE], min(self._began, instant.t)
        self._rested = self._rested + 1 if rate @ rate < 1e-4 else 0
        if self._rested <= RESTING_INSTANTS:
            self.lessons.append(instant)
            both = np.concatenate([instant.terms, instant.wrench - instant.terms @ self._known])
            trust = 1.0 / (1.0 + (self._shaken_N(instant) / INSTANT_ERROR_N) ** 2)
            self._sums += trust * both[:, None] * both
        else:
            self.lessons[-1] = instant
        if self._count % REFIT_EVERY == 0:
            self._fits.appendleft(self._solved())
            fits = (self._fits[min(lag, len(self._fits) - 1)] for lag in _LAGS)
            self._lagging = [np.array(part) for part in zip(*fits, strict=True)]
        self._count += 1

    def rehearse(self, terms: Floats, step_s: float, weight_N: float) -> Floats:
        """(lags, n) N that would be allowed beside the limit, along (n, TERMS) from a rest."""
        terms = terms.copy()
        terms[1:, RATE] = np.diff(terms[:, GRAVITY] - terms[:, LINEAR], axis=0) / step_s
        grams = terms[:, :, None] * terms[:, None] * step_s / INSTANT_EVERY_S
        grams[0] = RESTING_INSTANTS * np.outer(terms[0], terms[0])
        covariances = self._covariance(grams.cumsum(axis=0), weight_N)
        steps = np.arange(len(terms))
        lags = np.ceil((LAGS_S + REFIT_EVERY * INSTANT_EVERY_S) / step_s).astype(int)
        allowed_N = _allowance_N(terms, covariances[np.maximum(steps - lags[:, None], 0)], weight_N)
        return np.asarray(allowed_N + MISFITS * USUAL_MISFIT_N + DRIFT_N_PER_S * step_s * steps)

    @property
    def _weight_N(self) -> float:
        return self._fits[0][2] if self._fits else 0.0

    def _shaken_N(self, instant: Instant) -> float:
        return self._weight_N * instant.roughness / self._gravity

    def _covariance(self, gram: Floats, weight_N: float) -> Floats:
        information = self._scale * gram / _variance(weight_N)
        return np.asarray(self._scale * np.linalg.inv(np.eye(TERMS) + information))

    def _solved(self) -> tuple[Floats, Floats, float, Floats]:
        gram, moments = self._sums[:TERMS, :TERMS], self._sums[:TERMS, TERMS:]
        covariance = self._covariance(gram, self._weight_N)
        theta = covariance @ moments / _variance(self._weight_N)
        left = self._sums.diagonal()[TERMS:] + (theta * (gram @ theta - 2 * moments)).sum(axis=0)
        misfit = np.sqrt(np.maximum(left, 0.0).reshape(2, 3).sum(axis=1) / gram[0, 0])
        total = self._known + theta
        # From gravity or from inertia, since a robot may subtract the first.
        shown = np.array([total[GRAVITY, :3], total[LINEAR, :3]])
        return total, covariance, float(np.linalg.svd(shown, compute_uv=False).max()), misfit


def _variance(weight_N: float) -> float:
    return (INSTANT_ERROR_N + INSTANT_ERROR * weight_N) ** 2


def _allowance_N(terms: Floats, covariances: Floats, weight_N: Floats | float) -> Floats:
    """The fit's doubt, and what no linear fit removes. All three broadcast."""
    variances = (terms[..., None, :] @ covariances @ terms[..., None])[..., 0, 0]
    share = VISITED_ERROR + np.sqrt(np.add.reduceat(terms * terms, _STARTS, axis=-1)) @ _SHARES
    return np.asarray(np.sqrt(np.abs(variances)) + share * weight_N)
