"""--sensor-frame and --base-frame convert the values, or are refused. They never only rename."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from ft_payload_estimator import InputError
from ft_payload_estimator.export import ExportOptions, compensator_parameters, export
from ft_payload_estimator.model import Conventions
from ft_payload_estimator.robot import pose_matrix
from support.calibrations import rigid

TCP = (0.0, 0.0, 0.16, 0.0, 0.0, np.pi / 2)
COM = [0.01, 0.0, -0.085]  # from the TCP
URDF = """<robot name="arm">
<link name="base"/><link name="wrist"/><link name="tool0"/><link name="plate"/><link name="ft"/>
<joint name="a" type="continuous"><parent link="base"/><child link="wrist"/></joint>
<joint name="b" type="fixed"><parent link="wrist"/><child link="tool0"/>
  <origin xyz="0 0 0.1"/></joint>
<joint name="c" type="fixed"><parent link="tool0"/><child link="plate"/>
  <origin xyz="0 0 0.02"/></joint>
<joint name="d" type="fixed"><parent link="tool0"/><child link="ft"/>
  <origin xyz="0 0 0.16" rpy="0 0 1.5707963267948966"/></joint>
</robot>"""
FORMATS = ["urdf", "gravity-filter", "compensator"]


def calibration(sensor="ft", **fields):
    run = {"sensor_frame": sensor, "base_frame": "base", "flange_frame": "tool0"}
    return rigid(com=COM, provenance=run | {"flange_T_sensor": pose_matrix(TCP).tolist()}, **fields)


def centre(calibration, to, **options):
    """From the frame that the export names."""
    text = export(calibration, to, ExportOptions(**options)).text
    if to == "urdf":
        return np.array(ElementTree.fromstring(text).find("origin").get("xyz").split(), float)
    values = next(iter(yaml.safe_load(text).values()))["ros__parameters"]
    if to == "gravity-filter":
        return values["sensor_filter_chain"]["filter1"]["params"]["tool"]["CoG"]
    rotation = np.reshape(values["calibration.link_R_sensor"], (3, 3))
    return rotation @ COM + values["calibration.sensor_origin"]


@pytest.fixture
def urdf(tmp_path):
    (tmp_path / "arm.urdf").write_text(URDF)
    return str(tmp_path / "arm.urdf")


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("sensor", ["ft", "only_on_tf"])
def test_the_centre_is_measured_from_the_named_frame(to, sensor, urdf):
    run = calibration(sensor)
    assert centre(run, to, sensor_frame="tool0") == pytest.approx([0, 0.01, 0.075])
    assert centre(run, to, sensor_frame="plate", urdf=urdf) == pytest.approx([0, 0.01, 0.055])
    stated = centre(run, to, sensor_frame="other", flange_to_sensor=(0, 0, 0.1, 0, 0, 0))
    assert stated == pytest.approx([0.01, 0, 0.015])


@pytest.mark.parametrize("to", [*FORMATS, "admittance"])
def test_a_frame_that_nothing_places_is_refused(to, urdf):
    for options, complaint in [
        ({"sensor_frame": "plate"}, "pose in plate is not recorded"),
        ({"sensor_frame": "plat", "urdf": urdf}, "no link 'plat'"),
        ({"sensor_frame": "base", "urdf": urdf}, "no joint moves 'base'"),
        ({"urdf": urdf}, "needs --sensor-frame"),
        ({"flange_to_sensor": TCP}, "needs --sensor-frame"),
    ]:
        with pytest.raises(InputError, match=complaint):
            export(calibration(), to, ExportOptions(**options))


def test_a_link_that_moves_against_the_sensor_is_refused(tmp_path):
    (path := tmp_path / "arm.urdf").write_text(
        URDF.replace('"c" type="fixed', '"c" type="prismatic')
    )
    with pytest.raises(InputError, match="a joint moves"):
        centre(calibration(), "urdf", sensor_frame="plate", urdf=str(path))


def test_ros_params_take_no_other_frame():
    export(calibration(), "ros-params", ExportOptions("ft", "base"))
    for options in (ExportOptions(sensor_frame="tool0"), ExportOptions(base_frame="world")):
        with pytest.raises(InputError, match="its values hold in"):
            export(calibration(), "ros-params", options)


@pytest.mark.parametrize("to", ["gravity-filter", "compensator"])
def test_another_base_serves_only_if_its_heading_does_not_matter(to):
    options = ExportOptions(base_frame="world")
    assert any("CHECK" in note for note in export(calibration(), to, options).notes)
    with pytest.raises(InputError, match="holds directions in"):
        export(calibration(conventions=Conventions((9.81, 0.0, 0.0))), to, options)


def test_the_plugin_gets_the_flange_for_a_frame_that_is_no_link():
    links = ["base", "tool0"]
    assert compensator_parameters(calibration("xarm_ft"), links)["sensor.link"] == "tool0"
    with pytest.raises(InputError, match="is no link of the URDF"):
        compensator_parameters(replace(rigid(), provenance={"sensor_frame": "xarm_ft"}), links)


def test_the_plugin_gets_the_offsets_that_the_broadcaster_had():
    offset, multiplier, raw = np.arange(6.0), np.array([1, -2, 1, 1, 1, 3.0]), np.ones(6)
    values = compensator_parameters(run := calibration(), offset=offset, multiplier=multiplier)
    unbiased = raw * values["calibration.wrench_scale"] - values["calibration.bias"]
    assert unbiased == pytest.approx((raw + offset) * multiplier - run.affine().bias)
