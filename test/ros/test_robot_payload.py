"""The payload that is set on a UR, from the pendant's terms into the sensor frame."""

from types import SimpleNamespace

import numpy as np
import pytest

from auto_calibrate.ros.cell import RobotPayload
from auto_calibrate.ros.robot_model import RobotModel
from ft_payload_estimator import FitOptions, InputError
from ft_payload_estimator.robot import pose_matrix
from support.driver import Driver

FLANGE_T_TCP = pose_matrix([0.0, 0.0, 0.16, np.pi, 0.0, 0.0])
REPORTING = (
    '<ros2_control><gpio name="payload"><state_interface name="mass"/></gpio></ros2_control>'
)


def payload(com_flange_m=(), name="ur5e", sensor="tcp_fts_sensor", graph=None, control=""):
    robot = RobotModel(f'<robot name="{name}"><link name="base"/>{control}</robot>', "<robot/>")
    wrench = SimpleNamespace(
        sensor=sensor, input=SimpleNamespace(frame_id="tool0", topic="/wrench")
    )
    return RobotPayload(graph, "/", robot, wrench, com_flange_m, lambda: FLANGE_T_TCP)


def test_the_pendants_centre_is_moved_to_the_tcp():
    options = payload((0.0, 0.01, 0.075)).fit_options(FitOptions(preset_mass_kg=1.0))
    assert options.preset_com_m == pytest.approx((0.0, -0.01, 0.085))


def test_a_centre_in_the_sensor_frame_stays_as_it_is():
    stated = FitOptions(preset_mass_kg=1.0, preset_com_m=(0.0, -0.01, 0.085))
    assert payload().fit_options(stated).preset_com_m == pytest.approx(stated.preset_com_m)


def test_only_a_built_in_sensor_has_an_unknown_preset():
    assert payload().fit_options(FitOptions()).preset_is_unknown
    assert payload(sensor="ati").fit_options(FitOptions()) == FitOptions()


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({}, "without preset_mass_kg"),
        ({"preset_mass_kg": 1, "preset_com_m": (0, 0, 1)}, "with preset_com_m"),
    ],
)
def test_half_or_twice_a_preset_is_refused(stated, words):
    with pytest.raises(InputError, match=words):
        payload((0.0, 0.0, 0.075)).fit_options(FitOptions(**stated))


def test_a_cb3_has_no_sensor():
    with pytest.raises(InputError, match="CB3 series is estimated"):
        payload(name="ur5")


def test_the_driver_reports_the_payload_and_a_wrong_statement_is_refused():
    messages = pytest.importorskip("control_msgs.msg")
    values = messages.InterfaceValue(
        interface_names=["cog.z", "mass", "cog.x", "cog.y"], values=[0.075, 1.2, 0.0, 0.0]
    )
    state = messages.DynamicJointState(joint_names=["payload"], interface_values=[values])
    with Driver() as driver:
        publisher = driver.node.create_publisher(type(state), "/dynamic_joint_states", 1)
        driver.node.create_timer(0.02, lambda: publisher.publish(state))
        reported = payload(graph=driver.graph, control=REPORTING)
        options = reported.fit_options(FitOptions())
        assert (options.preset_mass_kg, options.preset_com_m[2]) == pytest.approx((1.2, 0.085))
        with pytest.raises(InputError, match=r"has 1.200 kg at \(0.0, 0.0, 75.0\) mm .* not 1.000"):
            reported.fit_options(FitOptions(preset_mass_kg=1.0))
