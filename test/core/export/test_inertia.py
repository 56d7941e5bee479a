"""The measured tensor in exports and in the holding torque's model, against clouds of points."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError
from ft_payload_estimator.export import ExportOptions, export
from ft_payload_estimator.model import INERTIA_ENTRIES, Conventions, tensor
from ft_payload_estimator.robot.holding import HoldingModel
from support.calibrations import BIAS, rigid
from support.motion_logs import SENSOR_M, Tool, calibration_of, urdf

TOOL = Tool.random(np.random.default_rng(0))
MOUNTING, FLANGE = (10.0, -20.0, 60.0), (0.01, 0.02, 0.04, 0.3, 0.2, -1.0)
CALIBRATION = calibration_of(TOOL, BIAS, conventions=Conventions(mounting_rpy_deg=MOUNTING))
IN_FRAME = Tool(TOOL.masses, Rotation.from_euler("xyz", MOUNTING, degrees=True).apply(TOOL.points))
ON_FLANGE = Tool(
    TOOL.masses, Rotation.from_euler("xyz", FLANGE[3:]).apply(IN_FRAME.points) + FLANGE[:3]
)


def request(to, calibration=CALIBRATION, **options):
    result = export(calibration, to, ExportOptions(flange_to_sensor=FLANGE, **options))
    return yaml.safe_load(result.text), " ".join(result.notes)


def stated(part, body):
    values = {"mass_kg": body.mass, "com_m": body.com, "inertia_kgm2": body.inertia}
    return {f"{part}_{key}": value for key, value in values.items()}


def test_urdf_has_it_along_the_frames_axes():
    text = export(CALIBRATION, "urdf").text
    entries = ElementTree.fromstring(text).find("inertia").attrib
    assert [float(entries[name]) for name in INERTIA_ENTRIES] == pytest.approx(IN_FRAME.inertia)
    assert "sphere" not in text


@pytest.mark.parametrize("points", [1, 5])
def test_ur_gets_it_on_the_flange_with_the_adapter(points):
    adapter = Tool(np.full(points, 0.1), np.random.default_rng(1).normal(0, 0.02, (points, 3)))
    options = stated("adapter", adapter)
    if points == 1:
        del options["adapter_inertia_kgm2"]
    values, notes = request("ur", **options)
    both = Tool(np.r_[TOOL.masses, adapter.masses], np.vstack([ON_FLANGE.points, adapter.points]))
    assert [values[name] for name in INERTIA_ENTRIES] == pytest.approx(both.inertia)
    assert ("point mass" in notes) == (points == 1)


def test_franka_gets_what_its_end_effector_lacks():
    hand, rest = (Tool(TOOL.masses[at], ON_FLANGE.points[at]) for at in (slice(6), slice(6, 12)))
    values, _ = request("franka", **stated("end_effector", hand))
    assert values["load_inertia"] == pytest.approx(tensor(rest.inertia).ravel())
    values, notes = request(
        "franka", **stated("end_effector", replace(hand, points=3 * hand.points))
    )
    assert "that of no body" in notes
    assert np.linalg.eigvalsh(np.reshape(values["load_inertia"], (3, 3))).min() > 0


@pytest.mark.parametrize(
    ("calibration", "mass", "entries", "cause"),
    [
        (rigid(), 0.2, (1e-4, 1e-4, 1e-4, 0, 0, 0), "was not measured"),
        (CALIBRATION, 0.0, (1e-4, 1e-4, 1e-4, 0, 0, 0), "needs --adapter-mass-kg"),
        (CALIBRATION, 0.2, (1e-4, 0, 0, 1e-4, 0, 1e-4), "no such part"),
    ],
)
def test_an_adapters_inertia_that_cannot_be_used_is_refused(calibration, mass, entries, cause):
    with pytest.raises(InputError, match=cause):
        request("ur", calibration, adapter_mass_kg=mass, adapter_inertia_kgm2=entries)


def test_a_part_of_a_tensor_is_not_exported_as_one():
    partial = rigid(partial_inertia_kgm2={"iyy": {"value": 0.004, "ci95": 0.0005}})
    values, notes = request("ur", partial)
    assert "iyy" not in values and "did not show" in notes
    assert "sphere" in export(partial, "urdf").text


def test_ros_params_have_the_tensor_and_the_delay():
    text = export(calibration_of(TOOL, BIAS, wrench_delay_s=0.008), "ros-params").text
    payload = yaml.safe_load(text)["/**"]["ros__parameters"]["payload"]
    assert payload["inertia_com"] == pytest.approx(TOOL.inertia)
    assert payload["wrench_delay_s"] == 0.008


def test_the_holding_torques_model_has_it():
    last = HoldingModel(CALIBRATION, urdf(), "sensor").model.inertias[6]
    expected = Tool(TOOL.masses, IN_FRAME.points * [1, -1, -1] + SENSOR_M)
    assert last.inertia == pytest.approx(tensor(expected.inertia))
