"""What "still" means for the joints, for the orientation and for a window of wrenches.

The tests of a wrench differ in what the caller knows. `is_quiet`, `is_level` and `has_trend` hold
it against given limits, `disturbance` against its own quietest part, and `settling.Settling`
against a measured noise floor. Wrenches are (n, 6), and limits are (N, N·m).
"""

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.signals.contact import magnitudes

STILL_RAD = 2e-3
BLOCKS = 5
HARMLESS = np.array([0.5, 0.03])  # N and N·m: a change within a pose that is no disturbance


def changed_rows(values: Floats) -> Bools:
    """True for the first row, and for each that does not repeat the one before it exactly."""
    return np.concatenate([[True], (values[1:] != values[:-1]).any(axis=1)])


class JointRest:
    """Joints are at rest while each stays within `STILL_RAD` of where the rest began."""

    def __init__(self) -> None:
        self._anchor: Floats | None = None

    def moved(self, joints: Floats) -> bool:
        """Does a new rest begin at these positions? It does at the first call.

        A jump of 2π is no motion: a continuous joint that rests at ±π is reported as either.
        """
        if self._anchor is not None:
            change = (joints - self._anchor + np.pi) % (2 * np.pi) - np.pi
            if not np.abs(change).max() > STILL_RAD:
                return False
        self._anchor = joints
        return True

    def reset(self) -> None:
        """Begin a new rest at the next positions."""
        self._anchor = None


def rotation_deg(quaternions: Floats, reference: Floats) -> Floats:
    """The angle between orientations (..., 4): 2·acos(|q · r| / (|q| |r|)). NaN stays NaN."""
    lengths = np.linalg.norm(quaternions, axis=-1) * np.linalg.norm(reference, axis=-1)
    cosine = np.abs((quaternions * reference).sum(axis=-1)) / lengths
    return np.asarray(np.degrees(2 * np.arccos(np.minimum(cosine, 1.0))))


def spread_and_change(wrench: Floats) -> tuple[Floats, Floats]:
    """Per axis: the standard deviation about the least-squares line, and that line's rise.

    With x from −½ to ½, the rise is Σ x·w / Σ x². Rows count as evenly spaced, since messages are
    often delivered in bursts.
    """
    x = np.linspace(-0.5, 0.5, len(wrench))
    centred = wrench - wrench.mean(axis=0)
    change = x @ centred / (x @ x)
    residual = centred - np.outer(x, change)
    return np.sqrt((residual**2).sum(axis=0) / (len(x) - 2)), change


def has_trend(wrench: Floats, limits: Floats) -> bool:
    """Does the force or the torque rise by more than its limit over the window?"""
    return bool((magnitudes(spread_and_change(wrench)[1]) > limits).any())


def is_quiet(wrench: Floats, contact_limits: Floats) -> bool:
    """Is no ringing dying away, and does each axis vary by far less than a contact?"""
    early, late = (spread_and_change(half)[0] for half in np.array_split(wrench, 2))
    spread, change = spread_and_change(wrench)
    contact = np.repeat(contact_limits, 3)
    fading = early[:3].sum() > 1.4 * late[:3].sum()
    return not fading and bool((spread < contact / 3).all() and (abs(change) < contact / 4).all())


def is_level(wrench: Floats, limits: Floats) -> bool:
    """Do the means of `BLOCKS` blocks agree within the limits? A noisy sensor can pass."""
    means = np.array([block.mean(axis=0) for block in np.array_split(wrench, BLOCKS)])
    return bool((magnitudes(np.ptp(means, axis=0)) <= limits).all())


def disturbance(wrench: Floats) -> Floats | None:
    """The RMS (N, N·m) by which a block strays from the median, if over four times the noise."""
    blocks = np.array_split(wrench - np.median(wrench, axis=0), np.clip(len(wrench) // 10, 1, 10))
    noise = magnitudes(np.array([block.std(axis=0) for block in blocks])).min(axis=0)
    stray: Floats = magnitudes(np.sqrt([(block**2).mean(axis=0) for block in blocks])).max(axis=0)
    return None if (stray <= np.maximum(4 * noise, HARMLESS)).all() else stray
