"""Moves through the MoveIt process, and a stop that needs neither it nor the controller alive."""

import threading
import time

from auto_calibrate.ros.cell import Goals
from auto_calibrate.ros.graph import wait_for
from auto_calibrate.ros.moveit.messages import Path, Setup
from auto_calibrate.ros.moveit.process import DIED, MoveItProcess
from auto_calibrate.routine import ArmStatus, Motion

STOP_TIMEOUT_S = 3.0
_CANCEL_PERIOD_S = 0.05
_IN_TRANSIT_S = 0.5  # for a goal that a dead process has sent, or the status of a finished one
_DISCOVERY_S = 10.0
# MoveIt aborts with these words, having sent nothing, while DDS is still connecting it.
_NOT_YET = "not connected to action server"


class Execution:
    """The state of the last move.

    Attributes:
        process: The MoveIt process, which lives as long as this does.
    """

    def __init__(self, setup: Setup, goals: Goals) -> None:
        self._goals = goals
        self._lock = threading.RLock()
        self._status = ArmStatus(Motion.IDLE)
        self._ended = threading.Event()  # MoveIt has said that nothing of ours is in flight
        self._ended.set()
        self._path: Path | None = None
        self._retry_until = 0.0
        self.process = MoveItProcess(setup, self._on_end)

    def start(self, path: Path, objection: str = "") -> None:
        """Begin to move, unless another goal is active or the caller has an objection."""
        if not self._ended.is_set():
            self.stop()
        wait_for(lambda: not self._goals.busy(), _IN_TRANSIT_S)
        with self._lock:
            if obstacle := self._obstacle() or objection:
                self._status = ArmStatus(Motion.FAILED, obstacle)
                return
            self._status, self._path = ArmStatus(Motion.MOVING), path
            self._retry_until = time.monotonic() + _DISCOVERY_S
            self._ended.clear()
            self.process.log()
            self.process.tell("start", path)

    def status(self) -> ArmStatus:
        """Never blocks."""
        return self._status

    def stop(self) -> None:
        """Cancel our move both at the controllers and through MoveIt, and wait for the word.

        The status is then IDLE, or FAILED if the move had failed or nothing confirms the stop.
        """
        with self._lock:
            if self._status.motion is Motion.MOVING:
                self._status = ArmStatus(Motion.IDLE)
            if self._ended.is_set():
                return  # a goal that is active now is someone else's
        self._goals.cancel()
        self.process.tell("stop")
        self._keep_cancelling(STOP_TIMEOUT_S, while_alive=True)
        if not self._ended.is_set():
            self.process.kill()  # it waits for ever on a dead controller
            self._keep_cancelling(_IN_TRANSIT_S, while_alive=False)
            self._ended.set()
        if not self._goals.conclude() and not self.process.alive:
            self._status = ArmStatus(Motion.FAILED, "the controller does not answer")

    def close(self) -> None:
        self.stop()
        self.process.close()

    def _obstacle(self) -> str:
        if not self.process.alive:
            return "the MoveIt process has died"
        if action := self._goals.busy():
            return f"another goal is active on {action}"
        return "" if self._goals.connected() else "the controller has gone"

    def _keep_cancelling(self, seconds: float, *, while_alive: bool) -> None:
        # The first cancel may have overtaken the goal.
        deadline = time.monotonic() + seconds
        while not self._ended.wait(_CANCEL_PERIOD_S) and time.monotonic() < deadline:
            self._goals.cancel()
            if while_alive and not self.process.alive:
                return

    def _on_end(self, result: str) -> None:
        with self._lock:
            moving = self._status.motion is Motion.MOVING
            if result == DIED:
                if moving:
                    self._goals.cancel()  # without waiting for the routine's next tick
                    self._status = ArmStatus(Motion.FAILED, "the MoveIt process has died")
                return
            if moving and result == "SUCCEEDED":
                self._status = ArmStatus(Motion.DONE)
            elif moving:
                complaints = self.process.complaints()
                if _NOT_YET in complaints and time.monotonic() < self._retry_until:
                    time.sleep(_CANCEL_PERIOD_S)
                    self.process.tell("start", self._path)
                    return
                self._status = ArmStatus(Motion.FAILED, f"MoveIt reports {result}{complaints}")
            self._ended.set()
