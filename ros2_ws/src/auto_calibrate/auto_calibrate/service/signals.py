"""Ctrl-C and its kin, as a reason to stop the arm."""

import signal
from typing import Any, Self

from auto_calibrate.routine import RunHooks, Stop


class StopOnSignal(RunHooks):
    """While entered, in the main thread, a signal stops the run at its next tick.

    No exception is raised in the handler, so a second Ctrl-C cannot interrupt the stop itself.

    Attributes:
        received: The name of the first signal, or "" while there has been none.
    """

    def __init__(self) -> None:
        self.received = ""
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup a hang-up is meant to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *exception: object) -> None:
        while self._handlers:
            number, handler = self._handlers.popitem()
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def interrupt(self) -> Stop | None:
        return Stop("signal", f"Stopped by {self.received}.") if self.received else None

    def _note(self, number: int, frame: object) -> None:
        self.received = self.received or signal.Signals(number).name
