"""What one run leaves to the next: the push test, and the payload that was set on the robot."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.acceptance import roll_back, with_push_test
from auto_calibrate.cli.main import main
from auto_calibrate.routine import Settings
from auto_calibrate.service import Toolbox
from auto_calibrate.sim.scenario import SensorSpec
from ft_payload_estimator import Finding
from ft_payload_estimator.model import Conventions
from support.mistakes import codes
from support.service_site import Site

PASSED = {"time": "2026-01-01T00:00:00+00:00"}


def test_a_push_test_outlives_later_runs_a_rollback_and_a_change_of_tool(site):
    site.history.activate(replace(site.store.active(), push_test=PASSED))
    assert [site.run(mode).calibration.push_test for mode in ("bias", "full")] == [PASSED] * 2
    assert roll_back(site.store, "default", 1).push_test == PASSED
    assert site.run(tool="drill").calibration.push_test == PASSED


def test_a_failed_one_holds_everything_back_until_a_later_one_passes(site, capsys):
    good = site.store.active()
    site.history.activate(replace(good, push_test=PASSED))
    site.run()
    failure = Finding("push_test_failed", "Every push reads reversed.", blocking=True)
    failed = {"time": "2026-02-01T00:00:00+00:00", "passed": False}
    site.history.activate(replace(site.store.active(), push_test=failed, findings=(failure,)))
    for mode, tool, outcome in [
        ("bias", "default", "refused"),
        ("check", "default", "refused"),
        ("full", "default", "rejected"),
        ("full", "drill", "rejected"),
    ]:
        result = site.run(mode, tool=tool)
        assert (result.outcome, codes(result)) == (outcome, ["push_test_failed"])
    assert (
        main(["rollback", "--to", "2", "--tool", "default", "--store", str(site.store.path)]) == 0
    )
    assert "must not be used: Every push" in capsys.readouterr().out
    site.start()
    site.idle(0.5)
    assert site.service.status().distrust() == failure
    site.history.activate(replace(good, push_test={"time": "2026-03-01T00:00:00+00:00"}))
    assert site.run().outcome == "accepted"


@pytest.mark.parametrize(
    "other",
    [
        {"conventions": Conventions(reaction_sign=True)},
        {"conventions": Conventions(mounting_rpy_deg=(0, 0, 90))},
        {"provenance": {"sensor_frame": "tool0"}},
        {"provenance": {"wrench_topic": "/left/wrench"}},
        {"provenance": {"flange_T_sensor": np.diag([-1, -1, 1, 1]).tolist()}},
    ],
)
def test_but_not_another_cell_or_other_conventions(site, other):
    old = replace(site.store.active(), push_test=PASSED)
    provenance = {**old.provenance, **other.get("provenance", {})}
    new = replace(site.store.active(), **{**other, "provenance": provenance})
    assert not with_push_test(new, [old]).push_test


def robot_with(folder, mass_kg, com_m):
    """A robot whose sensor subtracts this payload from the 1.2 kg tool, and says so."""
    preset = {"preset_mass_kg": mass_kg, "preset_com_m": com_m}
    site = Site(folder, sensor=SensorSpec("ideal", tare=True, **preset))
    settings = Settings.from_mapping({**preset, "preset_is_zero": not mass_kg})
    site.tool = replace(site.tool, settings=settings)
    return site


@pytest.mark.parametrize(
    "payload", [(1.2, (0.01, -0.02, 0.06)), (0.7, (0, 0, 0.02)), (0, (0, 0, 0))]
)
def test_a_new_set_payload_ends_the_bias_and_a_full_run_finds_the_same_tool(tmp_path, payload):
    before = robot_with(tmp_path, 0.7, (0.0, 0.0, 0.1))
    assert before.run().outcome == "accepted"
    site = robot_with(tmp_path, *payload)
    for mode in ("bias", "check"):
        assert (codes(site.run(mode)), site.last_move_s) == (["preset_changed"], None)
    assert not site.store.active().bias_valid
    site.start(Toolbox(site.tool), permit=False)
    site.idle(0.5)
    assert site.service.status().distrust().code == "preset_changed"
    goal = site.ask()
    assert (goal.mode, goal.result.outcome) == ("full", "accepted"), goal.result.findings
    assert site.store.active().total_mass_kg == pytest.approx(1.2, abs=0.005)
    assert site.service.status().distrust() is None
