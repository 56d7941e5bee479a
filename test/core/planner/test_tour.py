"""Tours, judged by forward kinematics and the cell's collision checker alone."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.planner import Chain, TourOptions, plan_tour
from auto_calibrate.poses import Pose, PoseSet, load_pose_set
from auto_calibrate.sim import build_cell, urdf_path
from auto_calibrate.sim.arm.paths import travel_time
from auto_calibrate.sim.scenario import ArmSpec, Obstacle, Scenario
from ft_payload_estimator import InputError
from ft_payload_estimator.model import angle_deg, tilt_deg
from ft_payload_estimator.robot import pose_matrix
from support.arms import seven_joint_arm
from support.optimal_design import gravity_of

THREE = (Pose(40, 10), Pose(-30, 30), Pose(0, -45))
WALL = Obstacle((0.61, 0.13, 0.35), (0.1, 0.6, 0.2))


class Arm:
    def __init__(self, scenario=None, offset=0.0):
        cell = build_cell(scenario).cell
        self.chain, self.is_free, self.gravity = cell.arm.chain, cell.arm.is_free, cell.gravity_base
        self.start = cell.arm.joints().value + offset

    def plan(self, pose_set=None, quick=False, **options):
        self.options = TourOptions(**options)
        world = self.chain, self.start, self.gravity, self.is_free, travel_time
        return plan_tour(self.options, pose_set, *world, quick=quick)

    def down(self, joints):
        return self.gravity @ self.chain.base_T_sensor(joints)[..., :3, :3] / 9.80665

    def assert_feasible(self, tour):
        stops = [self.start, *joints_of(tour), self.start]
        path = np.vstack([np.linspace(a, b, 8) for a, b in pairwise(stops)])
        places = self.chain.base_T_sensor(path)[:, :3, 3]
        assert self.is_free(path).all()
        assert ((self.chain.lower <= path) & (path <= self.chain.upper)).all()
        assert np.linalg.norm(places - places[0], axis=1).max() <= self.options.max_sensor_shift_m
        assert np.degrees(np.abs(path - self.start).max()) <= self.options.max_joint_travel_deg
        tilts = tilt_deg(self.down(joints_of(tour)))
        assert tilts.max() <= self.options.max_tilt_deg + 0.02
        assert tilts[0] == tilts[-1] < 0.02
        return tilts


def joints_of(tour, role=None):
    return np.array([w.joints for w in tour.remaining if role in (None, w.role)])


@pytest.fixture(scope="module")
def arm():
    return Arm()


@pytest.mark.parametrize("mount", ["floor", "wall", "ceiling"])
def test_a_tour_from_any_start_is_feasible_and_on_one_branch(mount):
    offset = np.random.default_rng(len(mount)).uniform(-0.4, 0.4, 6)
    arm = Arm(Scenario(arm=ArmSpec(mount)), offset)
    tour = arm.plan()
    assert arm.assert_feasible(tour).max() > 59
    assert len(joints_of(tour, "fit")) == arm.options.poses + 1
    assert len(joints_of(tour, "validation")) == arm.options.validation_poses
    elbow_and_wrist = np.sin(np.vstack([arm.start, joints_of(tour)])[:, [2, 4]])
    assert (elbow_and_wrist * elbow_and_wrist[0] > 0).all()


def test_seven_joints_under_slanted_gravity():
    arm = Arm()
    arm.chain, arm.start = seven_joint_arm()
    arm.gravity = Rotation.from_euler("x", 0.3).apply(arm.gravity)
    arm.is_free = lambda joints: np.ones(len(joints), dtype=bool)
    assert arm.assert_feasible(arm.plan()).max() > 59


@pytest.mark.parametrize(
    ("bounds", "least_tilt"),
    [
        ({"max_sensor_shift_m": 0.05}, 55),
        ({"max_sensor_shift_m": 0.02}, 25),
        ({"max_joint_travel_deg": 20}, 30),
        ({"max_tilt_deg": 25}, 24),
        ({"max_tilt_deg": 100}, 90),
    ],
)
def test_the_design_fills_what_the_bounds_leave(arm, bounds, least_tilt):
    assert arm.assert_feasible(arm.plan(**bounds)).max() > least_tilt


@pytest.mark.parametrize("name", [None, "standard"])
def test_an_obstacle_in_the_way_is_avoided(arm, name):
    pose_set = name and load_pose_set(name)
    walled = Arm(Scenario(obstacles=(WALL,)))
    assert not walled.is_free(joints_of(arm.plan(pose_set))).all()
    assert walled.assert_feasible(walled.plan(pose_set)).max() > 59


def test_few_states_are_checked_and_a_plan_repeats_itself():
    arm, asked = Arm(), []
    arm.is_free = lambda joints: asked.append(len(joints)) or np.ones(len(joints), dtype=bool)
    first = joints_of(arm.plan())
    assert sum(asked) < 160
    np.testing.assert_array_equal(first, joints_of(arm.plan()))


def test_the_order_is_quick_and_drift_does_not_look_like_mass(arm):
    tour = arm.plan(load_pose_set("precise"))
    stops = joints_of(tour)
    seconds = travel_time(stops[:-1], stops[1:])
    random = np.random.default_rng(0)
    for _ in range(20):
        shuffled = np.vstack([stops[:1], random.permutation(stops[1:-1]), stops[-1:]])
        assert seconds.sum() < 0.8 * travel_time(shuffled[:-1], shuffled[1:]).sum()
    fitted = [w.role == "fit" for w in tour.remaining]
    minutes = np.cumsum(np.r_[0, seconds + 1])[fitted] / 60
    gravity = 9.81 * arm.down(stops[fitted])
    gravity -= gravity.mean(axis=0)
    # The mass that a rigid fit makes of 1 N/min in the worst direction.
    assert np.linalg.norm(minutes @ gravity) / (gravity**2).sum() < 0.008


def test_a_users_poses_are_visited_as_written(arm):
    taught = arm.start + np.array([0.1, 0, 0, 0.4, 0.3, 0])
    poses = (*THREE, Pose(-35, -20, yaw_deg=40), Pose(None, None, joints=tuple(taught)))
    tour = arm.plan(PoseSet("mine", poses, (Pose(10, 10),), keep_order=True))
    stops = joints_of(tour)
    assert [w.label for w in tour.remaining[1:-2]] == [pose.label for pose in poses]
    assert angle_deg(arm.down(stops[1:5]), gravity_of(poses[:4])).max() < 0.02
    start, pinned = Rotation.from_matrix(arm.chain.base_T_sensor(stops[[0, 4]])[:, :3, :3])
    yaw, turn = Rotation.from_euler("z", 40, True), Rotation.from_euler("XY", [-35, -20], True)
    assert (pinned.inv() * yaw * start * turn).magnitude() < 1e-3
    np.testing.assert_array_equal(stops[5], taught)
    assert not any(tour.replace(waypoint, arm.start) for waypoint in list(tour.remaining))
    np.testing.assert_array_equal(joints_of(tour), stops)


def test_joints_may_be_named_or_come_from_a_state_of_the_srdf():
    arm = Arm(Scenario(arm=ArmSpec(continuous_joints=True)), offset=3.0 * np.eye(6)[5])
    taught = arm.start + np.array([0.1, 0, 0, 0.4, 0.3, 0.5])
    wrapped = (*(taught - 2 * np.pi * np.eye(6)[5])[::-1], 0.04)
    named = Pose(None, None, joints=wrapped, joint_names=(*arm.chain.joint_names[::-1], "finger"))
    tour = arm.plan(PoseSet("mine", (named, *THREE), keep_order=True))
    np.testing.assert_allclose(tour.remaining[1].joints, taught)
    arm = Arm(offset=0.1)
    tour = arm.plan(PoseSet("mine", (*THREE, Pose(None, None, state="ready"))))
    np.testing.assert_allclose(tour.remaining[0].joints, arm.start - 0.1)


def test_a_set_without_validation_gets_some_within_its_own_tilt(arm):
    tour = arm.plan(replace(load_pose_set("confined"), validation=()))
    assert 5 < tilt_deg(arm.down(joints_of(tour, "validation"))).min() < 30
    assert [w.generated for w in tour.remaining] == [w.role != "fit" for w in tour.remaining]


@pytest.mark.parametrize("stated_by", ["set", "option"])
def test_the_reference_may_point_up(stated_by):
    arm = Arm(offset=np.array([0, 0, 0, 0, np.pi, 0]))
    reference = {stated_by: "up"}
    pose_set = PoseSet("mine", THREE, (Pose(5, 5),), reference.get("set", "down"), keep_order=True)
    tour = arm.plan(pose_set, reference=reference.get("option", "down"))
    assert angle_deg(-arm.down(joints_of(tour)[:4]), gravity_of((Pose(0, 0), *THREE))).max() < 0.02


@pytest.mark.parametrize(
    ("pose", "options", "words"),
    [
        (Pose(60, 60), {}, r"tilts 75.5°, beyond max_tilt_deg \(60\)"),
        (Pose(-50, 0), {"roll_limits_deg": (-45, 45)}, "outside roll_limits_deg"),
        (Pose(20, 20, yaw_deg=180), {"max_joint_travel_deg": 60}, "out of reach"),
        (Pose(None, None, joints=(0, 0, 0)), {}, "3 joint values.*shoulder_pan_joint"),
        (Pose(None, None, state="redy"), {}, "no state 'redy'.*Did you mean 'ready'"),
        (Pose(None, None, joints=(0,), joint_names=("elbow",)), {}, "Did you mean 'elbow_joint'"),
        (Pose(5, 0, joints=(0, -1.57, 1.57, -1, -1.57, 0)), {}, "joint values give roll"),
        (Pose(None, None, joints=(1, -1.57, 1.57, -1, -1.57, 0)), {}, "max_sensor_shift_m"),
        (Pose(None, None, joints=(0, -1.57, 1.57, -1, -1.57, 3)), {}, "wrist_3_joint turns"),
    ],
)
def test_a_users_pose_that_cannot_be_had_is_refused(arm, pose, options, words):
    with pytest.raises(InputError, match=words) as caught:
        arm.plan(PoseSet("mine", (*THREE, replace(pose, where="line 7"))), **options)
    assert caught.value.where == "line 7"


def test_blocked_directions_are_designed_around_but_a_users_are_refused():
    arm = Arm()
    arm.is_free = lambda joints: arm.down(joints)[:, 1] < 0.3
    assert arm.assert_feasible(arm.plan()).max() > 59
    with pytest.raises(InputError, match="roll 40°, pitch 10° collides"):
        arm.plan(PoseSet("mine", THREE))
    arm.is_free = lambda joints: tilt_deg(arm.down(joints)) < 1
    with pytest.raises(InputError, match="rank 6 of the 10"):
        arm.plan()


def test_poses_that_no_fit_would_accept_are_refused_beforehand(arm):
    with pytest.raises(InputError, match=r"varies too little.*mass ±"):
        arm.plan(max_tilt_deg=6)


def test_a_reference_out_of_reach_is_refused(arm):
    with pytest.raises(InputError, match=r"180° from the start.*set reference to down"):
        arm.plan(reference="up", max_joint_travel_deg=30)


@pytest.mark.parametrize("role", ["fit", "validation"])
def test_a_generated_pose_is_replaced_by_another_free_one(arm, role):
    tour = arm.plan()
    place = next(i for i, w in enumerate(tour.remaining) if w.generated and w.role == role)
    given_up = []
    for _ in range(3):
        given_up.append(tour.remaining[place].joints)
        assert tour.replace(tour.remaining[place], arm.start)
        others = [*given_up, *np.delete(joints_of(tour), place, axis=0)]
        new = tour.remaining[place]
        assert new.role == role
        assert angle_deg(arm.down(np.array(others)), arm.down(new.joints)).min() > 5
        arm.assert_feasible(tour)


def test_a_path_beyond_a_bound_is_named(arm):
    tour = arm.plan(quick=True)
    assert len(tour.remaining) == 4
    arm.assert_feasible(tour)
    for joint, turn, words in ((5, 2.2, "wrist_3_joint"), (0, 0.7, "strays"), (4, 1.15, "tilts")):
        away = arm.start + turn * np.eye(6)[joint]
        assert words in tour.allows(np.array([arm.start, away, arm.start]))
        assert tour.allows(np.array([arm.start, (arm.start + away) / 2])) == ""


def test_a_wrench_that_is_reported_at_a_far_tcp_gives_the_same_tour(arm):
    far = Arm()
    flange_T_tcp = pose_matrix([0.1, 0.0, 0.5, 0.0, 0.0, 0.0])
    far.chain = Chain(urdf_path().read_text(), arm.chain.joint_names, "ft_sensor", flange_T_tcp)
    far.chain.body_m = -flange_T_tcp[:3, 3]
    poses = PoseSet("three", THREE)
    tours = [joints_of(each.plan(poses, max_sensor_shift_m=0.1)) for each in (arm, far)]
    np.testing.assert_allclose(*tours, atol=1e-6)


def test_an_upright_arm_is_calibrated_upright_unless_down_is_asked_for():
    upright = Arm()
    upright.chain, upright.start = seven_joint_arm()[0], np.zeros(7)
    upright.is_free = lambda joints: np.ones(len(joints), dtype=bool)
    tilts = tilt_deg(upright.down(joints_of(upright.plan())), up=True)
    assert tilts[0] < 0.02
    assert 50 < tilts.max() <= 60.02
    with pytest.raises(InputError, match="set reference to up"):
        upright.plan(reference="down")
