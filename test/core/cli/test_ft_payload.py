"""ft-payload fit, validate and compensate: exit codes, and what they never overwrite."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ft_payload_estimator import Finding, FitOptions, load_calibration, save_calibration
from ft_payload_estimator.cli.flags import flag
from ft_payload_estimator.report import rounded
from support.calibrations import COM, MASS, reading, rigid
from support.sample_files import HEADER, poses, swing, table, text_of

TRUE = poses(12)


@pytest.fixture
def samples(file):
    return file(text_of(TRUE))


@pytest.fixture
def good(tmp_path):
    save_calibration(rigid(), tmp_path / "good.yaml")
    return tmp_path / "good.yaml"


def written(path="out.csv"):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_fit_then_validate_then_compensate(ft_payload, samples, file):
    status, said = ft_payload("fit", samples, "-o", "cal.yaml", "--report", "report.html")
    calibration = load_calibration("cal.yaml")
    assert status == 0
    assert calibration.mass_kg == pytest.approx(MASS, rel=1e-3)
    assert calibration.com_sensor_m == pytest.approx(COM, abs=2e-4)
    assert rounded(calibration.mass_kg, calibration.ci95.mass_kg) in said
    assert "<h1>Accepted" in Path("report.html").read_text()

    fresh = poses(5, seed=1)
    assert ft_payload("validate", "cal.yaml", file(text_of(fresh), "fresh.csv"))[0] == 0
    assert ft_payload("validate", "cal.yaml", "fresh.csv", "--force-limit-N", "1e-4")[0] == 1
    fresh.wrench[2, 0] += 8
    status, said = ft_payload("validate", "cal.yaml", file(text_of(fresh), "pushed.csv"))
    assert (status, "4 of 5 poses" in said) == (1, True)
    assert ft_payload("compensate", "cal.yaml", "pushed.csv", "-o", "out.csv")[0] == 0
    assert written().dtype.names == ("fx", "fy", "fz", "tx", "ty", "tz")
    assert written()["fx"] == pytest.approx([0, 0, 8, 0, 0], abs=0.1)


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        (text_of(TRUE[:2]), 1, "poor_poses"),
        (text_of(TRUE[:1]), 1, "poor_poses"),
        (text_of(replace(TRUE, wrench=-TRUE.wrench)), 1, "reaction_sign"),
        (text_of(TRUE) + "1,2", 2, "line 14"),
    ],
    ids=["two poses", "one pose", "negative mass", "cut off"],
)
def test_a_failed_fit_leaves_a_good_calibration(ft_payload, file, good, text, status, cause):
    before = good.read_bytes()
    result = ft_payload("fit", file(text), "-o", good, "--report", "report.html")
    assert (result[0], cause in result[1]) == (status, True)
    assert good.read_bytes() == before
    assert Path("report.html").exists() == (status == 1)


@pytest.mark.parametrize(
    "command",
    [
        "fit samples.csv -o samples.csv",
        "fit samples.csv -o link.csv",
        "fit samples.csv -o hard.csv",
        "fit samples.csv -o run.yaml",
        "fit samples.csv -o new.yaml --report ./samples.csv",
        "fit samples.csv -o good.yaml --report good.yaml",
        "fit samples.csv -o good.yaml --report missing/report.html",
        "fit samples.csv -o .",
        "fit samples.csv -o turns.csv --orientation-file turns.csv",
        "fit samples.csv -o good.yaml --gain-tolerance 7",
        "fit samples.csv -o good.yaml --gravity-base 0 0 nan",
        "fit missing.csv -o good.yaml",
        "fit . -o new.yaml",
        "compensate good.yaml samples.csv -o good.yaml",
        "compensate good.yaml samples.csv -o samples.csv",
        "compensate samples.csv good.yaml -o turns.csv",
        "validate missing.yaml samples.csv",
    ],
)
def test_bad_input_changes_nothing(ft_payload, samples, good, file, tmp_path, command):
    file(samples.read_text(), "turns.csv")
    file("outcome: accepted\n", "run.yaml")
    Path("link.csv").symlink_to(samples)
    Path("hard.csv").hardlink_to(samples)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, said = ft_payload(*command.split())
    assert (status, said[:6]) == (2, "error:")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_every_fit_option_is_a_flag(ft_payload, samples):
    words = []
    for name, value in FitOptions().as_mapping().items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [flag(name), *(value if isinstance(value, list) else [value])]
    assert ft_payload("fit", samples, *words, "--gravity-base", 0, 0, "-1e1", "-o", "c")[0] == 0
    assert load_calibration("c").mass_kg == pytest.approx(0.980665 * MASS, rel=1e-3)


def test_a_runs_options_apply_unless_a_flag_overrides_them(ft_payload, file):
    samples = file(text_of(replace(TRUE, wrench=-TRUE.wrench)))
    file("fit_options: {reaction_sign: true}\nprovenance: {tool: gripper}\n", "run.yaml")
    assert ft_payload("fit", samples, "-o", "cal.yaml")[0] == 0
    assert load_calibration("cal.yaml").provenance["tool"] == "gripper"
    assert ft_payload("fit", samples, "--no-reaction-sign")[0] == 1
    assert ft_payload("fit", file(samples.read_text(), "other.csv"))[0] == 1
    for text, cause in (("format: 2\nfit_options: {}", "format 1"), ("fit_options: {a: 1}", "'a'")):
        file(text, "run.yaml")
        status, said = ft_payload("fit", samples)
        assert (status, "run.yaml, line 1" in said, cause in said) == (2, True, True)


def test_a_unit_in_the_header_and_in_the_calibration_is_applied_once(ft_payload, file):
    text = text_of(replace(TRUE, wrench=TRUE.wrench * np.repeat([1, 1e3], 3)))
    headed = file(text.replace("tx,ty,tz", "tx_Nmm,ty_Nmm,tz_Nmm"), "headed.csv")
    for path in (file(text), headed):
        assert ft_payload("fit", path, "--torque-unit", "Nmm", "-o", "cal.yaml")[0] == 0
        assert load_calibration("cal.yaml").com_sensor_m == pytest.approx(COM, abs=2e-4)
        assert ft_payload("validate", "cal.yaml", headed)[0] == 0
    assert ft_payload("fit", headed, "--torque-unit", "Ncm")[0] == 2


def test_compensate_keeps_a_row_that_has_no_orientation(ft_payload, good, file):
    t = np.arange(0, 3, 0.02)
    turns = swing(t).as_quat()
    wrench = file(table("t,fx,fy,fz,tx,ty,tz", t, reading(turns)))
    late = file(table("t,qx,qy,qz,qw", t[25:] + 1e-6, turns[25:]), "turns.csv")
    status, said = ft_payload(
        "compensate", good, wrench, "--orientation-file", late, "-o", "out.csv"
    )
    assert (status, "21 of 150 wrenches" in said) == (0, True)
    assert np.array_equal(written()["t"], t)
    assert np.isnan(written()["fz"][:21]).all()
    assert np.abs(written()["fz"][21:]).max() < 1e-3


def test_a_continuous_log_is_fitted_from_its_still_stretches(ft_payload, file):
    t = np.arange(0, 13, 0.01)
    turns = swing(t).as_quat()
    shaking = np.sin(60 * t)[:, None] * (t % 2 > 1)[:, None] + 3 * (t % 2 > 1)[:, None]
    log = file(table("t," + HEADER, t, turns, reading(turns) + shaking))
    assert ft_payload("fit", log, "-o", "cal.yaml")[0] == 0
    assert load_calibration("cal.yaml").diagnostics["poses"] == 7
    assert load_calibration("cal.yaml").mass_kg == pytest.approx(MASS, rel=1e-4)


@pytest.mark.parametrize(("scale", "note"), [(-1, "does not advance"), (1e3, "--time-unit")])
def test_an_odd_time_column_gets_a_note(ft_payload, file, scale, note):
    t = np.arange(0, 13, 0.02)
    turns = swing(t).as_quat()
    assert (
        note in ft_payload("fit", file(table("t," + HEADER, scale * t, turns, reading(turns))))[1]
    )


def test_a_rejected_calibration_is_not_used(ft_payload, samples):
    save_calibration(rigid(findings=(Finding("saturation", "", "", True),)), "bad.yaml")
    status, said = ft_payload("compensate", "bad.yaml", samples, "-o", "out.csv")
    assert (status, "saturation" in said, Path("out.csv").exists()) == (2, True, False)


@pytest.mark.parametrize("names", [["P0", "up, left", "+X", "007"], ["01", "02", "07", "10"]])
def test_compensate_keeps_the_poses_names(ft_payload, good, file, names):
    rows = zip(["pose", *names], text_of(TRUE[:4]).splitlines(), strict=True)
    path = file("".join(f'"{name}",{row}\n' for name, row in rows))
    assert ft_payload("compensate", good, path, "-o", "out.csv")[0] == 0
    assert [
        row["pose"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())
    ] == names


def test_a_poses_name_is_not_written_as_a_formula(ft_payload, good, file):
    path = file("pose," + text_of(TRUE[:1]).replace("\n", "\n=1+1,", 1))
    ft_payload("compensate", good, path, "-o", "out.csv")
    assert "\n'=1+1," in Path("out.csv").read_text()


@pytest.mark.parametrize("rows_a_visit", [1, 100])
def test_a_bias_step_between_rounds_is_rejected_at_any_length(ft_payload, file, rows_a_visit):
    pose = np.repeat(np.tile(np.arange(7), 3), rows_a_visit)
    wrench = TRUE.wrench[pose] + np.random.default_rng(0).normal(0, 1e-3, (len(pose), 6))
    wrench[14 * rows_a_visit :, 2] += 6
    log = file(table("pose," + HEADER, pose + 1, TRUE.orientation[pose], wrench))
    status, said = ft_payload("fit", log)
    assert (status, "bias_step" in said) == (1, True)
