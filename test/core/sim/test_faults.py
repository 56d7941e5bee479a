"""Every kind of fault, through the real routine and a store."""

import numpy as np
import pytest

from auto_calibrate.routine import Job, Outcome
from auto_calibrate.service import run_and_record
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.demo import START_JOINTS
from auto_calibrate.sim.scenario import ArmSpec, Fault, Scenario, SensorSpec
from auto_calibrate.sim.scenario.faults import KINDS
from auto_calibrate.store import Store
from support.campaign import error_limits, run_trial
from support.campaign_trials import IDLE_S, Trial, draw_trial
from support.mistakes import codes

IN_FIRST_MOVE_S = 1.5
# The stop's cause, the seconds within which the arm rests, and whether the cell latches.
STOPS = {
    "contact": ("contact", 0.2, True),
    "overload": ("overload", 0.2, True),
    "sensor_dropout": ("sensor_silent", 0.7, False),
    "sensor_frozen": ("sensor_frozen", 0.7, False),
    "sensor_non_finite": ("sensor_invalid", 0.2, False),
    "power_cycle": ("sensor_silent", 0.7, False),
    "stale_joints": ("stale_joints", 0.7, True),
    "stale_tf": ("stale_orientation", 0.7, False),
    "controller_abort": ("controller_fault", 0.2, True),
    "controller_stall": ("controller_fault", 0.2, True),
    "controller_death": ("stale_joints", 0.2, True),
    "permit_withdrawn": ("permit_withdrawn", 0.2, False),
    "cancel": ("cancelled", 0.2, False),
    "signal": ("signal", 0.2, False),
}
# The outcome and the finding when it happens in the middle of a run.
CHANGES = {
    "tare": (Outcome.STOPPED, "contact"),
    "dropped_part": (Outcome.REJECTED, "payload_changed"),
    "tool_swap": (Outcome.STOPPED, "contact"),
    "cable_drag": (Outcome.REJECTED, "cable_drag"),
}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store", rehearsal=True)


def calibrate(simulation, store, **changes):
    with simulation:
        cell, settings = simulation.cell, settings_for(Scenario(), changes)
        return run_and_record(cell, settings, Job(), simulation.hooks, None, store, report=None)


def faulty(*faults, preset="industrial"):
    return build_cell(Scenario(sensor=SensorSpec(preset), faults=faults))


def assert_good(result, simulation):
    assert result.outcome is Outcome.ACCEPTED, result.findings
    error = simulation.truth.error(result.calibration)
    assert (error < error_limits("industrial", simulation.truth)).all()


def test_every_kind_is_tested_here():
    others = ("clock_jump", "planning_failure", "disk_full", "pause", "speed_slider")
    assert {*STOPS, *CHANGES, *others} == set(KINDS)


@pytest.mark.parametrize("kind", STOPS)
def test_the_arm_stops_in_flight_and_the_cause_is_named(kind, store):
    cause, within_s, latches = STOPS[kind]
    simulation = faulty(Fault(kind, IN_FIRST_MOVE_S))
    result = calibrate(simulation, store)
    assert (result.outcome, result.stop.cause) == (Outcome.STOPPED, cause)
    assert IN_FIRST_MOVE_S < simulation.world.rest_s < IN_FIRST_MOVE_S + within_s
    assert simulation.arm.last_start_s < IN_FIRST_MOVE_S
    assert (store.latch() is not None) == latches
    assert store.active() is None


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_in_mid_run_is_named_and_never_spoils_the_store(kind, store):
    result = calibrate(faulty(Fault(kind, 15.0)), store)
    assert (result.outcome, *codes(result)) == CHANGES[kind]
    assert store.active() is None


def test_a_part_lost_on_the_way_home_is_noticed():
    parked = ArmSpec(start_joints=np.add(START_JOINTS["floor"], [0, 0, 0, 0.4, 0.4, 0]).tolist())
    undisturbed = build_cell(Scenario(arm=parked))
    assert_good(calibrate(undisturbed, None), undisturbed)
    drop = Fault("dropped_part", undisturbed.arm.last_start_s + 0.5)
    result = calibrate(build_cell(Scenario(arm=parked, faults=(drop,))), None)
    assert (result.outcome, codes(result)) == (Outcome.REJECTED, ["bias_step"])


@pytest.mark.parametrize("jump_s", [3600.0, -3600.0])
def test_a_clock_jump_changes_nothing(jump_s, store):
    simulation = faulty(Fault("clock_jump", 10.0, jump_s=jump_s))
    result = calibrate(simulation, store)
    assert_good(result, simulation)
    assert result.robot_time_s < 60.0


def test_a_planning_failure_is_retried_but_not_for_ever(store):
    simulation = faulty(Fault("planning_failure", count=2))
    assert_good(calibrate(simulation, store), simulation)
    simulation = faulty(Fault("planning_failure", count=10**6))
    assert calibrate(simulation, store).outcome is Outcome.REFUSED
    assert simulation.arm.last_start_s is None


def test_a_full_disk_keeps_the_old_calibration_whole(store):
    simulation = faulty()
    old = calibrate(simulation, store).calibration
    simulation.inject(Fault("disk_full", simulation.cell.clock.now() + 5.0))
    result = calibrate(simulation, store)
    assert (result.outcome, codes(result)[0]) == (Outcome.FAILED, "storage_failed")
    assert store.active().mass_kg == old.mass_kg


def test_a_hanging_cable_is_a_payload_until_there_is_a_history(store):
    cable = Fault("cable_drag", force_N=(0.0, 0.0, -1.0))
    result = calibrate(faulty(cable, preset="ideal"), None)
    assert (result.outcome, codes(result)) == (Outcome.ACCEPTED, [])
    assert result.calibration.mass_kg == pytest.approx(1.2 + 1.0 / 9.80665, abs=0.002)
    assert calibrate(faulty(preset="ideal"), store).outcome is Outcome.ACCEPTED
    assert "tool_changed" in codes(calibrate(faulty(cable, preset="ideal"), store))


def test_a_lasting_fault_ends_on_time():
    simulation = faulty(Fault("sensor_dropout", 1.0, 0.5), Fault("stale_joints", 1.0, 0.5))
    cell = simulation.cell
    cell.clock.sleep(1.4)
    assert cell.arm.joints().age_s == pytest.approx(0.4, abs=0.01)
    cell.clock.sleep(0.6)
    assert cell.arm.joints().age_s < 0.01
    assert np.diff(cell.wrench.drain().t).max() == pytest.approx(0.5, abs=0.01)


def test_a_part_that_drops_just_before_the_last_pose_is_noticed():
    undisturbed = faulty()
    calibrate(undisturbed, None)
    result = calibrate(faulty(Fault("dropped_part", undisturbed.arm.last_start_s + 1.0)), None)
    assert result.outcome is Outcome.REJECTED


@pytest.mark.parametrize("number", range(12))
def test_a_slice_of_the_campaign(number, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "campaign"
    trial = draw_trial(number)
    verdict = run_trial(trial, folder)
    assert not verdict.breaches, str(trial)
    assert not trial.healthy or verdict.outcome == "accepted", verdict


@pytest.mark.parametrize("number", [220951, 230685], ids=["100 g", "70 g"])
def test_a_check_notices_a_small_part_that_drops_on_its_last_move(number, tmp_path):
    verdict = run_trial(draw_trial(number), tmp_path)
    assert (verdict.reached, verdict.codes) == (("dropped_part",), ("check_disagrees",))


def test_a_ring_of_poses_that_reads_nearly_alike_is_no_saturation(tmp_path):
    trial = draw_trial(212179)
    assert trial.healthy
    assert run_trial(trial, tmp_path).outcome == "accepted"


@pytest.mark.parametrize(
    ("fault", "broken", "breach"),
    [
        ("cancel", "auto_calibrate.sim.arm_driver.SimulatedArm.stop", "motion"),
        ("contact", "auto_calibrate.store.latch.LatchFile.read", "motion"),
        ("controller_stall", "auto_calibrate.routine.motion.Stopped", "crash"),
    ],
)
def test_the_campaign_notices_a_broken_product(fault, broken, breach, tmp_path, monkeypatch):
    monkeypatch.setattr(broken, lambda *_: None)
    faults = (Fault(fault, IDLE_S + IN_FIRST_MOVE_S),)
    trial = Trial(0, 0, Scenario(), earlier=False, mode="full", supervised=True, faults=faults)
    assert list(run_trial(trial, tmp_path).breaches) == [breach]
