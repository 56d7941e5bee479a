"""Rehearsing with arms that we did not write."""

import sys
from pathlib import Path

import numpy as np
import pytest

from auto_calibrate.cli.main import main
from auto_calibrate.sim import build_cell, demo
from auto_calibrate.sim.arm import load_description
from auto_calibrate.sim.scenario import ArmSpec, Scenario, SensorSpec
from ft_payload_estimator.io import load_calibration

UR5 = ("ur_description/urdf/ur5_robot.urdf", "tool0", "ur_description/srdf/ur5.srdf")
PANDA = ("panda_description/urdf/panda.urdf", "panda_link8", "panda_description/srdf/panda.srdf")
MESH = '<mesh filename="package://my_tool/tool.stl"/>'


@pytest.fixture
def robots(monkeypatch):
    prefixes = (Path(folder or ".").absolute() / "cmeel.prefix" for folder in sys.path)
    prefix = next((p for p in prefixes if (p / "share/example-robot-data").is_dir()), None)
    if prefix is None:
        pytest.skip("example-robot-data is not installed")
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(prefix / "share"))
    return prefix / "share/example-robot-data/robots"


def edited_demo(tmp_path, old, new):
    text = demo.urdf_path().read_text()
    assert old in text
    (tmp_path / "arm.urdf").write_text(text.replace(old, new))
    return tmp_path / "arm.urdf"


@pytest.mark.parametrize("with_srdf", [False, True])
@pytest.mark.parametrize("robot", [UR5, PANDA], ids=["ur5", "panda"])
def test_public_arms_calibrate(robots, robot, with_srdf, tmp_path):
    urdf, frame, srdf = robot
    (tmp_path / "s.yaml").write_text("sensor: {preset: ideal}")
    words = ["sim", "--out", tmp_path, "--scenario", tmp_path / "s.yaml"]
    words += ["--urdf", robots / urdf, "--sensor-frame", frame]
    assert main([*map(str, words), *(["--srdf", str(robots / srdf)] if with_srdf else [])]) == 0
    calibration = load_calibration(tmp_path / "payload_estimate.yaml")
    assert calibration.mass_kg == pytest.approx(1.2, rel=0.001)
    np.testing.assert_allclose(calibration.com_sensor_m, [0.01, -0.02, 0.06], atol=2e-4)
    assert calibration.provenance["sensor_frame"] == frame


def test_meshes_collide_without_an_srdf_and_are_found_through_ament(robots, monkeypatch):
    monkeypatch.delenv("ROS_PACKAGE_PATH")
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{robots.parents[2]}")
    arm = build_cell(description=load_description(robots / UR5[0], UR5[1])).cell.arm
    upright, folded = np.array([[0, -1.57, 0, -1.57, 0, 0], [0, -1.57, 3.1, 0, 0, 0]])
    assert arm.is_free(np.array([upright, folded])).tolist() == [True, False]


@pytest.mark.parametrize("mount", ["floor", "wall", "ceiling"])
def test_a_start_that_looks_down_is_found_even_with_continuous_joints(mount, tmp_path):
    joint = '<joint name="wrist_3_joint" type='
    urdf = edited_demo(tmp_path, joint + '"revolute"', joint + '"continuous"')
    scenario = Scenario(sensor=SensorSpec("ideal", (0, 0, 0)), arm=ArmSpec(mount))
    cell = build_cell(scenario, description=load_description(urdf, demo.SENSOR_FRAME)).cell
    cell.clock.sleep(1.0)
    force = cell.wrench.drain().wrench.mean(axis=0)[:3]
    np.testing.assert_allclose(force, [0, 0, 1.2 * 9.80665], atol=0.005)
    assert cell.arm.is_free(cell.arm.joints().value[None])[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</robot>", "", "is not XML"),
        ('"ft_sensor"', '"ft_sensor_link"', "Did you mean 'ft_sensor_link'"),
        ('<box size="0.08 0.06 0.12"/>', MESH, "ROS_PACKAGE_PATH"),
        ('<box size="0.08 0.06 0.12"/>', '<mesh filename="arm.urdf"/>', "shape cannot be read"),
        ('type="revolute"', 'type="fixed"', "no joint moves 'ft_sensor'"),
        ("<limit ", "<limits ", "not valid URDF"),
        (
            "</robot>",
            '<x:a xmlns:x="http://www.ros.org/wiki/xacro"/></robot>',
            "still holds xacro macros",
        ),
    ],
)
def test_a_wrong_urdf_is_named_and_nothing_is_written(old, new, message, tmp_path, capsys):
    words = ["--urdf", str(edited_demo(tmp_path, old, new)), "--sensor-frame", "ft_sensor"]
    assert main(["sim", "--out", str(tmp_path / "out"), *words]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "arm.urdf: " in error
    assert not (tmp_path / "out").exists()
