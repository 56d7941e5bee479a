"""The ImpedanceController under the real controller manager, on the demo arm in MuJoCo."""

from functools import partial

import numpy as np
import pytest
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String

from auto_calibrate.ros.graph import LATCHED
from auto_calibrate.sim.demo import JOINT_NAMES
from ft_payload_estimator.robot import impedance_parameters

pytest.importorskip("mujoco")
from support import impedance
from support.impedance import CARTESIAN, FLOAT, JOINT, NAME, PLUGIN, displacement, drift_rad
from support.mujoco_cell import MujocoCell
from support.mujoco_model import MODES
from support.stack import HERE


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    with MujocoCell(tmp_path_factory.mktemp("cell"), preset="ideal") as cell:
        yield cell


@pytest.fixture(scope="module")
def calibration(cell):
    return cell.calibration()


@pytest.fixture
def start(cell, calibration):
    yield partial(impedance.start, cell, calibration)
    assert cell.now().bad_commands == 0


@pytest.fixture
def publisher(cell):
    made = []

    def make(kind, topic):
        made.append(cell.node.create_publisher(kind, f"{NAME}/{topic}", 1))
        return made[-1]

    yield make
    for each in made:
        cell.node.destroy_publisher(each)


def wait_for_fault(cell, code):
    heard = []
    subscription = cell.node.create_subscription(String, f"{NAME}/fault", heard.append, LATCHED)
    cell.wait(lambda: heard and heard[-1].data)
    cell.node.destroy_subscription(subscription)
    assert heard[-1].data == code


def assert_held(cell):
    """A push that would carry a floating arm away hardly moves it."""
    cell.push()
    rest = cell.settle()
    cell.push([0.0, 5.0, 0.0])
    assert np.abs(cell.settle().q - rest.q).max() < 0.01


@pytest.mark.parametrize("gravity_compensation", ["whole_arm", "tool_only"])
def test_floats_where_an_arm_without_the_tools_model_falls(cell, start, gravity_compensation):
    before = start(FLOAT, "askew", gravity_compensation)
    assert drift_rad(cell, before) < 0.005
    cell.push([0.0, 1.0, 0.0])
    cell.wait(lambda: displacement(cell.now(), before)[1] > 0.01)

    without_tool = {"tool.mass_kg": 0.0, "limits.distance_m": 0.05}
    before = start(FLOAT | without_tool, "askew", gravity_compensation)
    wait_for_fault(cell, "distance_limit")
    assert -0.1 < displacement(cell.settle(), before)[2] < -0.03


def test_an_arm_whose_links_are_lifted_twice_is_caught(cell, start):
    before = start(FLOAT)
    cell.own_gravity(True)
    wait_for_fault(cell, "speed_limit")
    assert 0.005 < displacement(cell.settle(), before)[2] < 0.1


def test_stiffness_is_as_set_and_can_be_changed_while_active(cell, start):
    before = start(CARTESIAN, "askew")
    measured = impedance.cartesian_stiffness(cell, before)
    assert measured == pytest.approx(CARTESIAN["cartesian.stiffness"], rel=0.05)

    refusal = cell.set_parameters(NAME, {"joint.stiffness": [50.0]})
    assert not refusal.successful and "joint.damping must be above 0" in refusal.reason
    cell.push()
    before = cell.settle()
    assert cell.set_parameters(NAME, JOINT | {name: [0.0] * 6 for name in CARTESIAN}).successful
    assert np.abs(cell.run(0.6).q - before.q).max() < 1e-3
    measured = impedance.joint_stiffness(cell, before)
    assert measured == pytest.approx(JOINT["joint.stiffness"], rel=0.05)


def test_the_manuals_example_holds_the_arm(cell):
    cell.reset()
    cell.unload(NAME)
    example = HERE.parents[1] / "examples" / "ros2_control" / "impedance.yaml"
    spawner = ("ros2", "run", "controller_manager", "spawner", "--service-call-timeout", 60)
    assert cell.start(*spawner, NAME, "--inactive", "-p", example).wait() == 0
    before = cell.now()
    cell.switch(activate=[NAME], deactivate=["arm_controller"])
    assert drift_rad(cell, before, 0.5) < 1e-4


def test_follows_a_pose_and_refuses_bad_ones(cell, start, publisher):
    fed = {"feed_forward.inertia": True, "feed_forward.coriolis": True, "target.timeout_s": 0.0}
    before, poses = start(CARTESIAN | fed), publisher(PoseStamped, "target_pose")
    step = np.array([0.05, -0.03, 0.04, 0.1, 0.0, -0.2])
    turned = Rotation.from_rotvec(step[3:]) * Rotation.from_quat(before.quaternion)

    def send(frame, position):
        message = PoseStamped()
        message.header.frame_id = frame
        message.pose.position = Point(**dict(zip("xyz", position, strict=True)))
        message.pose.orientation = Quaternion(**dict(zip("xyzw", turned.as_quat(), strict=True)))
        poses.publish(message)

    goal = before.position + step[:3]
    cell.wait(lambda: send("tool", goal) or "frame_id must be 'world'" in cell.manager.output)
    cell.wait(lambda: send("world", goal * np.nan) or "must be finite" in cell.manager.output)
    assert np.abs(cell.run(0.2).q - before.q).max() < 1e-3
    cell.wait(lambda: send("world", goal) or displacement(cell.now(), before)[0] > 0.005)
    assert displacement(cell.settle(), before) == pytest.approx(step, abs=5e-4)


def test_stops_when_its_joint_targets_stop(cell, start, publisher):
    before, targets = start(JOINT, speed=1), publisher(JointState, "target_joints")
    goal = before.q + 3.0 * np.eye(6)[0]
    message = JointState(name=JOINT_NAMES[::-1], position=goal[::-1].tolist())
    cell.wait(lambda: targets.publish(message) or cell.now().q[0] > 0.02)
    cell.speed(20)
    stopped = cell.settle().q
    assert 0.1 < stopped[0] < 2.5 and stopped[1:] == pytest.approx(goal[1:], abs=1e-3)


def test_a_lost_heartbeat_holds_a_floating_arm(cell, start):
    start(FLOAT | {"heartbeat_timeout_s": 0.5})
    wait_for_fault(cell, "heartbeat_lost")
    assert_held(cell)
    assert NAME in cell.active()


def test_a_heartbeat_keeps_it_active_and_its_loss_can_end_it(cell, start, publisher):
    beats = publisher(Empty, "heartbeat")
    before = start(FLOAT | {"heartbeat_timeout_s": 3.0, "stop_on_fault": True}, speed=1)
    cell.wait(lambda: beats.publish(Empty()) or cell.time() > before.t + 3.5)
    assert NAME in cell.active()
    cell.speed(20)
    wait_for_fault(cell, "heartbeat_lost")
    cell.wait(lambda: NAME not in cell.active())


def test_an_open_interlock_holds_the_arm(cell, start):
    start(FLOAT | {"interlock_interface": "ft_sensor/force.x"})
    wait_for_fault(cell, "interlock")
    assert_held(cell)


@pytest.mark.parametrize("fault", ["joints_nan", "joints_frozen"])
def test_bad_joint_states_in_mid_motion_leave_the_arm_at_rest(cell, start, fault):
    start({"joint.damping": [20.0]}, speed=1)
    cell.push([0.0, 3.0, 0.0])
    cell.wait(lambda: np.abs(cell.now().v).max() > 0.04)
    cell.fault(fault)
    there = cell.now()
    wait_for_fault(cell, "bad_state")
    assert np.abs(cell.settle().q - there.q).max() < 0.01
    assert NAME not in cell.active()


def test_does_not_take_an_arm_that_it_cannot_hold(cell, calibration):
    cell.reset()
    cell.unload(NAME)
    tool = impedance_parameters(calibration, cell.urdf, "whole_arm")
    cell.load(NAME, PLUGIN, tool | {"limits.torque": [5.0]})
    before = cell.now()
    assert not cell.switch(activate=[NAME], deactivate=["arm_controller"], check=False)
    assert "which is beyond its torque limit" in cell.manager.output
    cell.run(0.1)
    assert MODES.index("effort") not in cell.since(before.t).mode


def test_commands_current(cell, start):
    """The cell takes the command for a torque, so a motor that gives 1 N·m/A floats its arm."""
    motors = {"gear_ratios": [100.0], "torque_constants": [0.01], "command_interface": "effort"}
    assert drift_rad(cell, start(FLOAT | motors), 0.5) < 1e-3
    before = start(FLOAT | motors | {"torque_constants": [0.01, 0.02, 0.01, 0.01, 0.01, 0.01]})
    cell.run(0.05)
    first = next(row for row in cell.since(before.t) if row.mode == MODES.index("effort"))
    assert first.effort == pytest.approx(before.effort / [1, 2, 1, 1, 1, 1], abs=0.01)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"gravity_compensation": None}, "The wrong one drops the arm"),
        ({"tool.mass_kg": None}, "tool.mass_kg must be set"),
        ({"tool.link": "tcp"}, "the URDF has no link 'tcp'"),
        ({"joints": list(JOINT_NAMES[::-1])}, "joints must be those that move tool.link"),
        ({"cartesian.frame": "forearm_link"}, "does not move with the tool"),
        ({"gear_ratios": [100.0]}, "torque_constants needs 1 or 6 values"),
        ({"command_interface": "position"}, "must take a torque or a current"),
    ],
)
def test_refuses_to_be_configured(cell, calibration, change, complaint):
    parameters = impedance_parameters(calibration, cell.urdf, "whole_arm") | change
    given = {name: value for name, value in parameters.items() if value is not None}
    assert not cell.load("refused", PLUGIN, given, check=False)
    cell.unload("refused")
    assert complaint in cell.manager.output
