"""The routine's clock on ROS."""

import threading
import time
from collections.abc import Callable

_PACE_WINDOW_S = 0.5
_SLOWEST, _FASTEST = 0.05, 20.0


class PacedClock:
    """Monotonic seconds that pass as fast as those of a simulator, if there is one.

    A slow simulation must not look like a stalled arm. Only the pace is taken from it, and within
    bounds: so this clock never jumps, and a paused simulator still runs into every timeout.
    """

    def __init__(self, simulated: Callable[[], float] | None = None) -> None:
        self._simulated = simulated
        self._lock = threading.Lock()
        self._pace = 1.0
        self._wall = self._own = time.monotonic()
        self._theirs = 0.0

    def now(self) -> float:
        if self._simulated is None:
            return time.monotonic()
        with self._lock:
            wall = time.monotonic()
            passed = wall - self._wall
            now = self._own + self._pace * passed
            if passed >= _PACE_WINDOW_S:
                theirs = self._simulated()
                if self._theirs > 0:  # ROS time is zero until /clock is heard
                    self._pace = min(max((theirs - self._theirs) / passed, _SLOWEST), _FASTEST)
                self._wall, self._own, self._theirs = wall, now, theirs
            return now

    def sleep(self, seconds: float) -> None:
        """Let time pass. In a slow simulation less of it may, so that signals are still heard."""
        time.sleep(max(seconds, 0.0) / max(self._pace, 1.0))
