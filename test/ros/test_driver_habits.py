"""Each known habit of a driver either works or is named. The arm is turned by hand."""

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.ros.cell import (
    SensorOrientation,
    TopicWrench,
    check_stamps,
    find_gravity,
    find_mounting,
)
from auto_calibrate.ros.clock import PacedClock
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.routine import Cell, Job, Latest, Settings, run
from auto_calibrate.sim import demo
from ft_payload_estimator import FitOptions, InputError, Samples, fit
from ft_payload_estimator.nodes import TfOrientation
from support.driver import COM_M, GRAVITY, MASS_KG, Driver

pytest.importorskip("tf2_ros")

ROBOT = RobotModel(demo.urdf_path().read_text(), demo.srdf_path().read_text())
FRAMES = [("world", "flange", True, 0.5), ("flange", "ft_sensor", None, 0.033)]
SETTINGS = Settings.from_mapping({"sensor_timeout_s": 2.0, "state_timeout_s": 2.0})
POSES_DEG = [(180, 0), (130, 25), (220, 40), (200, -50), (140, -35), (235, -10), (170, 55)]
AT_REST = SimpleNamespace(joints=lambda: Latest(np.zeros(6), 0.0))


def attach(driver, **options):
    clock, graph = PacedClock(), driver.graph
    tf = TfOrientation(graph.streams, ROBOT.root, ROBOT.root)
    wrench = TopicWrench(graph, driver.topic, "/", clock.now)
    mounting = find_mounting(graph, tf, ROBOT, CellOptions(**options), wrench.input.frame_id)
    check_stamps(graph, tf, wrench.input)
    return Cell(AT_REST, wrench, SensorOrientation(tf), clock), mounting, tf


def measure(cell):
    result = run(cell, SETTINGS, Job(mode="bias"))
    assert result.outcome == "measured", result.findings
    return result.samples


def assert_weighs_the_tool(cell):
    samples = measure(cell)
    weight = Rotation.from_quat(samples.orientation).apply(samples.wrench[:, :3]).mean(axis=0)
    np.testing.assert_allclose(weight, MASS_KG * GRAVITY, atol=0.05)


def measure_poses(driver):
    cell, poses = attach(driver)[0], []
    for number, angles in enumerate(POSES_DEG):
        driver.orientation = Rotation.from_euler("XY", angles, degrees=True)
        driver.graph.wait(
            lambda: abs(cell.orientation.latest().value @ driver.orientation.as_quat()) > 0.9999
        )
        time.sleep(0.1)
        samples = measure(cell)
        poses.append(replace(samples, t=None, pose=np.full(len(samples), number)))
    return Samples.join(poses)


@pytest.mark.parametrize(
    "stamping",
    [lambda t: t, lambda t: 0.0, lambda t: -3.5, lambda t: t + 0.002],
    ids=["best_effort", "zero_stamps", "negative_stamps", "ahead_of_tf"],
)
def test_a_habit_that_needs_no_setting(stamping):
    with Driver(frames=FRAMES) as driver:
        driver.stamping = stamping
        driver.orientation = Rotation.from_euler("XY", (150, 20), degrees=True)
        assert_weighs_the_tool(attach(driver)[0])


def test_stamps_from_another_clock_are_named():
    with Driver(frames=FRAMES) as driver:
        driver.stamping = lambda t: t - 600
        with pytest.raises(InputError, match=r"stamps are \d+\.\d s behind .*use_sim_time"):
            attach(driver)


def test_an_empty_frame_id_is_named_and_works_with_sensor_frame():
    with Driver(frames=FRAMES, frame_id="") as driver:
        with pytest.raises(InputError, match=r"empty frame_id. Set sensor_frame .*ft_sensor"):
            attach(driver)
        assert_weighs_the_tool(attach(driver, sensor_frame="ft_sensor")[0])


def test_a_repeated_last_value_is_named():
    with Driver(frames=FRAMES) as driver:
        cell = attach(driver)[0]
        driver.habit = lambda _: np.array([0.1, 0.2, 11.0, 0.0, 0.1, 0.0])
        time.sleep(0.2)
        result = run(cell, Settings(), Job(mode="bias"))
    assert result.outcome == "refused"
    assert [finding.code for finding in result.findings] == ["sensor_frozen"]


@pytest.mark.parametrize(
    ("code", "habit", "setting"),
    [
        (
            "wrench_in_base_frame",
            lambda turn, wrench: turn.apply(wrench.reshape(2, 3)).ravel(),
            {"wrench_in_base_frame": True},
        ),
        ("mirrored_axis", lambda _, wrench: wrench * [1, -1, 1, 1, -1, 1], {"mirrored_axis": "y"}),
    ],
)
def test_a_wrong_convention_is_named_and_works_once_stated(code, habit, setting):
    with Driver(frames=FRAMES) as driver:
        driver.habit = lambda wrench: habit(driver.orientation, wrench)
        samples = measure_poses(driver)
    named, stated = fit(samples), fit(samples, FitOptions(**setting))
    assert not named.accepted
    assert code in [finding.code for finding in named.findings]
    assert stated.accepted
    assert stated.mass_kg == pytest.approx(MASS_KG, rel=0.005)
    np.testing.assert_allclose(stated.com_sensor_m, COM_M, atol=5e-4)


def test_a_compensated_sensor_is_explained_and_gives_the_total_once_its_payload_is_stated():
    def compensated(wrench):
        weight = MASS_KG * driver.orientation.inv().apply(GRAVITY)
        return wrench - np.concatenate([weight, np.cross(COM_M, weight)])

    with Driver(frames=FRAMES) as driver:
        driver.habit = compensated
        samples = measure_poses(driver)
    assert any("preset_mass_kg" in f.advice.replace("-", "_") for f in fit(samples).findings)
    stated = fit(samples, FitOptions(preset_mass_kg=MASS_KG, preset_com_m=tuple(COM_M.tolist())))
    assert stated.accepted
    assert stated.total_mass_kg == pytest.approx(MASS_KG, abs=0.005)


@pytest.mark.parametrize(
    ("frame", "link", "height"),
    [
        (("world", "own", True, 0.5), "flange", 0.0),
        (("ft_sensor", "own", None, 0.01), "ft_sensor", 0.043),
    ],
    ids=["published_from_the_base", "static"],
)
def test_a_sensor_frame_that_is_no_urdf_link(frame, link, height):
    with Driver(frames=[*FRAMES, frame], frame_id="/own") as driver:
        cell, mounting, _ = attach(driver)
        assert_weighs_the_tool(cell)
    assert (mounting.frame, mounting.link, mounting.flange) == ("own", link, "flange")
    np.testing.assert_allclose(mounting.flange_T_sensor[:3, 3], [0, 0, height], atol=1e-9)


@pytest.mark.parametrize(
    ("frame_id", "words"),
    [("table", "no planning group moves 'table'"), ("ft_sensr", "no frame 'ft_sensr'.*ft_sensor")],
)
def test_a_frame_that_cannot_be_the_sensors_is_named(frame_id, words):
    frames = [*FRAMES, ("world", "table", None, 0.0)]
    driver = Driver(frames=frames, frame_id=frame_id, timeout_s=4.0)
    with driver, pytest.raises(InputError, match=words):
        attach(driver)


def test_a_frame_that_is_not_on_tf_can_be_stated():
    with Driver(frames=FRAMES, frame_id="ft_sensor_ext_data", timeout_s=4.0) as driver:
        driver.orientation = Rotation.from_euler("XY", (150, 20), degrees=True)
        with pytest.raises(InputError, match=r"no frame 'ft_sensor_ext_data'.*flange_to_sensor"):
            attach(driver)
        cell, mounting, _ = attach(driver, flange_to_sensor=(0, 0, 0.05, 0, 0, np.pi / 2))
        found = Rotation.from_quat(measure(cell).orientation[-1])
    expected = driver.orientation * Rotation.from_euler("z", np.pi / 2)
    assert (found.inv() * expected).magnitude() < 1e-6
    assert (mounting.frame, mounting.link) == ("ft_sensor_ext_data", "flange")
    assert mounting.flange_T_sensor[2, 3] == 0.05


def test_a_stated_sensor_is_not_named_like_the_link_that_its_driver_gives():
    with Driver(frames=FRAMES, frame_id="flange") as driver:
        mounting = attach(driver, flange_to_sensor=(0, 0, 0.05, 0, 0, 0))[1]
    assert (mounting.frame, mounting.link) == ("stated_flange", "flange")


def test_gravity_comes_from_a_frame_or_a_vector_and_not_both():
    on_a_wall = ("room", "world", Rotation.from_euler("y", 90, degrees=True), 1.0)
    sideways = np.array([9.80665, 0.0, 0.0])
    with Driver(frames=[*FRAMES, on_a_wall]) as driver:
        graph, tf = driver.graph, attach(driver)[2]
        np.testing.assert_allclose(
            find_gravity(graph, tf, ROBOT, "room", GRAVITY), sideways, atol=1e-9
        )
        np.testing.assert_array_equal(find_gravity(graph, tf, ROBOT, "", GRAVITY), GRAVITY)
        np.testing.assert_array_equal(find_gravity(graph, tf, ROBOT, "", sideways), sideways)
        with pytest.raises(InputError, match="both say"):
            find_gravity(graph, tf, ROBOT, "room", sideways)
