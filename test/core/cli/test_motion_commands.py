"""``fit --model dynamic`` and ``compensate`` on files of a moving arm."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from auto_calibrate.routine.settings import Settings
from ft_payload_estimator import InputError, load_calibration, save_calibration
from support.motion_logs import as_table, calibration_of, inertia_error, record, sweep, urdf
from support.sample_files import poses, table, text_of

RANDOM = np.random.default_rng(0)
MOTION = sweep(RANDOM)
LOG = record(RANDOM, MOTION, "ideal", seconds=6.0, dropped=0.6)
SAMPLES = LOG.samples
DYNAMIC = calibration_of(LOG.tool, LOG.bias, wrench_delay_s=LOG.delay_s)
WRENCH = "fx,fy,fz,tx,ty,tz"


def force_left():
    return np.loadtxt("out.csv", delimiter=",", skiprows=1)[20:-20, 1:4].std()


@pytest.mark.parametrize("form", ["metres", "millimetres", "joints", "two files"])
def test_fit_then_compensate(ft_payload, file, form):
    text, flags = as_table(SAMPLES), []
    if form == "millimetres":
        text = as_table(LOG.changed(position=1000 * SAMPLES.position))
    elif form == "joints":
        text = table(
            f"t,q1,q2,q3,q4,q5,q6,{WRENCH}", SAMPLES.t, MOTION.joints(SAMPLES.t), SAMPLES.wrench
        )
        flags = ["--urdf", file(urdf(), "arm.urdf"), "--sensor-frame", "sensor"]
    elif form == "two files":
        text, few = table(f"t,{WRENCH}", SAMPLES.t, SAMPLES.wrench), SAMPLES[::3]
        second = table("timestamp,tx,ty,tz,qx,qy,qz,qw", few.t, few.position, few.orientation)
        flags = ["--orientation-file", file(second, "poses.csv")]
    path = file(text)
    status, said = ft_payload(
        "fit", path, *flags, "--model", "dynamic", "-o", "c.yaml", "--report", "r.html"
    )
    assert status == 0, said
    assert ("taken as mm" in said) == (form == "millimetres")
    assert "Inertia xx" in said and "Wrench delay" in Path("r.html").read_text()
    result = load_calibration("c.yaml")
    assert inertia_error(result.inertia_com_kgm2, LOG.tool.inertia) < 0.01
    assert 0 < result.ci95.inertia_com_kgm2.max() < 5e-4
    assert result.wrench_delay_s == pytest.approx(LOG.delay_s, abs=1e-4)
    assert ft_payload("compensate", "c.yaml", path, *flags, "-o", "out.csv")[0] == 0
    assert force_left() < 0.03


def test_motion_is_an_option_for_a_static_calibration_and_can_be_turned_off(
    ft_payload, file, tmp_path
):
    path = file(as_table(SAMPLES))
    save_calibration(DYNAMIC, tmp_path / "dynamic.yaml")
    save_calibration(
        replace(DYNAMIC, inertia_com_kgm2=None, wrench_delay_s=None), tmp_path / "static.yaml"
    )
    left = []
    for name, *flags in (
        ["static.yaml"],
        ["dynamic.yaml", "--no-motion"],
        ["static.yaml", "--motion"],
    ):
        assert ft_payload("compensate", name, path, "-o", "out.csv", *flags)[0] == 0
        left.append(force_left())
    at_rest = DYNAMIC.compensate(SAMPLES.wrench, SAMPLES.orientation)[20:-20, :3].std()
    assert left[:2] == pytest.approx([at_rest] * 2)
    assert left[2] < 0.2 * at_rest


def test_poses_at_rest_are_named_as_such(ft_payload, file, tmp_path):
    path = file(text_of(poses()))
    save_calibration(DYNAMIC, tmp_path / "c.yaml")
    status, said = ft_payload("compensate", "c.yaml", path, "-o", "out.csv")
    assert status == 0 and "taken to be at rest" in said
    for command in (
        ["compensate", "c.yaml", path, "-o", "o.csv", "--motion"],
        ["fit", path, "--model", "dynamic"],
    ):
        status, said = ft_payload(*command)
        assert status == 2 and "needs a time" in said


def test_what_needs_poses_refuses_the_dynamic_model(ft_payload, file):
    path = file(as_table(SAMPLES))
    for flags in (["--push-test", path], ["--weight-samples", path, "--weight-kg", 1]):
        status, said = ft_payload("fit", path, "--model", "dynamic", *flags)
        assert status == 2 and "poses at rest" in said
    with pytest.raises(InputError, match="log in motion"):
        Settings.from_mapping({"model": "dynamic"})
