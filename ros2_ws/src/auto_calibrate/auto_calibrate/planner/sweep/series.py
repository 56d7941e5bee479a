"""The family of trajectories from which a sweep is chosen."""

import numpy as np

from ft_payload_estimator.arrays import Floats

_SWING_RAD = 0.5


class CosineSeries:
    """Joint offsets Δq(t) = Σ cₖ cos(π k t / T), which hold no frequency above their last term's.

    It is a finite Fourier series, as in Swevers et al. (1997). Velocity and jerk vanish at both
    ends by themselves, and the coefficients are projected so that Δq and the acceleration do too.
    They are found from *weights* (dof, K), in which each term reaches a limit of its joint at
    about 1. That keeps the optimisation well conditioned.

    Attributes:
        shape: That of the weights.
    """

    def __init__(
        self, duration_s: float, highest_hz: Floats, velocity: Floats, acceleration: Floats
    ) -> None:
        """The other arguments are (dof,). A joint whose ``highest_hz`` is 0 stays still."""
        self.duration_s = duration_s
        order = np.arange(int(2 * duration_s * highest_hz.max()) + 1)
        self._omega = np.pi * order / duration_s
        omega = self._omega.clip(1e-9)
        scale = np.minimum(velocity[:, None] / omega, acceleration[:, None] / omega**2)
        scale = scale.clip(max=_SWING_RAD) * (omega <= 2 * np.pi * highest_hz[:, None] + 1e-9)
        ends = np.vstack([self.basis(np.array([0.0, duration_s]), k) for k in (0, 2)])
        bound = ends * scale[:, None]
        self._spans = scale[:, :, None] * (np.eye(len(order)) - np.linalg.pinv(bound) @ bound)
        self.shape = scale.shape

    def times(self, step_s: float) -> Floats:
        """Even times from 0 to T, no more than a step apart."""
        return np.linspace(0.0, self.duration_s, int(np.ceil(self.duration_s / step_s)) + 1)

    def basis(self, times: Floats, derivative: int = 0) -> Floats:
        """(n, K): times the `coefficients`, it gives that derivative of Δq."""
        phase = np.outer(times, self._omega) + derivative * np.pi / 2
        return np.asarray(self._omega**derivative * np.cos(phase))

    def coefficients(self, weights: Floats) -> Floats:
        """(K, dof) cₖ in rad, or in m for a joint that slides."""
        return np.asarray((self._spans @ weights[:, :, None])[:, :, 0].T)

    def by_weights(self, by_coefficients: Floats) -> Floats:
        """A gradient with respect to the weights, from one with respect to the coefficients."""
        return np.asarray((by_coefficients.T[:, None] @ self._spans)[:, 0])
