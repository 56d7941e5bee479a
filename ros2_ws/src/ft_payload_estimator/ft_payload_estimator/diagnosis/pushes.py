"""The pushes in a recording of a still arm, and the directions that a user is asked for."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Affine, Samples, unit

PUSHES = ("down", "+x")
_AXES: dict[str, Floats] = {
    f"{sign}{axis}": float(f"{sign}1") * np.eye(3)[index]
    for index, axis in enumerate("xyz")
    for sign in "+-"
}
DIRECTIONS = ("down", "up", *_AXES, *(f"sensor{axis}" for axis in _AXES))
LEAST_PUSH_N = 4.0
_REST_S, _SHORTEST_S, _SMOOTHING_S = 0.3, 0.3, 0.1
_MOVED = np.radians(3.0)


@dataclass(frozen=True, eq=False)
class Push:
    """The change (6,) of the raw wrench under a push, and the orientation as it was given."""

    wrench: Floats
    orientation: Floats


def push_words(direction: str) -> str:
    """Such as "along the base's +x"."""
    if direction not in DIRECTIONS:
        advice = f"Choose from: {', '.join(DIRECTIONS)}."
        raise InputError(f"{direction!r} is no direction of a push", advice=advice)
    frame = "sensor" if direction.startswith("sensor") else "base"
    return direction if direction in ("down", "up") else f"along the {frame}'s {direction[-2:]}"


def push_prompt(direction: str) -> str:
    """What to ask of the user."""
    return f"Push the tool {push_words(direction)}, with 10 to 20 N, for a second, and let go."


def push_axis(direction: str, frames: Affine, orientation: Floats) -> Floats:
    """The unit vector of a direction along the sensor's axes."""
    words = push_words(direction)
    if direction in ("down", "up"):
        down = unit(frames.gravity(orientation))
        return down if direction == "down" else -down
    if direction.startswith("sensor"):
        return _AXES[direction[-2:]]
    if len(orientation) == 3:
        raise InputError(
            f"a push {words} needs the whole orientation, not only gravity",
            advice="Push along an axis that is marked on the sensor: --pushes down,sensor+x.",
        )
    return frames.to_sensor(orientation, _AXES[direction])


def find_pushes(samples: Samples, *, finished: bool = False) -> list[Push]:
    """Each push that has been released, or with ``finished`` also one that lasts to the end.

    The recording begins at rest. A push is a stretch in which the force is over 2 N from that at
    rest, and over 4 N for 0.3 s. Its wrench is the mean of its strongest half. Without times, the
    first row is the rest, and a single row can be a push.

    Raises:
        InputError: The arm moves, so the tool's weight would pass for a push.
    """
    if len(samples) < 2:
        return []
    orientation = unit(samples.orientation)
    half_angle = orientation.shape[1] == 4
    cosines = np.abs(orientation @ orientation[0]) if half_angle else orientation @ orientation[0]
    if cosines.min() < np.cos(_MOVED / (1 + half_angle)):
        raise InputError("the arm moves during the pushes", advice="Hold it still, and try again.")
    step_s = 0.0 if samples.t is None else float(np.ptp(samples.t)) / (len(samples) - 1)

    def rows(seconds: float) -> int:
        return min(max(round(seconds / step_s), 1), len(samples)) if step_s else 1

    change = samples.wrench - samples.wrench[: rows(_REST_S)].mean(axis=0)
    window = np.full(rows(_SMOOTHING_S), 1.0 / rows(_SMOOTHING_S))
    force = np.linalg.norm([np.convolve(axis, window, "same") for axis in change.T[:3]], axis=0)
    edges = np.flatnonzero(np.diff(np.r_[False, force > LEAST_PUSH_N / 2, False]))
    pushes = []
    for start, end in edges.reshape(-1, 2):
        held = force[start:end]
        if (held > LEAST_PUSH_N).sum() >= rows(_SHORTEST_S) and (finished or end < len(force)):
            strongest = change[start:end][held >= np.median(held)]
            pushes.append(Push(strongest.mean(axis=0), samples.orientation[start]))
    return pushes
