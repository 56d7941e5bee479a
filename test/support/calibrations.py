"""Made-up calibrations, and the readings that a sensor with that truth would give."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Calibration
from ft_payload_estimator.model import Conventions, Corrections

GRAVITY = np.array([0.0, 0.0, -9.80665])
MASS = 1.2
COM = np.array([0.01, -0.02, 0.06])
BIAS = np.array([3.0, -2.0, 5.0, 0.1, -0.05, 0.02])


def rigid(mass=MASS, com=COM, bias=BIAS, **fields):
    return Calibration(mass, np.array(com), np.array(bias[:3]), np.array(bias[3:]), **fields)


def reading(quaternions, mass=MASS, com=COM, bias=BIAS, gravity=GRAVITY):
    """From first principles, with none of the package's code."""
    force = mass * Rotation.from_quat(quaternions).inv().apply(np.array(gravity))
    return np.concatenate([force, np.cross(com, force)], axis=-1) + bias


def random_quaternions(rng, count):
    quaternions = rng.normal(size=(count, 4))
    return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)


def random_corrections(rng):
    return Corrections(rng.normal(0, 0.05, 3), rng.normal(0, 0.01, (6, 3)), rng.normal(0, 0.02, 6))


def random_calibration(rng):
    """With corrections, and any mixture of conventions."""
    in_base = bool(rng.integers(2))
    conventions = Conventions(
        gravity_base=tuple(9.8 * random_quaternions(rng, 1)[0, :3] + [0.0, 0.0, -12.0]),
        reaction_sign=bool(rng.integers(2)),
        mirrored_axis=str(rng.choice(["", "y", "tz"])),
        torque_unit=str(rng.choice(["", "Nmm"])),
        wrench_in_base_frame=in_base,
        wrench_base_rpy_deg=tuple(rng.uniform(-180, 180, 3) * in_base * rng.integers(2)),
        wrench_gain=rng.uniform(0.9, 1.1),
        quaternion_order=str(rng.choice(["xyzw", "wxyz"])),
        inverted_orientation=bool(rng.integers(2)),
        mounting_rpy_deg=tuple(rng.uniform(-180, 180, 3)),
    )
    values = rng.uniform(0.1, 5.0), rng.normal(0, 0.05, 3), rng.normal(0, 3, 6)
    return rigid(*values, conventions=conventions, corrections=random_corrections(rng))
