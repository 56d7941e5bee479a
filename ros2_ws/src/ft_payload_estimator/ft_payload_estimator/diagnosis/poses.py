"""Whether the poses can tell the payload, and which to add if they cannot."""

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import information, named, pose_names
from ft_payload_estimator.model import Finding, Samples, roll_pitch_deg, tilt_deg, unit

# The RMS rotation in rad about the weakest axis: a ring of poses at a tilt of 8°, and one at 15°.
_LEAST_SPREAD, _FAIR_SPREAD = 0.1, 0.18
_CHANGED_N = 1.0


def pose_findings(directions: Floats) -> list[Finding]:
    """`poor_poses`, with the pose to add, if unit gravity ``directions`` are too much alike.

    The spread is √(λ/n), where λ is the least eigenvalue of the information on the first moment.
    """
    rank, count = information.rank(directions), len(directions)
    if rank == information.REQUIRED_RANK:
        weakest = np.linalg.eigvalsh(information.moment_information(directions))[0]
        if (spread := np.sqrt(weakest / count)) >= _FAIR_SPREAD:
            return []
        message = f"The poses differ too little: {np.degrees(spread):.1f}° RMS about one axis."
    else:
        spread, distinct = 0.0, {0: "no direction", 6: "one direction", 9: "two directions"}[rank]
        message = (
            f"The poses have {distinct} of gravity, which gives rank {rank} of 10. It takes three, "
            "and turning about the vertical adds none."
        )
    up = bool(count and directions[:, 2].mean() < 0)
    reach = max(60.0, float(tilt_deg(directions, up=up).max(initial=0.0)))
    added: list[str] = []
    while not added or information.rank(directions) < information.REQUIRED_RANK:
        best = information.best_next_direction(directions, reach, up=up)
        directions = np.vstack([directions, best])
        roll, pitch = (round(float(angle)) for angle in roll_pitch_deg(best, up=up))
        added.append(f"{{roll_deg: {roll}, pitch_deg: {pitch}}}")
    advice = (
        f"Add {' and '.join(added)}, counted from the sensor's z axis {'up' if up else 'down'}."
    )
    return [Finding("poor_poses", message, advice, blocking=bool(spread < _LEAST_SPREAD))]


def frozen_orientation(samples: Samples, poses: Samples) -> list[Finding]:
    """`frozen_orientation`, if the force changes and the orientation does not.

    That is so throughout the ``samples``, or over three or more of their ``poses`` in a row.
    """
    where, force = "", samples.wrench[:, :3]
    if not np.ptp(samples.orientation, axis=0).any():
        noise = np.median(np.abs(np.diff(force, axis=0))) if len(force) > 100 else 0.0
        if np.ptp(np.percentile(force, [10, 90], axis=0), axis=0).max() > _CHANGED_N + 6 * noise:
            where = "every row"
    elif len(poses) > 2:
        force, steps = poses.wrench[:, :3], np.diff(unit(poses.orientation), axis=0)
        same = np.abs(steps).max(axis=1) < 1e-9
        first, middle, last = force[:-2], force[1:-1], force[2:]
        least = np.linalg.norm([first - middle, middle - last, first - last], axis=2).min(axis=0)
        stuck = same[:-1] & same[1:] & (least > _CHANGED_N + 0.1 * force.std(axis=0).max())
        if stuck.any():
            where = named(pose_names(poses)[np.convolve(stuck, np.ones(3)) > 0])
    if not where:
        return []
    message = f"The orientation is exactly the same at {where}, and yet the force changes."
    advice = "Check that the orientation's source was running, and that it is the sensor's frame."
    return [Finding("frozen_orientation", message, advice, blocking=True)]
