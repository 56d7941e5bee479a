"""Each mode, and whole stories from a fault to recovery."""

import numpy as np
import pytest

from auto_calibrate.acceptance import roll_back
from auto_calibrate.routine import RunHooks
from auto_calibrate.service import Level
from auto_calibrate.store import Lineage
from ft_payload_estimator import InputError
from support.mistakes import codes
from support.service_site import Site


def test_auto_does_nothing_while_the_calibration_holds(site):
    site.start()
    result = site.ask().result
    assert (result.outcome, codes(result), site.last_move_s) == ("measured", ["still_valid"], None)
    assert list(site.history.folders()) == [1]


def test_auto_begins_with_a_full_run_that_someone_must_watch(tmp_path):
    site = Site(tmp_path)
    site.start()
    assert codes(site.ask().result) == ["no_supervised_run"]
    assert codes(site.ask("bias").result) == ["no_calibration"]
    assert site.last_move_s is None
    goal = site.ask(supervised=True)
    assert (goal.mode, goal.result.outcome) == ("full", "accepted")


def test_auto_moves_rather_than_trust_one_pose_unless_told_otherwise(site):
    site.start()
    site.shift_bias(0.8)
    goal = site.ask()
    assert (goal.mode, goal.result.outcome) == ("check", "accepted")
    assert site.error_N() < 0.05


def test_automatic_bias_updates_are_bounded_in_sum(site):
    site.start(auto_bias=True)
    modes = []
    for step_N in (0.8, -0.8, 0.8, 0.8):
        site.shift_bias(step_N)
        goal = site.ask()
        modes.append((goal.mode, goal.result.moved))
        assert site.error_N() < 0.05
    assert modes == [("bias", False), ("bias", False), ("check", True), ("bias", False)]


def test_auto_checks_when_the_last_check_is_old_or_the_bias_invalid(site):
    site.history.activate(
        Lineage(1, 1, 0, 1, checked_time="2020-01-01T00:00:00+00:00").onto(site.store.active())
    )
    site.start(auto_bias=True)
    assert [site.ask().mode for _ in range(2)] == ["check", "auto"]
    roll_back(site.store, "default")
    assert site.ask().mode == "check"
    assert site.store.active().bias_valid


def test_a_steady_touch_is_not_taken_for_a_bias(site):
    site.start()
    site.fault("contact", force_N=(0.0, 5.0, 0.0))
    site.clock.sleep(0.1)
    assert codes(site.ask("bias").result) == ["bias_jump"]
    assert Lineage.of(site.store.active()).run == 1
    assert site.ask("bias", accept_change=True).result.outcome == "accepted"


def test_auto_makes_a_full_run_when_a_check_disagrees(site):
    site.start(check_interval_s=1e-9)
    touches = [{"duration_s": 0.6, "force_N": (2.5, 0.0, 0.0)}]

    def touch_the_third_pose(progress):
        if (progress.phase, progress.done) == ("settling", 2) and touches:
            site.fault("contact", **touches.pop())

    site.ended.progress = touch_the_third_pose
    goal = site.ask()
    assert [codes(record) for record in site.history.records()][1] == ["check_disagrees"]
    assert (goal.mode, goal.result.outcome) == ("full", "accepted")


def test_a_check_notices_a_part_lost_on_its_way_back(site):
    class Lose(RunHooks):
        def progress(self, progress):
            if progress.phase == "returning" and site.sim.truth.mass_kg > 1.15:
                site.fault("dropped_part", mass_kg=0.1)

    assert site.run("check", hooks=Lose(), supervised=False).outcome == "rejected"
    assert Lineage.of(site.store.active()).run == 1


def test_a_power_cycle_with_a_15_N_jump_is_recovered_from_unattended(tmp_path):
    site = Site(tmp_path, preset="industrial")
    site.start(auto_bias=True, min_interval_s=0.0)
    mass_kg = site.ask(supervised=True).result.calibration.mass_kg
    site.fault("power_cycle", force_N=(0.0, 0.0, 15.0))
    assert site.idle(3.0) == []
    assert site.error_N() > 8.0
    (goal,) = site.idle(8.0)
    assert (goal.mode, goal.result.outcome) == ("check", "accepted")
    assert site.store.active().mass_kg == mass_kg
    assert site.error_N() < 0.2
    assert site.idle(10.0) == []
    assert site.service.status().health()[0] is Level.OK


def test_a_power_cycle_in_mid_run_stops_it_and_a_check_recovers(site):
    site.start()
    site.fault("power_cycle", 2.0)
    assert site.ask("full").result.stop.cause == "sensor_silent"
    site.clock.sleep(3.0)
    assert codes(site.ask().result) == ["wrong_start"]
    assert site.ask(supervised=True).result.outcome == "accepted"
    assert site.error_N() < 0.05


def test_a_tool_swap_is_reported_and_an_operator_recovers(tmp_path):
    site = Site(tmp_path, preset="industrial")
    service = site.start(auto_bias=True, min_interval_s=0.0)
    site.ask(supervised=True)
    before = site.history.active_path.read_text()
    site.fault("tool_swap", mass_kg=2.0)
    (goal,) = site.idle(8.0)
    assert (goal.mode, goal.result.outcome) == ("check", "rejected")
    assert codes(goal.result) == ["tool_changed"]
    level, text = service.status().health()
    assert level is Level.ERROR
    assert "+0.7" in text or "+0.8" in text
    moved_s = site.last_move_s
    assert site.idle(20.0) == []
    for mode in ("bias", "check", "full"):
        assert codes(site.ask(mode).result) == ["tool_changed"]
    assert site.last_move_s == moved_s
    with pytest.raises(InputError, match="no calibration to accept"):
        service.accept_change()
    assert "tool_changed" in codes(site.ask("full", supervised=True).result)
    assert site.history.active_path.read_text() == before
    service.accept_change()
    assert site.store.active().mass_kg == pytest.approx(2.0, rel=0.03)
    assert site.error_N() < 0.3
    assert site.ask("check").result.outcome == "accepted"
    assert service.status().health()[0] is Level.OK


def test_a_part_that_is_put_back_ends_the_report(site):
    site.start()
    site.fault("dropped_part", mass_kg=0.1)
    assert codes(site.ask("check").result) == ["tool_changed"]
    site.fault("tool_swap", mass_kg=1.2, point_m=(0.01, -0.02, 0.06))
    assert site.ask("check", supervised=True).result.outcome == "accepted"
    assert site.service.status().distrust() is None


def test_an_unattended_run_follows_the_recorded_paths_and_no_others(site, monkeypatch):
    site.start()
    seen = [leg.trajectory.positions for leg in site.history.route().legs if leg.trajectory.moves]
    made, start = [], site.sim.arm.start
    monkeypatch.setattr(site.sim.arm, "start", lambda t: (made.append(t.positions), start(t)))
    monkeypatch.setattr(site.sim.arm, "plan", None)
    assert site.ask("full").result.outcome == "accepted"
    assert all(np.array_equal(a, b) for a, b in zip(made, seen, strict=True))
    made.clear()
    assert len(set(site.ask("check").result.samples.pose)) == 4 + 1  # and the start
    assert all(any(np.array_equal(a, b[::way]) for b in seen for way in (1, -1)) for a in made)
    assert Lineage.of(site.store.active()).route_run == 1


def test_a_replay_is_checked_against_the_scene_as_it_is_now(site, monkeypatch):
    site.start()
    blocked = site.history.route().legs[-2].trajectory.positions[0]
    monkeypatch.setattr(
        site.sim.arm, "is_free", lambda q, *_: np.abs(q - blocked).max(axis=1) > 0.1
    )
    assert codes(site.ask("full").result) == ["route_blocked"]
    assert site.last_move_s is None
    assert list(site.history.folders()) == [1]
