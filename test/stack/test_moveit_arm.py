"""The arm's contract, and what only MoveIt has: a live scene, controllers and a child process."""

import time

import numpy as np
import psutil
import pytest
from controller_manager_msgs.srv import SwitchController
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from std_srvs.srv import Empty

from auto_calibrate.ros.attach import open_cell
from auto_calibrate.ros.moveit.scene import FRESH_S
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.routine import CellError, Motion, PlanningError, Settings
from ft_payload_estimator import InputError
from support.arm_contract import FAR, HOME, NEAR, ArmContract, assert_at, finish, go
from support.stack import PATIENCE_S, Stack

ASIDE = HOME + np.array([0.8, 0.0, 0.0, 0.0, 0.0, 0.0])


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("arm")) as stack, pytest.MonkeyPatch.context() as patch:
        stack.demo_robot("preset:=coarse", "move_group:=true")
        for name in ("ROS_DOMAIN_ID", "ROS_HOME"):
            patch.setenv(name, stack.environment[name])
        yield stack


@pytest.fixture(scope="module")
def cell(stack):
    options = CellOptions(velocity_scaling=0.16, startup_timeout_s=PATIENCE_S)
    with open_cell(stack.node, options, Settings()) as cell:
        cell.arm.prepare()
        yield cell


def beyond_the_sensor(arm, joints, distance_m):
    return (arm.chain.base_T_sensor(joints) @ [0.0, 0.0, distance_m, 1.0])[:3]


def moveit_process():
    children = psutil.Process().children()
    (child,) = (process for process in children if "moveit.child" in " ".join(process.cmdline()))
    return child


class TestMoveIt(ArmContract):
    @pytest.fixture
    def obstacle(self, stack):
        def place(centre):
            stack.obstacle(centre)
            time.sleep(3 * FRESH_S)

        yield place
        place(None)

    def test_a_free_move_is_straight_and_a_blocked_one_goes_round(self, cell, arm, obstacle):
        straight = arm.plan(HOME, ASIDE)
        assert np.abs(straight.positions - HOME)[:, 1:].max() < 1e-9
        obstacle(beyond_the_sensor(arm, (HOME + ASIDE) / 2, 0.12))
        assert not arm.is_free(straight.path(0.05)).all()
        detour = None
        for _ in range(5):  # the pipeline samples at random, and may graze the ball
            try:
                detour = detour or arm.plan(HOME, ASIDE)
            except PlanningError:
                continue
        assert arm.is_free(detour.path(0.02)).all()
        assert np.abs(detour.velocities).max() < 0.55
        obstacle(None)
        assert arm.is_free(straight.path(0.05)).all()

    def test_the_clearance_is_kept_from_objects_and_from_the_table(self, arm, obstacle):
        table_m = arm.chain.base_T_sensor(HOME)[2, 3] - 0.12
        lowered = HOME + np.array([0.0, 0.5, 0.0, -0.5, 0.0, 0.0])
        gap_m = arm.chain.base_T_sensor(lowered)[2, 3] - 0.12
        assert 0 < gap_m < 0.1 < table_m
        assert arm.is_free(lowered, gap_m - 0.002)[0]
        assert not arm.is_free(lowered, gap_m + 0.002)[0]
        obstacle(beyond_the_sensor(arm, (HOME + ASIDE) / 2, 0.12 + 0.03 + 0.005))
        straight = arm.plan(HOME, ASIDE).path(0.01)
        assert arm.is_free(straight, 0.004).all()
        assert not arm.is_free(straight, 0.006).all()
        assert arm.is_free(arm.plan(HOME, ASIDE, 0.01).path(0.01), 0.009).all()

    def test_move_group_knows_the_tools_shape_while_it_has_an_octomap(self, stack, arm):
        def scene():
            return stack.call(GetPlanningScene, "get_planning_scene").scene

        request = ApplyPlanningScene.Request()
        request.scene.is_diff = request.scene.robot_state.is_diff = True
        seen = request.scene.world.octomap
        seen.header.frame_id = seen.octomap.header.frame_id = "world"
        seen.origin.position.z = 2.0
        # One occupied leaf, at the end of a branch of first children.
        seen.octomap.id, seen.octomap.binary, seen.octomap.resolution = "OcTree", True, 0.01
        seen.octomap.data = [3, 0] * 15 + [2, 0]
        assert stack.call(ApplyPlanningScene, "apply_planning_scene", request).success
        try:
            arm.prepare("sphere 0.05")
            (body,) = scene().robot_state.attached_collision_objects
            assert list(body.object.primitives[0].dimensions) == [0.05]
            assert arm.tool_parts == ["tool", "sphere 0.05"]
            arm.prepare()
            assert not scene().robot_state.attached_collision_objects
            assert not scene().world.collision_objects
        finally:
            stack.call(Empty, "clear_octomap")

    def test_the_tools_shape_collides_and_can_be_changed(self, arm, obstacle):
        obstacle(beyond_the_sensor(arm, HOME, 0.22))
        with pytest.raises(InputError, match=r"starts in collision: .*ball"):
            arm.prepare("cylinder 0.02 0.2")
        assert not arm.is_free(HOME)[0]
        arm.prepare("cylinder 0.02 0.18")
        assert arm.is_free(HOME)[0]
        arm.prepare()

    def test_a_foreign_goal_is_neither_joined_nor_cancelled(self, stack, cell, arm):
        creeping = HOME + np.array([0.0, 0.0, 0.0, 0.0, 0.0, 0.005])
        trajectory, theirs = arm.plan(HOME, FAR), stack.drive(creeping, 6.0, wait=False)
        stack.wait(arm.busy)
        arm.start(trajectory)
        assert "another goal is active" in arm.status().reason
        arm.stop()
        with pytest.raises(InputError, match="another goal is active"):
            arm.prepare()
        stack.wait(theirs.done)
        assert theirs.result().result.error_code == 0
        np.testing.assert_allclose(stack.joints(arm.chain.joint_names), creeping, atol=1e-4)
        stack.drive()

    def test_a_controller_that_is_switched_off_gives_its_reason(
        self, stack, cell, arm, monkeypatch
    ):
        def switch(**change):
            request = SwitchController.Request(strictness=2, **change)
            assert stack.call(SwitchController, "controller_manager/switch_controller", request).ok

        arm.start(arm.plan(HOME, FAR))
        stack.wait_until_moving()
        switch(deactivate_controllers=["arm_controller"])
        try:
            status = finish(cell, 30.0)
            assert status.motion is Motion.FAILED
            assert "deactivate" in status.reason
            monkeypatch.setattr(arm._graph, "timeout_s", 2.0)
            with pytest.raises(InputError, match=r"is inactive.*--activate arm_controller"):
                arm.prepare()
        finally:
            switch(activate_controllers=["arm_controller"])

    def test_a_moveit_that_hangs_cannot_keep_the_arm_moving(self, stack, cell, arm):
        arm.start(arm.plan(HOME, FAR))
        stack.wait_until_moving()
        moveit_process().suspend()
        arm.stop()
        stack.wait_until_still()
        assert arm.joints().value[5] < 0.8 * FAR[5]
        assert not arm.alive
        arm.prepare()

    def test_a_dead_moveit_is_an_error_until_the_next_run(self, stack, cell, arm):
        moveit_process().kill()
        with pytest.raises(CellError, match="died"):
            arm.plan(HOME, NEAR)
        arm.prepare()
        go(cell, NEAR)
        assert_at(cell, NEAR)
