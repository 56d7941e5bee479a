"""The one loop in which a run waits: sleep a tick, drain the samples, ask the guard."""

from collections import deque
from collections.abc import Callable

import numpy as np

from auto_calibrate.routine.guard.checks import StreamChecks
from auto_calibrate.routine.guard.contact_model import ContactModel
from auto_calibrate.routine.job import RunHooks
from auto_calibrate.routine.protocols import Cell, Readings
from auto_calibrate.routine.settings import GuardOptions
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import JointRest

TICK_S = 0.02
KEPT_TICKS = 5000
PHASES = ("moving", "settling", "sampling", "computing", "waiting")


class GuardedLoop:
    """Lets time pass under guard, accounts for it, and keeps the readings since the arm moved.

    Attributes:
        joints: The newest joint positions; empty before the first.
        still_since: When the joints last moved.
        times_s: Seconds by phase.
        listeners: Each is given every tick's readings, before they are checked.
    """

    def __init__(
        self, cell: Cell, options: GuardOptions, contact_model: ContactModel, hooks: RunHooks
    ) -> None:
        self.cell, self.contact_model, self.hooks = cell, contact_model, hooks
        self.started = self.now = self.still_since = cell.clock.now()
        self._checks = StreamChecks(options, self.now)
        self.times_s = dict.fromkeys(PHASES, 0.0)
        self.joints: Floats = np.empty(0)
        self.listeners: list[Callable[[Readings], None]] = []
        self._joint_rest = JointRest()
        self._rest: deque[Readings] = deque(maxlen=KEPT_TICKS)
        cell.wrench.drain()  # readings from before the run

    def tick(self, phase: str) -> Readings:
        """Sleep once and return what arrived. Raises Stopped."""
        cell = self.cell
        cell.clock.sleep(TICK_S)
        readings = cell.wrench.drain()
        joints, orientation = cell.arm.joints(), cell.orientation.latest()
        self.account(phase)
        for listener in self.listeners:
            listener(readings)
        self._checks.check(self.now, readings, orientation, joints)
        if len(readings) and orientation is not None:
            self.contact_model.check(readings.t, readings.wrench, orientation.value)
            self.contact_model.check_motion(readings)
        if stop := self.hooks.interrupt():
            raise Stopped(stop.cause, stop.message)
        if joints is not None:
            self.joints = joints.value
            if self._joint_rest.moved(joints.value):
                self.forget()
            elif len(readings):
                self._rest.append(readings)
        return readings

    def account(self, phase: str) -> None:
        """Book the time since the last tick, or the last call of this, to ``phase``."""
        before, self.now = self.now, self.cell.clock.now()
        self.times_s[phase] += self.now - before

    def forget(self) -> None:
        """The readings so far do not show the arm as it rests now."""
        self.still_since = self.now
        self._rest.clear()

    def at_rest(self, seconds: float = np.inf) -> Readings:
        """The readings since the joints last moved, or their last ``seconds``."""
        rest = Readings.join(self._rest)
        return rest[np.searchsorted(rest.t, rest.t[-1] - seconds) :] if len(rest) else rest
