"""Which convention three angles are in, where their headings leave that open."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import ANGLE_CONVENTIONS, angle_deg, quaternions_of

MOST_ROWS = 1000
_MARGIN = 2.5  # by which the best convention's residual must be below every other's
_SAME_DEG = 0.5


def decide_convention(angles: Floats, force: Floats, where: str) -> tuple[str, str]:
    """The one of `ANGLE_CONVENTIONS` in which the angles explain the force, and a note on that.

    Raises:
        InputError: None does, or several do that differ in where gravity points.
    """
    rotations = {c: Rotation.from_quat(quaternions_of(angles, c)) for c in ANGLE_CONVENTIONS}
    gravity = {c: rotation.inv().apply([0.0, 0.0, -1.0]) for c, rotation in rotations.items()}
    left = {c: _residual(rotation.as_matrix(), force) for c, rotation in rotations.items()}
    best = min(left, key=left.__getitem__)
    rivals = [c for c in left if angle_deg(gravity[c], gravity[best]).max() > _SAME_DEG]
    spread = float(force.std(axis=0).mean())
    close = [c for c in rivals if left[c] <= _MARGIN * left[best] + 1e-3 * spread]
    if len(np.unique(angles.round(1), axis=0)) < 4:
        reason, offered = "there are too few poses to tell", list(left)
    elif left[best] > spread / _MARGIN:
        reason, offered = "the forces fit none of the usual ones", list(left)
    elif close:
        reason, offered = "the forces fit several", [best, *close]
    else:
        others = f", and the next best {min(left[c] for c in rivals):.3g} N" if rivals else ""
        return best, (
            f"{where}: the headings do not say what the angles mean. They are taken as "
            f"{ANGLE_CONVENTIONS[best]}, which leaves {left[best]:.3g} N of the force "
            f"unexplained{others}. --angles {best} states it."
        )
    raise InputError(
        f"the orientation may be angles or a rotation vector in several conventions, and {reason}",
        where=where,
        advice="State it with --angles: "
        + "; ".join(f"{c} for {ANGLE_CONVENTIONS[c]}" for c in offered)
        + ".",
    )


def _residual(base_R_sensor: Floats, force: Floats) -> float:
    """The RMS that a weight and a bias leave, whatever else is wrong with the set-up.

    It is the least of three fits: f = Rᵀw + b for any direction of the weight w; f = w + Rb for a
    force along the base's axes; and f = m·Q·g + b for a sensor that is turned or mirrored by Q,
    which is an orthogonal Procrustes problem.
    """
    centred, matrices = force - force.mean(axis=0), base_R_sensor - base_R_sensor.mean(axis=0)
    explained = []
    for design in (matrices.swapaxes(1, 2).reshape(-1, 3), matrices.reshape(-1, 3)):
        weight = np.linalg.lstsq(design, centred.ravel(), rcond=1e-9)[0]
        explained.append(np.sum((design @ weight) ** 2))
    gravity = matrices[:, 2]
    nuclear = np.linalg.norm(centred.T @ gravity, "nuc")
    explained.append(nuclear**2 / max(np.sum(gravity**2), 1e-12))
    return float(np.sqrt(max(np.sum(centred**2) - max(explained), 0.0) / force.size))
