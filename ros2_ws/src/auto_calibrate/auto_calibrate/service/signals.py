"""Ctrl-C and its kin, as a reason to stop the arm."""

import signal
from contextlib import ExitStack
from typing import Self

from auto_calibrate.routine import RunHooks, Stop


class StopOnSignal(RunHooks, ExitStack):
    """While entered, in the main thread, a signal stops the run at its next tick.

    No exception is raised in the handler, so a second Ctrl-C cannot interrupt the stop itself.
    """

    _received = ""

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup a hang-up is meant to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                before = signal.signal(number, self._note)
                self.callback(signal.signal, number, before or signal.SIG_DFL)
        return self

    def interrupt(self) -> Stop | None:
        return Stop("signal", f"Stopped by {self._received}.") if self._received else None

    def _note(self, number: int, frame: object) -> None:
        self._received = self._received or signal.Signals(number).name
