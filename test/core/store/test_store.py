import shutil
from dataclasses import replace
from operator import call

import numpy as np
import pytest
import yaml

from auto_calibrate.acceptance import GateOptions, accept_change, roll_back
from auto_calibrate.routine import Job, RunHooks, Settings
from auto_calibrate.service import run_and_record
from auto_calibrate.store import Lineage
from ft_payload_estimator import InputError
from support.mistakes import codes
from support.service_site import Site

COM = (0.01, -0.02, 0.06)


def active_run(site):
    return Lineage.of(site.store.active()).run


def test_an_accepted_run_is_active_and_is_kept_beside_its_output(site, tmp_path):
    result = site.run(output=tmp_path / "out", report=call)
    assert site.store.active().mass_kg == result.calibration.mass_kg
    assert site.store.active().provenance["tool"] == "default"
    for name in ("samples.csv", "run.yaml", "report.html", "payload_estimate.yaml"):
        kept = site.history.folders()[2] / name
        assert kept.read_bytes() == (tmp_path / "out" / name).read_bytes()


def test_the_report_is_written_only_once_the_arm_is_released(site):
    states = []
    site.run("check", report=lambda write: states.append(site.store.state()))
    assert states == [(False, None)]
    site.start(reports=True)
    site.ended.ended = lambda goal: states.append(list(site.store.path.rglob("report.html")))
    site.ask("bias")
    assert states[1] == []
    assert (site.history.folders()[3] / "report.html").exists()


def test_a_dry_run_leaves_no_trace(site):
    result = run_and_record(site.cell, Settings(), Job(dry_run=True), RunHooks(), None, site.store)
    assert result.outcome == "ready"
    assert list(site.history.folders()) == [1]


def test_a_result_that_fails_a_gate_replaces_nothing(site, tmp_path):
    result = site.run(output=tmp_path / "out", gates=GateOptions(max_held_out_force_N=1e-9))
    assert (result.outcome, codes(result)) == ("rejected", ["validation_failed"])
    assert active_run(site) == 1
    assert not (tmp_path / "out" / "payload_estimate.yaml").exists()
    with pytest.raises(InputError, match="no change waits"):
        accept_change(site.store, "default")
    with pytest.raises(InputError, match="was not accepted"):
        roll_back(site.store, "default", 2)


def test_samples_are_saved_pose_by_pose(site):
    poses = []

    class Look(RunHooks):
        def sampled(self, samples):
            rows = np.genfromtxt(
                site.history.folders()[2] / "samples.csv", delimiter=",", names=True
            )
            poses.append(len(set(rows["pose"])))

    site.run("check", hooks=Look(), supervised=False)
    assert poses == [1, 2, 3, 4, 5]  # the last is back at the start


def test_a_tare_in_a_run_that_fails_ends_the_bias_of_every_tool(site):
    shutil.copytree(site.history.path, site.store.history("other").path)
    taring = Site(site.store.path, tare=True)
    taring.fault("sensor_dropout", 4.0, duration_s=2.0)
    result = taring.run()
    assert (result.outcome, result.tared) == ("stopped", True)
    assert [site.store.active(tool).bias_valid for tool in ("default", "other")] == [False, False]
    taring.clock.sleep(5.0)
    assert taring.run("bias").outcome == "accepted"
    assert [site.store.active(tool).bias_valid for tool in ("default", "other")] == [True, False]
    assert taring.error_N() < 0.05


def test_rollback_goes_back_one_result_at_a_time(site):
    first = site.store.active()
    site.run()
    for _ in range(2):
        site.run("bias")
    assert Lineage.of(roll_back(site.store, "default")).run == 2
    assert Lineage.of(roll_back(site.store, "default")).route_run == 2  # the last one seen
    assert (active_run(site), site.store.active().mass_kg) == (1, first.mass_kg)
    assert not site.store.active().bias_valid
    with pytest.raises(InputError, match="no earlier calibration"):
        roll_back(site.store, "default")
    site.shift_bias(8.0)
    assert site.run("bias").outcome == "accepted"
    assert (active_run(site), site.store.active().bias_valid) == (5, True)
    assert site.error_N() < 0.05


def test_a_change_can_be_accepted_beforehand_and_rolled_back_with_its_route(site):
    site.fault("tool_swap", mass_kg=2.0)
    result = site.run(accept_change=True)
    assert (result.outcome, codes(result)) == ("accepted", ["tool_changed"])
    assert site.store.active().mass_kg == pytest.approx(2.0, abs=0.005)
    assert Lineage.of(roll_back(site.store, "default")).route_run == 1


def test_a_tare_also_ends_the_bias_of_a_result_that_waits(site):
    site.fault("tool_swap", mass_kg=1.3, point_m=COM)  # or a cable that hangs with 1 N
    assert codes(site.run()) == ["tool_changed"]
    site.store.invalidate_biases()
    assert not accept_change(site.store, "default").bias_valid


def test_small_changes_cannot_add_up_unsupervised(site):
    outcomes = []
    for mass_kg in (1.24, 1.28):
        site.fault("tool_swap", mass_kg=mass_kg, point_m=COM)
        outcomes.append(site.run(supervised=False).outcome)
    assert outcomes == ["accepted", "rejected"]
    accept_change(site.store, "default")
    assert codes(site.run("check", supervised=False)) == ["no_supervised_run"]


@pytest.mark.parametrize("when", ["before", "moving", "fitting"])
def test_a_full_disk_keeps_the_old_calibration_and_the_next_run_works(site, tmp_path, when):
    class Fill(RunHooks):
        def progress(self, progress):
            if progress.phase == when:
                site.fault("disk_full")

    before = site.history.active_path.read_text()
    with site.sim:
        if when == "before":
            site.fault("disk_full")
        result = site.run(output=tmp_path / "out", hooks=Fill())
    assert result.outcome == ("refused" if when == "before" else "failed")
    assert codes(result) == ["storage_failed"]
    assert result.moved == (when != "before")
    assert site.history.active_path.read_text() == before
    assert not list(tmp_path.glob("out/payload_estimate.yaml"))
    assert not list(tmp_path.rglob("*.tmp"))
    assert Site(site.store.path).run("bias").outcome == "accepted"


def test_a_result_that_cannot_be_activated_is_nowhere_called_accepted(site, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(site.history), "activate", refuse)
    assert site.run("bias", output=tmp_path / "out").outcome == "failed"
    assert yaml.safe_load((tmp_path / "out/run.yaml").read_text())["outcome"] == "failed"
    assert site.history.record(2).outcome == "failed"
    assert [path.parent.name for path in tmp_path.rglob("payload_estimate.yaml")] == ["000001-full"]


def test_pruning_keeps_the_newest_of_each_mode_and_what_is_still_needed(site):
    for mode in ["full"] * 5 + ["bias"] * 5:  # runs 2 to 11
        site.history.begin(mode, supervised=False)
    lineage = Lineage(run=7, fit_run=3, previous_fit_run=2, route_run=1)
    site.history.activate(lineage.onto(site.store.active()))
    site.history.prune(keep=2)
    assert list(site.history.folders()) == [1, 2, 3, 5, 6, 7, 10, 11]


def test_runs_prune_by_themselves(site):
    for _ in range(55):
        site.history.begin("bias", supervised=False)
    site.run("bias")
    assert list(site.history.folders()) == [1, *range(8, 58)]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("active.yaml", "mass_kg: [", "active.yaml"),
        ("change.yaml", "format: 2\n", "has format 2"),
        ("runs/000001-full/route.json", "{", "not JSON"),
        ("runs/000001-full/route.json", '{"format": 1}', "damaged"),
    ],
)
def test_a_damaged_file_is_named_and_kept_and_nothing_moves(site, name, text, says):
    (site.history.path / name).write_text(text)
    result = site.run(supervised=False)
    assert (result.outcome, site.last_move_s) == ("refused", None)
    assert says in result.findings[0].message + result.findings[0].advice
    assert (site.history.path / name).read_text() == text


def test_a_damaged_lineage_is_named(site):
    site.history.activate(replace(site.store.active(), provenance={"history": {"run": "one"}}))
    with pytest.raises(InputError, match=r"active.yaml: provenance.history: run"):
        site.store.active()


@pytest.mark.parametrize("name", ["", "..", "a/b", ".hidden", "x" * 65])
def test_a_tool_is_never_a_path(site, name):
    assert "no name for a tool" in site.run(tool=name).findings[0].message
