"""Poses along a recorded tf tree."""

from array import array
from collections import defaultdict
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.interpolation import orientation_at


def seconds(header: Any) -> float:
    """A message header's stamp."""
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


class TfTree:
    """The transforms of a bag's /tf and /tf_static."""

    def __init__(self, where: str) -> None:
        self._where = where
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._static: set[str] = set()

    def add(self, message: Any, received: float, static: bool) -> None:
        """Take in a ``tf2_msgs/TFMessage``."""
        for link in message.transforms:
            child, q = link.child_frame_id.lstrip("/"), link.transform.rotation
            self._parents[child].add(link.header.frame_id.lstrip("/"))
            p, stamp = link.transform.translation, seconds(link.header)
            self._rows[child].extend((received, stamp, q.x, q.y, q.z, q.w, p.x, p.y, p.z))
            if static:
                self._static.add(child)

    def chain(self, sensor: str, base: str) -> tuple[str, list[tuple[Floats, bool]]]:
        """The base frame, and the links from it to the sensor.

        A link is its rows (time received, stamp, quaternion, origin), and whether it is static.

        Raises:
            InputError: A frame is unknown, or nothing that moves connects the two.
        """
        known = sorted(set(self._parents).union(*self._parents.values()))
        for frame, flag in ((sensor, "--sensor-frame"), (base or sensor, "--base-frame")):
            if frame not in known:
                problem = f"tf has no frame {frame!r}" if frame else "the wrench has no frame_id"
                advice = f"Give {flag}, one of: {', '.join(known)}."
                raise InputError(problem, where=self._where, advice=advice)
        down = self._lineage(sensor)
        base = base or down[-1]
        up = self._lineage(base)
        if up[-1] != down[-1]:
            problem = f"tf does not connect {base!r} with {sensor!r}"
            raise InputError(problem, where=self._where, advice="Record /tf_static as well as /tf.")
        frames = [(f, -1.0) for f in up if f not in down]
        frames += [(f, 1.0) for f in reversed(down) if f not in up]
        if self._static.issuperset(frame for frame, _ in frames):
            advice = "Check --sensor-frame and --base-frame, and record both /tf and /tf_static."
            problem = f"on tf, nothing moves between {base!r} and {sensor!r}"
            raise InputError(problem, where=self._where, advice=advice)
        return base, [(self._link(frame, sign), frame in self._static) for frame, sign in frames]

    def _lineage(self, frame: str) -> list[str]:
        frames = [frame]
        while parents := self._parents.get(frames[-1]):
            if len(parents) > 1 or parents.intersection(frames):
                problem = f"tf is no tree: {frames[-1]!r} hangs from {', '.join(sorted(parents))}"
                advice = "Let one node publish each frame, and record again."
                raise InputError(problem, where=self._where, advice=advice)
            frames.extend(parents)
        return frames

    def _link(self, frame: str, sign: float) -> Floats:
        rows = np.frombuffer(self._rows[frame]).reshape(-1, 9) * [1, 1, *[sign] * 3, 1, *[sign] * 3]
        check_quaternions(rows[:, 2:6], f"{self._where}, tf frame {frame}")
        if sign < 0:
            rows[:, 6:] = Rotation.from_quat(rows[:, 2:6]).apply(rows[:, 6:])
        return rows


def check_quaternions(quaternions: Floats, where: str) -> None:
    """Raise InputError for the first message whose quaternion is no rotation."""
    if len(quaternions) and not quaternions.any():
        advice = "Check that its publisher estimates one, or record the robot's own pose."
        raise InputError("the source gives no orientation at all", where=where, advice=advice)
    bad = ~(np.abs(np.linalg.norm(quaternions, axis=1) - 1) < 0.25)
    if bad.any():
        raise InputError(
            f"{quaternions[bad.argmax()].tolist()} is no unit quaternion",
            where=f"{where}, message {bad.argmax() + 1}",
            advice="Cut that part from the bag, or record again.",
        )


def compose(links: list[tuple[Floats, bool]], times: Floats, clock: int) -> Floats:
    """A chain's quaternions and origins (n, 7) at ``times`` by its rows' column ``clock``.

    They are NaN where unknown.
    """
    total, known = Rotation.identity(), np.ones(len(times), bool)
    origin = np.zeros((len(times), 3))
    for rows, static in links:
        quaternions, offset = rows[-1, 2:6], rows[-1, 6:]
        if not static:
            quaternions = orientation_at(times, rows[:, clock], rows[:, 2:6])
            known &= ~np.isnan(quaternions[:, 0])
            quaternions[~known] = (0.0, 0.0, 0.0, 1.0)
            ordered = rows[np.argsort(rows[:, clock], kind="stable")]
            offset = np.array([np.interp(times, ordered[:, clock], c) for c in ordered.T[6:]]).T
        origin += total.apply(offset.copy())
        total = total * Rotation.from_quat(quaternions)
    return np.where(known[:, None], np.hstack([total.as_quat(), origin]), np.nan)
