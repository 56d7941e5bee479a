"""Time that passes only when someone sleeps."""

import heapq
import itertools
from collections.abc import Callable


class VirtualClock:
    """A clock that starts at 0 and runs scheduled actions at their exact times."""

    def __init__(self) -> None:
        self._now = 0.0
        self._agenda: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        end = self._now + max(seconds, 0.0)
        while self._agenda and self._agenda[0][0] <= end:
            self._now, _, action = heapq.heappop(self._agenda)
            action()
        self._now = end

    def schedule(self, at_s: float, action: Callable[[], None]) -> None:
        """Call ``action`` at ``at_s``, or at once if that time has come."""
        if at_s <= self._now:
            action()
        else:
            heapq.heappush(self._agenda, (at_s, next(self._order), action))
