"""When the service starts a run by itself. All times are on a monotonic clock."""

import math

from auto_calibrate.routine import Outcome
from auto_calibrate.service.options import ServiceOptions

RETRY_S = 10.0  # after a run that did not move
MOST_FAILURES = 3


class Schedule:
    """The interval, the rest between runs, and the pause after a stop or repeated failures.

    Attributes:
        paused: Why it starts nothing until someone steps in, or "".
    """

    def __init__(self, options: ServiceOptions, now: float) -> None:
        self._options = options
        self._interval_s = options.schedule_interval_s or math.inf
        self._due = now + self._interval_s
        self._not_before = now
        self._failures = 0
        self.paused = ""

    def due(self, now: float, need: str) -> tuple[str, str] | None:
        """The mode of a run to start now and its reason, which ``need`` is if there is one."""
        if self.paused or now < self._not_before:
            return None
        if now >= self._due:
            return self._options.schedule_mode, "the schedule is due"
        return ("auto", need) if need else None

    def ended(self, now: float, mode: str, outcome: Outcome, moved: bool) -> None:
        """Take note of any run, whoever started it. ``mode`` is the one that was asked for."""
        rest_s = self._options.min_interval_s if moved else RETRY_S
        self._not_before = max(self._not_before, now + rest_s)
        if not outcome.exit_code and mode != "return":
            self._failures = 0
            if mode in ("full", self._options.schedule_mode):
                self._due = now + self._interval_s
        elif moved and outcome in (Outcome.REJECTED, Outcome.FAILED):
            self._failures += 1
            if self._failures >= MOST_FAILURES:
                self.paused = f"{MOST_FAILURES} runs in a row moved the arm and gave no result"

    def resume(self) -> None:
        """Someone has stepped in."""
        self.paused, self._failures = "", 0
