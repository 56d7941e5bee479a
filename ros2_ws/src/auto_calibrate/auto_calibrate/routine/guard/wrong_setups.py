"""Is a surprise on a first run a contact, or a wrong convention that the fit is going to name?"""

from collections.abc import Iterator

import numpy as np

from auto_calibrate.routine.guard.tool_estimate import DRIFT_N_PER_S, POSE_ERROR
from ft_payload_estimator.arrays import Floats

GAIN_ERROR = 0.12


def setups_that_fit(
    t: Floats, directions: Floats, base_R_sensor: Floats, forces: Floats, extra_N: float = 0.0
) -> Iterator[str]:
    """The set-ups under which a tool alone gives the (n, 3) ``forces``, the right one first.

    A convention acts alike at every pose and a contact does not, so the poses must fit to within
    their scatter and the axes' gain errors, far below a contact.

    Args:
        extra_N: What the last row may be off by besides, if it is a reading in mid-move.
    """
    load_N = np.linalg.norm(forces - forces.mean(axis=0), axis=1)
    tolerance = POSE_ERROR[0] + GAIN_ERROR * load_N + DRIFT_N_PER_S * np.abs(t - t.mean())
    tolerance[-1] += extra_N

    def normalised(rows: Floats) -> Floats:
        centred = rows - np.average(rows, axis=0, weights=tolerance**-2)
        return np.asarray((centred.T / tolerance).T)

    u, f, rotations = normalised(directions), normalised(forces), normalised(base_R_sensor)
    # The orthogonal Procrustes problem with a scale: f = W · Q · u for any orthogonal Q.
    left, _, right = np.linalg.svd(u.T @ f)
    designs = {
        "right": u[:, :, None],
        "a rotated or mirrored sensor": (u @ left @ right)[:, :, None],
        "a weak or dead axis": u[:, :, None] * np.eye(3),
        "another direction of gravity": rotations.swapaxes(1, 2),
        "an inverted orientation, or a wrench in the base frame": rotations,
    }
    for name, design in designs.items():
        values = np.linalg.lstsq(design.reshape(f.size, -1), f.ravel(), rcond=None)[0]
        if np.linalg.norm(f - design @ values, axis=1).max() <= 1.0:
            yield name
