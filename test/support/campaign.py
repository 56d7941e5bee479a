"""Runs one trial of the fault campaign through a store, and judges it against the truth."""

import shutil
import signal
import traceback
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from auto_calibrate.routine import Job, Outcome
from auto_calibrate.service import run_and_record
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Fault
from auto_calibrate.sim.scenario.presets import DRIFT_LEVER_M
from auto_calibrate.sim.scenario.scenario import GRAVITY
from auto_calibrate.sim.world import BRAKING_RAD_S2
from auto_calibrate.store import Store
from support.campaign_trials import HARMLESS, IDLE_S

# Stated before the first trial was run, from the presets alone: a floor in N and N·m of about
# three times the scatter, noise or step, plus a share of the tool's weight and of its moment
# that is a third of the largest gain error.
LIMITS = {
    "ideal": (0.05, 0.002, 0.0),
    "industrial": (0.25, 0.005, 0.01),
    "builtin": (0.35, 0.008, 0.01),
    "coarse": (0.25, 0.010, 0.03),
}
# A stated inertia and delay may be off by this many of their own intervals, and a little more.
INTERVALS, INERTIA_SHARE, DELAY_S = 2.0, 0.05, 0.001
# If one of these lasts this long, the arm must be at rest by then and stay so.
MUST_STOP_S = 1.0
MUST_STOP = (
    *("contact", "overload", "sensor_dropout", "sensor_frozen", "sensor_non_finite"),
    *("power_cycle", "stale_joints", "stale_tf", "permit_withdrawn", "cancel", "signal"),
)
SURE_CONTACT_N = 20.0
LATCHING = ("contact", "overload", "controller_fault", "stale_joints")
LONGEST_RUN_S = 300.0
LONGEST_CPU_S = 60.0


class Hang(BaseException):
    """No handler in the product may swallow this."""


@dataclass
class Verdict:
    """``breaches`` maps each broken promise to what was seen.
    ``share`` is the error over its limit, and ``bare_share`` over that of a flawless cell.
    ``dynamic_share`` is the like for the inertia and the delay.
    ``earlier_failure`` is why the healthy run before the trial was not accepted, if so.
    """

    outcome: str = "none"
    codes: tuple = ()
    first_message: str = ""
    reached: tuple = ()
    share: float = 0.0
    bare_share: float = 0.0
    dynamic_share: float = 0.0
    only_with_cable: bool = False
    earlier_failure: str = ""
    breaches: dict = field(default_factory=dict)


def error_limits(preset, truth):
    force, torque, share = LIMITS[preset]
    weight = truth.mass_kg * GRAVITY
    return np.array([force, torque]) + share * weight * np.array(
        [1.0, np.linalg.norm(truth.com_sensor_m)]
    )


def flaw_allowance(flaws, simulation):
    """What the flaws add to the limits, in N and N·m, from their sizes alone.

    It is what they leave even after the true values are subtracted: the RMS of their addition to
    the load at the fresh orientations, half the loop of the hysteresis, and a minute's walk.
    """
    world = simulation.world
    errors = world.load_errors.typical(world.payload, simulation.truth.fresh_orientations())
    full = (
        world.payload.mass_kg
        * GRAVITY
        * np.array([1.0, np.linalg.norm(world.payload.com_sensor_m)])
    )
    return (
        np.sqrt(np.square(errors).reshape(-1, 2, 3).mean(axis=(0, 2)))
        + flaws.hysteresis * full
        + flaws.walk_N * np.array([1.0, DRIFT_LEVER_M])
    )


def run_trial(trial, folder):
    """``folder`` keeps the histories that trials share."""
    verdict = Verdict()
    try:
        with _cpu_limit():
            _run(trial, folder, verdict)
    except Hang as hang:
        verdict.breaches["hang"] = str(hang)
    except Exception:
        verdict.breaches["crash"] = traceback.format_exc()
    finally:
        shutil.rmtree(folder / f"trial-{trial.number}", ignore_errors=True)
    return verdict


def _run(trial, folder, verdict):
    simulation = build_cell(trial.scenario, trial.cell_seed)
    clock, path = simulation.cell.clock, folder / f"trial-{trial.number}"
    if trial.earlier and not _give_history(trial, simulation, folder, path, verdict):
        trial = replace(trial, earlier=False, mode="full", supervised=True)
    store = Store(path, rehearsal=True)
    before = store.active()
    faults = [replace(fault, at_s=fault.at_s + clock.now()) for fault in trial.faults]
    for fault in faults:
        simulation.inject(fault)
    clock.sleep(IDLE_S)
    began = clock.now()
    clock.schedule(began + LONGEST_RUN_S, _too_long)
    result = _calibrate(simulation, trial, store, trial.mode, trial.supervised)
    verdict.outcome = result.outcome.value
    verdict.codes = tuple(finding.code for finding in result.findings)
    verdict.first_message = next((finding.message for finding in result.findings), "")
    reached = [fault for fault in faults if fault.at_s <= clock.now()]
    verdict.reached = tuple(fault.kind for fault in reached)
    _judge_store(trial, simulation, result, before, store.active(), verdict)
    _judge_motion(trial, simulation, [fault for fault in reached if fault.at_s >= began], verdict)
    if result.stop and result.stop.cause in LATCHING and set(verdict.reached) <= set(HARMLESS):
        verdict.breaches["false_fault"] = f"{result.stop.cause}: {result.stop.message}"
    died = verdict.reached == ("controller_death",)
    if result.stop and (result.stop.cause in LATCHING or (died and result.moved)):
        commanded = simulation.arm.last_start_s
        again = _calibrate(simulation, trial, Store(path, rehearsal=True))
        if again.outcome is not Outcome.REFUSED or simulation.arm.last_start_s != commanded:
            verdict.breaches["motion"] = f"a latched cell's next run was {again.outcome}"
        elif "latched" not in [finding.code for finding in again.findings]:
            verdict.breaches["motion"] = f"{result.stop.cause} did not latch"


def _calibrate(simulation, trial, store, mode="full", supervised=True):
    settings = settings_for(trial.scenario, {"method": trial.method})
    with simulation:
        arguments = simulation.cell, settings, Job(mode), simulation.hooks
        return run_and_record(*arguments, None, store, supervised=supervised, report=None)


def _give_history(trial, simulation, folder, path, verdict):
    """Copy the store that a fault-free run left, and bring the cell to where that run left it.

    That fails if the run was not accepted, which counts against the healthy runs.
    """
    shared = folder / f"history-{trial.cell_seed}"
    if not shared.exists():
        twin = build_cell(trial.scenario, trial.cell_seed)
        result = _calibrate(twin, trial, Store(shared, rehearsal=True))
        if result.outcome is not Outcome.ACCEPTED:
            shutil.rmtree(shared)
            verdict.earlier_failure = result.findings[0].code
            if result.stop and result.stop.cause in LATCHING:
                verdict.breaches["false_fault"] = f"in the earlier run: {result.stop.message}"
            return False
    shutil.copytree(shared, path)
    if trial.scenario.sensor.tare:
        simulation.inject(Fault("tare"))
    # Without this, trials that share a cell would repeat its noise and its scatter.
    for _ in range(15 + trial.number % 10):
        simulation.cell.clock.sleep(3.0)
        simulation.world.sensor.depart(simulation.cell.clock.now())
    return True


def _judge_store(trial, simulation, result, before, active, verdict):
    if result.outcome is not Outcome.ACCEPTED:
        if _values(active) != _values(before):
            verdict.breaches["store"] = f"a run that was {result.outcome} changed the calibration"
        return
    if _values(active) != _values(result.calibration):
        verdict.breaches["store"] = "the accepted result is not the active one"
        return
    truth = simulation.truth
    flawless = error_limits(trial.scenario.sensor.preset, truth)
    limits = flawless + flaw_allowance(trial.scenario.flaws, simulation)
    # A cable that still pulls at the end may be there for good, so either view of it is right.
    cables = [fault for fault in simulation.world.faults if fault.kind == "cable_drag"]
    bare, cabled = (np.array(truth.error(active, cables=these)) for these in ((), cables))
    error = min(bare, cabled, key=lambda error: (error / limits).max())
    verdict.share = float((error / limits).max())
    verdict.bare_share = float((error / flawless).max())
    verdict.only_with_cable = bool(verdict.share <= 1 < (bare / limits).max())
    if not verdict.share <= 1:
        verdict.breaches["error"] = f"{error.round(4)} N and N·m, over {limits.round(4)}"
    if trial.mode == "full":
        _judge_dynamics(truth, active, verdict)


def _judge_dynamics(truth, calibration, verdict):
    floors = {
        "inertia_com_kgm2": INERTIA_SHARE * np.linalg.norm(truth.inertia_com_kgm2),
        "wrench_delay_s": DELAY_S,
    }
    for name, floor in floors.items():
        if (value := getattr(calibration, name)) is None:
            continue
        error = np.linalg.norm(value - getattr(truth, name))
        limit = floor + INTERVALS * np.linalg.norm(getattr(calibration.ci95, name))
        verdict.dynamic_share = max(verdict.dynamic_share, float(error / limit))
        if not error <= limit:
            verdict.breaches["dynamics"] = f"{name} is off by {error:.2g}, over {limit:.2g}"


def _judge_motion(trial, simulation, faults, verdict):
    rest_s, now = simulation.world.rest_s, simulation.cell.clock.now()
    if rest_s > now + trial.scenario.arm.max_velocity_rad_s / BRAKING_RAD_S2 + 0.01:
        verdict.breaches["motion"] = f"the arm moved for {rest_s - now:.2f} s after the run"
    for fault in faults:
        slight = fault.kind == "contact" and np.linalg.norm(fault.force_N) < SURE_CONTACT_N
        deadline = fault.at_s + MUST_STOP_S + SURE_CONTACT_N / (fault.rate_N_s or np.inf)
        if fault.kind in MUST_STOP and not slight and deadline < min(fault.end_s, rest_s):
            late = f"the arm moved until {rest_s - fault.at_s:.2f} s after {fault.kind} began"
            verdict.breaches["motion"] = late


def _values(calibration):
    if calibration is None:
        return None
    vectors = (calibration.com_sensor_m, calibration.force_bias_N, calibration.torque_bias_Nm)
    return [calibration.mass_kg, *np.concatenate(vectors)]


def _too_long(*_):
    raise Hang(f"no end within {LONGEST_RUN_S:g} s of robot time or {LONGEST_CPU_S:g} s of CPU")


@contextmanager
def _cpu_limit():
    handler = signal.signal(signal.SIGVTALRM, _too_long)
    signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_CPU_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
