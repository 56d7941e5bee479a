"""What the routine needs from a cell. `sim` and `ros` each implement all of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

import numpy as np

from auto_calibrate.planner import Chain
from auto_calibrate.routine.trajectory import Trajectory
from ft_payload_estimator import FitOptions
from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.model import Conventions, Provenance


class PlanningError(PayloadError):
    """No path was found this time. Nothing has moved, and trying again may help."""


class CellError(PayloadError):
    """A part of the cell is dead or refuses: the planner's process, or the tare service."""


class Clock(Protocol):
    def now(self) -> float:
        """Seconds, which never jump."""

    def sleep(self, seconds: float) -> None: ...


@dataclass(frozen=True, eq=False)
class Readings:
    """Wrench messages, oldest first. Values are as received, so they may be NaN.

    Attributes:
        t: (n,) arrival times on the cell's `Clock`.
        stamp: (n,) the messages' own times, which `Orientation.at` understands. They may jump.
        wrench: (n, 6) N and N·m.
    """

    t: Floats
    stamp: Floats
    wrench: Floats

    @classmethod
    def join(cls, parts: Iterable["Readings"]) -> "Readings":
        empty = np.empty(0), np.empty(0), np.empty((0, 6))
        columns = zip(empty, *((part.t, part.stamp, part.wrench) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: slice) -> "Readings":
        return Readings(self.t[rows], self.stamp[rows], self.wrench[rows])


class WrenchStream(Protocol):
    def drain(self) -> Readings:
        """Everything that has arrived since the last call. Never blocks."""


@dataclass(frozen=True, eq=False)
class Latest:
    """The newest value of something, and for how many seconds nothing newer has come."""

    value: Floats
    age_s: float


@dataclass(frozen=True, eq=False)
class JointSamples:
    """Joint states as they were reported, oldest first.

    Attributes:
        stamp: (n,) the messages' own times, which rise, on the clock of `Readings.stamp`.
        positions: (n, dof).
        velocities: (n, dof), NaN where the driver gives none.
    """

    stamp: Floats
    positions: Floats
    velocities: Floats

    def __len__(self) -> int:
        return len(self.stamp)


class Orientation(Protocol):
    """The sensor's orientation ``base_R_sensor``, as ``xyzw`` quaternions. Never blocks."""

    def latest(self) -> Latest | None:
        """The newest quaternion, or None before the first."""

    def at(self, stamps: Floats) -> Floats:
        """(n, 4) quaternions at recent wrench stamps, NaN in the rows not known (yet)."""


class Motion(Enum):
    """What became of the last trajectory that was started."""

    IDLE = "idle"  # none was started, or it was stopped
    MOVING = "moving"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class ArmStatus:
    """A `Motion`, with the reason when it is FAILED."""

    motion: Motion
    reason: str = ""


class Arm(Protocol):
    """The robot. Joint vectors are in the order of ``chain.joint_names``.

    A continuous joint may be reported within ±π. Everywhere else its value may lie beyond, and
    counts literally: a plan does not take the short way round, which could wind up a cable.
    """

    @property
    def chain(self) -> Chain: ...

    @property
    def limits(self) -> tuple[Floats, Floats]:
        """(dof,) the greatest speeds and accelerations, with the user's scaling applied."""

    def joints(self) -> Latest | None:
        """The measured joint positions, or None before the first. Never blocks."""

    def joint_samples(self, since_stamp: float = -np.inf) -> JointSamples:
        """Those of the last 10 s or more that are stamped after ``since_stamp``. Never blocks.

        When the stamps jump back, the samples from before the jump are forgotten.
        """

    def speed_scaling(self) -> float:
        """The factor by which the robot slows moves: 0 if paused, 1 if unknown. Never blocks."""

    def is_free(self, joints: Floats, clearance_m: float = 0.0) -> Bools:
        """For each row of (n, dof): within the limits and clear of the scene as it is now?

        The links that move and the tool must also keep ``clearance_m`` from the world.
        """

    def travel_time(self, start: Floats, goal: Floats) -> Floats:
        """A cheap estimate in seconds for straight joint moves. Broadcasts over (..., dof)."""

    def plan(self, start: Floats, goal: Floats, clearance_m: float = 0.0) -> Trajectory:
        """A timed, collision-free path from rest to rest. Raises PlanningError or CellError."""

    def start(self, trajectory: Trajectory) -> None:
        """Begin to move and return at once. From here `status` is MOVING until the move ends."""

    def status(self) -> ArmStatus:
        """The state of the last move. Never blocks."""

    def stop(self) -> None:
        """Stop in flight. Harmless at any time, never raises, and never forgotten."""


@dataclass(frozen=True, eq=False)
class Cell:
    """An arm with its sensor.

    Attributes:
        gravity_base: Gravity in the base frame, m/s².
        tare: Zeroes the sensor, within a timeout of its own, or raises CellError.
        fit_options: Adds to the user's options what the cell knows, such as the payload that is
            set on the robot. It may raise InputError.
        provenance: The frames and topics to record with a result.
    """

    arm: Arm
    wrench: WrenchStream
    orientation: Orientation
    clock: Clock
    gravity_base: Floats = field(default_factory=lambda: np.array(Conventions().gravity_base))
    tare: Callable[[], None] | None = None
    fit_options: Callable[[FitOptions], FitOptions] = lambda options: options
    provenance: Provenance = field(default_factory=Provenance)
