"""What a real sensor adds to the rigid model, and how large each effect usually is."""

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation.bayesian_regression import Prior
from ft_payload_estimator.model import rigid_load, skew, unit

# Typical sizes are those of data sheets and of published recordings. Each may be 100 times off.
PRIORS = {
    "force_gain": Prior(0.02, 0.8, 0.02, optional=True),
    "force_cross_talk": Prior(0.007, 0.7, 0.15, optional=True),
    "torque_gain": Prior(0.02, 0.8, 0.02, optional=True),
    "torque_cross_talk": Prior(0.007, 0.7, 0.15, optional=True),
    "force_in_torque": Prior(0.0003, 0.8, 0.4, optional=True),  # m
    "torque_in_force": Prior(0.1, 0.8, 0.4, optional=True),  # 1/m
    "mounting": Prior(np.radians(0.7), 1.2, 0.5, optional=True),
    "tilt": Prior(np.radians(0.25), 1.2, 0.2, optional=True),
    "force_drift": Prior(0.15, 1.0, 0.2, optional=True),  # N in the whole run
    "torque_drift": Prior(0.003, 1.0, 0.6, optional=True),
    "force_warm_up": Prior(0.12, 1.0, 0.7, optional=True),
    "torque_warm_up": Prior(0.003, 1.0, 0.7, optional=True),
    "force_wander": Prior(0.1, 1.0, 0.8, optional=True),
    "torque_wander": Prior(0.002, 1.0, 0.8, optional=True),
    "hysteresis": Prior(0.003, 0.8, 0.4, optional=True),
    "nonlinearity": Prior(0.002, 0.8, 0.4, optional=True),
    "cable_spring": Prior(0.12, 1.0, 0.6, optional=True),  # N/rad
    "cable_pull": Prior(0.12, 1.0, 0.6, optional=True),  # N
}
DRIFTS = tuple(name for name in PRIORS if name.endswith(("_drift", "_warm_up", "_wander")))
CABLE = ("cable_spring", "cable_pull")
LASTING = (*CABLE, "nonlinearity")  # the same whenever the tool comes back to an orientation
FORCE, TORQUE = np.eye(6)[:, :3], np.eye(6)[:, 3:]

_SINGLE = np.eye(9).reshape(9, 3, 3)
# A gain common to all axes cannot be told from the load itself, so only the differences are terms.
GAINS = np.array([np.diag([1.0, -1.0, 0.0]) / 2**0.5, np.diag([1.0, 1.0, -2.0]) / 6**0.5])
_CROSS_TALK = _SINGLE[[1, 2, 3, 5, 6, 7]]


def load_terms(mass: float, moment: Floats) -> dict[str, Floats]:
    """The terms that are linear in gravity, each as (k, 6, 3) wrench per m/s²."""
    lever = skew(moment)
    return {
        "force_gain": FORCE @ GAINS * mass,
        "force_cross_talk": FORCE @ _CROSS_TALK * mass,
        "torque_gain": TORQUE @ GAINS @ lever,
        "torque_cross_talk": TORQUE @ _CROSS_TALK @ lever,
        "force_in_torque": TORQUE @ _SINGLE * mass,
        "torque_in_force": FORCE @ _SINGLE @ lever,
        "mounting": -rigid_load(mass, moment) @ skew(np.eye(3)),
    }


def tilt_axes(gravity_base: Floats) -> Floats:
    """(2, 3) horizontal axes in the base frame."""
    down = unit(gravity_base)
    first = unit(np.cross(down, np.eye(3)[np.abs(down).argmin()]))
    return np.array([first, np.cross(down, first)])
