"""D-efficiency worked out afresh, from the full design matrix and by a search of its own."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation


def gravity_of(poses):
    """Unit gravity in the sensor frame, for the reference with z down."""
    angles = [(pose.roll_deg, pose.pitch_deg) for pose in poses]
    return Rotation.from_euler("XY", angles, degrees=True).inv().apply([0.0, 0.0, 1.0])


def log_information(gravity):
    """Log of the determinant for mass and first moment, the biases being unknown; (..., n, 3)."""
    rows = np.zeros((*gravity.shape[:-1], 6, 4))
    rows[..., :3, 0] = gravity
    for axis in range(3):
        rows[..., 3:, 1 + axis] = np.cross(np.eye(3)[axis], gravity)
    rows = (rows - rows.mean(axis=-3, keepdims=True)).reshape(*gravity.shape[:-2], -1, 4)
    return np.linalg.slogdet(rows.swapaxes(-1, -2) @ rows)[1]


def best_log_information(count, max_tilt_deg, starts=4):
    """The best of several gradient searches from random sets that hold the reference."""
    free, limit = count - 1, np.radians(max_tilt_deg)

    def loss(x):
        around = x + np.vstack([np.zeros(len(x)), 1e-7 * np.eye(len(x))])
        tilt, azimuth = (np.pad(part, ((0, 0), (1, 0))) for part in np.split(around, 2, axis=1))
        flat = np.sin(tilt)
        gravity = np.stack([flat * np.cos(azimuth), flat * np.sin(azimuth), np.cos(tilt)], -1)
        values = -log_information(gravity)
        return values[0], (values[1:] - values[0]) / 1e-7

    random = np.random.default_rng(0)
    bounds = [(0.0, limit)] * free + [(None, None)] * free
    found = []
    for _ in range(starts):
        x = np.r_[limit * random.uniform(0.3, 1.0, free), random.uniform(0, 2 * np.pi, free)]
        found.append(-minimize(loss, x, jac=True, bounds=bounds, options={"ftol": 1e-6}).fun)
    return max(found)


def efficiency(poses, max_tilt_deg):
    best = best_log_information(len(poses), max_tilt_deg)
    return float(np.exp((log_information(gravity_of(poses)) - best) / 4))
