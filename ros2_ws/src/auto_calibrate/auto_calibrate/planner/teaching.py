"""Teach a pose set by jogging the arm to each pose and pressing Enter. Nothing here moves it."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.poses import Pose, PoseSet, pose_set_to_yaml
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import pose_findings
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.io import write_atomic
from ft_payload_estimator.model import angle_deg, roll_pitch_deg, tilt_deg, unit

INSTRUCTIONS = (
    "Jog the arm to where a run will start, and then to each pose. About nine poses are enough,\n"
    "tilted as far as is safe in all directions, with two more between them to validate.\n"
    "Enter: keep this pose.  v Enter: keep it to validate.  u Enter: undo.  q Enter: finish."
)
_DISTINCT_DEG = 2.0


class Teacher:
    """The poses that were taught so far. The first is where a run is expected to start."""

    def __init__(self, chain: Chain, gravity_base: Floats) -> None:
        self._chain, self._down = chain, unit(gravity_base)
        self._joints = np.zeros((0, len(chain.joint_names)))
        self._validation: list[bool] = []

    def add(self, joints: Floats, validation: bool) -> str:
        """Keep a pose unless it repeats another, and return what to tell the user."""
        direction = self._directions(joints[None])[0]
        apart = angle_deg(self._directions(self._joints), direction)
        if (apart < _DISTINCT_DEG).any():
            return (
                f"Not kept: gravity has the same direction as in pose {apart.argmin() + 1}. "
                "Tilt the tool; a rotation about the vertical adds nothing."
            )
        self._joints = np.vstack([self._joints, joints])
        self._validation.append(validation)
        roll, pitch = roll_pitch_deg(direction, up=self._up)
        label = Pose(float(roll), float(pitch)).label + (", to validate" if validation else "")
        return " ".join([f"Pose {len(self._joints)}: {label}.", *self.shortfall()])

    def undo(self) -> str:
        """Forget the last pose, and return what to tell the user."""
        if not self._validation:
            return "There is no pose to undo."
        self._joints, self._validation = self._joints[:-1], self._validation[:-1]
        return f"Pose {len(self._joints) + 1} is undone."

    def shortfall(self) -> list[str]:
        """Why no fit to these poses could be accepted, and which to add; empty if one could."""
        fitted = self._directions(self._joints[np.logical_not(self._validation)])
        return [f"{f.message} {f.advice}" for f in pose_findings(fitted) if f.blocking]

    def needs(self) -> list[str]:
        """The parameters that a run from the first pose needs beyond their defaults."""
        if not len(self._joints):
            return []
        places = self._chain.base_T_sensor(self._joints)[:, :3, 3]
        travel = np.abs(self._joints - self._joints[0])
        travel = np.where(
            np.isinf(self._chain.upper), np.minimum(travel, 2 * np.pi - travel), travel
        )
        used = {  # each with the step to which it is rounded up
            "max_tilt_deg": (tilt_deg(self._directions(self._joints), up=self._up).max(), 1),
            "max_joint_travel_deg": (np.degrees(travel[:, self._chain.revolute].max()), 10),
            "max_sensor_shift_m": (np.linalg.norm(places - places[0], axis=1).max(), 0.1),
        }
        return [
            f"{name}:={math.ceil(value / step) * step:.1f}"
            for name, (value, step) in used.items()
            if value > getattr(TourOptions(), name)
        ]

    def text(self, name: str) -> str:
        """The set as a file, with its joints by name and in the order in which they were taught."""
        fitted: list[Pose] = []
        held_out: list[Pose] = []
        for joints, validation in zip(
            self._joints.round(5).tolist(), self._validation, strict=True
        ):
            pose = Pose(None, None, joints=tuple(joints), joint_names=self._chain.joint_names)
            (held_out if validation else fitted).append(pose)
        reference = "up" if self._up else "down"
        pose_set = PoseSet(name, tuple(fitted), tuple(held_out), reference, keep_order=True)
        needs = f" Run it with {' '.join(self.needs())}" if self.needs() else ""
        return f"# Taught by jogging the arm.{needs}\n{pose_set_to_yaml(pose_set)}"

    @property
    def _up(self) -> bool:
        return bool(self._directions(self._joints[:1])[:, 2].sum() < 0)

    def _directions(self, joints: Floats) -> Floats:
        """(n, 3) unit gravity in the sensor frame."""
        return np.asarray(self._down @ self._chain.base_T_sensor(joints)[:, :3, :3])


def teach(
    teacher: Teacher, joints_at_rest: Callable[[], Floats], commands: Iterable[str], path: Path
) -> ExitCode:
    """Follow the typed ``commands``, and write ``path`` after each, so that no pose is lost.

    Args:
        joints_at_rest: Measures the joints, or raises InputError with the reason why it cannot.

    Raises:
        InputError: At the end, the poses are too few or too alike.
    """
    print(INSTRUCTIONS, flush=True)
    for command in (line.strip().lower() for line in commands):
        if command == "q":
            break
        if command not in ("", "v", "u"):
            print(INSTRUCTIONS, flush=True)
            continue
        try:
            said = (
                teacher.undo() if command == "u" else teacher.add(joints_at_rest(), command == "v")
            )
        except InputError as error:
            print(f"Not kept: {error}", flush=True)
            continue
        write_atomic(path, teacher.text(path.stem))
        print(said, flush=True)
    if shortfall := teacher.shortfall():
        raise InputError(f"the set cannot calibrate. {shortfall[0]}", where=str(path))
    print(f"Wrote {path}. A run also visits the reference pose, where the sensor's z is vertical.")
    print(f"Try it with: {' '.join([f'pose_set:={path}', *teacher.needs()])} dry_run:=true")
    return ExitCode.ACCEPTED
