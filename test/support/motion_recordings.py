"""The continuous recordings, and a way to feed them tick by tick."""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

GAMMA_RUNS = ("baseline", "vibrations", "vibrations-contact")


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def gamma_motion(recordings, run):
    """Seconds, wrenches, and for each the newest quaternion that had arrived by then."""
    wrench = table(recordings / "gamma-motion" / f"{run}_wrench.csv")
    matrices = table(recordings / "gamma-motion" / f"{run}_orientations.csv")
    quaternions = Rotation.from_matrix(matrices[:, 1:].reshape(-1, 3, 3)).as_quat()
    newest = np.maximum(np.searchsorted(matrices[:, 0], wrench[:, 0]) - 1, 0)
    return (wrench[:, 0] - wrench[0, 0]) / 1e6, wrench[:, 1:], quaternions[newest]


def ticks(t, tick_s=0.02):
    """The rows that arrive in each tick that has any."""
    edges = np.searchsorted(t, np.arange(t[0], t[-1] + tick_s, tick_s))
    return [slice(a, b) for a, b in pairwise(edges) if b > a]
