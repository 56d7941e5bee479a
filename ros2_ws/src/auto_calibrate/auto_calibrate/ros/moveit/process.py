"""Our side of the MoveIt process."""

import os
import queue
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from auto_calibrate.ros.moveit.messages import HEARTBEAT_S, Setup
from auto_calibrate.routine import CellError

DIED = "DIED"
_LOG_FORMAT = {
    "RCUTILS_CONSOLE_OUTPUT_FORMAT": "{severity} {message}",
    "RCUTILS_COLORIZED_OUTPUT": "0",
    "RCUTILS_LOGGING_USE_STDOUT": "0",
}
_LOG_TAIL_BYTES = 65_536
_SEND_LIMIT = struct.pack("ll", 10, 0)  # a timeval of 10 s


class MoveItProcess:
    """Starts the child, asks it questions, and hears of its moves and of its death.

    Args:
        on_end: Called from another thread with MoveIt's status when a move ends, or with DIED.
    """

    def __init__(self, setup: Setup, on_end: Callable[[str], None]) -> None:
        self._on_end = on_end
        self._answers: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._dead = threading.Event()
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        ours, theirs = socket.socketpair()
        with theirs:
            # In a session of its own it outlives a kill of our process group, to stop the arm.
            self._child = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=os.environ | _LOG_FORMAT,
                start_new_session=True,
            )
        with ours:
            self._connection = Connection(os.dup(ours.fileno()))
            self._send(setup)
            # Heartbeats fill the socket of a child that hangs. That must not hang us too.
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, _SEND_LIMIT)
        self._threads = [
            threading.Thread(target=f, daemon=True) for f in (self._listen, self._beat)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def alive(self) -> bool:
        return not self._dead.is_set()

    def tell(self, name: str, *arguments: object) -> None:
        """Send an order. If the child has died, ``on_end`` hears of that."""
        self._send((name, arguments))

    def ask(self, name: str, *arguments: object, timeout_s: float) -> Any:
        """Call a method of the child's `Planner`.

        Raises:
            CellError: It failed, or the child has died or hangs. A child that hangs is ended.
        """
        advice = "Its whole log is in the ROS log folder."
        self.tell(name, *arguments)
        try:
            kind, value = self._answers.get(timeout=timeout_s if self.alive else 0)
        except queue.Empty:
            kind, value = "error", f"no answer in {timeout_s:g} s" if self.alive else "it has died"
            self.kill()
        if kind != "answer":
            raise CellError(f"MoveIt failed: {value}{self.complaints()}", advice=advice)
        return value

    def log(self) -> list[str]:
        """The lines that MoveIt has logged since the last call."""
        descriptor = self._log.fileno()
        start = max(0, os.fstat(descriptor).st_size - _LOG_TAIL_BYTES)
        text = os.pread(descriptor, _LOG_TAIL_BYTES, start)
        os.ftruncate(descriptor, 0)
        return text.decode(errors="replace").splitlines()

    def complaints(self) -> str:
        """Its last warnings and errors, in brackets. MoveIt gives its reasons nowhere else."""
        lines = [line.strip() for line in self.log() if not line.startswith(("INFO", "DEBUG"))]
        said = [line.removeprefix("WARN ").removeprefix("ERROR ") for line in lines if line]
        return f" ({'; '.join(said[-3:])})" if said else ""

    def kill(self) -> None:
        """End the child now. The arm is then the caller's to stop."""
        self._child.kill()
        self._child.wait()
        self._dead.wait()

    def close(self) -> None:
        """End the child, and free everything. For when the arm is at rest."""
        self.kill()
        for thread in self._threads:
            thread.join()
        self._connection.close()
        self._log.close()

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(message)

    def _beat(self) -> None:
        while not self._dead.wait(HEARTBEAT_S):
            self.tell("heartbeat")

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                kind, value = self._connection.recv()
                if kind == "ended":
                    self._on_end(value)
                else:
                    self._answers.put((kind, value))
        self._dead.set()
        self._answers.put(("error", "its process has died"))
        self._on_end(DIED)
