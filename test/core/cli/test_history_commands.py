"""The commands on a store, and the promise that a store of format 1 always opens.

format_1_store/ was written by release 0.1.0 on the embedded cell, then stripped of each run's own
files, with its route thinned out. Never write it again.
"""

import shutil
from pathlib import Path

import pytest

from auto_calibrate.cli.main import main
from auto_calibrate.store import Lineage, Store


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format_1_store", tmp_path / "store")


@pytest.fixture
def command(folder, capsys):
    def run(*words):
        status = main([*map(str, words), "--store", str(folder)])
        return status, "".join(capsys.readouterr())

    return run


def test_a_store_of_format_1_opens_whole(folder):
    store = Store(folder, rehearsal=True)
    history, active = store.history(), store.active()
    assert (store.latch().cause, store.mounted(), store.tools()) == (
        "contact",
        "default",
        ["default"],
    )
    assert (active.mass_kg, active.bias_valid) == (pytest.approx(1.1844, abs=1e-4), True)
    assert active.force_bias_N == pytest.approx([3.18, -1.99, 5.73], abs=0.01)
    assert (active.ci95 is None, active.corrections is None, active.extra) == (False, False, {})
    lineage = Lineage.of(active)
    assert (lineage.run, lineage.fit_run, lineage.route_run) == (2, 1, 1)
    assert lineage.bias_moved_N == pytest.approx(0.52, abs=0.01)
    assert [(r.mode, r.supervised, r.outcome) for r in history.records()] == [
        ("full", True, "accepted"),
        ("bias", False, "accepted"),
        ("full", False, "rejected"),
        ("check", True, "stopped"),
    ]
    assert history.change().run == 3
    assert history.record(3).findings[-1].code == "tool_changed"
    assert (len(history.route().joint_names), history.route().poses) == (6, 7)


def test_history_lists_and_plots(command, tmp_path):
    status, text = command("history", "--plot", tmp_path / "plot.svg")
    rows = [line.split() for line in text.splitlines()]
    assert status == 0
    runs = {row[row[0] == "*"]: " ".join(row) for row in rows}
    assert runs["2"].startswith("* 2") and "bias accepted" in runs["2"]
    assert "1.18" not in runs["2"]  # that run measured no mass
    assert "accepted 1.184 ± 0.031" in runs["1"]
    assert all(word in text for word in ("1.963 ±", "tool_changed", "LATCHED", "waits for you"))
    assert all(label in (tmp_path / "plot.svg").read_text() for label in ("mass, kg", "force bias"))


def test_history_shows_killed_and_damaged_runs_beside_the_rest(command, folder):
    (folder / "tools/default/runs/000005-full").mkdir()
    (folder / "tools/default/runs/000004-check/record.yaml").write_text("format: 9\n")
    status, text = command("history")
    assert status == 0
    assert all(word in text for word in ("unfinished", "unreadable", "has format 9", "1.184 ±"))


def test_accept_and_rollback(command, folder):
    store = Store.existing(folder)
    status, text = command("accept")
    assert (status, text.startswith("Run 3 of default is active: 1.963 ± ")) == (0, True)
    assert store.active().accepted
    assert command("accept")[0] == 2
    status, text = command("rollback")
    assert (status, "bias is invalid" in text) == (0, True)
    assert (round(store.active().mass_kg, 4), store.active().bias_valid) == (1.1844, False)
    assert command("rollback", "--to", 3)[0] == 0
    assert round(store.active().mass_kg, 4) == 1.9627


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["rollback", "--to", 9], "no run 9"),
        (["rollback", "--to", 4], "it is stopped"),
        (["rollback", "--tool", "defualt"], "Did you mean 'default'"),
        (["history", "--plot", "plot.doc"], "is no picture"),
    ],
)
def test_bad_input_changes_nothing(command, folder, words, says):
    before = Store.existing(folder).fingerprint()
    status, text = command(*words)
    assert (status, says in text) == (2, True)
    assert Store.existing(folder).fingerprint() == before


def test_rollback_does_not_guess_the_tool(command, folder):
    shutil.copytree(folder / "tools/default", folder / "tools/drill")
    status, text = command("rollback")
    assert (status, "default, drill" in text) == (2, True)
    assert command("rollback", "--tool", "drill")[0] == 0
    assert Store.existing(folder).active().bias_valid


def test_a_newer_or_missing_store_is_refused_and_none_is_made(command, folder):
    (folder / "store.yaml").write_text("format: 2\n")
    assert "has format 2" in command("acknowledge")[1]
    assert (folder / "latch.yaml").exists()
    shutil.rmtree(folder)
    status, text = command("history")
    assert (status, "is no store" in text, folder.exists()) == (2, True, False)
