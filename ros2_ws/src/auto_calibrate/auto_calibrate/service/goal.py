"""A request on its way through the service, and whoever follows the service from outside."""

from auto_calibrate.routine import RunHooks, RunResult, Stop
from auto_calibrate.service.options import Request


class Goal(RunHooks):
    """A request on its way. Override `progress` and `ended` to follow it.

    Attributes:
        reason: Why there is such a goal, for the log.
        mode: The mode in which it ran, once it has ended.
    """

    def __init__(self, request: Request, reason: str = "a goal asked for it") -> None:
        self.request, self.reason = request, reason
        self.mode = request.mode
        self.result: RunResult | None = None
        self._stop: Stop | None = None

    def cancel(self, why: str = "The goal was cancelled.") -> None:
        """Stop the arm at the next tick."""
        self._stop = self._stop or Stop("cancelled", why)

    def interrupt(self) -> Stop | None:
        return self._stop

    def ended(self, result: RunResult) -> None:
        """The arm is at rest, the store is written, and the service can take another goal."""


class Listener(RunHooks):
    """Sees every run, and may stop it."""

    def changed(self) -> None:
        """The `Status` is different, and others should know at once."""

    def starting(self, goal: Goal, mode: str, why: str) -> None:
        """A run for ``goal`` begins. ``why`` is the reason for which mode auto chose ``mode``."""

    def taring(self) -> None:
        """The store has marked the bias invalid. Controllers must hear that before it steps."""
        self.changed()

    def ended(self, goal: Goal) -> None:
        """A run is over, whoever started it."""
