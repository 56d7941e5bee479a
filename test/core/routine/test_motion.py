"""A healthy arm is never a controller_fault, and an interrupted one finds its way back."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.routine import Job, Route, RunHooks, joint_distance, run
from auto_calibrate.sim import build_cell, demo, settings_for
from auto_calibrate.sim.scenario import ArmSpec, Fault, Scenario
from support.mistakes import codes
from support.routine_runs import accepted, joints

HOME = np.array(demo.START_JOINTS["floor"])
FEW = settings_for(Scenario(), {"poses": 4, "validation_poses": 1, "pause_timeout_s": 6})


def cell(*faults, **arm):
    return build_cell(Scenario(arm=ArmSpec(**arm), faults=faults))


class Listener(RunHooks):
    def __init__(self):
        self.pauses = []

    def progress(self, progress):
        self.pauses += [progress.text] if progress.phase == "paused" else []


@pytest.fixture(scope="module")
def first():
    return run(cell().cell, FEW)


def test_joints_that_wrap_run_replay_and_return():
    start = HOME + np.array([3.14, 0, 0, 0, 0, -3.14])
    sim = cell(continuous_joints=True, start_joints=start)
    result = run(sim.cell, FEW)
    assert accepted(result), result.findings
    assert max(np.abs(leg.trajectory.positions).max() for leg in result.route.legs) > np.pi + 0.1
    np.testing.assert_allclose(joints(sim), start, atol=2e-3)
    # Parked a hair beyond π, so that both joints are reported a revolution from the route.
    across = start + np.array([0.004, 0, 0, 0, 0, -0.004])
    sim = cell(Fault("cancel", 5.0, 1.0), continuous_joints=True, start_joints=across)
    assert run(sim.cell, FEW, Job(route=result.route), sim.hooks).stop.cause == "cancelled"
    assert run(sim.cell, FEW, Job("return", route=result.route)).outcome == "returned"
    assert joint_distance(sim.cell.arm.chain, joints(sim), start) < 2e-3


def test_an_arm_that_stops_short_runs_and_replays():
    sim = cell(stop_short_rad=0.05)
    result = run(sim.cell, FEW)
    assert accepted(result), result.findings
    assert 0.04 < np.abs(joints(sim) - HOME).max() < 0.051
    route = Route.from_mapping(result.route.to_mapping())
    assert accepted(run(sim.cell, FEW, Job(route=route)))


def test_an_arm_that_stops_far_short_is_a_fault():
    assert run(cell(stop_short_rad=0.1).cell, FEW).stop.cause == "controller_fault"


def test_a_slider_at_2_percent_only_takes_longer(first):
    result = run(cell(Fault("speed_slider", 0.1, 8.0, factor=0.02)).cell, FEW)
    assert accepted(result), result.findings
    assert result.robot_time_s > first.robot_time_s + 6


@pytest.mark.parametrize("at_s", [0.0, 1.2])
def test_a_pause_is_waited_out_with_the_cure_named(at_s):
    sim, listener = cell(Fault("pause", at_s, 4.0)), Listener()
    if not at_s:
        sim.inject(Fault("tare", 4.0))  # a UR does that as its program starts
    result = run(sim.cell, FEW, hooks=listener)
    assert accepted(result), result.findings
    assert len(listener.pauses) == 1 and "press Play" in listener.pauses[0]
    assert result.times_s["waiting"] > 3.5


@pytest.mark.parametrize(("at_s", "outcome"), [(0.0, "refused"), (1.2, "stopped")])
def test_a_pause_without_end_gives_up_and_does_not_latch(at_s, outcome):
    result = run(cell(Fault("pause", at_s)).cell, FEW)
    assert (result.outcome, codes(result)) == (outcome, ["paused"])
    assert "Press Play" in result.findings[0].advice
    assert result.stop is None or not result.stop.latches


def test_a_move_that_a_stopped_program_aborts_is_a_pause():
    result = run(cell(Fault("pause", 1.2), Fault("controller_abort", 2.0)).cell, FEW)
    assert result.stop.cause == "paused"


def test_a_dry_run_warns_of_a_pause():
    result = run(cell(Fault("pause")).cell, FEW, Job(dry_run=True))
    assert (result.outcome, codes(result)) == ("ready", ["paused"])


@pytest.mark.parametrize("scaling", [1.0, 0.3])
def test_a_stall_is_still_a_fault(scaling):
    result = run(cell(Fault("controller_stall", 1.2), speed_scaling=scaling).cell, FEW)
    assert (result.stop.cause, "stalled" in result.stop.message) == ("controller_fault", True)


@pytest.mark.parametrize(("off_deg", "outcome"), [(1, "measured"), (5, "measured"), (8, "refused")])
def test_a_route_has_a_lead_in_from_near_its_start(first, off_deg, outcome):
    sim = cell(start_joints=HOME + np.radians(off_deg) * np.array([1, 0, -1, 0, 1, 0]))
    result = run(sim.cell, FEW, Job("check", route=first.route.shortened(2)))
    assert result.outcome == outcome
    if outcome == "refused":
        assert (codes(result), result.moved) == (["wrong_start"], False)
    else:
        np.testing.assert_allclose(joints(sim), HOME, atol=2e-3)


class Tracer(RunHooks):
    def __init__(self, sim):
        self.sim, self.path = sim, []

    def interrupt(self):
        self.path.append(joints(self.sim))


@pytest.mark.parametrize("at_s", [1.0, 4.3, 7.0])
def test_an_interrupted_run_goes_back_the_way_it_came(at_s):
    sim = cell(Fault("cancel", at_s, 0.5))
    stopped = run(sim.cell, FEW, hooks=sim.hooks)
    route, tracer = Route.from_mapping(stopped.way_back.to_mapping()), Tracer(sim)
    result = run(sim.cell, FEW, Job("return", route=route), tracer)
    assert (result.outcome, result.samples, result.way_back) == ("returned", None, None)
    np.testing.assert_allclose(joints(sim), HOME, atol=2e-3)
    known = np.vstack([leg.trajectory.path(0.005) for leg in route.legs])
    assert np.abs(np.array(tracer.path)[:, None] - known).max(axis=2).min(axis=1).max() < 0.005
    assert np.abs(np.diff(tracer.path, axis=0)).max() / 0.02 < 0.51
    again = run(sim.cell, FEW, Job("return", route=route))
    assert (again.outcome, again.moved) == ("returned", False)


@pytest.mark.parametrize(("second_push", "outcome"), [(0.0, "returned"), (15.0, "stopped")])
def test_on_the_way_back_a_contact_may_let_go_but_not_grow(first, second_push, outcome):
    push = Fault("contact", 4.3, 1.2, force_N=(12, 0, 0))
    sim = cell(push)
    job = Job(route=first.route, previous=first.calibration)
    assert run(sim.cell, FEW, job).stop.cause == "contact"
    if second_push:
        sim.inject(Fault("contact", 6.0, force_N=(0, 2 * second_push, 0)))
    assert run(sim.cell, FEW, replace(job, mode="return")).outcome == outcome


def test_there_is_no_way_back_from_off_the_route_or_without_one(first):
    for route in (first.route, None):
        sim = cell(start_joints=HOME + np.array([0, -0.4, 0, 0, 0, 0]))
        result = run(sim.cell, FEW, Job("return", route=route))
        assert (result.outcome, codes(result)) == ("refused", ["off_route"])
