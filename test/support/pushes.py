"""A still sensor that is pushed by hand, as the push test asks."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Samples

POINT = np.array([0.02, -0.01, 0.11])
BIAS = np.array([3.0, -8.0, 20.0, 0.3, 0.1, -0.2])
POSE = Rotation.from_euler("xyz", [150, 20, 35], degrees=True)


def pushed(forces_base=((2, 1, -12), (15, -3, 2)), rate_hz=100, noise_N=0.1, point=POINT):
    """A second of rest around each push of 1.5 s, which rises and falls smoothly."""
    t = np.arange(0.0, 1.0 + 2.5 * len(forces_base), 1.0 / rate_hz)
    phase = (t[:, None] - 1.0 - 2.5 * np.arange(len(forces_base))) / 1.5
    force = POSE.apply(np.sin(np.pi * phase.clip(0, 1)) @ np.array(forces_base), inverse=True)
    wrench = np.hstack([force, np.cross(point, force)]) + BIAS
    wrench += np.random.default_rng(0).normal(0, noise_N * np.repeat([1, 0.03], 3), wrench.shape)
    return Samples(wrench, np.tile(POSE.as_quat(), (len(t), 1)), t)
