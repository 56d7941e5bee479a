"""Noise that depends on a sample's number alone, not on how the samples are fetched."""

from functools import lru_cache

import numpy as np

from ft_payload_estimator.arrays import Floats, Ints

BLOCK = 2048


def decay(correlation: float) -> Floats:
    """The impulse response of a first-order low-pass, cut where it no longer matters."""
    taps = 1 + int(np.log(1e-4) / np.log(correlation)) if correlation else 1
    return np.asarray(correlation ** np.arange(taps), dtype=float)


class Noise:
    """Gaussian noise on six axes."""

    def __init__(self, sigma: Floats, correlation: float, smoothing: float, seed: int) -> None:
        """``sigma`` (6,) is the size before a low-pass whose pole is ``smoothing``."""
        colour, low_pass = decay(correlation), decay(smoothing)
        self._kernel = tuple(
            np.convolve(colour / np.linalg.norm(colour), low_pass / low_pass.sum())
        )
        self._sigma = sigma
        self._seed = seed

    def at(self, numbers: Ints) -> Floats:
        """(n, 6) noise of the samples with these rising numbers."""
        first, last = int(numbers[0]) // BLOCK, int(numbers[-1]) // BLOCK
        blocks = np.vstack([_block(self._seed, k, self._kernel) for k in range(first, last + 1)])
        return np.asarray(blocks[numbers - first * BLOCK] * self._sigma)


@lru_cache(maxsize=4)
def _block(seed: int, number: int, kernel: tuple[float, ...]) -> Floats:
    before, own = (
        np.random.default_rng([seed, k]).standard_normal((6, BLOCK)) for k in (number, number + 1)
    )
    white = np.hstack([before[:, BLOCK + 1 - len(kernel) :], own])
    return np.column_stack([np.convolve(axis, kernel, "valid") for axis in white])
