"""Whatever ends a run, the arm stops short of its goal. The robot outlives each launch."""

import os
import signal

import numpy as np
import pytest
from std_msgs.msg import Bool

from auto_calibrate.store import Store
from support.stack import Stack, read_run

# Whichever pose comes first, the move to it takes about ten seconds.
SLOW = ("velocity_scaling:=0.025", "pose_set:=far.yaml")
FAR_POSES = """
poses:
  - {roll_deg: 0, pitch_deg: 0}
  - {roll_deg: 55, pitch_deg: 0}
  - {roll_deg: -40, pitch_deg: 40}
  - {roll_deg: -40, pitch_deg: -40}
validation:
  - {roll_deg: 35, pitch_deg: 40}
"""


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stopping")) as stack:
        stack.demo_robot("preset:=ideal")
        yield stack


@pytest.fixture
def stack(robot):
    robot.push(0.0)
    robot.drive()
    return robot


@pytest.fixture
def own_stack(tmp_path):
    """After a kill -9, the next process in that DDS domain has at times missed latched topics."""
    with Stack(tmp_path) as stack:
        stack.demo_robot("preset:=ideal")
        yield stack


class FirstMove:
    """A run whose arm is on its way to the first pose."""

    def __init__(self, stack, *arguments):
        (stack.folder / "far.yaml").write_text(FAR_POSES)
        self.stack, self.run = stack, stack.calibrate(*SLOW, *arguments)
        self.names, moves = stack.planned_moves()
        self.path = next(move for move in moves if move.moves).path(0.001)
        self.run.descendants()
        stack.wait_until_moving()

    def assert_stopped_short(self):
        self.stack.wait_until_still(1.5)
        distances = np.abs(self.path - self.stack.joints(self.names)).max(axis=1)
        assert distances.min() < 0.005, "it has left the path of its first move"
        assert distances[-1] > 0.4 * np.abs(self.path[-1] - self.path[0]).max()

    def assert_ended(self, cause, latched):
        assert self.run.wait() != 0
        self.stack.wait(lambda: not self.run.descendants())
        assert read_run(self.run)["stop"]["cause"] == cause, self.run.output
        assert (Store(self.run.store).latch() is not None) == latched
        assert not (self.run.folder / "payload_estimate.yaml").exists()
        assert "Traceback" not in self.run.output


def test_ctrl_c(stack):
    move = FirstMove(stack)
    move.run.ctrl_c()
    move.assert_stopped_short()
    move.assert_ended("signal", latched=False)


def test_sigterm_to_the_launcher(stack):
    move = FirstMove(stack)
    move.run.process.terminate()
    move.assert_stopped_short()
    move.assert_ended("signal", latched=False)


def test_a_contact_stops_it_and_the_next_launch_is_refused(stack):
    move = FirstMove(stack)
    stack.push(25.0)
    move.assert_stopped_short()
    move.assert_ended("contact", latched=True)
    stack.push(0.0)
    here, again = stack.joints(), stack.calibrate(f"store:={move.run.store}")
    assert again.wait() == 1
    assert "acknowledge" in again.output
    np.testing.assert_array_equal(stack.joints(), here)


@pytest.mark.parametrize("with_the_launcher", [False, True], ids=["alone", "process_group"])
def test_kill_9_of_our_node(own_stack, with_the_launcher):
    move = FirstMove(own_stack)
    if with_the_launcher:
        os.killpg(move.run.process.pid, signal.SIGKILL)
    else:
        move.run.descendant("auto_calibrate/calibrate").kill()
    move.assert_stopped_short()
    assert move.run.wait() != 0
    own_stack.wait(lambda: not move.run.descendants())
    assert Store(move.run.store).latch() is not None


def test_kill_9_of_moveit(own_stack):
    move = FirstMove(own_stack)
    move.run.descendant("moveit.child").kill()
    move.assert_stopped_short()
    move.assert_ended("controller_fault", latched=True)


def test_our_node_is_suspended(stack):
    move = FirstMove(stack)
    node = move.run.descendant("auto_calibrate/calibrate")
    node.suspend()
    move.assert_stopped_short()
    node.resume()
    assert move.run.wait() == 1


def test_the_permit_is_withdrawn(stack):
    permit, publisher = Bool(data=True), stack.node.create_publisher(Bool, "permit", 1)
    heartbeat = stack.node.create_timer(0.05, lambda: publisher.publish(permit))
    move = FirstMove(stack, "permit_topic:=permit", "permit_timeout_s:=5")
    permit.data = False
    move.assert_stopped_short()
    move.assert_ended("permit_withdrawn", latched=False)
    heartbeat.cancel()


def test_the_run_ends_when_the_controller_dies(tmp_path):
    with Stack(tmp_path) as stack:
        robot = stack.demo_robot("preset:=ideal")
        move = FirstMove(stack)
        robot.descendant("ros2_control_node").kill()
        assert move.run.wait(60) == 1
        assert Store(move.run.store).latch() is not None
        assert read_run(move.run)["outcome"] == "stopped"
        stack.wait(lambda: not move.run.descendants())
