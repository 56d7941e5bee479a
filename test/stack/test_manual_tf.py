"""The manual nodes with the orientation from real tf2, started as users start them."""

import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from ft_payload_estimator import load_calibration, save_calibration
from support.calibrations import COM, MASS, rigid
from support.manual_cell import POSES, Person, Robot, publishing, push
from support.ros import ros_node, transform_message

MOUNTING = Rotation.from_euler("xyz", [10, -20, 60], degrees=True)


@pytest.fixture
def robot():
    """world → base → flange → sensor, of which only the flange moves."""
    with ros_node() as node:

        def link(parent, child, rotation):
            return transform_message(parent, child, rotation, seconds=time.time())

        base = Rotation.from_euler("x", 90, degrees=True)
        static, moving = StaticTransformBroadcaster(node), TransformBroadcaster(node)
        static.sendTransform([link("world", "base", base), link("flange", "sensor", MOUNTING)])

        def publish(q):
            flange = base.inv() * Rotation.from_quat(q) * MOUNTING.inv()
            moving.sendTransform(link("base", "flange", flange))

        with publishing(Robot(node, publish)) as robot:
            yield robot


def start(entry, folder, **parameters):
    command = ["ros2", "run", "ft_payload_estimator", entry]
    return Person(entry, folder, command=command, samples_per_pose=40, **parameters)


def test_estimate_and_validate_through_tf(robot, tmp_path):
    with start("estimate_payload", tmp_path, sensor_frame="sensor", number_of_poses=5) as person:
        person.wait_for("Pose 1")
        robot.turning = True
        person.type()
        assert "the arm moved" in person.wait_for("Repeat this pose")
        robot.turning = False
        for angles in POSES[:5]:
            person.record(robot, angles)
        assert person.exit_status() == 0, person.heard
    calibration = load_calibration(tmp_path / "payload_estimate.yaml")
    assert calibration.mass_kg == pytest.approx(MASS, rel=1e-3)
    assert calibration.com_sensor_m == pytest.approx(COM, abs=2e-4)
    assert calibration.provenance["sensor_frame"] == "sensor"

    frames = {"sensor_frame": "sensor", "base_frame": "world"}
    with start("validate_payload", tmp_path, timeout_s=3, **frames) as person:
        person.record(robot, POSES[5])
        assert person.wait_for("Residual").endswith("ok.\n")
        robot.orientation_on = False
        person.record(robot, POSES[6])
        assert "no longer updates" in person.wait_for("Repeat this pose")
        person.type("q")
        assert person.exit_status() == 0


def test_an_unknown_frame_is_named_with_those_that_exist(robot, tmp_path):
    with start("estimate_payload", tmp_path, sensor_frame="ft_link", timeout_s=4) as person:
        person.record(robot, POSES[0])
        assert person.exit_status() == 2
    assert "no frame 'ft_link'; it has base, flange, sensor, world" in person.heard


def test_the_push_test_takes_the_runs_frames_even_one_that_is_not_on_tf(robot, tmp_path):
    flange_T_sensor = np.eye(4)
    flange_T_sensor[:3, :3] = MOUNTING.as_matrix()
    frames = {"sensor_frame": "own", "base_frame": "world", "flange_frame": "flange"}
    off_tf = {"sensor_frame_on_tf": False, "flange_T_sensor": flange_T_sensor.tolist()}
    save_calibration(rigid(provenance=frames | off_tf), tmp_path / "payload_estimate.yaml")
    command = ["ros2", "run", "ft_payload_estimator", "push_test"]
    with Person("push_test", tmp_path, command=command, timeout_s=30) as person:
        push(person, robot, [0.0, 0.0, 0.1])
        assert person.exit_status() == 0, person.heard
