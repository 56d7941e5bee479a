"""One run, from the first check to the fit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from auto_calibrate.planner import SweepTour, Tour, plan_sweep, plan_tour
from auto_calibrate.routine.clearance import Clearance
from auto_calibrate.routine.forecast import forecast, with_expected_tool
from auto_calibrate.routine.guard import ContactModel, GuardedLoop
from auto_calibrate.routine.job import Job, Phase, Progress, RunHooks
from auto_calibrate.routine.measuring import (
    await_new_bias,
    learn_noise,
    opening,
    sample,
    tare,
    tared_away,
)
from auto_calibrate.routine.motion import PRESS_PLAY, await_play, follow, is_paused
from auto_calibrate.routine.planned import Planned
from auto_calibrate.routine.protocols import Cell
from auto_calibrate.routine.recording import Recording, require_rates
from auto_calibrate.routine.replayed import Replayed
from auto_calibrate.routine.result import Outcome, RunResult
from auto_calibrate.routine.route import Leg, Route
from auto_calibrate.routine.settings import Settings
from auto_calibrate.routine.stops import ADVICE, RunError, Stop, Stopped, finding_for
from auto_calibrate.routine.sweeping import fit_sweep, for_method
from auto_calibrate.routine.trajectory import joint_distance
from ft_payload_estimator import Calibration, Finding, PayloadError, Samples
from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.fitting import fit
from ft_payload_estimator.signals import NoiseFloor, SettlingTrace

# Both give the legs of a run. `preview` checks them all against the scene, and `next_leg` checks
# one again. After a pose that was not measured, `skip` says whether the run can do without it; if
# not, only the way back is left. Each may raise RunError.
Itinerary = Planned | Replayed
# Before the first move these mean that a check failed, rather than that something happened.
NOT_READY = {cause for cause in ADVICE if cause.startswith(("sensor_", "stale_", "paused"))}


def run(
    cell: Cell, settings: Settings, job: Job | None = None, hooks: RunHooks | None = None
) -> RunResult:
    """Do one job on a cell. Whatever the cell does, this returns, with the arm at rest."""
    job = job or Job()
    try:
        options = replace(settings.fit, gravity_base=tuple(cell.gravity_base.tolist()))
        options = cell.fit_options(options)
        tour = with_expected_tool(settings.tour, options, job.previous)
        settings = for_method(replace(settings, fit=options, tour=tour), job)
    except PayloadError as error:
        return RunResult(Outcome.REFUSED, (finding_for(error),))
    this = _Run(cell, settings, job, hooks or RunHooks())
    try:
        return this.result(this.perform())
    except Stopped as stopped:
        if not this.moved and stopped.stop.cause in NOT_READY:
            return this.result(Outcome.REFUSED, stopped.stop.finding())
        return this.result(Outcome.STOPPED, stopped.stop.finding(), stopped.stop)
    except (PayloadError, OSError) as error:
        refused = not this.moved and not this.tared
        return this.result(Outcome.REFUSED if refused else Outcome.FAILED, finding_for(error))


class _Run:
    """The steps of a run, and what they have gathered so far."""

    def __init__(self, cell: Cell, settings: Settings, job: Job, hooks: RunHooks) -> None:
        self.cell, self.settings, self.job, self.hooks = cell, settings, job, hooks
        self.sweeps = settings.tour.method == "sweep"
        static = replace(settings.fit, model="auto") if self.sweeps else settings.fit
        contact_model = ContactModel(
            settings.guard, static, job.previous, retreating=job.mode == "return", arm=cell.arm
        )
        self.loop = GuardedLoop(cell, settings.guard, contact_model, hooks)
        self.clearance = Clearance(cell.arm, settings.run.clearance_m)
        self.tell_paused = partial(self.report, "paused")
        self.warnings: list[Finding] = []
        self.begun: list[Leg] = []
        self.short_rad = 0.0  # how far the arm ended from the last leg's goal
        self.itinerary: Itinerary | None = None
        self.opening: Samples | None = None
        self.poses: list[Samples] = []
        self.recording: Recording | None = None
        self.log: Samples | None = None  # of a sweep
        self.traces: list[SettlingTrace] = []
        self.checks: dict[str, object] = {}
        self.route: Route | None = None
        self.calibration: Calibration | None = None
        self.moved = self.tared = False

    def perform(self) -> Outcome:
        self.report("checking")
        if self.job.mode != "bias" and is_paused(self.loop):
            self.await_first_play()
        began = self.loop.now
        noise = learn_noise(self.loop, self.settings)
        self.opening = opening(self.loop, began)
        self.checks |= {
            "wrench_rate_hz": round(noise.rate_hz, 1),
            "force_noise_N": float(noise.spread[0]),
            "torque_noise_Nm": float(noise.spread[3]),
        }
        if self.job.mode == "bias":
            if self.job.dry_run:
                return Outcome.READY
            self.require_measurement(noise, "this pose")
            return Outcome.MEASURED
        if self.sweeps:
            require_rates(self.loop)
        self.itinerary = self.prepare()
        route = self.itinerary.preview()
        if self.job.mode != "return":
            self.checks |= forecast(self.loop, route, noise, self.settings, self.job)
        self.hooks.planned(route)
        self.loop.account("computing")
        if self.job.dry_run:
            self.route = route
            return Outcome.READY
        try:
            self.travel(self.itinerary, noise)
        finally:
            with suppress(PayloadError, OSError):  # what has ended the run matters more
                self.keep_log()
        if self.job.mode == "full":
            self.calibrate()
        return Outcome.RETURNED if self.job.mode == "return" else Outcome.MEASURED

    def await_first_play(self) -> None:
        """A UR zeroes its sensor when its program starts, so the baseline must come after."""
        if self.job.dry_run:
            self.warnings.append(Finding("paused", PRESS_PLAY, "A run will wait for that."))
            return
        self.loop.contact_model.rebase(np.inf)
        await_play(self.loop, self.settings, self.tell_paused)
        await_new_bias(self.loop)

    def prepare(self) -> Itinerary:
        arm, job, start = self.cell.arm, self.job, self.loop.joints.copy()
        settings, back = self.settings, job.mode == "return"
        if job.route is not None:
            return Replayed(arm, start, job.route, self.clearance, settings.run, back=back)
        if back:
            advice = "Jog the arm back to where the run began."
            raise RunError(Finding("off_route", "No route is known to go back along.", advice))
        where = arm.chain, start, self.cell.gravity_base

        def tour(is_free: Callable[[Floats], Bools]) -> Tour | SweepTour:
            if self.sweeps:
                return plan_sweep(settings.tour, *where, is_free, arm.limits)
            return plan_tour(
                settings.tour,
                job.pose_set,
                *where,
                is_free,
                arm.travel_time,
                quick=job.mode == "check",
                fit_options=settings.fit,
            )

        planned = Planned(arm, start, job.pose_set, tour, self.clearance, settings.run)
        self.checks["expected_accuracy"] = planned.tour.expected
        return planned

    def travel(self, itinerary: Itinerary, noise: NoiseFloor) -> None:
        failure, legs = None, self.begun
        while leg := itinerary.next_leg():
            legs.append(leg)
            self.move(leg)
            if leg.role == "transit":
                continue
            settled = self.measure(noise, leg.label, leg.role == "validation")
            self.keep_log()
            if settled:
                itinerary.measured(Samples.join(self.poses))
            else:
                why, legs[-1] = _never_settled(leg.label), replace(leg, role="transit")
                failure = None if itinerary.skip(why) else why
        self.begun = []
        if failure:
            raise RunError(failure)
        # Without a last look, a part lost or a tare on the way back would go unnoticed.
        last_role = next((leg.role for leg in reversed(legs) if leg.trajectory.moves), "")
        if last_role == "transit" and self.job.mode != "return":
            self.require_measurement(noise, "the start")
        self.route = self.job.route or Route(self.cell.arm.chain.joint_names, tuple(legs))

    def move(self, leg: Leg) -> None:
        loop, chain, trajectory = self.loop, self.cell.arm.chain, leg.trajectory
        tolerance_rad = self.settings.run.joint_tolerance_rad
        loop.account("computing")
        if not trajectory.moves:
            return
        self.report("returning" if leg.role == "transit" else "moving", leg.label)
        asked = loop.now
        while not self.hooks.may_move(leg.label):
            loop.tick("waiting")
        await_play(loop, self.settings, self.tell_paused)
        if loop.now > asked or self.short_rad > tolerance_rad:  # the scene or the path is another
            self.clearance.require_free(trajectory.starting_at(loop.joints, chain), leg.label)
        loop.tick("moving")  # the guard's word must be fresh, however long planning took
        away = joint_distance(chain, loop.joints, trajectory.positions[0])
        if away > self.short_rad + tolerance_rad:
            raise Stopped("controller_fault", f"Something else moved the arm by {away:.3f} rad.")
        self.moved = True
        if leg.role == "sweep":
            self.recording = Recording(loop)
        self.short_rad = follow(loop, trajectory, self.settings, self.tell_paused)

    def measure(self, noise: NoiseFloor, label: str, validation: bool) -> bool:
        self.report("settling", label)
        samples, trace = sample(self.loop, noise, self.settings, label)
        if samples is not None and self.cell.tare and self.job.mode == "full" and not self.tared:
            self.tared, before = True, samples
            tare(self.loop)
            samples, trace = sample(self.loop, noise, self.settings, label)
            taken = tared_away(self.loop, before, noise, self.settings)
            if self.opening is not None:
                self.opening = replace(self.opening, wrench=self.opening.wrench - taken)
        self.traces.append(trace)
        if samples is None:
            return False
        self.loop.contact_model.learn(self.loop.now, samples.wrench, samples.orientation[-1])
        number = len(self.poses) + 1  # as the progress counts them
        pose, role = np.full(len(samples), number), np.full(len(samples), validation)
        self.poses.append(replace(samples, pose=pose, validation=role))
        if not self.sweeps:
            self.hooks.sampled(self.poses[-1])
        return True

    def keep_log(self) -> None:
        if recording := self.recording:
            self.recording = None
            self.log = recording.finish()
            self.hooks.sampled(self.log)
            self.loop.account("computing")

    def require_measurement(self, noise: NoiseFloor, label: str) -> None:
        if not self.measure(noise, label, validation=False):
            raise RunError(_never_settled(label))

    def calibrate(self) -> None:
        self.report("fitting", "the sweep" if self.sweeps else "")
        if self.log is None:
            calibration = fit(Samples.join(self.poses), self.settings.fit)
        else:
            calibration = fit_sweep(self.log, self.poses, self.settings.fit)
        provenance = calibration.provenance | self.cell.provenance
        findings = calibration.findings
        if isinstance(self.itinerary, Planned):
            findings += tuple(self.itinerary.tour.findings(calibration))
        self.calibration = replace(calibration, provenance=provenance, findings=findings)
        self.loop.account("computing")

    def report(self, phase: Phase, text: str = "") -> None:
        done = len(self.poses)
        total = done + (self.itinerary.poses_left() if self.itinerary else 0)
        self.hooks.progress(Progress(phase, done, total, text))

    def result(
        self, outcome: Outcome, finding: Finding | None = None, stop: Stop | None = None
    ) -> RunResult:
        findings = [finding] if finding else []
        findings += self.calibration.findings if self.calibration else ()
        findings += self.itinerary.findings if self.itinerary else ()
        findings += [*self.clearance.findings(), *self.warnings]
        way_back, poses = None, Samples.join(self.poses) if self.poses else None
        if self.moved and self.begun:
            way_back = self.job.route or Route.out_and_back(
                self.cell.arm.chain.joint_names, self.begun
            )
        return RunResult(
            outcome=outcome,
            findings=tuple(findings),
            calibration=self.calibration,
            samples=self.log if self.sweeps else poses,
            fit_options=self.settings.fit,
            stop=stop,
            route=self.route,
            way_back=way_back,
            traces=tuple(self.traces),
            times_s=self.loop.times_s,
            checks=self.checks,
            moved=self.moved,
            tared=self.tared,
            opening=self.opening,
            rests=tuple(self.poses),
        )


def _never_settled(label: str) -> Finding:
    advice = "Look for a swinging cable or a vibrating machine, or raise settle_timeout_s."
    return Finding("never_settled", f"The wrench did not settle at {label}.", advice)
