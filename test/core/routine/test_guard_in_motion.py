"""The guard in sweeps and fast moves."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.routine import Job, JointSamples, Readings, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Fault, Payload, Scenario
from support.guarded_moves import brisk_cell, replayed, route_for
from support.routine_runs import RATE_N_S, first_run, push_at, random_cell
from support.sweeps import arm_for

SWEEP, ROOMY = "fast sweep", {"max_force_N": 400.0, "max_torque_Nm": 40.0}


@cache
def calibrated():
    scenario = brisk_cell(0, SWEEP, 2.0, 2.0)
    return scenario, first_run(scenario, 0, job=Job(route=route_for(SWEEP)))[1]


def test_a_sweep_is_no_contact_on_a_first_run_or_a_later_one():
    scenario, first = calibrated()
    assert first.outcome == "measured", first.findings
    assert replayed(scenario, 1, route_for(SWEEP), previous=first.calibration)[1].stop is None


@pytest.mark.parametrize(
    ("stored", "at_s", "most_N", "stated"),
    [
        (False, 5.5, 15.0, "slow_later"),
        (True, 2.0, 12.0, "slow_first_move"),
        (True, 6.5, 12.0, "slow_later"),
    ],
)
def test_a_push_stops_a_sweep_in_flight_as_the_dry_run_says(stored, at_s, most_N, stated):
    scenario, first = calibrated()
    simulation, result = replayed(
        scenario,
        0,
        route_for(SWEEP),
        push_at(0, at_s, 60.0),
        previous=first.calibration if stored else None,
        expected_mass_kg=2.0,
    )
    assert result.stop.cause == "contact"
    force_N = RATE_N_S * (simulation.cell.clock.now() - at_s)
    assert force_N < most_N
    assert force_N < result.checks["noticed_push_N"][stated] < 2 * force_N
    assert simulation.world.rest_s < at_s + 2.0


def test_a_push_of_10_N_stops_a_fast_move_between_poses():
    route, scenario = route_for("fast poses"), brisk_cell(1, "fast poses")
    assert replayed(scenario, 1, route.shortened(4))[1].stop is None
    simulation, result = replayed(scenario, 1, route, Fault("cancel", 7.0), push_at(1, 6.0, 10, 50))
    assert result.stop.cause == "contact"
    assert simulation.cell.clock.now() < 6.5


@pytest.mark.parametrize(
    ("scenario", "faults"),
    [
        (brisk_cell(1, SWEEP, 3.0, 3.0, delay_s=0.08, rate_hz=30.0, noise_N=1.0), ()),
        (brisk_cell(2, SWEEP, 13.8, 13.8), (Fault("tare"),)),
        (brisk_cell(3, SWEEP), (Fault("pause", 3.0, duration_s=1.0),)),
    ],
    ids=["a late, slow and noisy sensor", "a heavy tool on a zeroed sensor", "a pause"],
)
def test_what_is_no_contact_in_a_sweep(scenario, faults):
    assert replayed(scenario, 0, route_for(SWEEP), *faults, **ROOMY)[1].stop is None


def sweep_with(change, *faults):
    """``change(simulation)`` tampers with the cell of a first run."""
    scenario = Scenario(Payload(3.0), arm=arm_for("fast"), faults=faults)
    simulation = build_cell(scenario)
    change(simulation)
    job = Job("check", route=route_for(SWEEP))
    return run(simulation.cell, settings_for(scenario), job, simulation.hooks)


def uneven_joints(simulation):
    """50 Hz, and every seventh state is the one before it under a new stamp."""
    exact = simulation.arm.joint_samples

    def samples(since_stamp=-np.inf):
        joints = exact(since_stamp - 0.1)
        number = np.floor((joints.stamp - simulation.world.stamp_offset_s) * 250).astype(int)
        rows = np.flatnonzero((number % 5 == 0) & (joints.stamp > since_stamp))
        shown = np.maximum(rows - 5 * (number[rows] % 35 == 0), 0)
        return JointSamples(joints.stamp[rows], joints.positions[shown], joints.velocities[shown])

    simulation.arm.joint_samples = samples


def tilted_base(simulation):
    simulation.world.gravity_base = Rotation.from_euler("x", 30, True).apply([0, 0, -9.80665])
    simulation.world.carry(simulation.world.payload)


def wrench_in_the_base_frame(simulation):
    drain = simulation.cell.wrench.drain

    def rotated():
        read = drain()
        if not len(read):
            return read
        turn = Rotation.from_quat(simulation.world.quaternion.at(read.t))
        halves = [turn.apply(half.copy()) for half in np.hsplit(read.wrench, 2)]
        return Readings(read.t, read.stamp, np.hstack(halves))

    simulation.cell.wrench.drain = rotated


def repeating_wrench(simulation):
    """For 0.25 s of each 1.3 s, the last wrench comes again under new stamps."""
    drain, last = simulation.cell.wrench.drain, np.zeros(6)

    def repeated():
        read = drain()
        if len(read) and read.t[0] % 1.3 > 1.05:
            return Readings(read.t, read.stamp, np.tile(last, (len(read), 1)))
        last[:] = read.wrench[-1] if len(read) else last
        return read

    simulation.cell.wrench.drain = repeated


@pytest.mark.parametrize(
    "change", [uneven_joints, repeating_wrench, tilted_base, wrench_in_the_base_frame]
)
def test_a_poor_or_wrong_set_up_is_no_contact_but_a_push_on_it_is(change):
    result = sweep_with(change, push_at(0, 7.0, 25.0, 100.0))
    assert result.stop.cause == "contact"
    assert 7.0 < result.robot_time_s < 7.6


def test_a_push_that_grows_in_a_rest_is_not_taken_for_a_wrong_set_up():
    seed, at_s = 1009, 1.09  # the little of it that falls into the first move fits a tilted base
    cell, route = brisk_cell(seed, "fast poses"), route_for("fast poses")
    simulation, result = replayed(cell, seed, route, push_at(seed, at_s, 60.0))
    assert result.stop.cause == "contact"
    assert RATE_N_S * (simulation.cell.clock.now() - at_s) < 15.0


def test_a_zeroed_sensor_under_a_heavy_tool_is_no_contact_in_the_first_moves():
    route = route_for("slow poses").shortened(2)
    for seed in range(3):
        scenario = replace(random_cell(seed, 13.8, 14.0), faults=(Fault("tare"),))
        assert replayed(scenario, seed, route, **ROOMY)[1].stop is None


def test_a_push_along_a_light_tools_weight_is_not_taken_for_a_hidden_one():
    route, scenario = route_for("slow poses"), Scenario(Payload(3.0))
    move = next(leg.trajectory for leg in route.legs if leg.trajectory.moves)
    up = build_cell(scenario).cell.arm.chain.base_T_sensor(move.positions[[0, -1]])[:, 2, :3]
    along = (up[0] - up[1]) / np.linalg.norm(up[0] - up[1])
    push = Fault("contact", 1.0, force_N=100 * along, rate_N_s=30.0, point_m=(0.0, 0.0, 0.02))
    hidden, stated = (
        replayed(scenario, 0, route, Fault("tare"), push, max_tool_mass_kg=most_kg)[1]
        for most_kg in (5.0, 5.001)
    )
    assert hidden.stop.cause == stated.stop.cause == "contact"
    assert hidden.robot_time_s < stated.robot_time_s + 0.5
