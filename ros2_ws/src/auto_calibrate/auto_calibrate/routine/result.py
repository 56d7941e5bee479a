"""What a run returns."""

from dataclasses import dataclass, field
from enum import StrEnum

from auto_calibrate.routine.route import Route
from auto_calibrate.routine.stops import Stop
from ft_payload_estimator import Calibration, Finding, Samples
from ft_payload_estimator.errors import ExitCode
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.signals import SettlingTrace


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    MEASURED = "measured"  # the run got its samples; `acceptance` gives the verdict
    READY = "ready"  # a dry run passed every check
    RETURNED = "returned"  # the arm is back at the start of its route
    REJECTED = "rejected"  # the result is not fit for use
    FAILED = "failed"  # the run could not finish
    REFUSED = "refused"  # a check failed, and nothing moved
    STOPPED = "stopped"  # by the guard

    @property
    def exit_code(self) -> ExitCode:
        return {
            Outcome.REJECTED: ExitCode.REJECTED,
            Outcome.FAILED: ExitCode.REJECTED,
            Outcome.REFUSED: ExitCode.BAD_INPUT,
            Outcome.STOPPED: ExitCode.STOPPED,
        }.get(self, ExitCode.ACCEPTED)


@dataclass(frozen=True)
class RunResult:
    """Everything a run found, however it ended.

    Attributes:
        findings: All of them, the calibration's included.
        samples: The poses' readings, or a sweep's log.
        route: The plan of a dry run; otherwise the moves made, if the arm got back to its start.
        way_back: If the run left the arm away from its start, the route for a ``return`` job.
        times_s: Seconds spent ``moving``, ``settling``, ``sampling``, ``computing`` and
            ``waiting`` for a go-ahead.
        checks: Plain values from before the first move: wrench rate and noise, the expected
            duration and accuracy, and the push that the guard will notice.
        opening: The run's very first readings, less what its tare took away. None if the arm was
            still moving then.
        rests: The readings of each pose, or those around a sweep.
    """

    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    calibration: Calibration | None = None
    samples: Samples | None = None
    fit_options: FitOptions | None = None
    stop: Stop | None = None
    route: Route | None = None
    way_back: Route | None = None
    traces: tuple[SettlingTrace, ...] = ()
    times_s: dict[str, float] = field(default_factory=dict)
    checks: dict[str, object] = field(default_factory=dict)
    moved: bool = False
    tared: bool = False
    opening: Samples | None = None
    rests: tuple[Samples, ...] = ()

    @property
    def robot_time_s(self) -> float:
        """Moving, settling and sampling, from the first baseline to the return."""
        return sum(self.times_s.get(phase, 0.0) for phase in ("moving", "settling", "sampling"))
