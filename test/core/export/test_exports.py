"""Each export is read back and put through its consumer's own formula, on the raw samples."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Finding, FitOptions, Samples, fit
from ft_payload_estimator.cli.main import main
from ft_payload_estimator.export import FORMATS
from ft_payload_estimator.io import save_calibration
from support.calibrations import (
    BIAS,
    COM,
    GRAVITY,
    MASS,
    random_corrections,
    random_quaternions,
    reading,
    rigid,
)

QUATERNIONS = random_quaternions(np.random.default_rng(0), 30)
BASE_R_FRAME = Rotation.from_quat(QUATERNIONS)
RAW = reading(QUATERNIONS)
PUSH = np.array([4.0, -3.0, 2.0, 0.3, 0.2, -0.1])
FLANGE_R_SENSOR = Rotation.from_euler("xyz", [0.2, -0.3, 1.0])
FLANGE_T_SENSOR = np.eye(4)
FLANGE_T_SENSOR[:3] = np.column_stack([FLANGE_R_SENSOR.as_matrix(), [0.01, 0.0, 0.04]])
RUN = {"sensor_frame": "ft", "base_frame": "world", "flange_T_sensor": FLANGE_T_SENSOR.tolist()}
SCALES = [
    ({}, np.ones(6)),
    ({"reaction_sign": True}, -np.ones(6)),
    ({"mirrored_axis": "y", "torque_unit": "Nmm"}, np.array([1, -1, 1, 1e3, -1e3, 1e3])),
    ({"wrench_gain": 1.04}, np.full(6, 1.04)),
]


def fitted(raw=RAW, quaternions=QUATERNIONS, **options):
    calibration = fit(Samples(raw, quaternions), FitOptions(model="rigid", **options))
    assert calibration.accepted
    return replace(calibration, provenance=RUN)


@pytest.fixture
def export(tmp_path, capsys):
    """Runs the command. Returns its output, or its complaint if it is to be refused."""

    def run(calibration, to, *flags, refused=False):
        save_calibration(calibration, tmp_path / "cal.yaml")
        status = main(["export", str(tmp_path / "cal.yaml"), "--to", to, *map(str, flags)])
        out, err = capsys.readouterr()
        assert (status, bool(out)) == ((2, False) if refused else (0, True)), err
        return err if refused else out

    return run


def parameters(text):
    (node,) = yaml.safe_load(text).values()
    return node["ros__parameters"]


def six(wrench):
    return np.array([wrench[kind][axis] for kind in ("force", "torque") for axis in "xyz"])


def through_broadcaster(text, raw):
    values = parameters(text)
    return (raw + six(values["offset"])) * six(values["multiplier"])


def through_filter(text, wrench):
    tool = parameters(text)["sensor_filter_chain"]["filter1"]["params"]["tool"]
    force = BASE_R_FRAME.inv().apply(tool["mass"] * np.array(tool["gravity_field"]))
    return wrench - np.hstack([force, np.cross(tool["CoG"], force)])


def through_admittance(text, wrench):
    """It works along the world's axes. The result is turned back to the sensor's."""
    cog = parameters(text)["gravity_compensation"]["CoG"]
    weight = np.array([0.0, 0.0, -cog["force"]])
    force = BASE_R_FRAME.apply(wrench[:, :3]) - weight
    torque = BASE_R_FRAME.apply(wrench[:, 3:]) - np.cross(BASE_R_FRAME.apply(cog["pos"]), weight)
    return np.hstack([BASE_R_FRAME.inv().apply(half) for half in (force, torque)])


def body(to, text):
    if to == "urdf":
        inertial = ElementTree.fromstring(text)
        centre = inertial.find("origin").get("xyz").split()
        return float(inertial.find("mass").get("value")), np.array(centre, dtype=float)
    request = yaml.safe_load(text)
    centre = request["center_of_mass"] if to == "franka" else request["center_of_gravity"].values()
    return request["mass"], np.array(list(centre))


def test_ros_params_explain_the_samples(export):
    payload = parameters(export(fitted(), "ros-params"))["payload"]
    bias = payload["force_bias"] + payload["torque_bias"]
    assert reading(QUATERNIONS, payload["mass"], payload["com_sensor"], bias) == pytest.approx(RAW)


@pytest.mark.parametrize(("conventions", "scale"), SCALES)
@pytest.mark.parametrize(
    ("to", "consumer"), [("gravity-filter", through_filter), ("admittance", through_admittance)]
)
def test_behind_the_broadcaster_only_a_push_remains(export, conventions, scale, to, consumer):
    calibration = fitted(RAW * scale, **conventions)
    unbiased = through_broadcaster(export(calibration, "broadcaster"), (RAW + PUSH) * scale)
    external = consumer(export(calibration, to, "--behind-broadcaster"), unbiased)
    assert np.abs(external - PUSH).max() < 1e-9
    if conventions:
        assert next(iter(conventions)) in export(calibration, to, refused=True)


@pytest.mark.parametrize("dotted", [False, True])
def test_broadcaster_builds_on_what_was_active(export, tmp_path, dotted):
    offset, multiplier = np.array([1.5, 0, 0, 0, 0, -0.2]), np.array([1, -2.0, 1, 1, 1, 1])
    values = "{offset: {force: {x: 1.5}, torque: {z: -0.2}}, multiplier: {force: {y: -2.0}}}"
    if dotted:
        values = "{offset.force.x: 1.5, offset.torque.z: -0.2, multiplier.force.y: -2.0}"
    active = tmp_path / "active.yaml"
    active.write_text(
        "other: {ros__parameters: {offset: {force: {x: 99.0}}}}\n"
        f"/arm/force_torque_sensor_broadcaster: {{ros__parameters: {values}}}"
    )
    text = export(fitted(), "broadcaster", "--active-params", active)
    assert through_broadcaster(text, RAW / multiplier - offset) == pytest.approx(RAW - BIAS)
    flags = ["--active-params", active]
    assert "no sections" in export(fitted(), "broadcaster", *flags, "--node", "ft", refused=True)
    assert "multipliers" in export(fitted(), "wrench-reference", *flags, refused=True)


def test_wrench_reference_is_added_to_the_reading(export):
    reference = six(yaml.safe_load(export(fitted(), "wrench-reference"))["wrench"])
    external = through_admittance(export(fitted(), "admittance"), RAW + reference)
    assert np.abs(external).max() < 1e-9


def test_a_wall_mount(export):
    gravity = (9.81, 0.0, 0.0)
    raw = reading(QUATERNIONS, gravity=gravity)
    calibration = fitted(raw, gravity_base=gravity)
    assert np.abs(through_filter(export(calibration, "gravity-filter"), raw) - BIAS).max() < 1e-9
    assert "--world-frame" in export(calibration, "admittance", refused=True)
    values = parameters(export(calibration, "admittance", "--world-frame", "floor"))
    assert values["fixed_world_frame"]["frame"]["id"] == values["kinematics"]["base"] == "floor"
    assert values["gravity_compensation"]["CoG"]["force"] == pytest.approx(MASS * 9.81)


@pytest.mark.parametrize("to", ["urdf", "ur", "franka"])
@pytest.mark.parametrize("rpy_deg", [(0.0, 0.0, 0.0), (20.0, -30.0, 60.0)])
def test_a_body_weighs_what_the_samples_say(export, to, rpy_deg):
    frame_R_sensor = Rotation.from_euler("xyz", rpy_deg, degrees=True)
    base_R_sensor = BASE_R_FRAME * frame_R_sensor
    raw = -reading(base_R_sensor.as_quat())
    mass, centre = body(to, export(fitted(raw, reaction_sign=True, mounting_rpy_deg=rpy_deg), to))
    if to != "urdf":
        centre = FLANGE_R_SENSOR.inv().apply(centre - FLANGE_T_SENSOR[:3, 3])
    moment = np.cross(BASE_R_FRAME.apply(centre), mass * GRAVITY)
    assert base_R_sensor.apply(-raw[:, 3:] - BIAS[3:]) == pytest.approx(moment)
    assert mass == pytest.approx(MASS)


def test_the_flange_carries_the_adapter_too(export):
    calibration = rigid(1.0, [0.02, 0.0, 0.05])
    assert "--flange-to-sensor" in export(calibration, "ur", refused=True)
    flags = ["--flange-to-sensor", 0, 0, 0.04, 0, 0, np.pi / 2]
    assert "NOT INCLUDED" in export(calibration, "ur", *flags)
    mass, centre = body("ur", export(calibration, "ur", *flags, "--adapter-mass-kg", 0.25))
    assert [mass, *centre] == pytest.approx([1.25, 0.0, 0.016, 0.076])


def test_franka_gets_what_its_end_effector_lacks(export):
    flags = ["--flange-to-sensor", *[0] * 6, "--end-effector-com-m", 0, 0, 0.03]
    calibration = rigid(1.0, [0.0, 0.0, 0.05])
    text = export(calibration, "franka", *flags, "--end-effector-mass-kg", 0.75)
    mass, centre = body("franka", text)
    assert [mass, *centre] == pytest.approx([0.25, 0.0, 0.0, 0.11])
    assert (np.linalg.eigvalsh(np.reshape(yaml.safe_load(text)["load_inertia"], (3, 3))) > 0).all()
    assert "heavier" in export(
        calibration, "franka", *flags, "--end-effector-mass-kg", 1.5, refused=True
    )


@pytest.mark.parametrize("preset_kg", [1.0, 1.5])
def test_a_compensated_sensor_exports_the_total_or_the_difference(export, preset_kg):
    preset_com = (0.0, 0.0, 0.05)
    raw = RAW - reading(QUATERNIONS, preset_kg, preset_com, bias=0.0)
    calibration = fitted(raw, preset_mass_kg=preset_kg, preset_com_m=preset_com)
    for to in ("urdf", "ur", "franka"):
        flags = [] if to == "urdf" else ["--flange-to-sensor", *[0] * 6]
        mass, centre = body(to, export(calibration, to, *flags))
        assert [mass, *centre] == pytest.approx([MASS, *COM])
    for to, consumer in (("gravity-filter", through_filter), ("admittance", through_admittance)):
        assert np.abs(consumer(export(calibration, to), raw) - BIAS).max() < 1e-9
    payload = parameters(export(calibration, "ros-params"))["payload"]
    assert [payload["mass"], payload["total_mass"]] == pytest.approx([MASS - preset_kg, MASS])


@pytest.mark.parametrize(
    ("convention", "refusing"),
    [
        ({"reaction_sign": True}, "ros-params gravity-filter admittance wrench-reference"),
        ({"quaternion_order": "wxyz"}, "ros-params"),
        ({"inverted_orientation": True}, "ros-params"),
        ({"mounting_rpy_deg": (0, 0, 60)}, "ros-params gravity-filter admittance"),
        (
            {"wrench_in_base_frame": True},
            "ros-params broadcaster gravity-filter admittance wrench-reference",
        ),
        ({"torque_unit": "Nm"}, ""),
    ],
)
def test_what_cannot_be_folded_in_is_refused(export, convention, refusing):
    plain = rigid(provenance=RUN)
    calibration = replace(plain, conventions=replace(plain.conventions, **convention))
    for to in FORMATS:
        text = export(calibration, to, refused=to in refusing.split())
        assert (f"convention {next(iter(convention))}" in text) == (to in refusing.split())
    payload = parameters(export(calibration, "ros-params", "--affine-only"))["payload"]
    assert list(payload) == ["affine"]


def test_the_stated_loss_is_the_real_one(export):
    calibration = rigid(corrections=random_corrections(np.random.default_rng(1)), provenance=RUN)
    text = export(calibration, "gravity-filter")
    left = through_filter(text, calibration.predict(QUATERNIONS) - BIAS)
    stated = float(text.replace("\n# ", " ").partition("leaves up to ")[2].split()[0])
    assert 0.7 * stated < np.linalg.norm(left[:, :3], axis=1).max() < 1.01 * stated


@pytest.mark.parametrize("to", [name for name in FORMATS if name != "urdf"])
def test_every_number_is_a_float(export, to):
    def leaves(value):
        items = value.values() if isinstance(value, dict) else value
        return [x for i in items for x in leaves(i)] if isinstance(value, dict | list) else [value]

    calibration = rigid(2, [0, 0, 1e-7], [1, 0, 0, 0, 0, 1e-9], provenance=RUN)
    values = leaves(yaml.safe_load(export(calibration, to)))
    assert {type(value) for value in values} <= {float, str, bool}
    assert not [value for value in values if isinstance(value, str) and re.match(r"[-\d]", value)]


def test_unusable_calibrations_and_options(export):
    rejected = rigid(findings=(Finding("poor_poses", "", blocking=True),), provenance=RUN)
    tared = rigid(bias_valid=False, provenance=RUN)
    for to in FORMATS:
        assert "poor_poses" in export(rejected, to, refused=True)
        with_bias = to in ("ros-params", "compensator", "broadcaster", "wrench-reference")
        export(tared, to, refused=with_bias)
    assert "--sensor-frame" in export(rigid(), "admittance", refused=True)
    assert "negative mass" in export(rigid(-0.3), "urdf", refused=True)
    assert "no use" in export(rigid(), "urdf", "--adapter-mass-kg", 1, refused=True)
    transposed = rigid(provenance={"flange_T_sensor": FLANGE_T_SENSOR.T.tolist()})
    assert "flange_T_sensor" in export(transposed, "ur", refused=True)


def test_a_frame_name_cannot_leave_its_comment(export):
    text = export(rigid(provenance={"sensor_frame": "a---><mass/>\n"}), "urdf")
    assert [part.tag for part in ElementTree.fromstring(text)] == ["origin", "mass", "inertia"]
