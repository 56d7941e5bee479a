"""What the routine relies on from any arm. One suite for the embedded arm and for MoveIt."""

import numpy as np
import pytest

from auto_calibrate.routine import Motion, PlanningError
from auto_calibrate.sim import demo

HOME = np.array(demo.START_JOINTS["floor"])
NEAR = HOME + np.array([0.05, 0.0, 0.0, 0.1, -0.1, 0.2])
FAR = HOME + np.array([0.0, 0.0, 0.0, 0.0, 0.0, 1.2])
IN_THE_TABLE = HOME + np.array([0.0, 1.2, 0.0, 0.0, 0.0, 0.0])
FOLDED_ONTO_ITSELF = HOME + np.array([0.0, 0.0, 1.5, 0.0, 0.0, 0.0])
BEYOND_A_LIMIT = HOME + np.array([0.0, 0.0, 0.0, 0.0, 0.0, 7.0])
TICK_S = 0.01
TOLERANCE_RAD = 0.005


def wait_for(cell, condition, timeout_s):
    deadline = cell.clock.now() + timeout_s
    while not condition():
        assert cell.clock.now() < deadline, f"no luck in {timeout_s:.1f} s: {cell.arm.status()}"
        cell.clock.sleep(TICK_S)


def position(cell):
    wait_for(cell, lambda: cell.arm.joints() is not None, 10.0)
    return cell.arm.joints().value.copy()


def finish(cell, timeout_s):
    wait_for(cell, lambda: cell.arm.status().motion is not Motion.MOVING, timeout_s)
    status = cell.arm.status()
    cell.clock.sleep(0.1)
    return status


def go(cell, goal):
    trajectory = cell.arm.plan(position(cell), goal)
    cell.arm.start(trajectory)
    status = finish(cell, trajectory.duration_s + 5.0)
    assert status.motion is Motion.DONE, status


def assert_at(cell, joints):
    np.testing.assert_allclose(position(cell), joints, atol=TOLERANCE_RAD, rtol=0)


def assert_stays(cell):
    joints = position(cell)
    cell.clock.sleep(0.5)
    np.testing.assert_allclose(position(cell), joints, atol=1e-4, rtol=0)


class ArmContract:
    """Subclass it as ``Test...``, with a fixture ``cell``: a `Cell` around the demo arm.

    One cell may serve every test, since each begins by driving home.
    """

    @pytest.fixture
    def arm(self, cell):
        if np.abs(position(cell) - HOME).max() > 1e-4:
            go(cell, HOME)
        yield cell.arm
        cell.arm.stop()
        cell.clock.sleep(0.3)

    def test_joint_states_are_fresh_and_in_the_chains_order(self, cell, arm):
        cell.clock.sleep(0.5)
        assert arm.chain.joint_names == demo.JOINT_NAMES
        wait_for(cell, lambda: 0.0 <= arm.joints().age_s < 0.3, 5.0)  # this process may pause
        assert_at(cell, HOME)

    def test_free_states_are_told_from_collisions_and_limits(self, arm):
        states = np.array([HOME, IN_THE_TABLE, NEAR, FOLDED_ONTO_ITSELF, BEYOND_A_LIMIT])
        assert arm.is_free(states).tolist() == [True, False, True, False, False]
        assert arm.is_free(np.zeros((0, 6))).shape == (0,)

    def test_the_clearance_is_kept_by_states_and_by_plans(self, arm):
        assert [arm.is_free(HOME[None], c)[0] for c in (0.01, 2.0)] == [True, False]
        assert arm.is_free(arm.plan(HOME, FAR, 0.01).path(0.05), 0.009).all()
        with pytest.raises(PlanningError):
            arm.plan(HOME, FAR, 2.0)

    def test_an_arm_that_reports_no_speed_scaling_runs_at_full_speed(self, arm):
        assert arm.speed_scaling() == 1.0

    def test_travel_time_broadcasts_and_is_near_the_plans(self, arm):
        states = np.array([HOME, NEAR, FAR])
        times = arm.travel_time(states[:, None], states[None])
        np.testing.assert_allclose(times, times.T)
        np.testing.assert_allclose(np.diag(times), 0.0, atol=1e-9)
        assert 0.0 < times[0, 1] < times[0, 2]
        assert times[0, 2] == pytest.approx(arm.plan(HOME, FAR).duration_s, rel=0.5)

    def test_a_plan_is_free_goes_from_rest_to_rest_and_moves_nothing(self, cell, arm):
        trajectory = arm.plan(NEAR, FAR)
        np.testing.assert_allclose(trajectory.positions[[0, -1]], [NEAR, FAR], atol=1e-3)
        np.testing.assert_allclose(trajectory.velocities[[0, -1]], 0.0, atol=0.02)
        assert np.abs(trajectory.velocities).max() < 0.55
        assert arm.is_free(trajectory.path(0.05)).all()
        assert_stays(cell)
        assert_at(cell, HOME)

    @pytest.mark.parametrize("goal", [IN_THE_TABLE, BEYOND_A_LIMIT], ids=["table", "limit"])
    def test_an_impossible_goal_is_refused_not_clamped(self, arm, goal):
        with pytest.raises(PlanningError):
            arm.plan(HOME, goal)

    def test_a_plan_to_where_the_arm_is_stays_there(self, arm):
        assert np.abs(arm.plan(HOME, HOME).positions - HOME).max() < 1e-3

    def test_start_returns_at_once_and_the_move_ends_at_its_goal(self, cell, arm):
        trajectory = arm.plan(HOME, NEAR)
        began = cell.clock.now()
        arm.start(trajectory)
        assert cell.clock.now() - began < 0.2
        assert arm.status().motion is Motion.MOVING
        assert finish(cell, trajectory.duration_s + 5.0).motion is Motion.DONE
        assert cell.clock.now() - began > 0.9 * trajectory.duration_s
        assert_at(cell, NEAR)

    def test_a_trajectory_can_be_replayed_and_reversed(self, cell, arm):
        out = arm.plan(HOME, NEAR)
        for trajectory, end in ((out, NEAR), (out.backwards(), HOME), (out, NEAR)):
            arm.start(trajectory)
            assert finish(cell, out.duration_s + 5.0).motion is Motion.DONE
            assert_at(cell, end)

    def test_stop_halts_short_of_the_goal_and_the_arm_can_go_on(self, cell, arm):
        arm.start(arm.plan(HOME, FAR))
        wait_for(cell, lambda: position(cell)[5] > 0.2, 10.0)
        arm.stop()
        cell.clock.sleep(0.3)
        assert_stays(cell)
        assert position(cell)[5] < 0.45
        assert arm.status().motion is Motion.IDLE
        go(cell, NEAR)
        assert_at(cell, NEAR)

    def test_a_stop_straight_after_start_is_not_forgotten(self, cell, arm):
        arm.start(arm.plan(HOME, FAR))
        arm.stop()
        cell.clock.sleep(1.0)
        assert_stays(cell)
        assert position(cell)[5] < 0.05
        assert arm.status().motion is Motion.IDLE

    def test_a_stop_at_rest_is_harmless(self, cell, arm):
        arm.stop()
        arm.stop()
        go(cell, NEAR)
        assert_at(cell, NEAR)

    def test_a_trajectory_from_elsewhere_fails_without_a_jump(self, cell, arm):
        arm.start(arm.plan(NEAR, FAR))
        status = finish(cell, 5.0)
        assert status.motion is Motion.FAILED
        assert status.reason
        assert_at(cell, HOME)
