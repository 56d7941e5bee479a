"""Whether the poses can tell the payload, and which to add if they cannot."""

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import information
from ft_payload_estimator.model import Finding, roll_pitch_deg, tilt_deg

# The RMS rotation in rad about the weakest axis: a ring of poses at a tilt of 8°, and one at 15°.
_LEAST_SPREAD, _FAIR_SPREAD = 0.1, 0.18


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
