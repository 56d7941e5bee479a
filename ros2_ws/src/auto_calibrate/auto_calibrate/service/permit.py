"""The cell's leave to move, given as a heartbeat."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from auto_calibrate.routine import RunHooks, Stop
from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class PermitOptions(Parameters):
    """Where the permit comes from."""

    permit_topic: str = parameter(
        "",
        "A std_msgs/Bool heartbeat that is true while the arm may be calibrated and the tool is "
        "empty and free. Once set, it binds every run.",
    )
    permit_timeout_s: float = parameter(
        1.0, "The permit is withdrawn when its heartbeat is this old.", low=0.02, high=60.0
    )


class Permit(RunHooks):
    """Stops a run when the heartbeat says false or falls silent. Any thread may call `beat`."""

    def __init__(self, timeout_s: float, now: Callable[[], float] = time.monotonic) -> None:
        self._timeout_s = timeout_s
        self._now = now
        self._last = (-math.inf, False)
        self._refused: bool | None = None  # since the run began; None before the first run

    def beat(self, granted: bool) -> None:
        self._last = (self._now(), granted)
        if not granted and self._refused is not None:
            self._refused = True

    def missing(self) -> str:
        """Why there is no permit now, or "" if it is live."""
        heard, granted = self._last
        if heard == -math.inf:
            return "No heartbeat of the permit has arrived."
        if (age_s := self._now() - heard) > self._timeout_s:
            return f"The permit's heartbeat has been silent for {age_s:.1f} s."
        return "" if granted else "The permit is false."

    def wait(self, seconds: float) -> bool:
        """Give a heartbeat up to ``seconds`` of wall time to arrive. Is the permit live?"""
        deadline = time.monotonic() + seconds
        while self.missing() and time.monotonic() < deadline:
            time.sleep(0.02)
        return not self.missing()

    def new_run(self) -> None:
        """Forget the refusals that came before this run."""
        self._refused = False

    def interrupt(self) -> Stop | None:
        """One false during the run ends it, even if a true has followed since the last tick."""
        if self._refused is None:
            self.new_run()
        problem = self.missing()
        if not problem and self._refused:
            problem = "The permit was false for a moment."
        return Stop("permit_withdrawn", problem) if problem else None
