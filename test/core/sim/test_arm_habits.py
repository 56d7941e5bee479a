"""What healthy arms do, the clearance, and a robot that compensates about its TCP."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.routine import Motion, PlanningError
from auto_calibrate.sim import build_cell, demo
from auto_calibrate.sim.scenario import ArmSpec, Fault, Obstacle, Payload, Scenario, SensorSpec
from auto_calibrate.sim.scenario.scenario import GRAVITY

HOME = np.array(demo.START_JOINTS["floor"])
GOAL = HOME + np.array([0.2, -0.1, 0.02, 0.6, -0.7, 0.5])


def moved(scenario, start=HOME, goal=GOAL, longest_s=200.0):
    """The arm, the planned seconds, and its joints every 0.05 s until the move is done."""
    cell = build_cell(scenario).cell
    trajectory = cell.arm.plan(start, goal)
    cell.arm.start(trajectory)
    joints = []
    while cell.arm.status().motion is Motion.MOVING and cell.clock.now() < longest_s:
        cell.clock.sleep(0.05)
        joints.append(cell.arm.joints().value)
    return cell.arm, trajectory.duration_s, np.array(joints)


def test_a_continuous_joint_is_reported_within_pi_and_takes_a_path_in_any_revolution():
    start = np.r_[HOME[:5], 3.0 + 2 * np.pi]
    spec = ArmSpec(start_joints=start.tolist(), continuous_joints=True)
    arm, _, joints = moved(Scenario(arm=spec), np.r_[HOME[:5], 3.0], np.r_[HOME[:5], 3.5])
    assert arm.status().motion is Motion.DONE
    assert np.isinf(arm.chain.upper).tolist() == [True, True, False, True, True, True]
    np.testing.assert_allclose(joints[[0, -1], 5], [3.0, 3.5 - 2 * np.pi], atol=0.002)


def test_each_joint_stops_short_but_never_moves_backwards():
    arm, _, joints = moved(Scenario(arm=ArmSpec(stop_short_rad=0.05)))
    assert arm.status().motion is Motion.DONE
    np.testing.assert_allclose(GOAL - joints[-1], [0.05, -0.05, 0.02, 0.05, -0.05, 0.05], atol=1e-4)


def test_the_slider_stretches_a_move():
    arm, planned_s, joints = moved(Scenario(arm=ArmSpec(speed_scaling=0.02)))
    assert arm.speed_scaling() == 0.02
    assert 0.05 * len(joints) == pytest.approx(50 * planned_s, abs=0.06)
    np.testing.assert_allclose(joints[-1], GOAL, atol=1e-6)


@pytest.mark.parametrize(
    ("fault", "lost_s"),
    [
        (Fault("pause", 0.8, 3.0), 3.0),
        (Fault("pause", 0.0, 3.0), 3.1),
        (Fault("pause", 0.8, 0.05), 0.0125),
        (Fault("speed_slider", 0.8, 2.0, factor=0.25), 1.5),
    ],
)
def test_a_pause_or_the_slider_delays_a_move_on_its_path(fault, lost_s):
    _, planned_s, joints = moved(Scenario(faults=(fault,)))
    assert 0.05 * len(joints) == pytest.approx(planned_s + lost_s, abs=0.06)
    share = (joints - HOME) / (GOAL - HOME)
    assert np.ptp(share, axis=1).max() < 1e-9
    assert -1e-9 < np.diff(share[:, 0]).min() <= np.diff(share[:, 0]).max() < 0.0251 / 0.7
    assert share[-1, 0] == pytest.approx(1.0, abs=1e-4)


@pytest.mark.parametrize("factor", [0.02, 0.1])
def test_the_braking_load_ends_when_the_slider_has_slowed_the_arm(factor):
    arm = ArmSpec(max_velocity_rad_s=2.0, max_acceleration_rad_s2=5.0)
    sim = build_cell(Scenario(arm=arm, faults=(Fault("speed_slider", 0.2, factor=factor),)))
    sim.cell.arm.start(sim.cell.arm.plan(HOME, GOAL))
    sim.cell.clock.sleep(1.0)
    t, world = np.array([0.35, 0.45, 0.9]), sim.world
    down = Rotation.from_quat(world.quaternion.at(t)).inv().apply([0.0, 0.0, -1.0])
    inertial = world.load(t)[:, :3] - world.payload.mass_kg * GRAVITY * down
    braking_N, *crawling_N = np.linalg.norm(inertial, axis=1)
    assert braking_N > 0.5 and max(crawling_N) < 0.05


def test_a_paused_move_goes_on_only_if_it_was_not_stopped():
    cell = build_cell(Scenario(faults=(Fault("pause", 0.8, 3.0),))).cell
    cell.arm.start(cell.arm.plan(HOME, GOAL))
    cell.clock.sleep(2.0)
    assert (cell.arm.status().motion, cell.arm.speed_scaling()) == (Motion.MOVING, 0.0)
    halted = cell.arm.joints().value
    cell.arm.stop()
    cell.clock.sleep(5.0)
    np.testing.assert_array_equal(cell.arm.joints().value, halted)


def test_a_push_rises_at_its_rate_and_is_held():
    push = Fault("contact", 1.0, rate_N_s=10.0, force_N=(30.0, 0.0, 0.0))
    world = build_cell(Scenario(faults=(push,))).world
    world.clock.sleep(1.0)
    np.testing.assert_allclose(world.load(np.array([2.5, 4.0, 60.0]))[:, 0], [15, 30, 30])


def test_the_clearance_is_a_distance_to_the_world_and_not_to_the_arm_itself():
    # The tool's end is 0.12 m below the sensor.
    x, y, z = build_cell().cell.arm.chain.base_T_sensor(HOME)[:3, 3]
    block = Obstacle((x, y, z - 0.12 - 0.025 - 0.05), (0.1, 0.1, 0.1))
    arm = build_cell(Scenario(obstacles=(block,))).cell.arm
    assert [arm.is_free(HOME[None], c)[0] for c in (0.024, 0.026, 0.0)] == [True, False, True]
    with pytest.raises(PlanningError, match="the start is within 30 mm"):
        arm.plan(HOME, GOAL, 0.03)


def test_a_path_keeps_the_clearance_between_its_ends():
    start, goal = HOME + np.outer([-0.7, 0.7], np.eye(6)[0])
    z = build_cell().cell.arm.chain.base_T_sensor(HOME)[2, 3]
    ridge = Obstacle((0.5, 0.13, z - 0.12 - 0.003 - 0.05), (0.3, 0.002, 0.1))
    arm = build_cell(Scenario(obstacles=(ridge,), arm=ArmSpec("floor", start.tolist()))).cell.arm
    assert not arm.is_free(arm.plan(start, goal).path(0.002), 0.009).all()
    assert arm.is_free(arm.plan(start, goal, 0.01).path(0.002), 0.009).all()


def test_a_compensating_robot_reports_the_difference_about_its_tcp():
    sensor = SensorSpec("ideal", (0, 0, 0), (0, 0, 0), preset_mass_kg=1.0, tcp_m=(0, 0, 0.16))
    tool = Payload(1.5, (0.02, 0.0, -0.085))
    simulation = build_cell(Scenario(tool, sensor))
    cell = simulation.cell
    assert np.array(cell.provenance["flange_T_sensor"])[:3, 3].tolist() == [0.0, 0.0, 0.16]
    for expected in ([0, 0, 0.5, 0, -1.5 * 0.02, 0], np.zeros(6)):
        cell.clock.sleep(1.0)
        mean = cell.wrench.drain().wrench.mean(axis=0)
        np.testing.assert_allclose(mean, 9.80665 * np.array(expected), atol=0.003)
        simulation.world.set_payload(tool)
