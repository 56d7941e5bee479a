import numpy as np
import pytest

from auto_calibrate.sim import SENSOR_FRAME, urdf_path
from ft_payload_estimator import Calibration
from ft_payload_estimator.robot import Urdf, sensor_on_link
from ft_payload_estimator.robot.carried_tool import carried_tool

ZERO = np.zeros(3)
FLANGE_T_SENSOR = np.eye(4) + 0.16 * np.eye(4, k=1) * [0, 0, 0, 1]


def calibrated_in(sensor_frame, **more):
    frames = {"sensor_frame": sensor_frame, "flange_frame": "flange", "base_frame": "base_link"}
    provenance = frames | {"flange_T_sensor": FLANGE_T_SENSOR.tolist()} | more
    return Calibration(1.0, np.array([0.0, 0.0, 0.05]), ZERO, ZERO, provenance=provenance)


@pytest.mark.parametrize(
    ("calibration", "link", "z_m"),
    [
        (calibrated_in(SENSOR_FRAME), SENSOR_FRAME, 0.05),
        (calibrated_in("wrist_ft"), "flange", 0.21),
        (calibrated_in(SENSOR_FRAME, sensor_frame_on_tf=False), "flange", 0.21),
    ],
    ids=["a link", "only on tf", "stated, with a link's name"],
)
def test_the_tool_hangs_where_the_run_found_the_sensor(calibration, link, z_m):
    tool = carried_tool(calibration, Urdf(urdf_path().read_text(), "the demo arm"))
    assert tool.link == link
    np.testing.assert_allclose(tool.tool.com_m, [0.0, 0.0, z_m])


def test_a_sensor_has_no_place_on_a_robot_without_its_flange():
    assert sensor_on_link(calibrated_in("wrist_ft"), {"base_link"}) is None
