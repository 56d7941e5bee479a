"""What may be claimed of an estimated inertia tensor."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.model import second_moments, tensor, tensor_entries

_SHOWN = 0.3  # of the largest moment: the widest interval with which an entry counts as measured
_IMPOSSIBLE = 16.0  # χ² between an estimate and the nearest body
_SLENDEREST = 1e-4  # the least second moment, as a share of the largest moment


@dataclass(frozen=True, eq=False)
class InertiaClaim:
    """(6,) entries in kg·m², which of them the motion shows, and whether a body can have them."""

    entries: Floats
    shown: Bools
    possible: bool


def inertia_claim(entries: Floats, ci95: Floats, covariance: Floats) -> InertiaClaim:
    """An entry is shown if its interval is within 30% of the largest moment that is itself so.

    A tensor that is shown whole is replaced by the nearest that a body can have.
    """
    moments = np.abs(entries[:3])
    largest = moments[ci95[:3] < _SHOWN * moments].max(initial=0.0)
    shown = ci95 < _SHOWN * largest
    possible = bool((entries[:3] > -2.0 * ci95[:3]).all())
    if possible and shown.all():
        entries, distance = _nearest_body(entries, covariance, largest)
        possible = distance < _IMPOSSIBLE
    return InertiaClaim(
        np.r_[np.maximum(entries[:3], 0.0), entries[3:]], shown & possible, possible
    )


def _nearest_body(entries: Floats, covariance: Floats, largest: float) -> tuple[Floats, float]:
    """The likeliest tensor tr(C) 1 − C with second moments C = L Lᵀ + ε 1, and its χ².

    Every such tensor is positive definite and meets the triangle inequalities (Wensing, Kim and
    Slotine, 2018).
    """
    from scipy.optimize import least_squares  # slow to import

    values, axes = np.linalg.eigh(second_moments(tensor(entries)) / largest)
    if values[0] >= _SLENDEREST:
        return entries, 0.0
    whiten, lower = np.linalg.inv(np.linalg.cholesky(covariance)), np.tril_indices(3)

    def body(factor: Floats) -> Floats:
        root = np.zeros((3, 3))
        root[lower] = factor
        moments = largest * (root @ root.T + _SLENDEREST * np.eye(3))
        return tensor_entries(np.trace(moments) * np.eye(3) - moments)

    start = np.linalg.cholesky(axes * np.maximum(values, 0.01) @ axes.T)[lower]
    nearest = least_squares(lambda factor: whiten @ (body(factor) - entries), start)
    return body(nearest.x), 2.0 * float(nearest.cost)
