"""A ``ros2 launch`` as a user starts it, with its output and the processes below it."""

import os
import signal
import subprocess
from contextlib import suppress

import psutil

from auto_calibrate.ros.graph import wait_for

PATIENCE_S = 180.0  # only a failing test waits this long


class Launch:
    """One command, in a process group of its own like a job in a terminal."""

    def __init__(self, command, log, environment):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=log.parent,
                start_new_session=True,
            )
        self._descendants = set()

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for_output(self, text, count=1):
        def printed():
            return self.output.count(text) >= count

        wait_for(lambda: printed() or self.process.poll() is not None, PATIENCE_S)
        assert printed(), f"{text!r} was not printed:\n{self.output}"

    def wait(self, timeout_s=2 * PATIENCE_S):
        """Its exit status."""
        try:
            return self.process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"the launch did not end:\n{self.output}") from None

    def descendants(self):
        """Every process that it has been seen to start and that still runs."""
        if self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                self._descendants |= set(psutil.Process(self.process.pid).children(recursive=True))
        return [process for process in self._descendants if _runs(process)]

    def descendant(self, word):
        """The one process of this launch with ``word`` in its command line."""
        (found,) = (p for p in self.descendants() if word in " ".join(p.cmdline()))
        return found

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def close(self):
        self.descendants()
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.kill()
        self.process.wait()


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
