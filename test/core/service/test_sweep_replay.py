"""A tool whose supervised run was a sweep: its folder, its replay, and the way back."""

import shutil

import numpy as np
import pytest

from auto_calibrate.cli.main import main
from auto_calibrate.service import Tool
from ft_payload_estimator import load_calibration
from support.mistakes import codes
from support.service_site import Site
from support.sweeps import arm_for

SCENARIO = """
sensor: {preset: ideal}
arm: {max_velocity_rad_s: 2.0, max_acceleration_rad_s2: 5.0}
"""


@pytest.fixture(scope="module")
def supervised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "scenario.yaml").write_text(SCENARIO)
    paths = {"--out": "out", "--store": "store", "--scenario": "scenario.yaml"}
    words = [word for flag, name in paths.items() for word in (flag, str(folder / name))]
    assert main(["sim", *words, "--set", "method=sweep", "--set", "sweep_time_s=4"]) == 0
    return folder


def site_of(supervised, tmp_path, speed="fast"):
    site = Site(shutil.copytree(supervised / "store", tmp_path / "store"), arm=arm_for(speed))
    site.tool = Tool()  # with method poses: what has been seen counts
    site.start()
    return site


def test_fit_on_its_folder_gives_the_same_result(supervised, ft_payload, tmp_path):
    assert ft_payload("fit", supervised / "out/samples.csv", "-o", "again.yaml")[0] == 0
    paths = supervised / "out/payload_estimate.yaml", tmp_path / "again.yaml"
    first, again = (load_calibration(path).to_mapping() for path in paths)
    for values in (first, again):
        del values["provenance"]
    assert first == again
    assert first["inertia_com_kgm2"][:3] == pytest.approx([0.0012] * 3, rel=0.03)
    assert "Inertia" in (supervised / "out/report.html").read_text()


def test_an_unattended_run_replays_the_sweep_within_the_speeds_of_today(supervised, tmp_path):
    site, started = site_of(supervised, tmp_path, "slow"), []
    start = site.cell.arm.start
    site.cell.arm.start = lambda trajectory: (started.append(trajectory), start(trajectory))
    result = site.ask("full").result
    assert result.outcome == "accepted" and site.error_N() < 0.01
    assert site.store.active().diagnostics["model"] == "dynamic"
    (sweep,) = started
    np.testing.assert_allclose(sweep.positions, site.history.route().sweep.positions, atol=1e-9)
    assert 0.49 < np.abs(sweep.velocities).max() <= 0.5 + 1e-9
    assert np.abs(sweep.accelerations).max() <= 1.0


def test_a_check_finds_the_new_bias_and_keeps_the_inertia(supervised, tmp_path):
    site = site_of(supervised, tmp_path)
    inertia = site.store.active().inertia_com_kgm2
    site.shift_bias(3.0)
    assert site.error_N() > 1.0
    assert site.ask("check").result.outcome == "accepted"
    assert site.error_N() < 0.01
    np.testing.assert_array_equal(site.store.active().inertia_com_kgm2, inertia)


def test_a_check_notices_another_tool(supervised, tmp_path):
    site = site_of(supervised, tmp_path)
    site.fault("dropped_part", mass_kg=0.1)
    site.clock.sleep(0.1)
    result = site.ask("check").result
    assert (result.outcome, codes(result)) == ("rejected", ["tool_changed"])
    assert result.checks["measured"]["mass_kg"] == pytest.approx(1.1, abs=0.01)


def test_after_an_interruption_the_arm_retraces_the_sweep(supervised, tmp_path):
    site = site_of(supervised, tmp_path)
    start, sweep = site.cell.arm.joints().value, site.history.route().sweep.path(0.002)
    site.later(2.5, site.service.stop)
    assert site.ask("full").result.outcome == "stopped"
    site.clock.sleep(1.0)
    site.start()
    assert codes(site.ask("check").result) == ["wrong_start"]
    passed = []
    for seconds in np.arange(0.0, 8.0, 0.1):
        site.later(seconds, lambda: passed.append(site.cell.arm.joints().value))
    assert site.ask("return").result.outcome == "returned"
    assert np.abs(site.cell.arm.joints().value - start).max() < 0.01
    assert np.abs(np.array(passed)[:, None] - sweep).max(axis=2).min(axis=1).max() < 0.01
