"""What compliance.launch.py refuses, and what ends a mode."""

import re
from pathlib import Path

import numpy as np
import pytest

from auto_calibrate.compliance import (
    WRENCH_INTERFACES,
    ComplianceOptions,
    LoadedController,
    choose_command_interface,
    choose_tool_frame,
    describe_fault,
    find_holders,
    joint_at_limit,
    locate_sensor,
    require_idle_store,
    require_rest,
    require_same_mounting,
    require_usable,
    why_not_followed,
    wrench_sensors,
)
from auto_calibrate.store import Store
from ft_payload_estimator import InputError, PayloadError
from ft_payload_estimator.robot import pose_matrix
from support.compliant_arm import START, URDF, arm, calibration

JTC = "joint_trajectory_controller/JointTrajectoryController"
JOINTS = ("a", "b")
SPRING = ComplianceOptions(mode="admittance")
FLOAT = ComplianceOptions(mode="impedance", gravity_compensation="tool")
TCP = pose_matrix([0, 0, 0.16, 0, 0, 0])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({}, "mode: is not set"),
        ({"mode": "impedance"}, "gravity_compensation: is not set"),
        ({"mode": "guide", "stiffness_N_m": 500}, "has no effect in mode guide"),
        ({"mode": "admittance", "stiffness_N_m": 0}, "mode:=guide"),
        ({"mode": "admittance", "selected_axes": [1, 1, 0.5, 0, 0, 0]}, "selected_axes"),
        ({"mode": "force", "force_N": 60}, "force_N: must be below max_force_N"),
        ({"mode": "servo", "contact_force_N": 50}, "must be below max_force_N"),
        ({"mode": "guide", "store": "a", "calibration_file": "b"}, "both set"),
    ],
)
def test_options_that_would_not_do_what_they_say(values, words):
    with pytest.raises(InputError, match=words):
        ComplianceOptions.from_mapping(values)


def test_a_frame_that_is_no_link_is_placed_on_the_flange():
    ur = calibration({"sensor_frame": "tool0_controller", "flange_T_sensor": TCP.tolist()})
    link, pose = locate_sensor(ur, URDF)
    assert (link, pose[2, 3]) == ("flange", 0.16)
    assert locate_sensor(calibration(), URDF)[0] == "ft_sensor"


@pytest.mark.parametrize(
    ("provenance", "words"),
    [
        ({"sensor_frame": ""}, "does not record"),
        ({"sensor_frame": "tool0_controller"}, "has no place"),
        ({"base_frame": "panda_link0"}, "no fixed link"),
        ({"base_frame": "forearm_link"}, "no fixed link"),
    ],
)
def test_a_calibration_of_another_robot(provenance, words):
    with pytest.raises(InputError, match=words):
        locate_sensor(calibration(provenance), URDF)


def test_a_tcp_that_has_changed():
    require_same_mounting("tcp", TCP, TCP @ pose_matrix([0.001, 0, 0, 0, 0, 0]))
    for change in ([0, 0, 0.02, 0, 0, 0], [0, 0, 0, 0, 0, 0.1]):
        with pytest.raises(InputError, match="since the calibration"):
            require_same_mounting("tcp", TCP, TCP @ pose_matrix(change))


def test_the_tool_frame_moves_with_the_sensor():
    assert choose_tool_frame(URDF, "ft_sensor", "flange") == "flange"
    with pytest.raises(InputError, match="Choose from: wrist_3_link, flange"):
        choose_tool_frame(URDF, "ft_sensor", "wrist_2_link")


def test_a_sensor_has_all_six_interfaces():
    names = {f"cell/fts/{i}" for i in WRENCH_INTERFACES} | {"load_cell/force.z", "a/position"}
    assert wrench_sensors(names) == ["cell/fts"]


@pytest.mark.parametrize(
    ("controller", "words"),
    [
        (LoadedController("jtc", JTC, "inactive"), "no active controller holds a, b"),
        (LoadedController("jtc", JTC, "active", ("a/position",)), "holds b"),
        (LoadedController("jog", "x/Forward", "active", ("a/velocity",)), "jog .* has the arm"),
        (LoadedController("jtc", JTC, "active", ("a/effort", "c/effort")), "also holds c"),
    ],
)
def test_only_a_trajectory_controller_can_take_the_arm_back(controller, words):
    with pytest.raises(InputError, match=words):
        find_holders([controller], JOINTS)


def test_the_joints_are_commanded_as_they_are_now():
    offered = [f"{joint}/{kind}" for joint in JOINTS for kind in ("position", "velocity")]
    for kind in ("position", "velocity"):
        jtc = LoadedController("jtc", JTC, "active", (f"a/{kind}", f"b/{kind}"))
        holders = find_holders([jtc, LoadedController("grip", "x", "active", ("c/x",))], JOINTS)
        assert choose_command_interface(SPRING, holders, JOINTS, offered) == kind
    with pytest.raises(InputError, match="a has no effort command interface, only position, vel"):
        choose_command_interface(FLOAT, holders, JOINTS, offered)


def at_rest(wrench, options=SPRING, motion=0.0, **flags):
    joints = np.array([START, START + motion])
    return require_rest(np.tile(wrench, (5, 1)), joints, calibration(), options, **flags)


def test_the_wrench_at_rest_must_be_near_zero():
    assert at_rest([0.6, 0, 0.8, 0, 0.1, 0]) == pytest.approx((1.0, 0.1))
    for wrench in ([1.2, 1.2, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0.2], [np.nan] * 6):
        with pytest.raises(InputError, match="not near zero"):
            at_rest(wrench)
    with pytest.raises(InputError, match="the arm is moving"):
        at_rest(np.zeros(6), motion=0.01)


@pytest.mark.parametrize("values", [{"mode": "guide"}, {"mode": "force", "force_N": 1.5}])
def test_what_a_spring_bears_would_make_a_free_tool_drift(values):
    with pytest.raises(InputError, match="not near zero"):
        at_rest([0, 0, 1.0, 0, 0, 0], ComplianceOptions(**values))


def test_a_tare_takes_a_drift_but_not_another_tool():
    assert at_rest([0, 0, 5.0, 0, 0, 0], before_tare=True)[0] == 5.0
    with pytest.raises(InputError, match="not near zero"):
        at_rest([0, 0, 9.0, 0, 0, 0], before_tare=True)


def test_a_simulators_calibration_moves_no_robot():
    simulated = calibration({"simulated": True})
    require_usable(simulated, ComplianceOptions(mode="guide", rehearsal=True))
    with pytest.raises(InputError, match="simulated"):
        require_usable(simulated, SPRING)


def test_a_failed_push_test_moves_no_robot():
    require_usable(calibration(push_test={"passed": True}), SPRING)
    with pytest.raises(InputError, match="push test has failed"):
        require_usable(calibration(push_test={"passed": False}), SPRING)


def test_a_store_that_is_busy_or_latched(tmp_path):
    store, options = Store(tmp_path), ComplianceOptions(mode="guide", store=str(tmp_path))
    require_idle_store(options)
    with store.lock(), pytest.raises(InputError, match="in progress"):
        require_idle_store(options)
    (tmp_path / "latch.yaml").write_text("damaged")
    with pytest.raises(PayloadError, match="latched"):
        require_idle_store(options)


def test_a_running_mode_follows_only_the_same_tool_in_the_same_place():
    old = calibration({"tool": "gripper"})
    assert not why_not_followed(old, calibration({"tool": "gripper"}, bias=np.ones(6)), FLOAT)
    assert not why_not_followed(old, calibration(mass=1.21), SPRING)
    assert "mass" in why_not_followed(old, calibration(mass=1.21), FLOAT)
    assert "gripper to probe" in why_not_followed(old, calibration({"tool": "probe"}), SPRING)
    assert "simulated" in why_not_followed(old, calibration({"simulated": True}), SPRING)
    assert "place" in why_not_followed(old, calibration({"flange_T_sensor": TCP.tolist()}), SPRING)


def test_a_joint_may_leave_its_limit_but_not_approach_it():
    near, nearer = START.copy(), START.copy()
    near[2], nearer[2] = np.pi - 0.04, np.pi - 0.02
    assert "elbow_joint" in joint_at_limit(arm(), START, near)
    assert "elbow_joint" in joint_at_limit(arm(), near, nearer)
    assert not joint_at_limit(arm(), nearer, near)
    assert not joint_at_limit(arm(), START, START + 0.5)


def test_every_fault_of_the_plugins_has_its_words():
    package = Path(__file__).resolve().parents[3] / "ros2_ws/src/ft_payload_control"
    header = (package / "include/ft_payload_control/fault.hpp").read_text()
    codes = re.findall(r'return "(\w+)"', header)
    assert len(codes) >= 10
    assert [code for code in codes if "reports" in describe_fault(code, SPRING)] == []
