"""The latch: a file whose presence means that nothing may move.

A run writes it *before* it moves, and removes it only when it has ended well. So a kill, a
power failure or a full disk all leave the cell latched, with nothing more to be written.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from auto_calibrate.routine import Stop
from auto_calibrate.store.documents import read_document, remove, timestamp, write_document
from ft_payload_estimator import InputError

UNCLEAN_EXIT = "unclean_exit"


@dataclass(frozen=True)
class Latch:
    """Why, and since when, nothing may move."""

    cause: str
    message: str
    time: str = ""

    def __str__(self) -> str:
        since = f" at {self.time}" if self.time else ""
        return f"{self.cause}{since} ({self.message.rstrip('.')})"


class LatchFile:
    """The latch on disk. Whoever changes it holds the store's lock."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Latch | None:
        """The latch, if set. A file that cannot be read is a latch too."""
        try:
            values = read_document(self._path, cause=str, message=str, time=str)
        except (InputError, OSError) as error:
            return Latch("unreadable_latch", str(error))
        return None if values is None else Latch(values["cause"], values["message"], values["time"])

    def arm(self) -> None:
        """Call before a run that moves. Raises OSError, and then nothing may move."""
        self._write(UNCLEAN_EXIT, "a run began to move the arm and did not record a safe end")

    def settle(self, stop: Stop | None) -> None:
        """Call when that run has ended, with its stop if it had one."""
        if stop is None or not stop.latches:
            remove(self._path)
        else:
            with suppress(OSError):  # what `arm` wrote still holds
                self._write(stop.cause, stop.message)

    def _write(self, cause: str, message: str) -> None:
        write_document(self._path, asdict(Latch(cause, message, timestamp())))
