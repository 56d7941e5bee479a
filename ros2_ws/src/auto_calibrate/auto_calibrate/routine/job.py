"""What a run is asked to do, and the hooks through which its caller follows it."""

from dataclasses import dataclass
from typing import Literal

from auto_calibrate.poses import PoseSet
from auto_calibrate.routine.route import Route
from auto_calibrate.routine.stops import Stop
from ft_payload_estimator import Calibration, Samples

Mode = Literal["full", "check", "bias", "return"]
Phase = Literal["checking", "moving", "settling", "returning", "paused", "fitting"]


@dataclass(frozen=True)
class Job:
    """One run.

    Attributes:
        mode: ``full`` calibrates. ``check`` (a few poses) and ``bias`` (at rest, no motion) only
            measure: they never tare, and leave the verdict to the caller. ``return`` goes from
            wherever the arm is on ``route`` back along it to its start, and measures nothing.
        pose_set: The user's poses. Without it or a route, the poses are designed for this arm.
        route: Move along these recorded paths and no others.
        previous: The tool's last calibration, which makes the guard more sensitive.
        dry_run: Make every check and plan every move, but move nothing.
    """

    mode: Mode = "full"
    pose_set: PoseSet | None = None
    route: Route | None = None
    previous: Calibration | None = None
    dry_run: bool = False


@dataclass(frozen=True)
class Progress:
    """Where a run stands. ``total`` changes when poses are added or dropped."""

    phase: Phase
    done: int
    total: int
    text: str = ""


class RunHooks:
    """The caller's side of a run. Override what you need; the routine's thread calls it all.

    An OSError or PayloadError from any method ends the run with the arm stopped.
    """

    def interrupt(self) -> Stop | None:
        """Asked at every tick: a reason to stop now (a signal, a cancel, a withdrawn permit)."""
        return None

    def may_move(self, text: str) -> bool:
        """Asked before each move, at every tick until it says yes."""
        return True

    def progress(self, progress: Progress) -> None:
        """The run has entered a new phase."""

    def planned(self, route: Route) -> None:
        """Every check has passed and this is the plan. Nothing has moved yet."""

    def taring(self) -> None:
        """The sensor is about to be tared, which ends every earlier bias."""

    def sampled(self, samples: Samples) -> None:
        """One pose has been measured, or a sweep's whole log."""


class CombinedHooks(RunHooks):
    """Several hooks as one. Any of them can stop the run or hold a move back."""

    def __init__(self, *members: RunHooks) -> None:
        self._members = members

    def interrupt(self) -> Stop | None:
        return next((stop for member in self._members if (stop := member.interrupt())), None)

    def may_move(self, text: str) -> bool:
        return all(member.may_move(text) for member in self._members)

    def progress(self, progress: Progress) -> None:
        for member in self._members:
            member.progress(progress)

    def planned(self, route: Route) -> None:
        for member in self._members:
            member.planned(route)

    def taring(self) -> None:
        for member in self._members:
            member.taring()

    def sampled(self, samples: Samples) -> None:
        for member in self._members:
            member.sampled(samples)
