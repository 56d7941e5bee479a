"""The recalibration service on the embedded cell, with a permit's heartbeat on its clock."""

from auto_calibrate.poses import load_pose_set
from auto_calibrate.routine import Job, RunHooks
from auto_calibrate.service import (
    Goal,
    Listener,
    Permit,
    Recalibrator,
    Request,
    ServiceOptions,
    Tool,
    Toolbox,
    run_and_record,
)
from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import ArmSpec, Fault, Scenario, SensorSpec
from auto_calibrate.store import Store

BEAT_S = 0.2


class Ended(Listener):
    def __init__(self):
        self.goals, self.starts = [], []

    def starting(self, goal, mode, why):
        self.starts.append((mode, goal.reason, why))

    def ended(self, goal):
        self.goals.append(goal)


class Site:
    """A cell with its store. It is also the service's `SharedCell`.

    Attributes:
        granted: What the permit's heartbeat says; None for silence.
        other: The controller on which someone else's goal is active.
    """

    def __init__(self, folder, preset="ideal", tare=False, seed=0, sensor=None, arm=None):
        sensor = sensor or SensorSpec(preset, tare=tare)
        self.sim = build_cell(Scenario(sensor=sensor, arm=arm or ArmSpec()), seed)
        self.cell, self.clock = self.sim.cell, self.sim.world.clock
        self.store = Store(folder, rehearsal=True)
        self.history = self.store.history()
        self.tool = Tool(pose_set=load_pose_set("quick"))
        self.granted, self.other, self.prepared = True, "", None
        self.released = []
        self.permit = Permit(1.0, self.clock.now)
        self._beat()

    def prepare(self, tool):
        self.prepared = tool
        return RunHooks()

    def release(self):
        self.released.append(self.service.status().calibration)

    def other_goal(self):
        return self.other

    def run(self, mode="full", output=None, hooks=None, settings=None, report=None, **keywords):
        """One run, as a one-shot launch makes it."""
        job = Job(mode, self.tool.pose_set if mode == "full" else None)
        settings, hooks = settings or self.tool.settings, hooks or RunHooks()
        return run_and_record(
            self.cell, settings, job, hooks, output, self.store, report=report, **keywords
        )

    def start(self, toolbox=None, permit=True, reports=False, **options):
        """Start the service, or start it again."""
        self.service = Recalibrator(
            self,
            Store(self.store.path, rehearsal=True),
            toolbox or Toolbox(self.tool),
            ServiceOptions(**options),
            self.permit if permit else None,
            self.clock.now,
            reports,
        )
        self.service.listener = self.ended = Ended()
        return self.service

    def ask(self, mode="auto", **request):
        """Send a goal, and return it when it has ended."""
        goal = Goal(Request(mode, **request))
        assert self.service.submit(goal)
        self.service.step()
        return goal

    def idle(self, seconds):
        """Leave the service alone, and return the goals that it set itself."""
        end, before = self.clock.now() + seconds, len(self.ended.goals)
        while self.clock.now() < end:
            self.service.step()
            self.clock.sleep(0.25)
        return self.ended.goals[before:]

    def fault(self, kind, after_s=0.0, **values):
        self.sim.inject(Fault(kind, self.clock.now() + after_s, **values))

    def shift_bias(self, force_N):
        """Step the sensor's zero along z."""
        self.fault("power_cycle", duration_s=0.01, force_N=(0.0, 0.0, force_N))
        self.clock.sleep(0.1)

    def later(self, seconds, action):
        self.clock.schedule(self.clock.now() + seconds, action)

    def error_N(self, tool="default"):
        """What the active calibration leaves at fresh orientations."""
        return self.sim.truth.error(self.store.active(tool))[0]

    @property
    def last_move_s(self):
        return self.sim.arm.last_start_s

    def _beat(self):
        if self.granted is not None:
            self.permit.beat(self.granted)
        self.later(BEAT_S, self._beat)
