"""Known pushes confirm the sign, the axes and the torque origin, or say which is wrong."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Calibration, InputError, Samples
from ft_payload_estimator.diagnosis import find_pushes, judge_pushes, with_push_test
from support.pose_runs import DOWN
from support.pushes import POINT, POSE, pushed

PLAIN = Calibration(1.2, [0.0, 0.0, 0.06], np.zeros(3), np.zeros(3))


@pytest.mark.parametrize(("rate_hz", "noise_N"), [(500, 0.05), (30, 1.0), (10, 0.3)])
def test_sound_pushes_pass_and_are_recorded(rate_hz, noise_N):
    test = judge_pushes(PLAIN, find_pushes(pushed(rate_hz=rate_hz, noise_N=noise_N)), point_m=POINT)
    stored = Calibration.from_mapping(with_push_test(PLAIN, test).to_mapping())
    assert stored.accepted
    assert stored.push_test["passed"]
    assert stored.push_test["torque_origin_confirmed"]
    assert stored.push_test["point_sensor_m"] == pytest.approx(POINT, abs=0.002 + 0.01 * noise_N)


def test_a_push_counts_once_it_is_released_and_a_tap_never():
    samples = pushed()
    samples.wrench[50:55, 0] += 30.0
    assert [len(find_pushes(samples[:rows])) for rows in (1, 90, 200, 300, 450)] == [0, 0, 0, 1, 1]
    assert len(find_pushes(samples[:450], finished=True)) == 2


def test_rows_without_times_serve_too():
    rows = replace(pushed()[np.array([0, 175, 300, 425])], t=None)
    assert judge_pushes(PLAIN, find_pushes(rows, finished=True)).passed


@pytest.mark.parametrize(
    ("scale", "said"),
    [
        ([-1] * 6, "Every push reads reversed"),
        ([1, 1, 1, -1, -1, -1], "torques have the opposite sign"),
        ([1, 1, 1, 0.1, 0.1, 0.1], "another unit"),
        ([-1, 1, 1, -1, 1, 1], "from that direction"),
    ],
)
def test_a_wrong_wrench_fails_with_its_cause(scale, said):
    samples = pushed()
    pushes = find_pushes(replace(samples, wrench=samples.wrench * scale))
    calibration = with_push_test(PLAIN, judge_pushes(PLAIN, pushes, point_m=POINT))
    (finding,) = calibration.findings
    assert (calibration.accepted, finding.code) == (False, "push_test_failed")
    assert said in finding.message + finding.advice


def test_a_base_that_is_turned_half_way_reverses_only_the_sideways_push():
    test = judge_pushes(PLAIN, find_pushes(pushed([(0, 0, -12), (-15, 0, 0)])))
    assert test.findings[0].message.startswith("A push along the base's +x reads reversed")


def test_another_torque_origin_is_measured():
    pushes = find_pushes(pushed(point=POINT - [0.0, 0.0, 0.16], noise_N=0.0))
    assert "(0, 0, 160) mm" in judge_pushes(PLAIN, pushes, point_m=POINT).findings[0].advice
    assert not judge_pushes(PLAIN, pushes).record["torque_origin_confirmed"]


def test_with_only_gravity_the_sensors_own_axes_serve():
    samples = pushed([(0, 0, -12), POSE.apply([12.0, 0, 0])])
    gravity = np.tile(POSE.apply(DOWN, inverse=True), (len(samples), 1))
    pushes = find_pushes(replace(samples, orientation=gravity))
    assert judge_pushes(PLAIN, pushes, ("down", "sensor+x")).passed
    with pytest.raises(InputError, match=r"sensor\+x"):
        judge_pushes(PLAIN, pushes)


@pytest.mark.parametrize(
    ("directions", "said"),
    [(("down",), "2 found"), (("down", "up"), "one line"), (("down", "left"), "no direction")],
)
def test_pushes_that_cannot_confirm_anything_are_bad_input(directions, said):
    with pytest.raises(InputError, match=said):
        judge_pushes(PLAIN, find_pushes(pushed()), directions)


def test_a_moving_arm_is_refused():
    samples = pushed()
    moving = POSE * Rotation.from_rotvec(np.outer(samples.t, [0.05, 0, 0]))
    with pytest.raises(InputError, match="moves"):
        find_pushes(Samples(samples.wrench, moving.as_quat(), samples.t))
