"""auto-calibrate sim, as a user runs it."""

import os
import re
import signal

import numpy as np
import pytest

from auto_calibrate.cli.main import main
from auto_calibrate.routine import run
from auto_calibrate.service import ConsoleProgress
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Scenario, SensorSpec
from ft_payload_estimator.io import load_calibration, read_yaml
from ft_payload_estimator.io.samples import read_samples
from ft_payload_estimator.report import rounded


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))

    def call(*words, scenario=None):
        if scenario is not None:
            (tmp_path / "scenario.yaml").write_text(scenario)
            words += ("--scenario", "scenario.yaml")
        return main(["sim", "--out", "out", *words])

    return call


def test_the_demo_prints_estimate_beside_truth_and_can_be_run_again(sim, tmp_path, capsys):
    assert sim() == 0
    out = tmp_path / "out"
    estimate, samples = load_calibration(out / "payload_estimate.yaml"), out / "samples.csv"
    mass = rounded(estimate.mass_kg, estimate.ci95.mass_kg)
    assert re.search(rf"Mass +{mass} .* 1\.20* +kg", capsys.readouterr().out)
    first = samples.read_bytes()
    assert sim() == 0
    assert samples.read_bytes() == first
    assert read_yaml(out / "run.yaml")["outcome"] == "accepted"
    assert (out / "report.html").exists()
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("seed", range(20))
def test_an_ideal_sensor_gives_the_truth(seed):
    scenario = Scenario(sensor=SensorSpec("ideal"))
    result = run(build_cell(scenario, seed).cell, settings_for(scenario))
    assert result.calibration.accepted
    assert result.calibration.mass_kg == pytest.approx(1.2, rel=0.001)
    assert np.linalg.norm(result.calibration.com_sensor_m - [0.01, -0.02, 0.06]) < 0.0002


@pytest.mark.parametrize(
    "scenario",
    [
        "arm: {mount: wall}\nsensor: {preset: ideal}",
        "arm: {mount: ceiling}\nsensor: {preset: ideal, tare: true}",
        "sensor: {preset: ideal, preset_mass_kg: 1.5, preset_com_m: [0, 0, 0.05]}",
    ],
    ids=["wall", "ceiling", "compensated"],
)
def test_other_cells_give_the_whole_tool(sim, scenario):
    assert sim(scenario=scenario) == 0
    estimate = load_calibration("out/payload_estimate.yaml")
    assert estimate.total_mass_kg == pytest.approx(1.2, rel=0.001)
    np.testing.assert_allclose(estimate.total_com_m, [0.01, -0.02, 0.06], atol=2e-4)


def test_the_arm_starts_looking_up_if_that_is_the_reference(sim, capsys):
    assert sim("--set", "reference=up", scenario="sensor: {preset: ideal}") == 0
    first = read_samples("out/samples.csv").wrench[0]
    assert first[2] == pytest.approx(5.0 - 1.2 * 9.80665, abs=0.1)
    assert "Error at fresh orientations: 0.00" in capsys.readouterr().out


def test_a_dry_run_takes_settings_and_measures_nothing(sim, tmp_path):
    assert sim("--dry-run", "--set", "max_tilt_deg=40", "--set", "roll_limits_deg:=[-30,30]") == 0
    record = read_yaml("out/run.yaml")
    assert (record["outcome"], record["moved"]) == ("ready", False)
    assert record["settings"]["max_tilt_deg"] == 40.0
    assert record["settings"]["roll_limits_deg"] == [-30.0, 30.0]
    assert not (tmp_path / "out/payload_estimate.yaml").exists()


def test_a_stop_latches_only_a_store(sim, capsys):
    contact = "faults: [{kind: contact, at_s: 2}]"
    assert sim(scenario=contact) == 3
    assert sim("--store", "store", "--tool", "gripper", scenario=contact) == 3
    assert sim("--store", "store") == 2
    assert "latched" in capsys.readouterr().out
    assert sim("--dry-run") == 0


def test_a_changed_tool_must_be_accepted(sim):
    words = ("--store", "store", "--tool", "gripper")
    assert sim(*words) == 0
    assert sim(*words, scenario="payload: {mass_kg: 1.5}") == 1
    assert sim(*words, "--accept-change", scenario="payload: {mass_kg: 1.5}") == 0
    assert load_calibration("store/tools/gripper/active.yaml").mass_kg > 1.4


def test_a_real_signal_stops_the_run(sim, monkeypatch):
    monkeypatch.setattr(ConsoleProgress, "planned", lambda *_: os.kill(os.getpid(), signal.SIGINT))
    assert sim() == 3
    assert read_yaml("out/run.yaml")["stop"]["cause"] == "signal"


def test_a_full_disk_is_reported_and_then_lifted(sim, tmp_path, capsys):
    assert sim(scenario="faults: [{kind: disk_full, at_s: 2}]") == 1
    assert "storage_failed" in capsys.readouterr().out
    assert (tmp_path / "later").write_text("writable") == 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seed", "-1"], "--seed: must be 0 or more"),
        (["--set", "max_tilt_deg"], "NAME=VALUE"),
        (["--set", "max_tilt=40"], "Did you mean 'max_tilt_deg'"),
        (["--set", "max_tilt_deg=wide"], "max_tilt_deg: must be a finite number"),
        (["--set", "gravity_base=[0,0,9.8]"], "arm.mount"),
        (["--scenario", "missing.yaml"], "missing.yaml"),
        (["--pose-set", "missing.yaml"], "missing.yaml"),
        (["--urdf", "arm.urdf"], "--urdf needs --sensor-frame"),
        (["--tool", "gripper"], "--tool needs --store"),
        (["--store", "ros/auto_calibrate"], "a real robot's store"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(sim, words, message, tmp_path, capsys):
    assert sim(*words) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
