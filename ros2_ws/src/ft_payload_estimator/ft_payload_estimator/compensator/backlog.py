"""Wrenches that wait for tf, or for the joint states, to reach their stamps."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

MAX_LAG_S = 1.0  # a wrench this far behind tf is from another clock, or too old to act on


class Backlog(Generic[T]):
    """Releases items in order. Stamps are ROS time; ``now`` and arrivals are monotonic.

    Attributes:
        mismatch: How the last item's stamp missed tf, or an empty string.
        source: What it calls tf there.
    """

    def __init__(self, timeout_s: float, *, wait: bool) -> None:
        """Without ``wait``, the newest transform serves for a stamp up to ``timeout_s`` ahead."""
        self.mismatch, self.source = "", "tf"
        self._timeout_s, self._wait = timeout_s, wait
        self._items: deque[tuple[float, float, T]] = deque()

    def add(self, arrival: float, stamp: float, item: T) -> None:
        self._items.append((arrival, stamp, item))

    def due(self, now: float, newest: float | None) -> Iterator[tuple[float, float | None, T]]:
        """Yield the arrival, the time to look up (None if there is none) and the item.

        ``newest`` is the stamp up to which tf is known: infinite for a chain that never moves,
        None while there is no chain.
        """
        while self._items:
            arrival, stamp, item = self._items[0]
            when: float | None = None
            if newest is not None and stamp <= newest:
                when = None if MAX_LAG_S < newest - stamp < float("inf") else stamp
            elif not self._wait:
                when = newest if newest is not None and stamp - newest <= self._timeout_s else None
            elif now - arrival <= self._timeout_s:
                return
            self._items.popleft()
            self.mismatch = (
                "" if when is not None or newest is None else self._missed(stamp - newest)
            )
            yield arrival, when, item

    def _missed(self, ahead_s: float) -> str:
        behind = f"is {abs(ahead_s):.2f} s behind"
        if ahead_s > 0:
            return f"{self.source} {behind} the wrench; it has stopped, or is on another clock"
        return f"the wrench {behind} {self.source}; it is late, or on another clock"
