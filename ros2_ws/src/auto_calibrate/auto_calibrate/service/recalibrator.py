"""The recalibration service: one run at a time, on request or by itself."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from auto_calibrate.acceptance import Refusal, accept_change, refused, require_unlatched
from auto_calibrate.routine import CombinedHooks, Progress, RunHooks, RunResult, Settings
from auto_calibrate.service.goal import Goal, Listener
from auto_calibrate.service.modes import ModeRunner
from auto_calibrate.service.monitor import Monitor
from auto_calibrate.service.mounted_tool import MountedTool
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.permit import Permit
from auto_calibrate.service.schedule import Schedule
from auto_calibrate.service.shared_cell import GiveWay, SharedCell
from auto_calibrate.service.status import Status, summary
from auto_calibrate.service.tools import Toolbox
from auto_calibrate.store import Store, StoreBusy, describe_mass
from ft_payload_estimator import Finding, PayloadError, Samples


class _OwnTare(RunHooks):
    """Is a run between its tare and the samples that follow it?"""

    under_way = False

    def taring(self) -> None:
        self.under_way = True

    def sampled(self, samples: Samples) -> None:
        self.under_way = False

    def progress(self, progress: Progress) -> None:
        if progress.phase == "moving":  # a sweep's samples come only at its end
            self.under_way = False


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
        self._monitor = Monitor(options, permit is not None)
        self._own_tare = _OwnTare()
        self._lock = threading.Lock()
        self._goal: Goal | None = None
        self._last_run, self._last_failed, self._not_released = "", False, ""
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
        self._not_released = ""
        self.listener.changed()
        return f"Cleared the latch of {latch}." if latch else "The cell was not latched."

    def accept_change(self) -> str:
        """Activate the result that waits for an operator. Raises InputError or OSError."""
        self._require_no_run()
        tool = self._mounted_tool.state().tool
        calibration = accept_change(self._store, tool)
        self._last_failed = False
        self.listener.changed()
        return f"The tool {tool!r} now has {describe_mass(calibration)} kg."

    def select_tool(self, tool: str) -> None:
        """``tool`` is mounted now. A run with another one stops."""
        with self._lock:
            if tool and tool == self._mounted_tool.state().tool:
                return
            if self._goal:
                self._goal.cancel(f"The tool was changed to {tool!r}.")
            self._mounted_tool.select(tool)
        self.listener.changed()

    def sensor_zeroed(self) -> None:
        """Someone has tared the sensor. That ends every bias, and a run that did not ask for it."""
        with self._lock:
            if self._own_tare.under_way:
                return
            if self._goal and self._goal.request.mode != "return":
                self._goal.cancel("Someone zeroed the sensor.")
            self._mounted_tool.zeroed()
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
            cell_down=self._monitor.liveness.problem,
            doubt=self._monitor.doubt(state.calibration),
            not_released=self._not_released,
            paused=self._schedule.paused,
            no_permit=self._permit.missing() if self._permit else "",
            offset=self._monitor.drift.offset,
            drifted=self._monitor.drift.drifted,
            last_run=self._last_run,
            last_failed=self._last_failed,
        )

    def step(self) -> None:
        """Do the goal that waits. Without one, monitor the cell and see whether a run is due."""
        self._mounted_tool.save()
        self.look()
        if self._goal is None:
            self._start_if_due()
        if (goal := self._goal) is None:
            return
        self.listener.changed()
        goal.result = self._perform(goal)
        self._last_run, self._last_failed = (
            summary(goal.result),
            bool(goal.result.outcome.exit_code),
        )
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

    def _permitted(self) -> bool:
        return self._permit is not None and not self._permit.missing()

    def look(self) -> None:
        """Take in what the cell has sent. Only the thread of `step` may call this."""
        state = self._mounted_tool.state()
        settings = Settings() if state.problem else self._toolbox.find(state.tool).settings
        self._monitor.update(self._shared.cell, settings, state.calibration, self._permitted())
        change, valid = (
            self._monitor.setup_change,
            state.calibration and state.calibration.bias_valid,
        )
        if valid and change and change.code == "preset_changed":
            self._mounted_tool.zeroed()  # a robot zeroes its sensor when its payload is set

    def _start_if_due(self) -> None:
        state, monitor = self._mounted_tool.state(), self._monitor
        if (
            not (self._permitted() and state.calibration)
            or state.change
            or monitor.liveness.problem
        ):
            return
        need = "the reading at rest has drifted" if monitor.drift.drifted else ""
        if self._options.drift_watch and not state.calibration.bias_valid:
            need = "the bias is invalid"
        with self._lock:
            due = self._schedule.due(self._now(), need)
            if due and not (self._goal or self._shared.other_goal() or any(self._store.state())):
                self._goal = Goal(Request(due[0]), due[1])

    def _perform(self, goal: Goal) -> RunResult:
        shared, permits = self._shared, [self._permit] if self._permit else []
        give_way, starting = GiveWay(shared, self._now), partial(self.listener.starting, goal)
        hooks = CombinedHooks(goal, self._own_tare, self.listener, give_way, *permits)
        runner = ModeRunner(
            shared, self._store, self._options, goal.request, hooks, starting, self._report
        )
        try:
            result = runner.perform(self._toolbox.find(self._admit(goal.request)))
        except (PayloadError, OSError) as error:
            result = refused(error)
        finally:
            self._own_tare.under_way = False
            not_released = self._release()
        goal.mode = runner.mode or goal.mode
        self._schedule.ended(self._now(), goal.request.mode, result.outcome, runner.moved)
        self._monitor.ran(shared.cell.clock.now(), result, runner.findings)
        self.look()
        return replace(result, findings=(*result.findings, *not_released))

    def _release(self) -> list[Finding]:
        self.listener.changed()  # a force controller must get the new calibration first
        try:
            self._shared.release()
        except PayloadError as error:
            self._not_released = str(error)
            self._schedule.paused = "the cell did not get its controllers back"
            return [Finding("controller_not_restored", error.problem, error.advice)]
        return []

    def _admit(self, request: Request) -> str:
        """The mounted tool, if a run may start. Raises Refusal."""
        require_unlatched(self._store, self._store.latch())
        state = self._mounted_tool.state()
        if not (tool := state.tool) and state.problem:
            raise Refusal(state.problem.code, state.problem.message, state.problem.advice)
        if request.tool not in ("", tool):
            message = f"The goal is for the tool {request.tool!r}, but {tool!r} is selected."
            raise Refusal("wrong_tool", message, "Select the tool on the topic mounted_tool first.")
        if not self._mounted_tool.save():
            message = f"The selection of {tool!r}, or a tare, could not be stored."
            raise Refusal("busy", message, "Wait for the run in progress, or free some disk space.")
        if self._permit:
            self._permit.new_run()
            if missing := self._permit.missing():
                raise Refusal("no_permit", missing, "Publish true on permit_topic, over and over.")
        if other := self._shared.other_goal():
            message = f"Another goal is active on {other}."
            raise Refusal("arm_busy", message, "Wait until the arm has finished its work.")
        return tool
