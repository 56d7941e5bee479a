"""The cell's physics, its streams and its planner, without the routine."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.routine import PlanningError, Trajectory
from auto_calibrate.sim import build_cell, demo
from auto_calibrate.sim.scenario import ArmSpec, Fault, Obstacle, Payload, Scenario, SensorSpec
from ft_payload_estimator import Calibration, InputError

HOME = np.array(demo.START_JOINTS["floor"])
GOAL = HOME + np.array([0.2, -0.1, 0.1, 0.6, -0.7, 0.5])
EXACT = SensorSpec("ideal", (0, 0, 0), (0, 0, 0))


def mean_reading(cell, seconds=1.0):
    cell.wrench.drain()
    cell.clock.sleep(seconds)
    return cell.wrench.drain().wrench.mean(axis=0)


def recording(seed, tick_s, faults=()):
    cell = build_cell(Scenario(faults=faults), seed).cell
    cell.arm.start(cell.arm.plan(HOME, GOAL))
    parts = []
    for _ in range(round(4.0 / tick_s)):
        cell.clock.sleep(tick_s)
        parts.append(cell.wrench.drain().wrench)
    return np.vstack(parts)


@pytest.mark.parametrize("mount", ["floor", "wall", "ceiling"])
def test_a_hanging_tool_pulls_along_z_by_hand(mount):
    cell = build_cell(Scenario(Payload(2.0, (0.1, 0.0, 0.05)), EXACT, ArmSpec(mount))).cell
    np.testing.assert_allclose(mean_reading(cell), [0, 0, 19.613, 0, -1.9613, 0], atol=0.003)
    pose, jacobian = cell.arm.chain.pose_and_jacobian(cell.arm.joints().value)
    np.testing.assert_allclose(9.80665 * pose[:3, 2], cell.gravity_base, atol=1e-9)
    assert np.linalg.svd(jacobian, compute_uv=False)[-1] > 0.15


def test_the_demo_arm_has_the_dimensions_of_a_ur5e():
    joints, pose = GOAL, Rotation.from_euler("z", np.pi).as_matrix()
    a, d = [0, -0.425, -0.3922, 0, 0, 0], [0.1625, 0, 0, 0.1333, 0.0997, 0.0996 + 0.033]
    place = np.zeros(3)
    for q, length, offset, twist in zip(joints, a, d, [90, 0, 0, 90, -90, 0], strict=True):
        place += pose @ [length * np.cos(q), length * np.sin(q), offset]
        pose = pose @ Rotation.from_euler("ZX", [q, np.radians(twist)]).as_matrix()
    actual = build_cell().cell.arm.chain.base_T_sensor(joints)
    np.testing.assert_allclose(actual[:3], np.column_stack([pose, place]), atol=1e-9)


def test_the_mock_hardware_and_the_srdf_start_where_the_cell_does():
    joints = ElementTree.parse(demo.urdf_path()).findall("ros2_control/joint")
    initial = {j.get("name"): float(j.findtext("*[@name='position']/param")) for j in joints}
    joints = ElementTree.parse(demo.srdf_path()).findall("group_state/joint")
    named = {joint.get("name"): float(joint.get("value")) for joint in joints}
    assert initial == named == pytest.approx(dict(zip(demo.JOINT_NAMES, HOME, strict=True)))


def test_readings_depend_on_the_seed_but_not_on_the_tick():
    faults = (Fault("contact", 0.5037, duration_s=0.3), Fault("dropped_part", 1.2))
    np.testing.assert_allclose(recording(1, 0.01, faults), recording(1, 0.8, faults), atol=1e-12)
    np.testing.assert_array_equal(recording(1, 0.02), recording(1, 0.02))
    assert abs(recording(1, 0.02) - recording(2, 0.02)).mean() > 0.01


@pytest.mark.parametrize("distance", [0.001, 0.1, 0.25, 1.5])
def test_moves_keep_to_their_speed_and_acceleration(distance):
    arm = build_cell().cell.arm
    goal = HOME + distance * np.array([0.3, 0, 0, -0.5, 0.2, 1.0])
    trajectory = arm.plan(HOME, goal)
    steps = np.diff(trajectory.times)[:, None]
    mean_speeds = (trajectory.velocities[1:] + trajectory.velocities[:-1]) / 2
    np.testing.assert_allclose(
        np.diff(trajectory.positions, axis=0) / steps, mean_speeds, atol=6e-3
    )
    assert abs(trajectory.velocities).max() <= 0.5 + 1e-9
    assert abs(np.diff(trajectory.velocities, axis=0) / steps).max() == pytest.approx(1.0)
    by_hand = 2 * distance**0.5 if distance < 0.25 else 2 * distance + 0.5
    assert trajectory.duration_s == pytest.approx(by_hand) == arm.travel_time(HOME, goal)


def test_a_plan_goes_round_an_obstacle_but_not_through_a_wall():
    start, goal = HOME + np.outer([-0.7, 0.7], np.eye(6)[0])
    stand = ArmSpec(start_joints=start.tolist())
    post = Obstacle((0.5, 0.13, 0.2), (0.1, 0.1, 0.4))
    arm = build_cell(Scenario(arm=stand, obstacles=(post,))).cell.arm
    assert not arm.is_free(HOME[None])[0]
    trajectory = arm.plan(start, goal)
    assert arm.is_free(trajectory.path(0.02)).all()
    np.testing.assert_allclose(trajectory.positions[[0, -1]], [start, goal])
    with pytest.raises(PlanningError, match="no collision-free path"):
        arm.plan(start, start + 2 * np.pi * np.eye(6)[1])  # the shoulder, through the table


def test_orientations_are_known_at_past_stamps_only():
    cell = build_cell().cell
    trajectory = cell.arm.plan(HOME, GOAL)
    cell.arm.start(trajectory)
    cell.clock.sleep(1.0)
    readings = cell.wrench.drain()
    quaternions = cell.orientation.at(readings.stamp)
    assert np.isnan(quaternions[-1]).all()
    assert np.isnan(cell.orientation.at(readings.t)).all()
    poses = [cell.arm.chain.base_T_sensor(q)[:3, :3] for q in trajectory.at(readings.t[:-5])]
    np.testing.assert_allclose(Rotation.from_quat(quaternions[:-5]).as_matrix(), poses, atol=1e-4)


def test_the_truth_is_what_the_sensor_reads_after_a_tare_and_a_swap():
    faults = (Fault("tare", 0.5), Fault("tool_swap", 2.0, mass_kg=0.4))
    simulation = build_cell(Scenario(sensor=SensorSpec("ideal"), faults=faults))
    cell = simulation.cell
    cell.clock.sleep(0.5)
    np.testing.assert_allclose(mean_reading(cell), 0.0, atol=0.003)
    cell.arm.start(cell.arm.plan(HOME, GOAL))
    cell.clock.sleep(5.0)
    expected = simulation.truth.reading(cell.orientation.latest().value)[0]
    np.testing.assert_allclose(mean_reading(cell), expected, atol=0.003)
    assert simulation.truth.mass_kg == 0.4


def test_the_truth_measures_a_calibrations_error():
    truth = build_cell(Scenario(sensor=EXACT, arm=ArmSpec("floor"))).truth
    perfect = Calibration(1.2, (0.01, -0.02, 0.06), (0, 0, 0), (0, 0, 0))
    assert truth.error(perfect) == pytest.approx((0.0, 0.0), abs=1e-12)
    off = Calibration(1.2, (0.01, -0.02, 0.06), (0.3, 0, 0), (0, 0.03, 0))
    assert truth.error(off) == pytest.approx((0.3 / 3**0.5, 0.03 / 3**0.5))
    down = Rotation.from_quat(truth.fresh_orientations(40.0)).apply([0, 0, 1])
    assert 38.0 < np.degrees(np.arccos(-down[:, 2])).max() <= 40.0


def test_a_compensated_sensor_reads_the_difference():
    sensor = SensorSpec("ideal", (0, 0, 0), (0, 0, 0), preset_mass_kg=1.5, preset_com_m=(0, 0, 0.1))
    cell = build_cell(Scenario(Payload(1.0, (0, 0, 0.1)), sensor)).cell
    np.testing.assert_allclose(mean_reading(cell), [0, 0, -4.903, 0, 0, 0], atol=0.003)


def test_a_long_idle_keeps_a_bounded_queue():
    cell = build_cell().cell
    cell.clock.sleep(1e6)
    readings = cell.wrench.drain()
    assert len(readings.t) == 7000
    assert readings.t[-1] == pytest.approx(1e6)


@pytest.mark.parametrize(
    ("joints", "message"),
    [
        ((0.0, 0.0), "has 2 values"),
        ((0, -90, 90, -90, -90, 0), "shoulder_lift_joint must be from"),
        ((0, 0.3, 0, 0, 0, 0), "collides with"),
    ],
)
def test_an_impossible_start_is_named(joints, message):
    with pytest.raises(InputError, match=message):
        build_cell(Scenario(arm=ArmSpec(start_joints=joints)))


def test_the_scenario_sets_the_speeds():
    arm = build_cell(Scenario(arm=ArmSpec(max_velocity_rad_s=1.5, max_acceleration_rad_s2=5))).arm
    trajectory = arm.plan(HOME, GOAL)
    assert trajectory.duration_s == pytest.approx(0.7 / 1.5 + 1.5 / 5)
    assert abs(trajectory.velocities).max() == pytest.approx(1.5)
    assert arm.travel_time(HOME, GOAL) == pytest.approx(trajectory.duration_s)


@pytest.mark.parametrize("delay_s", [0.03, -0.03])
def test_a_wrench_acted_its_delay_before_its_stamp(delay_s):
    def read(delay_s):
        sensor = SensorSpec("ideal", noise_N=1e-9, delay_s=delay_s)
        cell = build_cell(Scenario(sensor=sensor)).cell
        cell.clock.sleep(0.101)  # the acceleration steps between two readings
        cell.arm.start(cell.arm.plan(HOME, GOAL))
        cell.clock.sleep(2.5)
        return cell.wrench.drain()

    prompt, delayed = read(0.0), read(delay_s)
    acted = np.interp(delayed.stamp - delay_s, prompt.stamp, prompt.wrench[:, 0])
    assert delayed.wrench[:, 0] == pytest.approx(acted, abs=1e-4)
    assert abs(np.interp(delayed.stamp, prompt.stamp, prompt.wrench[:, 0]) - acted).max() > 0.1


def test_joint_samples_keep_their_own_uneven_stamps_and_the_gap_of_an_outage():
    cell = build_cell(Scenario(faults=(Fault("stale_joints", 1.0, duration_s=0.3),))).cell
    trajectory = cell.arm.plan(HOME, GOAL)
    cell.arm.start(trajectory)
    cell.clock.sleep(2.0)
    samples, readings = cell.arm.joint_samples(), cell.wrench.drain()
    t = samples.stamp - (readings.stamp[0] - readings.t[0])
    assert samples.positions == pytest.approx(trajectory.at(t), abs=2e-5)
    assert abs(samples.velocities).max() == pytest.approx(0.5)
    steps = np.sort(np.diff(t))
    assert steps[-1] == pytest.approx(0.3, abs=0.01)
    assert 0.003 <= steps[0] < steps[-2] - 0.001 <= 0.004
    assert cell.arm.joint_samples(samples.stamp[-4]).stamp.tolist() == samples.stamp[-3:].tolist()


def test_a_smooth_path_gives_its_inertial_torque():
    inertia, t = (0.02, 0.02, 0.03, 0.0, 0.0, 0.0), np.linspace(0.0, 1.0, 51)
    sensor = SensorSpec("ideal", (0, 0, 0), (0, 0, 0), noise_N=1e-9)
    cell = build_cell(Scenario(Payload(1.0, (0, 0, 0), inertia), sensor)).cell
    rate, last = 4 * np.pi, np.eye(6)[5]
    rows = 1 - np.cos(rate * t), rate * np.sin(rate * t), rate**2 * np.cos(rate * t)
    positions, velocities, accelerations = (np.outer(0.03 * row, last) for row in rows)
    cell.arm.start(Trajectory(t, HOME + positions, velocities, accelerations))
    cell.clock.sleep(0.98)
    readings = cell.wrench.drain()[10:]
    by_hand = -0.03 * 0.03 * rate**2 * np.cos(rate * readings.t)
    assert readings.wrench[:, 5] == pytest.approx(by_hand, abs=0.004 * by_hand.max())
