"""Compensating a recorded log in motion. It looks ahead in time, so it cannot run live."""

import numpy as np

from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, Samples
from ft_payload_estimator.robot import preset_is_unknown
from ft_payload_estimator.signals import Trajectory, fresh, track_of

_CUTOFFS_HZ = (3.0, 5.0, 8.0, 13.0, 20.0)
_TRIED_ROWS, _BLOCK_ROWS = 5000, 50_000
_REACH_S = 0.05  # how far before its first pose and after its last a motion is taken to go on
_LAG_S = 0.15
_WORSE, _WORSE_N = 2.0, 0.2


def compensate_in_motion(calibration: Calibration, samples: Samples) -> Floats:
    """The (n, 6) external wrench along the sensor's axes, without the tool's inertial load::

        external(t) = wrench(t) − bias − load · g(t − delay) − inertial_load · terms(t − delay)

    A static calibration has no delay and no tensor, so its tool counts as a point mass. The poses
    are smoothed above 3 to 20 Hz, whichever leaves the least force. A row whose motion was not
    logged holds NaN.

    Args:
        samples: A continuous log with ``t``, quaternions, and positions in metres.

    Raises:
        InputError: The samples are no such log, the wrench does not follow their motion, or the
            whole tool is not known.
    """
    if preset_is_unknown(calibration):
        raise InputError(
            "the inertial load is that of the whole tool, whose mass is not known (unknown_preset)",
            advice="Fit again, with the payload that is set on the robot as preset_mass_kg.",
        )
    track, affine, inertial = track_of(samples), calibration.affine(), calibration.inertial_load()
    acted = _measured_at(samples) - (calibration.wrench_delay_s or 0.0)

    def parts(trajectory: Trajectory, rows: slice | Ints) -> tuple[Floats, Floats]:
        motion = trajectory.at(acted[rows], affine)
        at_rest = affine.external(samples.wrench[rows], motion.orientation)
        at_rest[trajectory.depth_s(acted[rows]) < -_REACH_S] = np.nan
        return at_rest, at_rest - motion.terms @ inertial.T

    # Changes over a short time show the motion's errors, and hardly a contact or a wrong bias.
    order = np.argsort(acted)
    first = order[:: 1 + len(order) // _TRIED_ROWS]
    later = np.minimum(np.searchsorted(acted[order], acted[first] + _LAG_S), len(order) - 1)
    tried = np.concatenate([first, order[later]])
    trajectories = (Trajectory(track, cutoff) for cutoff in _CUTOFFS_HZ)
    best = min(trajectories, key=lambda trajectory: _change_N(parts(trajectory, tried)[1]))
    before, after = map(_change_N, parts(best, tried))
    if after > _WORSE * before + _WORSE_N:
        raise InputError(
            f"the wrench does not follow the positions: with their motion the force that is left "
            f"varies by {after:.3g} N, and without it by {before:.3g} N",
            advice="Are they in millimetres? Check --position-unit and --time-unit, and that the "
            "driver has not removed the inertial load already.",
        )
    blocks = (slice(start, start + _BLOCK_ROWS) for start in range(0, len(samples), _BLOCK_ROWS))
    return np.concatenate([parts(best, rows)[1] for rows in blocks])


def _measured_at(samples: Samples) -> Floats:
    """Each row's stamp, or for a wrench that was only written again, that of its first row."""
    assert samples.t is not None
    order = np.argsort(samples.t, kind="stable")
    t, times = samples.t[order], np.empty(len(samples))
    times[order] = np.maximum.accumulate(np.where(fresh(t, samples.wrench[order]), t, -np.inf))
    return times


def _change_N(external: Floats) -> float:
    """The mean length of the force's change from the first half of the rows to the second."""
    first, second = np.split(external[:, :3], 2)
    changes = np.linalg.norm(second - first, axis=1)
    if np.isnan(changes).all():
        problem = "no wrench has a stamp at which the motion was logged"
        raise InputError(problem, advice="Stamp the wrenches and the poses by one clock.")
    return float(np.nanmean(changes))
