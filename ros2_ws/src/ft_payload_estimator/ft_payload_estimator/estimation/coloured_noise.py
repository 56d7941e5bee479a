"""Errors that last: white noise plus a wander that forgets its past within seconds.

A real sensor's slow errors are far larger than its noise. Taken for white, they would make the
intervals of mass and bias too narrow, and would hide the quick motion that shows the inertia.
"""

import numpy as np
from scipy.linalg import cholesky_banded
from scipy.linalg.lapack import dtbtrs

from ft_payload_estimator.arrays import Floats

_MEMORY_S = 2.0
_RATIOS = np.geomspace(0.3, 3000.0, 9)


def whitened(seconds: Floats, rows: Floats, ratios: Floats) -> Floats:
    """``rows`` (n, 6, ...) with independent errors, given the ``ratios`` (2,) of force and torque.

    The errors' covariance is σ² (1 + ratio · exp(−|Δt| / τ)), with 1 on the diagonal only.
    """
    halves = [_whitened(seconds, rows[:, 3 * i : 3 * i + 3], ratios[i])[0] for i in range(2)]
    return np.concatenate(halves, axis=1)


def likeliest_ratios(seconds: Floats, errors: Floats) -> Floats:
    """(2,) the likeliest ratios. The k parts of ``errors`` (n, 6, k) add in squares."""

    def cost(half: Floats, ratio: float) -> float:
        white, log_determinant = _whitened(seconds, half, ratio)
        return len(half) * float(np.log(np.square(white).sum() + 1e-300)) + log_determinant

    halves = errors[:, :3], errors[:, 3:]
    return np.array([_RATIOS[np.argmin([cost(half, r) for r in _RATIOS])] for half in halves])


def _whitened(seconds: Floats, rows: Floats, ratio: float) -> tuple[Floats, float]:
    """Differences yᵢ − ρᵢ yᵢ₋₁ have a tridiagonal covariance, which Cholesky factors."""
    kept = np.r_[0.0, np.exp(-np.diff(seconds) / _MEMORY_S)]
    flat = rows.reshape(len(rows), -1)
    steps = flat - kept[:, None] * np.roll(flat, 1, axis=0)
    bands = [1.0 + kept**2 + ratio * (1.0 - kept**2), np.r_[-kept[1:], 0.0]]
    factor = cholesky_banded(bands, lower=True)
    white = dtbtrs(factor, steps, uplo="L")[0]
    return white.reshape(rows.shape), 2.0 * float(np.log(factor[0]).sum())
