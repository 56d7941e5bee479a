"""estimate_payload and validate_payload, each in its own process, over real DDS."""

import re
import signal
from pathlib import Path

import numpy as np
import pytest
import yaml

from ft_payload_estimator import load_calibration, read_samples, save_calibration
from ft_payload_estimator.cli.main import main as ft_payload
from ft_payload_estimator.manual import EstimatorOptions, ValidatorOptions
from support.calibrations import BIAS, COM, MASS, rigid
from support.manual_cell import POSES, WRENCH_TOPIC, Person, Robot, publishing
from support.ros import ros_node

CONFIG = Path(__file__).resolve().parents[2] / "ros2_ws/src/ft_payload_estimator/config"


@pytest.fixture
def robot():
    with ros_node() as node, publishing(Robot(node)) as robot:
        yield robot


def estimator(folder, *ros_args, **parameters):
    return Person("estimate_payload", folder, *ros_args, **{"samples_per_pose": 40, **parameters})


def validator(folder, *ros_args, **parameters):
    save_calibration(rigid(), folder / "payload_estimate.yaml")
    return Person("validate_payload", folder, *ros_args, **{"samples_per_pose": 40, **parameters})


@pytest.mark.parametrize(
    ("name", "options"), [("estimator", EstimatorOptions), ("validator", ValidatorOptions)]
)
def test_the_shipped_files_hold_the_defaults(name, options):
    (section,) = yaml.safe_load((CONFIG / f"{name}.yaml").read_text()).values()
    assert options.from_mapping(section["ros__parameters"]) == options()


def test_following_its_suggestions_gives_the_tool(robot, tmp_path):
    with estimator(tmp_path, "--params-file", CONFIG / "estimator.yaml") as person:
        person.record(robot, (0, 0))
        for _ in range(6):
            advice = re.search(r"roll (\S+)°, then pitch (\S+)°", person.wait_for("Most useful"))
            person.record(robot, tuple(map(float, advice.groups())))
        assert person.exit_status() == 0, person.heard
    calibration = load_calibration(tmp_path / "payload_estimate.yaml")
    assert calibration.mass_kg == pytest.approx(MASS, rel=1e-3)
    assert calibration.com_sensor_m == pytest.approx(COM, abs=2e-4)
    assert calibration.force_bias_N == pytest.approx(BIAS[:3], abs=0.02)
    assert calibration.diagnostics["condition_number"] < 15
    assert "warning: the parameter" not in person.heard
    (samples,) = tmp_path.glob("*.csv")
    assert len(read_samples(samples)) == 7 * 40
    assert ft_payload(["fit", str(samples), "-o", str(tmp_path / "again.yaml")]) == 0
    assert load_calibration(tmp_path / "again.yaml").mass_kg == pytest.approx(calibration.mass_kg)


def test_a_spoiled_pose_is_asked_for_again(robot, tmp_path):
    parameters = {"number_of_poses": 4, "timeout_s": 3, "gravity_magnitude": 10}
    with estimator(tmp_path, output_file="tool.yaml", **parameters) as person:
        robot.wait_for_listener()
        person.record(robot, POSES[0])
        for name, value, cause in (
            ("turning", True, "the arm moved"),
            ("extra", np.full(6, np.nan), "NaN"),
            ("sensor_on", False, "no wrench"),
            ("orientation_on", False, "no orientation"),
        ):
            person.wait_for("Pose 2 of 4")
            usual = getattr(robot, name)
            setattr(robot, name, value)
            person.type()
            assert cause in person.wait_for("Repeat this pose")
            setattr(robot, name, usual)
        for angles in POSES[1:4]:
            person.record(robot, angles)
        assert person.exit_status() == 0, person.heard
    calibration = load_calibration(tmp_path / "tool.yaml")
    assert calibration.mass_kg == pytest.approx(MASS * 0.980665, rel=1e-3)


def test_a_rejected_fit_leaves_the_old_file(robot, tmp_path):
    (tmp_path / "payload_estimate.yaml").write_text("good")
    robot.sign = -1.0
    with estimator(tmp_path) as person:
        for angles in POSES:
            person.record(robot, angles)
        assert person.exit_status() == 1
    assert "reaction_sign" in person.heard
    assert (tmp_path / "payload_estimate.yaml").read_text() == "good"


def test_ctrl_c_keeps_the_poses_so_far_and_is_no_success(robot, tmp_path):
    with estimator(tmp_path) as person:
        person.record(robot, POSES[0])
        person.record(robot, POSES[0])
        person.wait_for("as in pose 1")
        person.wait_for("Pose 3")
        person.process.send_signal(signal.SIGINT)
        assert person.exit_status() == 130
    (samples,) = tmp_path.iterdir()
    assert set(read_samples(samples).pose) == {1, 2}


def test_a_wrong_topic_is_named_with_the_right_one(robot, tmp_path):
    with estimator(tmp_path, wrench_topic="/wrench", timeout_s=4, number_of_pose=5) as person:
        person.record(robot, POSES[0])
        assert person.exit_status() == 2
    assert "nothing publishes /wrench" in person.heard
    assert WRENCH_TOPIC in person.heard
    assert "Did you mean 'number_of_poses'" in person.heard
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"number_of_poses": 2}, "number_of_poses"),
        ({"output_file": "missing/tool.yaml"}, "does not exist"),
        ({"wrench_topic": "'no topic'"}, "no valid topic name"),
    ],
)
def test_bad_parameters_are_refused_before_the_first_pose(tmp_path, parameters, cause):
    with estimator(tmp_path, **parameters) as person:
        assert person.exit_status() == 2
    assert cause in person.heard
    assert "press Enter" not in person.heard


def test_the_validator_passes_a_good_calibration(robot, tmp_path):
    with validator(tmp_path, "--params-file", CONFIG / "validator.yaml") as person:
        for angles in POSES[4:6]:
            person.record(robot, angles)
            assert person.wait_for("Residual").endswith("ok.\n")
        person.type("q")
        assert person.exit_status() == 0
    assert "2 of 2 poses" in person.heard


def test_the_validator_obeys_a_file_with_other_names(robot, tmp_path):
    parameters = {"calibration_file": "payload_estimate.yaml", "max_force_error": 0.1}
    (tmp_path / "old.yaml").write_text(yaml.dump({"checker": {"ros__parameters": parameters}}))
    robot.extra = np.array([0.3, 0, 0, 0, 0, 0])
    with validator(tmp_path, "--params-file", "old.yaml", number_of_poses=1) as person:
        person.record(robot, POSES[5])
        residual = float(re.search(r"\[(\S+),", person.wait_for("Residual"))[1])
        assert person.exit_status() == 1
    assert residual == pytest.approx(0.3, abs=0.02)
