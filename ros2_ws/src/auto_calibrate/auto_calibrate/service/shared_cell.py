"""The service's hold on a cell, which it shares with the cell's real work."""

from collections.abc import Callable
from typing import Protocol

from auto_calibrate.routine import Cell, RunHooks, Stop
from auto_calibrate.service.tools import Tool

OWN_GOAL_LINGERS_S = 1.0  # the end of our own goal can be reported a little after the arm's


class SharedCell(Protocol):
    """Gives the service its cell."""

    @property
    def cell(self) -> Cell:
        """The arm and its sensor."""

    def prepare(self, tool: Tool) -> RunHooks:
        """Get ready to move with ``tool``, and return its hooks. Raises PayloadError."""

    def release(self) -> None:
        """Give the arm back as `prepare` found it, if that was called. Raises PayloadError."""

    def other_goal(self) -> str:
        """The controller on which a trajectory is active now, or ""."""


class GiveWay(RunHooks):
    """Holds each move back while another goal is active, and ends the run if that lasts."""

    def __init__(self, shared: SharedCell, now: Callable[[], float]) -> None:
        self._shared, self._now = shared, now
        self._waiting: tuple[float, str] | None = None

    def may_move(self, text: str) -> bool:
        other = self._shared.other_goal()
        self._waiting = (self._waiting or (self._now(), other)) if other else None
        return not other

    def interrupt(self) -> Stop | None:
        if self._waiting is None or self._now() - self._waiting[0] < OWN_GOAL_LINGERS_S:
            return None
        return Stop("cancelled", f"Another goal became active on {self._waiting[1]}.")
