"""The recalibration service: one run at a time, on request or by itself."""

import threading
import time
from collections.abc import Callable

from auto_calibrate.acceptance import Refusal, accept_change, refused, require_unlatched
from auto_calibrate.routine import CombinedHooks, Outcome, RunHooks, RunResult, Stop
from auto_calibrate.service.drift import DriftMonitor
from auto_calibrate.service.modes import ModeRunner
from auto_calibrate.service.mounted_tool import MountedTool
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.permit import Permit
from auto_calibrate.service.schedule import Schedule
from auto_calibrate.service.shared_cell import GiveWay, SharedCell
from auto_calibrate.service.status import Status, summary
from auto_calibrate.service.tools import Toolbox
from auto_calibrate.store import Store, StoreBusy
from ft_payload_estimator import PayloadError


class Goal(RunHooks):
    """A request on its way. Override `progress` and `ended` to follow it.

    Attributes:
        mode: The mode in which it ran, once it has ended.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.mode = request.mode
        self.result: RunResult | None = None
        self._stop: Stop | None = None

    def cancel(self, why: str = "The goal was cancelled.") -> None:
        """Stop the arm at the next tick."""
        self._stop = self._stop or Stop("cancelled", why)

    def interrupt(self) -> Stop | None:
        return self._stop

    def ended(self, result: RunResult) -> None:
        """The arm is at rest, the store is written, and the service can take another goal."""


class Listener(RunHooks):
    """Sees every run, and may stop it."""

    def changed(self) -> None:
        """The `Status` is different, and others should know at once."""

    def taring(self) -> None:
        """The store has marked the bias invalid. Controllers must hear that before it steps."""
        self.changed()

    def ended(self, goal: Goal) -> None:
        """A run is over, whoever started it."""


class Recalibrator:
    """One thread calls `step` over and over. Any other may call the rest."""

    def __init__(
        self,
        shared: SharedCell,
        store: Store,
        toolbox: Toolbox,
        options: ServiceOptions,
        permit: Permit | None,
        now: Callable[[], float] = time.monotonic,
        reports: bool = True,
    ) -> None:
        options.require_permit(permit is not None)
        self._shared, self._store, self._toolbox, self._options = shared, store, toolbox, options
        self._permit, self._now = permit, now
        self._mounted_tool = MountedTool(store, toolbox, options.tool)
        self._schedule = Schedule(options, now())
        self._drift = DriftMonitor(options.drift_force_N, options.drift_torque_Nm)
        self._compared = self._mounted_tool.state()
        self._lock = threading.Lock()
        self._goal: Goal | None = None
        self._last_run, self._last_failed = "", False
        self._due_reports: list[Callable[[], None]] = []
        self._report = self._due_reports.append if reports else None
        self.listener = Listener()

    def submit(self, goal: Goal) -> bool:
        with self._lock:
            if self._goal is not None:
                return False
            self._goal = goal
        return True

    def stop(self) -> str:
        """Stop the run, if there is one, and start none unasked until `acknowledge`."""
        with self._lock:
            self._schedule.paused = "someone called stop"
            if goal := self._goal:
                goal.cancel("Someone called stop.")
        stopping = "The run is stopping. " if goal else ""
        return f"{stopping}The service starts no run by itself until acknowledged."

    def acknowledge(self) -> str:
        """Clear the latch and end a pause. Raises InputError during a run, or OSError."""
        self._require_no_run()
        latch = self._store.acknowledge()
        self._schedule.resume()
        self.listener.changed()
        return f"Cleared the latch of {latch}." if latch else "The cell was not latched."

    def accept_change(self) -> str:
        """Activate the result that waits for an operator. Raises InputError or OSError."""
        self._require_no_run()
        tool = self._mounted_tool.state().tool
        calibration = accept_change(self._store, tool)
        self._last_failed = False
        self.listener.changed()
        return f"The tool {tool!r} now has {calibration.total_mass_kg:.3f} kg."

    def select_tool(self, tool: str) -> None:
        """``tool`` is mounted now. A run with another one stops."""
        with self._lock:
            if tool == self._mounted_tool.state().tool:
                return
            if self._goal:
                self._goal.cancel(f"The tool was changed to {tool!r}.")
            self._mounted_tool.select(tool)
        self.listener.changed()

    def status(self) -> Status:
        state, (locked, latch) = self._mounted_tool.state(), self._store.state()
        return Status(
            tool=state.tool,
            busy=locked or self._goal is not None,
            latch=latch,
            calibration=state.calibration,
            change=state.change,
            problem=state.problem,
            paused=self._schedule.paused,
            no_permit=self._permit.missing() if self._permit else "",
            offset=self._drift.offset,
            drifted=self._drift.drifted,
            last_run=self._last_run,
            last_failed=self._last_failed,
        )

    def step(self) -> None:
        """Do the goal that waits. Without one, monitor the cell and see whether a run is due."""
        self._mounted_tool.save()
        if self._goal is None:
            self._monitor()
        if (goal := self._goal) is None:
            return
        self.listener.changed()
        goal.result, moved = self._perform(goal)
        outcome = goal.result.outcome
        self._schedule.ended(self._now(), goal.request.mode, outcome, moved)
        if outcome is not Outcome.REFUSED:
            self._drift.reset()
        self._last_run, self._last_failed = summary(goal.result), bool(outcome.exit_code)
        self._goal = None
        self.listener.changed()
        self.listener.ended(goal)
        goal.ended(goal.result)
        while self._due_reports:  # only now, since the cell waits for ``idle`` to go back to work
            self._due_reports.pop(0)()

    def _require_no_run(self) -> None:
        """Waiting for the store's lock would hold up a stop that comes from the same thread."""
        if self._goal is not None:
            raise StoreBusy("a run is in progress", advice="Wait until it has ended.")

    def _monitor(self) -> None:
        state, options = self._mounted_tool.state(), self._options
        if state is not self._compared:
            self._compared = state
            self._drift.reset()
        permitted = self._permit is not None and not self._permit.missing()
        valid = state.calibration is not None and state.calibration.bias_valid
        # While a permit is false, the tool may well be holding or touching something.
        free = options.drift_watch and (permitted or self._permit is None)
        self._drift.update(self._shared.cell, state.calibration if free and valid else None)
        if not permitted or state.calibration is None or state.change:
            return
        needed = options.drift_watch and (self._drift.drifted or not valid)
        with self._lock:
            mode = self._schedule.mode(self._now(), needed)
            if mode and not (self._goal or self._shared.other_goal() or any(self._store.state())):
                self._goal = Goal(Request(mode))

    def _perform(self, goal: Goal) -> tuple[RunResult, bool]:
        permits = [self._permit] if self._permit else []
        hooks = CombinedHooks(goal, self.listener, GiveWay(self._shared, self._now), *permits)
        runner = ModeRunner(
            self._shared, self._store, self._options, goal.request, hooks, self._report
        )
        try:
            result = runner.perform(self._toolbox.find(self._admit(goal.request)))
        except (PayloadError, OSError) as error:
            result = refused(error)
        goal.mode = runner.mode or goal.mode
        return result, runner.moved

    def _admit(self, request: Request) -> str:
        """The mounted tool, if a run may start. Raises Refusal."""
        require_unlatched(self._store, self._store.latch())
        tool = self._mounted_tool.state().tool
        if request.tool not in ("", tool):
            message = f"The goal is for the tool {request.tool!r}, but {tool!r} is selected."
            raise Refusal("wrong_tool", message, "Select the tool on the topic mounted_tool first.")
        if not self._mounted_tool.save():
            message = f"The selection of {tool!r} could not be stored."
            raise Refusal("busy", message, "Wait for the run in progress, or free some disk space.")
        if self._permit:
            self._permit.new_run()
            if missing := self._permit.missing():
                raise Refusal("no_permit", missing, "Publish true on permit_topic, over and over.")
        if other := self._shared.other_goal():
            message = f"Another goal is active on {other}."
            raise Refusal("arm_busy", message, "Wait until the arm has finished its work.")
        return tool
