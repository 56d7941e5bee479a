"""compliance.launch.py on the demo arm in MuJoCo, with a 1.5 kg tool and the industrial sensor."""

import os
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import String

from auto_calibrate.ros.graph import LATCHED
from support.compliance_runs import (
    SERVO_CONFIG,
    assert_ends,
    commanding,
    launch_mode,
    start_mode,
    store_calibration,
)

pytest.importorskip("mujoco")
from support.mujoco_cell import BROADCASTERS, MujocoCell

AS_BEFORE = {*BROADCASTERS, "arm_controller"}
GIVEN_BACK = "arm_controller holds the arm"


@pytest.fixture(scope="module")
def shared_cell(tmp_path_factory):
    with MujocoCell(tmp_path_factory.mktemp("cell")) as cell:
        yield cell


@pytest.fixture
def cell(shared_cell):
    shared_cell.reset()
    store_calibration(shared_cell)
    before = len(shared_cell._launches)
    yield shared_cell
    for run in shared_cell._launches[before:]:
        run.close()


def moved_m(cell, start):
    return np.linalg.norm(cell.now().position - start)


def pushed_along(cell):
    """Push until the arm is on its way, and go on pushing."""
    start = cell.now().position
    cell.push([0.0, 6.0, 0.0])
    cell.wait(lambda: moved_m(cell, start) > 0.01)


def assert_held(cell):
    """The trajectory controller has the arm, which neither follows the push nor springs back."""
    cell.wait(lambda: "arm_controller" in cell.active())
    there = cell.run(0.3).position[-1]
    assert np.abs(cell.run(0.4).position - there).max() < 2e-4
    cell.push()
    assert np.abs(cell.run(0.4).position - there).max() < 5e-4


def test_an_admittance_yields_like_a_spring_and_ctrl_c_leaves_it_at_rest(cell):
    before = cell.now().position
    run = start_mode(cell, "admittance")
    assert "the push test was never done" in run.output
    cell.speed(3)
    start = cell.run(4.0).position[-1]
    assert moved_m(cell, before) < 0.003
    cell.push([10.0, 0.0, 0.0])
    assert cell.run(6.0).position[-1] - start == pytest.approx([0.05, 0.0, 0.0], abs=0.003)
    run.ctrl_c()
    assert_ends(run, 0, GIVEN_BACK)
    assert cell.active() == AS_BEFORE
    assert_held(cell)
    assert moved_m(cell, start) > 0.045


@pytest.mark.parametrize(
    ("fault", "words", "arguments"),
    [
        ("silent", "the sensor is silent", ["guide", "command_interface:=velocity"]),
        ("nan", "holds NaN", ["impedance", "gravity_compensation:=arm"]),
    ],
    ids=["silent", "nan"],
)
def test_a_failing_sensor_leaves_the_arm_at_rest(cell, fault, words, arguments):
    cell.keep_stale_commands(True)  # the old position is still commanded when the arm comes back
    run = start_mode(cell, *arguments)
    pushed_along(cell)
    cell.fault(fault)
    there = cell.now().position
    assert_held(cell)
    assert moved_m(cell, there) < 0.008  # sensor_timeout_s at 50 mm/s, and the braking
    assert_ends(run, 1, words)
    assert GIVEN_BACK in run.output
    assert cell.active() == AS_BEFORE


def test_a_new_bias_is_followed_and_an_invalid_one_leaves_the_arm_at_rest(cell):
    run = start_mode(cell, "admittance", "stiffness_N_m:=500")
    start = cell.run(1.5).position[-1]
    cell.shift_bias([0.0, 0.0, 3.0, 0.0, 0.0, 0.0])
    cell.wait(lambda: moved_m(cell, start) > 0.005)
    store_calibration(cell)
    run.wait_for_output("Following a new calibration")
    cell.wait(lambda: moved_m(cell, start) < 0.001)
    cell.push([0.0, 20.0, 0.0])
    cell.wait(lambda: moved_m(cell, start) > 0.02)
    store_calibration(cell, bias_valid=False)
    assert_ends(run, 1, "bias is invalid")
    assert_held(cell)
    assert moved_m(cell, start) > 0.019
    assert_ends(launch_mode(cell, "admittance"), 1, "bias is invalid")


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["the launcher", "every process"])
def test_kill_9_leaves_the_arm_at_rest(cell, kill):
    run = start_mode(cell, "admittance")
    pushed_along(cell)
    run.descendants()
    kill(run.process.pid, signal.SIGKILL)
    assert_held(cell)
    cell.wait(lambda: not run.descendants())
    assert cell.active() == AS_BEFORE


def test_a_wrench_at_rest_is_refused_and_a_dry_run_loads_nothing(cell):
    start = cell.now().position
    cell.shift_bias([3.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    dry = launch_mode(cell, "force", "dry_run:=true")
    assert_ends(dry, 0, "set_point.force_N: 10.0")
    assert_ends(launch_mode(cell, "guide"), 1, "the wrench at rest is not near zero")
    assert cell.active() == AS_BEFORE
    assert moved_m(cell, start) < 1e-4


def test_a_tare_removes_a_drift_and_the_distance_is_limited(cell):
    start = cell.now().position
    cell.shift_bias([3.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    run = start_mode(cell, "guide", "tare:=true", "max_distance_m:=0.03")
    assert np.abs(cell.run(1.0).position - start).max() < 1e-4
    cell.push([0.0, 6.0, 0.0])
    assert_ends(run, 1, "beyond max_distance_m")
    assert_held(cell)
    assert 0.029 < moved_m(cell, start) < 0.035


def test_an_impedance_lasts_as_long_as_the_service_trusts_the_calibration(cell):
    text = store_calibration(cell).history().active_path.read_text()
    active = cell.node.create_publisher(String, "active_calibration", LATCHED)
    trust = cell.node.create_publisher(DiagnosticStatus, "calibration_trusted", LATCHED)
    status = DiagnosticStatus(name="trusted")
    timer = cell.node.create_timer(0.2, lambda: trust.publish(status))
    try:
        active.publish(String(data=text))
        run = start_mode(cell, "impedance", "gravity_compensation:=arm", "stiffness_N_m:=400")
        start = cell.run(2.0).position[-1]
        cell.push([0.0, 8.0, 0.0])
        assert cell.run(3.0).position[-1] - start == pytest.approx([0, 0.02, 0], abs=0.002)
        status.level, status.name, status.message = status.ERROR, "drift", "The bias has drifted."
        assert_ends(run, 1, "cannot be trusted: The bias has drifted")
        assert_held(cell)
    finally:
        cell.node.destroy_timer(timer)
        cell.node.destroy_publisher(active)
        cell.node.destroy_publisher(trust)


def test_a_set_force_is_held_on_a_stiff_surface(cell):
    began = cell.time()
    cell.surface(cell.now().tip[2] - 0.005)
    start_mode(cell, "force")
    cell.wait(lambda: cell.now().contact_N > 0)
    cell.run(1.0)
    assert cell.run(1.5).contact_N == pytest.approx(10.0, abs=0.5)
    assert cell.since(began).contact_N.max() < 15.0


def test_servo_follows_halts_on_contact_and_backs_away(cell):
    run = start_mode(cell, "servo", SERVO_CONFIG, "max_force_N:=500", "max_torque_Nm:=50")
    start = cell.now()
    cell.surface(start.tip[2] - 0.02)
    with commanding(cell, [0.0, 0.0, -0.01]):
        run.wait_for_output("Halted on contact")
        heights = cell.since(start.t).position[:, 2] - start.position[2]
        # A busy machine can only slow it. 10 mm/s cross these 10 mm in 500 cycles.
        assert np.count_nonzero(abs(heights + 0.01) < 0.005) > 0.95 * 500
        halted = cell.run(0.5).position[-1]
        assert np.abs(cell.run(0.5).position - halted).max() < 2e-4
    assert halted - start.position == pytest.approx([0.0, 0.0, -0.022], abs=0.002)
    with commanding(cell, [0.0, 0.0, -0.02], frame="ft_sensor"):
        cell.wait(lambda: cell.now().position[2] > halted[2] + 0.01)
    run.descendant("servo_node").kill()
    assert_ends(run, 1, "MoveIt Servo has ended")
    assert_held(cell)


def test_servo_on_velocity_slows_and_halts_before_the_elbow_is_straight(cell):
    cell.reset([0.09, -1.03, 0.88, -1.42, -1.57, 0.09])
    run = start_mode(cell, "servo", SERVO_CONFIG, "command_interface:=velocity")
    start = cell.now()
    with commanding(cell, [0.05, 0.0, 0.0]):
        run.wait_for_output("Moving closer to a singularity")
        elbow = cell.settle(1.0, within_rad=0.01).q[2]
    assert 0.3 < elbow < 0.6
    assert cell.now().position[1:] == pytest.approx(start.position[1:], abs=0.002)
    run.ctrl_c()
    assert_ends(run, 0, GIVEN_BACK)
