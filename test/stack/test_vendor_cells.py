"""A UR5e and a KUKA iiwa as their makers ship them, from the poses in which they start."""

import re

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Vector3, Wrench
from std_msgs.msg import String

from auto_calibrate.store import Store
from ft_payload_estimator import load_calibration
from ft_payload_estimator.export import export
from ft_payload_estimator.robot import Urdf
from support.compliance_runs import assert_ends, newest_joints, start_mode
from support.stack import FAST, Stack, read_run
from support.vendor_cells import KUKA, UR, needs, start_iiwa14, start_ur5e

SHAPE = "tool_shape:=cylinder 0.04 0.12"
MASS_KG, COM_M = 1.5, np.array([0.012, -0.008, 0.075])  # from the flange
TCP = np.array([0.0, 0.0, 0.16])


def scenario(origin=0.0, **sensor):
    payload = {"mass_kg": MASS_KG, "com_sensor_m": (COM_M - origin).tolist()}
    return {"payload": payload, "sensor": {"preset": "ideal", **sensor}}


def assert_finds_the_tool(run):
    assert run.wait() == 0, run.output
    result = load_calibration(run.folder / "payload_estimate.yaml")
    assert result.mass_kg == pytest.approx(MASS_KG, rel=0.005)
    assert np.linalg.norm(result.com_sensor_m - COM_M) < 0.0005
    return result


def assert_yields_at_the_tcp(stack, store):
    """10 N across the TCP move the flange by 10 / 200 m, and turn it by 10 × 0.16 / 20 rad."""
    urdf = Urdf(stack.graph.latched(String, "robot_description").data, "the UR5e")
    run = start_mode(stack, "admittance", f"store:={store}", "sensor_timeout_s:=5.0")
    flange_T_root = np.linalg.inv(urdf.root_T_link("tool0", newest_joints(stack)))
    push = stack.node.create_publisher(Wrench, "ft_sensor/push", 1)

    def yielded():
        push.publish(Wrench(force=Vector3(x=10.0)))
        assert run.process.poll() is None, run.output
        pose = flange_T_root @ urdf.root_T_link("tool0", newest_joints(stack))
        return abs(pose[0, 3] - 0.05) < 0.003 and abs(pose[0, 2] - 0.08) < 0.005

    stack.wait(yielded)
    run.ctrl_c()
    assert_ends(run, 0, "joint_trajectory_controller holds the arm")


def assert_refused(run, words):
    assert run.wait() == 1
    assert words in run.output
    for noise in ("Moving to", "process has died", "Caught exception", "Traceback"):
        assert noise not in run.output


@needs(UR)
def test_a_ur5e_needs_only_the_tools_shape_and_exports_no_total_without_its_preset(tmp_path):
    with Stack(tmp_path, follow_joints=False) as stack:
        start_ur5e(stack, scenario())
        result = assert_finds_the_tool(stack.calibrate(SHAPE, *FAST, attach=True))
        unsent = stack.calibrate(SHAPE, "send_payload:=true", attach=True)
        assert_refused(unsent, "needs the payload that is set now")
    assert "unknown_preset" in [finding.code for finding in result.findings]
    with pytest.raises(ValueError, match="preset"):
        export(result, "ur")


@needs(UR)
def test_from_pendant_to_pendant_with_a_long_tcp_and_a_wrong_payload(tmp_path):
    wrong = scenario(TCP, preset_mass_kg=1.0, preset_com_m=[0.0, 0.0, 0.05 - 0.16])
    pendant = ("preset_mass_kg:=1.0", "preset_com_flange_m:=[0, 0, 0.05]", "send_payload:=true")
    with Stack(tmp_path, follow_joints=False) as stack:
        robot = start_ur5e(stack, wrong, tcp_m=0.16)
        run = stack.calibrate(SHAPE, *FAST, *pendant, attach=True)
        assert run.wait() == 0, run.output
        assert_yields_at_the_tcp(stack, run.store)
    mass, *centre = map(float, re.search(r"pendant: (.*)\nzeroed", robot.output)[1].split())
    assert mass == pytest.approx(MASS_KG, rel=0.01)
    assert np.linalg.norm(centre - COM_M) < 0.001
    exported = yaml.safe_load(
        export(load_calibration(run.folder / "payload_estimate.yaml"), "ur").text
    )
    assert exported["center_of_gravity"]["z"] == pytest.approx(COM_M[2], abs=0.001)
    assert read_run(run)["outcome"] == "accepted"
    assert "Nothing is left" in run.output
    second = Store(run.store).active()
    assert second.mass_kg == pytest.approx(0.0, abs=0.015)
    assert second.total_mass_kg == pytest.approx(MASS_KG, rel=0.01)


@needs(KUKA)
def test_an_iiwa_takes_its_wrist_sensor_and_refuses_its_estimated_wrench(tmp_path):
    with Stack(tmp_path, follow_joints=False) as stack:
        start_iiwa14(stack, scenario())
        result = assert_finds_the_tool(stack.calibrate(SHAPE, *FAST, attach=True))
        estimated = "wrench_topic:=ft/force_torque_broadcaster/wrench"
        assert_refused(stack.calibrate(SHAPE, estimated, attach=True), "from joint torques")
    assert result.provenance["wrench_topic"] == "/lbr/ft/wrist_broadcaster/wrench"
