"""A cell that is only half there is refused with the true cause, before anything moves."""

import re

import pytest
from controller_manager_msgs.srv import SwitchController, UnloadController

from support.stack import Stack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("causes")) as stack:
        stack.demo_robot("preset:=coarse")
        yield stack


@pytest.mark.parametrize("controller", ["joint_state_broadcaster", "arm_controller"])
def test_a_controller_that_was_never_spawned_is_named_with_a_cure_that_works(stack, controller):
    request = SwitchController.Request(strictness=2, deactivate_controllers=[controller])
    assert stack.call(SwitchController, "controller_manager/switch_controller", request).ok
    request = UnloadController.Request(name=controller)
    assert stack.call(UnloadController, "controller_manager/unload_controller", request).ok
    run = stack.calibrate("startup_timeout_s:=8", "dry_run:=true")
    assert run.wait() == 1
    assert "Waiting up to 8 s" in run.output
    assert "process has died" not in run.output
    cure = re.search(rf"spawner has died or never ran: (.* {controller} .*)", run.output)
    assert cure, run.output
    assert stack.start(*cure[1].split()).wait() == 0


def test_the_demo_ends_as_soon_as_its_spawner_dies(tmp_path):
    with Stack(tmp_path) as stack:
        run = stack.launch("auto_calibrate", "sim.launch.py")
        run.wait_for_output("[spawner-3]: process started")
        run.descendant("controller_manager/spawner").kill()
        assert run.wait(60) == 1
        assert "the controllers' spawner ended" in run.output
