"""The sensor's pose from joint positions, through a URDF."""

import math
from array import array
from collections import defaultdict
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.interpolation import NEAR_S, nearest
from ft_payload_estimator.io.text import read_text
from ft_payload_estimator.model import Provenance
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot import MAX_URDF_BYTES, Urdf

_ROWS_AT_ONCE = 50_000


class Arm:
    """The joints that carry a sensor.

    Attributes:
        joints: The moving ones, from the root outward.
        frames: The links between which the orientation is taken.
    """

    def __init__(self, path: str, sensor_frame: str, base_frame: str) -> None:
        """An empty ``base_frame`` stands for the URDF's root. Raises InputError."""
        self._urdf = urdf = Urdf(read_text(path, MAX_URDF_BYTES), path)
        self._sensor, self._base = sensor_frame.lstrip("/"), base_frame.lstrip("/") or urdf.root
        for link, flag in ((self._sensor, "--sensor-frame"), (self._base, "--base-frame")):
            if link not in urdf.links:
                problem = f"there is no link {link!r}" if link else "the sensor's link is not named"
                advice = f"Give {flag}. {suggestion(link, list(urdf.links))}"
                raise InputError(problem, where=path, advice=advice)
        moving = urdf.arm_joints(self._sensor)
        self.joints = [joint for joint in urdf.chain(self._sensor) if joint.name in moving]
        self.frames = Provenance(sensor_frame=self._sensor, base_frame=self._base)

    def poses(self, positions: Floats) -> Floats:
        """(n, 7) the quaternion of ``base_R_sensor`` and the sensor's origin.

        ``positions`` (n, joints) are in rad or m.
        """
        parts = []
        for rows in np.array_split(positions, 1 + len(positions) // _ROWS_AT_ONCE):
            named = {j.name: column for j, column in zip(self.joints, rows.T, strict=True)}
            base, sensor = (self._urdf.root_T_link(f, named) for f in (self._base, self._sensor))
            base_R_sensor = base[..., :3, :3].swapaxes(-1, -2) @ sensor[..., :3, :3]
            origin = np.einsum("...ji,...j->...i", base[..., :3, :3], (sensor - base)[..., :3, 3])
            parts.append(np.hstack([Rotation.from_matrix(base_R_sensor).as_quat(), origin]))
        return np.concatenate(parts)


class JointStates:
    """A bag's joint positions by name, since several publishers may each send a part."""

    def __init__(self, where: str) -> None:
        self._where = where
        self._rows: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def add(self, message: Any, times: tuple[float, float]) -> None:
        """Take in a ``sensor_msgs/JointState``, with its time of receipt and its stamp."""
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position):
                self._rows[name].extend((*times, position))

    def poses(self, arm: Arm) -> Floats:
        """Rows (time received, stamp, quaternion, origin), where every joint is known.

        Raises:
            InputError: A joint is missing, or the joints are never logged together.
        """
        if missing := [joint.name for joint in arm.joints if joint.name not in self._rows]:
            advice = f"They have {', '.join(self._rows) or 'none'}. Give the URDF of this robot."
            problem = f"the joint states have no position for {', '.join(missing)}"
            raise InputError(problem, where=self._where, advice=advice)
        logs = [np.frombuffer(self._rows[joint.name]).reshape(-1, 3) for joint in arm.joints]
        times = max(logs, key=len)[:, :2]
        near = np.array([log[nearest(times[:, 0], log[:, 0])] for log in logs])
        known = (np.abs(near[..., 0] - times[:, 0]) <= NEAR_S).all(axis=0)
        if not known.any():
            problem = "the joint states never hold all of the arm's joints at one time"
            raise InputError(problem, where=self._where, advice="Record it again.")
        return np.hstack([times[known], arm.poses(near[:, known, 2].T)])
