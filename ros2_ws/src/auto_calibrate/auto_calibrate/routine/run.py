"""One run, from the first check to the fit."""

from dataclasses import replace

import numpy as np

from auto_calibrate.planner import Tour, TourOptions, plan_tour
from auto_calibrate.routine.guard import GuardedLoop
from auto_calibrate.routine.itinerary import Itinerary, Planned, Replayed, require_clear
from auto_calibrate.routine.job import Job, Phase, Progress, RunHooks
from auto_calibrate.routine.measuring import learn_noise, sample, tare
from auto_calibrate.routine.motion import follow
from auto_calibrate.routine.protocols import Cell
from auto_calibrate.routine.result import Outcome, RunResult
from auto_calibrate.routine.route import Leg, Route
from auto_calibrate.routine.settings import Settings
from auto_calibrate.routine.stops import ADVICE, RunError, Stop, Stopped, finding_for
from auto_calibrate.routine.trajectory import distance
from ft_payload_estimator import Calibration, Finding, InputError, PayloadError, Samples
from ft_payload_estimator.fitting import fit
from ft_payload_estimator.signals import NoiseFloor, SettlingTrace

TYPICAL_SETTLING_S = 0.7
# Before the first move these mean that a check failed, rather than that something happened.
NOT_READY = {cause for cause in ADVICE if cause.startswith(("sensor_", "stale_"))}


def run(
    cell: Cell, settings: Settings, job: Job | None = None, hooks: RunHooks | None = None
) -> RunResult:
    """Do one job on a cell. Whatever the cell does, this returns, with the arm at rest."""
    this = _Run(cell, settings, job or Job(), hooks or RunHooks())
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
        self.loop = GuardedLoop(cell, settings.guard, job.previous, hooks)
        self.options = replace(settings.fit, gravity_base=tuple(cell.gravity_base.tolist()))
        self.tour: Tour | None = None
        self.itinerary: Itinerary | None = None
        self.poses: list[Samples] = []
        self.traces: list[SettlingTrace] = []
        self.checks: dict[str, object] = {}
        self.route: Route | None = None
        self.calibration: Calibration | None = None
        self.moved = self.tared = False

    def perform(self) -> Outcome:
        self.report("checking")
        noise = learn_noise(self.loop, self.settings)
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
        self.itinerary = self.prepare()
        route = self.itinerary.preview()
        moving_s = sum(leg.trajectory.duration_s for leg in route.legs)
        resting_s = route.poses * (TYPICAL_SETTLING_S + noise.window_s)
        self.checks["expected_duration_s"] = round(moving_s + resting_s, 1)
        self.hooks.planned(route)
        self.loop.account("computing")
        if self.job.dry_run:
            self.route = route
            return Outcome.READY
        self.travel(self.itinerary, noise)
        if self.job.mode == "full":
            self.calibrate()
        return Outcome.MEASURED

    def prepare(self) -> Itinerary:
        arm, job, start = self.cell.arm, self.job, self.loop.joints.copy()
        if job.route is not None:
            return Replayed(arm, job.route, start, self.settings.run)
        if not arm.is_free(start[None])[0]:
            raise InputError(
                "The arm starts in collision, or beyond a joint limit",
                advice="Jog it clear, or correct the planning scene and the tool's shape.",
            )
        options = self.settings.tour
        if job.previous and options.expected_mass_kg == TourOptions().expected_mass_kg:
            options = replace(options, expected_mass_kg=max(abs(job.previous.mass_kg), 0.01))
        self.tour = tour = plan_tour(
            options,
            job.pose_set,
            arm.chain,
            start,
            self.cell.gravity_base,
            arm.is_free,
            arm.travel_time,
            quick=job.mode == "check",
            fit_options=self.options,
        )
        self.checks["expected_accuracy"] = tour.expected
        return Planned(arm, tour, start, self.settings.run)

    def travel(self, itinerary: Itinerary, noise: NoiseFloor) -> None:
        made: list[Leg] = []
        failure = None
        while leg := itinerary.next_leg():
            self.move(leg)
            if leg.role != "transit":
                if self.measure(noise, leg.label, leg.role == "validation"):
                    itinerary.measured(Samples.join(self.poses))
                else:
                    why, leg = _never_settled(leg.label), replace(leg, role="transit")
                    failure = None if itinerary.skip(why) else why
            made.append(leg)
        if failure:
            raise RunError(failure)
        # Without a last look, a part lost or a tare on the way back would go unnoticed.
        if next((leg.role for leg in reversed(made) if leg.trajectory.moves), "") == "transit":
            self.require_measurement(noise, "the start")
        self.route = Route(self.cell.arm.chain.joint_names, tuple(made))

    def move(self, leg: Leg) -> None:
        loop = self.loop
        loop.account("computing")
        if not leg.trajectory.moves:
            return
        self.report("returning" if leg.role == "transit" else "moving", leg.label)
        if not self.hooks.may_move(leg.label):
            while not self.hooks.may_move(leg.label):
                loop.tick("waiting")
            require_clear(self.cell.arm, leg)  # the scene may have changed meanwhile
        loop.tick("moving")  # the guard's word must be fresh, however long planning took
        away = distance(loop.joints, leg.trajectory.positions[0])
        if away > self.settings.run.joint_tolerance_rad:
            raise Stopped("controller_fault", f"Something else moved the arm by {away:.3f} rad.")
        self.moved = True
        follow(loop, leg.trajectory, self.settings)

    def measure(self, noise: NoiseFloor, label: str, validation: bool) -> bool:
        self.report("settling", label)
        samples, trace = sample(self.loop, noise, self.settings, label)
        if samples is not None and self.cell.tare and self.job.mode == "full" and not self.tared:
            self.tared = True
            tare(self.loop)
            samples, trace = sample(self.loop, noise, self.settings, label)
        self.traces.append(trace)
        if samples is None:
            return False
        number = len(self.poses) + 1  # as the progress counts them
        pose, role = np.full(len(samples), number), np.full(len(samples), validation)
        self.poses.append(replace(samples, pose=pose, validation=role))
        self.hooks.sampled(self.poses[-1])
        return True

    def require_measurement(self, noise: NoiseFloor, label: str) -> None:
        if not self.measure(noise, label, validation=False):
            raise RunError(_never_settled(label))

    def calibrate(self) -> None:
        self.report("fitting")
        calibration = fit(Samples.join(self.poses), self.options)
        provenance = calibration.provenance | self.cell.provenance
        findings = (*calibration.findings, *(self.tour.findings(calibration) if self.tour else ()))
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
        return RunResult(
            outcome=outcome,
            findings=tuple(findings),
            calibration=self.calibration,
            samples=Samples.join(self.poses) if self.poses else None,
            fit_options=self.options,
            stop=stop,
            route=self.route,
            traces=tuple(self.traces),
            times_s=self.loop.times_s,
            checks=self.checks,
            moved=self.moved,
            tared=self.tared,
        )


def _never_settled(label: str) -> Finding:
    advice = "Look for a swinging cable or a vibrating machine, or raise settle_timeout_s."
    return Finding("never_settled", f"The wrench did not settle at {label}.", advice)
