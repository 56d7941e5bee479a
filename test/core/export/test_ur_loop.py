"""A UR with a 160 mm TCP, from the payload on its pendant to the one to type there."""

import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from rich.console import Console
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Finding, FitOptions, InputError, Samples, fit, save_calibration
from ft_payload_estimator.cli.main import main
from ft_payload_estimator.export import FORMATS, ExportOptions, export
from ft_payload_estimator.report import print_calibration, render_report
from ft_payload_estimator.robot import flange_payload, pose_matrix
from support.calibrations import random_quaternions, reading, rigid

TRUE_KG, TRUE_M = 1.5, np.array([0.01, -0.005, 0.075])  # from the flange, as is the next
SET_KG, SET_M = 1.0, np.array([0.0, 0.0, 0.04])
STRAIGHT, BENT = (0, 0, 0.16, 0, 0, 0), (0.03, 0, 0.16, 0.4, -0.2, 1.0)
QUATERNIONS = random_quaternions(np.random.default_rng(0), 20)


def at_tcp(tcp, point):
    return (np.linalg.inv(pose_matrix(tcp)) @ [*point, 1.0])[:3]


def run(tcp=STRAIGHT, **options):
    """What the robot leaves of the tool, about its TCP and along the TCP's axes."""
    raw = reading(QUATERNIONS, TRUE_KG, at_tcp(tcp, TRUE_M))
    raw -= reading(QUATERNIONS, SET_KG, at_tcp(tcp, SET_M), bias=0.0)
    frames = {"sensor_frame": "tool0_controller", "flange_frame": "tool0"}
    return replace(
        fit(Samples(raw, QUATERNIONS), FitOptions(model="rigid", **options)),
        provenance={**frames, "flange_T_sensor": pose_matrix(tcp).tolist()},
    )


def stated(tcp=STRAIGHT):
    return run(tcp, preset_mass_kg=SET_KG, preset_com_m=tuple(at_tcp(tcp, SET_M)))


def to_ur(calibration, **options):
    request = yaml.safe_load(export(calibration, "ur", ExportOptions(**options)).text)
    return [request["mass"], *request["center_of_gravity"].values()]


def summary(calibration):
    console = Console(file=io.StringIO(), width=120)
    print_calibration(calibration, console)
    return console.file.getvalue()


@pytest.mark.parametrize("tcp", [STRAIGHT, BENT])
def test_the_total_is_from_the_flange(tcp):
    assert to_ur(stated(tcp)) == pytest.approx([TRUE_KG, *TRUE_M])
    offline = replace(stated(tcp), provenance={})
    assert to_ur(offline, flange_to_sensor=tcp) == pytest.approx([TRUE_KG, *TRUE_M])
    link = ElementTree.fromstring(export(stated(tcp), "urdf", ExportOptions("tool0")).text)
    assert np.array(link.find("origin").get("xyz").split(), float) == pytest.approx(TRUE_M)


def test_the_headline_is_what_the_pendant_takes():
    mass, centre, *_ = summary(stated()).splitlines()[2:]
    assert (mass.split()[:2], float(mass.split()[2])) == (["Total", "mass"], TRUE_KG)
    numbers = centre.replace(",", "").removeprefix(" Centre from the flange").split()[:3]
    assert np.array(numbers, float) == pytest.approx(1000 * TRUE_M)
    assert "1 kg at 0.00, 0.00, 40.00 mm from the flange" in summary(stated())
    assert "Centre from the flange" in render_report(stated(), None, verdict="accepted")


@pytest.mark.parametrize("tcp", [STRAIGHT, BENT])
def test_a_centre_from_the_pendant_in_the_wrong_parameter_shows_and_can_be_mended(tcp):
    mistaken = run(tcp, preset_mass_kg=SET_KG, preset_com_m=tuple(SET_M))
    assert any("CHECK that the pendant" in note for note in export(mistaken, "ur").notes)
    assert to_ur(mistaken, preset_com_flange_m=SET_M) == pytest.approx([TRUE_KG, *TRUE_M])


def test_a_centre_that_was_not_stated_is_not_guessed():
    calibration = run(preset_mass_kg=SET_KG)
    with pytest.raises(InputError, match=r"not stated.*160 mm"):
        to_ur(calibration)
    assert to_ur(calibration, preset_com_flange_m=SET_M) == pytest.approx([TRUE_KG, *TRUE_M])


@pytest.mark.parametrize("to", ["urdf", "ur", "franka"])
def test_an_unknown_preset_gives_no_total(to):
    named = rigid(0.5, findings=(Finding("unknown_preset", ""),))
    for calibration in (run(), named):
        flags = ExportOptions(flange_to_sensor=() if to == "urdf" else STRAIGHT)
        with pytest.raises(InputError, match="unknown_preset"):
            export(calibration, to, flags)
        assert "Mass difference only" in summary(calibration)
    assert "NOT the whole tool" in export(run(), "admittance").text


def test_the_rotated_link_of_ur_description_is_not_taken_for_the_flange():
    calibration = stated()
    calibration.provenance["flange_frame"] = "flange"
    with pytest.raises(InputError, match="flange_frame:=tool0"):
        to_ur(calibration)
    assert to_ur(calibration, flange_to_sensor=STRAIGHT) == pytest.approx([TRUE_KG, *TRUE_M])


def test_a_tcp_that_wandered_widens_the_interval():
    calibration = stated()
    before = flange_payload(calibration).com_ci95_m
    calibration.provenance["flange_T_sensor_spread_m"] = 0.002
    assert flange_payload(calibration).com_ci95_m == pytest.approx(before + 0.002)


def test_admittance_names_a_link_and_cancels_the_torque_about_the_tcp():
    calibration = stated()
    (node,) = yaml.safe_load(export(calibration, "admittance").text).values()
    assert node["ros__parameters"]["ft_sensor"]["frame"]["id"] == "tool0"
    values = node["ros__parameters"]["gravity_compensation"]
    assert values["frame"]["id"] == "tool0"
    base_R_tcp = base_R_tool0 = Rotation.from_quat(QUATERNIONS)
    torque = np.cross(base_R_tool0.apply(values["CoG"]["pos"]), [0, 0, -values["CoG"]["force"]])
    measured = calibration.predict(QUATERNIONS)[:, 3:] - calibration.torque_bias_Nm
    assert base_R_tcp.apply(measured) == pytest.approx(torque)


def test_admittance_is_refused_a_frame_that_is_no_link_or_lacks_the_axes_of_the_tcp():
    for calibration in (stated(), rigid()):
        with pytest.raises(InputError, match="ignore every push"):
            export(calibration, "admittance", ExportOptions("tool0_controller"))
    with pytest.raises(InputError, match="along the TCP's axes"):
        export(stated(BENT), "admittance")


@pytest.mark.parametrize("to", FORMATS)
def test_a_centre_in_millimetres_is_not_exported(to, tmp_path, capsys):
    save_calibration(rigid(com=[12.0, -8.0, 64.0]), path := tmp_path / "cal.yaml")
    assert main(["export", str(path), "--to", to]) == 2
    out, err = capsys.readouterr()
    assert (out, "millimetres" in err) == ("", True)


def test_nor_is_a_mass_in_grams():
    with pytest.raises(InputError, match="grams"):
        to_ur(rigid(1240.0), flange_to_sensor=STRAIGHT)


@pytest.mark.parametrize("to", ["urdf", "ur", "franka"])
def test_a_frames_name_stays_text(to):
    name = "a-->\nmass: 9\x85\x1b[2J ${1} $(env X) `id` xacro:eval-comments <b>&"
    frames = {"sensor_frame": name, "flange_frame": name, "flange_T_sensor": np.eye(4).tolist()}
    result = export(rigid(provenance=frames), to)
    assert all(note.isprintable() for note in result.notes)
    assert not [word for word in ("$", "`id", "xacro:", "<b>") if word in result.text]
    if to == "urdf":
        assert ElementTree.fromstring(result.text).find("mass").get("value") == "1.2"
    else:
        assert yaml.safe_load(result.text)["mass"] == 1.2
