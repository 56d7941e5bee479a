"""The guided push test over real DDS, with a hand that does as it is told."""

import pytest

from ft_payload_estimator import load_calibration, read_samples, save_calibration
from ft_payload_estimator.diagnosis import find_pushes
from support.calibrations import rigid
from support.manual_cell import Person, Robot, publishing, push
from support.ros import ros_node

TIP_M = [0.0, 0.02, 0.15]


@pytest.fixture
def robot():
    with ros_node() as node, publishing(Robot(node)) as robot:
        robot.angles = (25, -15)
        yield robot


def push_test(robot, folder, **parameters):
    with Person("push_test", folder, timeout_s=30, **parameters) as person:
        push(person, robot, TIP_M)
        return person.exit_status(), person.heard


def test_a_reversed_sign_rejects_the_calibration_until_a_test_passes(robot, tmp_path):
    save_calibration(rigid(), path := tmp_path / "payload_estimate.yaml")
    robot.sign = -1.0
    status, said = push_test(robot, tmp_path)
    assert (status, "reads reversed" in said, load_calibration(path).accepted) == (1, True, False)

    robot.sign = 1.0
    status, said = push_test(robot, tmp_path, push_point_m=TIP_M)
    tested = load_calibration(path)
    assert (status, tested.accepted) == (0, True), said
    assert tested.push_test["point_sensor_m"] == pytest.approx(TIP_M, abs=1e-3)


def test_without_a_calibration_the_pushes_are_saved_for_a_fit(robot, tmp_path):
    status, said = push_test(robot, tmp_path, calibration_file="none")
    (recording,) = tmp_path.iterdir()
    assert (status, f"--push-test {recording.name}" in said) == (0, True), said
    assert len(find_pushes(read_samples(recording))) == 2


def test_nobody_pushes(robot, tmp_path):
    save_calibration(rigid(), path := tmp_path / "payload_estimate.yaml")
    before = path.read_bytes()
    with Person("push_test", tmp_path, timeout_s=30, push_timeout_s=1) as person:
        assert person.exit_status() == 1
    assert "no push was felt" in person.heard
    assert path.read_bytes() == before
