"""A rigid body in motion, along the sensor's axes, in SI units (Newton and Euler's equations)::

    force  = m (g − a) − α × h − ω × (ω × h)
    torque = h × (g − a) − I α − ω × (I ω)

a, ω and α are the sensor origin's acceleration, angular velocity and angular acceleration. h is the
first moment and I the inertia about that origin. Both lines are linear in twelve *motion terms*:
a, α, and the six entries of ω ωᵀ. So a filter may be applied to those instead of to the wrench.
"""

from functools import cache

import numpy as np

from ft_payload_estimator.arrays import Floats

INERTIA_ENTRIES = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
_ROWS, _COLUMNS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
_ROUNDING = 0.01  # of a typed tensor
_PINOCCHIO_ORDER = [0, 1, 2, 3, 4, 6, 9, 5, 7, 8]  # it has ixx, ixy, iyy, ixz, iyz, izz


def tensor(entries: Floats) -> Floats:
    """Symmetric matrices (..., 3, 3) from entries (..., 6) in the order of `INERTIA_ENTRIES`."""
    return np.asarray(entries)[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def tensor_entries(matrix: Floats) -> Floats:
    """The inverse of `tensor`."""
    return matrix[..., _ROWS, _COLUMNS]


def parallel_axis(mass_kg: float, offset_m: Floats) -> Floats:
    """m (|r|² 1 − r rᵀ): what a body's inertia gains about a point at r from its centre."""
    return np.asarray(mass_kg * (offset_m @ offset_m * np.eye(3) - np.outer(offset_m, offset_m)))


def second_moments(inertia: Floats) -> Floats:
    """∫ r rᵀ dm = ½ tr(I) 1 − I. A body can have the (3, 3) inertia if no eigenvalue is below 0."""
    return np.asarray(np.trace(inertia) / 2 * np.eye(3) - inertia)


def is_possible_inertia(inertia: Floats) -> bool:
    """Can a body have this (3, 3) inertia about its centre, give or take rounding?"""
    moments = np.linalg.eigvalsh(second_moments(inertia))
    return bool(moments[0] >= -_ROUNDING * abs(moments[-1]))


def motion_terms(acceleration: Floats, omega: Floats, alpha: Floats) -> Floats:
    """(..., 12) from a in m/s², ω in rad/s and α in rad/s², each (..., 3)."""
    return np.concatenate([acceleration, alpha, omega[..., _ROWS] * omega[..., _COLUMNS]], axis=-1)


def rotated_terms(terms: Floats, new_R_old: Floats) -> Floats:
    """(n, 12) motion terms along other axes."""
    products = tensor_entries(new_R_old @ tensor(terms[:, 6:]) @ new_R_old.T)
    return np.hstack([terms[:, :3] @ new_R_old.T, terms[:, 3:6] @ new_R_old.T, products])


@cache
def body_loads() -> Floats:
    """(10, 6, 12) wrench per motion term, for a unit of m, of each of h, and of each entry of I.

    It is Pinocchio's body regressor, negated: the sensor feels the reaction.
    """
    import pinocchio as pin  # slow to import, and poses at rest do not need it

    def regressor(omega: Floats, acceleration: Floats) -> Floats:
        velocity = pin.Motion(np.zeros(3), omega)
        return np.array(pin.bodyRegressor(velocity, pin.Motion(acceleration)))

    axes = np.eye(3)
    linear = [regressor(np.zeros(3), acceleration) for acceleration in np.eye(6)]
    squares = [regressor(axis, np.zeros(6)) for axis in axes]
    products = [
        regressor(axes[i] + axes[j], np.zeros(6)) - squares[i] - squares[j]
        for i, j in zip(_ROWS[3:], _COLUMNS[3:], strict=True)
    ]
    return np.asarray(-np.array(linear + squares + products).T[_PINOCCHIO_ORDER])


def specific_force(point_m: Floats) -> Floats:
    """(3, 12) −(a + α × p + ω × (ω × p)) per motion term: what motion adds to gravity at p."""
    return np.asarray(np.tensordot(np.r_[1.0, point_m], body_loads()[:4, :3], 1))


def inertial_load(load: Floats, centre_m: Floats, inertia_com: Floats) -> Floats:
    """(6, 12) wrench per motion term.

    The centre's acceleration acts as gravity does, so it passes the (6, 3) ``load`` with all its
    gains. The six entries ``inertia_com`` about that centre add the torque −I α − ω × (I ω).
    """
    return np.asarray(
        load @ specific_force(centre_m) + np.tensordot(inertia_com, body_loads()[4:], 1)
    )
