"""A damaged file is named, nothing in it is used, and each command in the advice works."""

import re
import shlex
import shutil

import pytest

from auto_calibrate.acceptance import roll_back
from auto_calibrate.cli.main import main
from auto_calibrate.routine import RunHooks
from auto_calibrate.service import Level
from auto_calibrate.store import Lineage, Store, StoreDamaged
from ft_payload_estimator import load_calibration, read_samples
from support.mistakes import codes
from support.service_site import Site

FOUR_VALUES = """mass_kg: 1.2
com_sensor_m: [0.01, -0.02, 0.06]
force_bias_N: [0, 0, 0]
torque_bias_Nm: [0, 0, 0]
"""


@pytest.fixture
def site(first_run, tmp_path):
    """With a second tool, and at a path that a shell must quote."""
    site = Site(shutil.copytree(first_run, tmp_path / "Bob's store"))
    shutil.copytree(site.history.path, site.store.history("drill").path)
    return site


def follow(advice):
    """Run the one command in ``advice`` as it is printed."""
    (command,) = re.findall(r"`auto-calibrate (.*?)`", advice)
    assert main(shlex.split(command)) == 0


def cuts(path):
    """Cut the file at, and a little before, the end of each line. Its last newline may go."""
    whole = path.read_bytes()
    for end in (match.end() for match in re.finditer(rb"\n", whole[:-1])):
        for length in (end, end - 2):
            path.write_bytes(whole[:length])
            yield
    path.write_bytes(whole)


def test_an_active_file_that_is_cut_anywhere_is_damaged(site):
    site.store.invalidate_biases()
    for _ in cuts(site.history.active_path):
        with pytest.raises(StoreDamaged, match=r"active\.yaml.*damaged.*last good run is 1"):
            site.store.active()
    assert not site.store.active().bias_valid


def test_so_is_a_record(site):
    for _ in cuts(site.history.folders()[1] / "record.yaml"):
        with pytest.raises(StoreDamaged, match=r"record\.yaml"):
            site.history.record(1)


@pytest.mark.parametrize(
    ("key", "typo"),
    [
        ("conventions", "Conventions"),
        ("bias_valid", "bias_vaild"),
        ("history", "histroy"),
        ("route_run", "route_rnu"),
        ("force_rmse_N", "force_rms_N"),
    ],
)
def test_a_misspelt_key_is_named_with_the_right_one(site, key, typo):
    path = site.history.active_path
    path.write_text(path.read_text().replace(f"{key}:", f"{typo}:"))
    with pytest.raises(StoreDamaged) as caught:
        site.store.active()
    assert key in str(caught.value)
    assert typo in str(caught.value)


def test_a_hand_written_file_and_a_users_own_keys_are_no_damage(site):
    path = site.history.active_path
    path.write_text(path.read_text() + "asset_number: 4711\n")
    assert site.store.active().extra == {"asset_number": 4711}
    path.write_text(FOUR_VALUES)
    assert site.store.active().mass_kg == 1.2


@pytest.mark.parametrize("lines", [0, 5, 27])
def test_nothing_uses_a_damaged_calibration_and_the_advice_restores_the_last_good_one(site, lines):
    path, mass_kg = site.history.active_path, site.store.active().mass_kg
    path.write_text(damaged := "".join(path.read_text().splitlines(keepends=True)[:lines]))
    status = site.start().status()
    assert (status.calibration, status.distrust().code) == (None, "damaged_store")
    assert status.health()[0] is Level.ERROR
    result = site.run()
    assert (result.outcome, codes(result), site.last_move_s) == ("refused", ["damaged_store"], None)
    follow(result.findings[0].advice)
    assert (site.store.active().mass_kg, site.store.active().bias_valid) == (mass_kg, False)
    assert path.with_name("active.yaml.damaged").read_text() == damaged


def test_a_run_that_was_rolled_back_is_not_offered_as_good(site):
    site.run("bias")
    site.history.active_path.write_text("")
    assert Lineage.of(roll_back(site.store, "default")).run == 2
    roll_back(site.store, "default")
    site.history.active_path.unlink()
    assert site.history.last_good().run == 1
    (site.history.folders()[1] / "record.yaml").write_text("")
    site.history.active_path.write_text("")
    assert "No good run" in site.run().findings[0].advice


def test_a_deleted_calibration_does_not_open_the_gate_of_the_same_tool(site):
    site.history.active_path.unlink()
    assert codes(site.run("check")) == ["damaged_store"]
    site.fault("tool_swap", mass_kg=2.45)
    result = site.run()
    assert (result.outcome, codes(result)) == ("rejected", ["damaged_store", "tool_changed"])
    follow(result.findings[1].advice)
    assert site.store.active().mass_kg == pytest.approx(2.45, abs=0.01)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "it is empty"),
        ("format: 1\n", "the key tool is missing"),
        ("format: 1\nTool: drill\n", "'Tool' may be a misspelling"),
        ("format: 1\ntool: dri", "cut in the name 'drill'"),
        ("format: 1\ntool: ../drill\n", "no name for a tool"),
    ],
)
def test_a_damaged_selection_is_refused_before_moving_and_mended_by_selecting(site, text, says):
    (site.store.path / "mounted.yaml").write_text(text)
    service = site.start()
    for result in (site.run(), site.ask(supervised=True).result):
        assert (codes(result), site.last_move_s) == (["damaged_store"], None)
        assert says in result.findings[0].message
    service.select_tool("drill")
    assert (site.store.mounted(), service.status().calibration.bias_valid) == ("drill", False)


def test_a_lost_selection_is_not_guessed_among_several_tools(site):
    (site.store.path / "mounted.yaml").unlink()
    status = site.start().status()
    assert (status.calibration, status.distrust().code) == (None, "damaged_store")


def test_a_damaged_report_of_a_change_holds_until_someone_looks(site):
    (site.history.path / "change.yaml").write_text("format: 1\nrun: 2\n")
    assert site.start().status().distrust().code == "damaged_store"
    assert codes(site.ask("check").result) == ["damaged_store"]
    assert site.ask("check", supervised=True).result.outcome == "accepted"
    assert site.service.status().distrust() is None


def test_a_rehearsal_without_its_marker_does_not_become_a_robots_store(site):
    (site.store.path / "store.yaml").unlink()
    with pytest.raises(StoreDamaged, match=r"store\.yaml: it is missing"):
        Store(site.store.path)


@pytest.mark.parametrize(
    "name",
    [
        "mounted.yaml",
        "tools/drill/active.yaml",
        "tools/drill/change.yaml",
        "tools/drill/way_back.json",
        "tools/drill/runs/000001-full/route.json",
        "tools/drill/runs/000001-full/record.yaml",
    ],
)
def test_history_names_damage_in_any_file(site, name, capsys):
    (site.store.path / name).write_text("")
    assert main(["history", "--store", str(site.store.path)]) == 0
    assert re.search(f"{name}.* damaged", capsys.readouterr().out)


def test_accept_is_advised_only_where_it_works(site):
    site.fault("tool_swap", mass_kg=2.0)
    for mode in ("check", "bias"):
        (finding,) = site.run(mode).findings
        assert (finding.code, "`" in finding.advice) == ("tool_changed", False)
    (finding,) = site.run().findings
    assert finding.advice.endswith(site.run("bias").findings[0].advice.rpartition(" run `")[2])
    follow(finding.advice)
    assert site.store.active().mass_kg == pytest.approx(2.0, abs=0.01)


def test_the_advice_to_acknowledge_works(site):
    site.store.latch_file.arm()
    follow(site.run().findings[0].advice)
    assert site.store.latch() is None


def test_a_second_run_is_kept_out_of_an_output_folder_that_is_in_use(site, tmp_path):
    other, out, seen = Site(tmp_path / "other store"), tmp_path / "out", []

    class Meddle(RunHooks):
        def planned(self, route):
            seen.extend([*codes(other.run(output=out)), *out.iterdir()])

    result = site.run("check", output=out, hooks=Meddle())
    assert (seen, other.last_move_s) == (["busy"], None)
    assert len(read_samples(out / "samples.csv")) == len(result.samples)
    assert load_calibration(out / "payload_estimate.yaml").mass_kg == result.calibration.mass_kg
