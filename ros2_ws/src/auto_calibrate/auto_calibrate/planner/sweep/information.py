"""What a sweep would tell a fit, as a cost to minimise.

A sensor's errors wander, so readings that are close in time count as one, and what changes quickly
is seen best. With C the errors' covariance over time, u the direction of gravity and α the angular
acceleration, both along the sensor's axes, the cost is::

    log tr(M Σ)  +  w₁ log tr(Σᵤᵤ)  +  w₂ log tr((αᵀ C⁻¹ α)⁻¹),    Σ = (Xᵀ C⁻¹ X + P)⁻¹

X has a row x = (1, u) for each instant, P is the gains' prior precision, and M is the mean of xᵀx
over the region of use. The first term is the compensation error that the design of poses minimises
too (I-optimality). The second is the variance of mass and centre, and the third that of the
inertia (A-optimality).
"""

import numpy as np

from auto_calibrate.planner.design import GAIN_PRIOR
from auto_calibrate.planner.directions import region
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.poses import directions
from ft_payload_estimator.arrays import Floats

MEMORY_S = 2.0  # of the wander
_WHITE, _DRIFT = 0.05, 0.5  # variances, in that of the wander: of one instant, and over the sweep
_TOOL_WEIGHT, _INERTIA_WEIGHT = 0.3, 0.2
_ACROSS = np.diag([0.0, 1.0, 1.0, 0.0])  # at the reference, gravity is along z
_LEAST_RAD2_S4 = 1e-4  # keeps the cost finite on an arm that cannot turn about every axis


class Information:
    """The cost of a sweep that is sampled at even ``times``."""

    def __init__(self, times: Floats, options: TourOptions) -> None:
        left = 1.0 - times / times[-1]
        covariance = np.exp(-np.abs(times[:, None] - times) / MEMORY_S)
        covariance += _WHITE * np.eye(len(times)) + _DRIFT * np.outer(left, left)
        self._precision = np.linalg.inv(covariance)
        used = _with_ones(directions(region(options)))
        self._moment = used.T @ used / len(used)

    def __call__(self, direction: Floats, alpha: Floats) -> tuple[float, Floats, Floats]:
        """The cost of (n, 3) u and α in rad/s², and its gradients with respect to both."""
        rows, prior = _with_ones(direction), np.diag([0.0, *[GAIN_PRIOR] * 3])
        error, by_error = self._log_variance(rows, prior, self._moment)
        tool, by_tool = self._log_variance(rows, prior, _ACROSS)
        inertia, by_inertia = self._log_variance(alpha, _LEAST_RAD2_S4 * np.eye(3), np.eye(3))
        cost = error + _TOOL_WEIGHT * tool + _INERTIA_WEIGHT * inertia
        return cost, (by_error + _TOOL_WEIGHT * by_tool)[:, 1:], _INERTIA_WEIGHT * by_inertia

    def _log_variance(self, rows: Floats, prior: Floats, moment: Floats) -> tuple[float, Floats]:
        """log tr(M Σ), and its gradient −2 C⁻¹ X Σ M Σ / tr(M Σ) with respect to the rows X."""
        weighted = self._precision @ rows
        covariance = np.linalg.inv(rows.T @ weighted + prior)
        variance = np.trace(moment @ covariance)
        return np.log(variance), weighted @ (covariance @ moment @ covariance) * (-2.0 / variance)


def _with_ones(direction: Floats) -> Floats:
    return np.column_stack([np.ones(len(direction)), direction])
