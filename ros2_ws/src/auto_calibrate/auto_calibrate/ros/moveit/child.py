"""The MoveIt process. It stops the arm and ends when its parent dies, and stops it if it freezes.

It reads ``(name, arguments)`` from a socket. It writes ``("answer" | "error", value)`` for each
question, and ``("ended", status)`` once for each move.
"""

import os
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import yaml

from auto_calibrate.ros.moveit.messages import SILENCE_S, Path, Setup, to_message
from auto_calibrate.ros.moveit.planner import Planner

_START_LIMIT_S, _STOP_LIMIT_S = 300, 5


class Executor:
    """Starts and stops moves from one thread, so that a stop cannot come too early and be lost.

    ``MoveItPy.execute`` is these same calls on the execution manager, and then a wait that never
    ends if the controller dies.
    """

    def __init__(self, moveit: Any, setup: Setup, parent: "Parent") -> None:
        self._manager = moveit.get_trajectory_execution_manager()
        self._setup, self._parent = setup, parent

    def start(self, path: Path) -> None:
        """Hand a path to the controllers, and return at once."""
        self.stop()  # joins the last move's thread, which execute() would do holding the GIL
        message = to_message(self._setup.joints, path)
        if self._manager.push(message, list(self._setup.controllers)):
            self._manager.execute(lambda result: self._parent.tell("ended", result.status), True)
        else:
            self._parent.tell("ended", "REFUSED")

    def stop(self) -> None:
        """Cancel the move, if any. That hangs if the controller has died: the alarm ends us."""
        signal.alarm(_STOP_LIMIT_S)
        self._manager.stop_execution()
        signal.alarm(0)


class Parent:
    """The socket to our parent, on which MoveIt's threads may write too."""

    def __init__(self, descriptor: int) -> None:
        self.connection = Connection(descriptor)
        self._lock = threading.Lock()

    def tell(self, kind: str, value: object) -> None:
        """Send, if anyone still listens."""
        with self._lock, suppress(OSError):
            self.connection.send((kind, value))


def start_moveit(setup: Setup) -> Any:
    """A MoveItPy. Only a ``/**`` file works with namespaces and use_sim_time."""
    from moveit.planning import MoveItPy

    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump({"/**": {"ros__parameters": setup.parameters}}, file, width=sys.maxsize)
        file.flush()
        return MoveItPy(
            node_name=setup.name,
            name_space=setup.namespace,
            launch_params_filepaths=[file.name],
            provide_planning_service=False,
            remappings=setup.remappings,
        )


def serve(parent: Parent, planner: Planner, executor: Executor) -> None:
    """Do as asked until the socket closes."""
    while True:
        if not parent.connection.poll(SILENCE_S):
            executor.stop()
            continue
        name, arguments = parent.connection.recv()
        if name in ("start", "stop"):
            getattr(executor, name)(*arguments)
        elif name != "heartbeat":
            try:
                parent.tell("answer", getattr(planner, name)(*arguments))
            except (RuntimeError, ValueError) as error:
                parent.tell("error", str(error))


def main() -> None:
    """Serve the socket whose descriptor is the first argument."""
    parent = Parent(int(sys.argv[1]))
    setup = parent.connection.recv()
    signal.alarm(_START_LIMIT_S)  # or a hang could outlive the parent
    moveit = start_moveit(setup)
    signal.alarm(0)
    executor = Executor(moveit, setup, parent)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # after MoveItPy has set its own
        signal.signal(number, signal.default_int_handler)
    try:
        serve(parent, Planner(moveit, setup), executor)
    except (EOFError, OSError, KeyboardInterrupt):
        pass
    except Exception as error:
        print(f"FATAL {error!r}", file=sys.stderr, flush=True)
    finally:
        executor.stop()
        os._exit(0)  # MoveItPy's destructor crashes if nothing was executed


if __name__ == "__main__":
    main()
