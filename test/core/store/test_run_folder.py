import signal

import pytest

from auto_calibrate.routine import Job, RunHooks, Settings, run
from auto_calibrate.service import StopOnSignal, run_and_record
from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Fault, Scenario
from auto_calibrate.store import RunFolder
from ft_payload_estimator import load_calibration, read_samples
from ft_payload_estimator.cli.main import main as ft_payload
from ft_payload_estimator.io import read_yaml

SETTINGS = Settings.from_mapping({"poses": 5, "validation_poses": 1, "model": "rigid"})


def run_into(path, *faults, job=None):
    cell = build_cell(Scenario(faults=faults)).cell
    return run_and_record(cell, SETTINGS, job or Job(), RunHooks(), path, None, report=None)


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.is_file()}


def test_fitting_the_folder_gives_the_run_again(tmp_path):
    result = run_into(tmp_path)
    assert read_yaml(tmp_path / "run.yaml")["outcome"] == "accepted"
    assert (
        ft_payload(["fit", str(tmp_path / "samples.csv"), "-o", str(tmp_path / "again.yaml")]) == 0
    )
    again = load_calibration(tmp_path / "again.yaml")
    assert again.mass_kg == pytest.approx(result.calibration.mass_kg, rel=1e-12)


def test_a_reused_folder_loses_nothing_and_shows_no_stale_estimate(tmp_path):
    run_into(tmp_path)
    good = contents(tmp_path)
    assert len(good) == 3
    run_into(tmp_path, job=Job(dry_run=True))
    assert contents(tmp_path) == good

    stopped = run_into(tmp_path, Fault("contact", at_s=8.0))
    assert contents(tmp_path / "earlier" / "1") == good
    assert "payload_estimate.yaml" not in contents(tmp_path)
    assert read_yaml(tmp_path / "run.yaml")["stop"]["cause"] == "contact"
    assert len(read_samples(tmp_path / "samples.csv")) == len(stopped.samples)


def test_a_folder_that_cannot_be_written_is_found_before_the_arm_moves(tmp_path):
    (tmp_path / "file").touch()
    result = run(build_cell().cell, SETTINGS, Job(), RunFolder(tmp_path / "file" / "out"))
    assert (result.moved, result.findings[0].code) == (False, "storage_failed")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_arm_in_flight(number):
    sim = build_cell()
    sim.world.clock.schedule(1.5, lambda: signal.raise_signal(number))
    before = signal.getsignal(number)
    with StopOnSignal() as signals:
        result = run(sim.cell, SETTINGS, Job(), signals)
    assert (result.outcome.exit_code, result.stop.cause, result.moved) == (3, "signal", True)
    assert sim.cell.arm.status().motion.value == "idle"
    assert signal.getsignal(number) is before
