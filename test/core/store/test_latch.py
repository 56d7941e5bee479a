import numpy as np
import pytest
import yaml

from auto_calibrate.cli.main import main
from auto_calibrate.routine import RunHooks
from auto_calibrate.store import Store, StoreBusy, default_store_path
from ft_payload_estimator import InputError
from support.mistakes import codes
from support.service_site import Site

IN_FLIGHT_S = 2.0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("contact", "contact"), ("overload", "overload"), ("controller_abort", "controller_fault")],
)
def test_nothing_moves_until_acknowledged_even_after_a_restart(site, fault, cause):
    before = site.history.active_path.read_text()
    site.fault(fault, IN_FLIGHT_S)
    assert site.run().stop.cause == cause
    restarted = Site(site.store.path)
    assert restarted.store.latch().cause == cause
    for mode in ("full", "check", "bias"):
        result = restarted.run(mode)
        assert (result.outcome, codes(result)) == ("refused", ["latched"])
        assert cause in result.findings[0].message
    assert restarted.last_move_s is None
    assert site.history.active_path.read_text() == before
    assert restarted.store.acknowledge().cause == cause
    assert restarted.run("check").outcome == "accepted"


@pytest.mark.parametrize("fault", ["sensor_dropout", "stale_tf", "cancel", "signal"])
def test_other_stops_do_not_latch(site, fault):
    site.fault(fault, IN_FLIGHT_S)
    assert site.run(hooks=site.sim.hooks).outcome == "stopped"
    assert site.store.latch() is None


def test_a_crash_leaves_the_latch_but_a_live_run_is_only_busy(site):
    class Crash(RunHooks):
        def may_move(self, text):
            assert site.store.state() == (True, None)
            raise MemoryError

    with pytest.raises(MemoryError):
        site.run(hooks=Crash())
    assert site.store.latch().cause == "unclean_exit"


@pytest.mark.parametrize("text", ["", "{", "format: 2\n", "format: 1\ncause: 7\n"])
def test_a_latch_that_cannot_be_read_still_holds(site, text):
    (site.store.path / "latch.yaml").write_text(text)
    assert codes(site.run()) == ["latched"]
    site.store.acknowledge()
    assert site.store.latch() is None


def test_a_second_run_and_an_acknowledgement_cannot_interleave_with_the_first(site):
    other, seen = Site(site.store.path), []

    class Meddle(RunHooks):
        def planned(self, route):
            seen.extend(codes(other.run()))
            with pytest.raises(StoreBusy):
                other.store.acknowledge()

    assert site.run("check", hooks=Meddle()).outcome == "accepted"
    assert seen == ["busy"]
    assert other.last_move_s is None


def test_one_shot_runs_are_bound_and_the_command_line_acknowledges(site, tmp_path, capsys):
    site.fault("contact", IN_FLIGHT_S)
    site.run()
    store, out = ["--store", str(site.store.path)], tmp_path / "out"
    assert main(["sim", "--out", str(out), *store]) == 2
    assert yaml.safe_load((out / "run.yaml").read_text())["moved"] is False
    assert "auto-calibrate acknowledge" in capsys.readouterr().out
    assert main(["history", *store]) == 0
    assert "LATCHED by contact" in capsys.readouterr().out
    assert main(["acknowledge", *store]) == 0
    assert "contact" in capsys.readouterr().out
    assert main(["sim", "--out", str(out), "--dry-run", *store]) == 0


def test_a_contact_on_a_full_disk_still_latches(site):
    with site.sim:
        site.fault("disk_full", IN_FLIGHT_S - 0.01)
        site.fault("contact", IN_FLIGHT_S)
        result = site.run()
    assert (result.outcome, result.stop.cause) == ("stopped", "contact")
    assert "storage_failed" in codes(result)
    assert site.store.latch() is not None


def test_a_rehearsal_and_a_robot_never_share_a_store(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    with pytest.raises(InputError, match="real robot's store"):
        Store(default_store_path(), rehearsal=True)
    assert not default_store_path().exists()
    with pytest.raises(InputError, match="simulated results"):
        Store(site.store.path)
    robot = Store(tmp_path / "robot")
    files = sorted(robot.path.rglob("*"))
    assert main(["sim", "--out", str(tmp_path / "out"), "--store", str(robot.path)]) == 2
    assert sorted(robot.path.rglob("*")) == files


def test_the_arm_stays_where_it_stopped_while_latched(site):
    site.start(schedule_interval_s=1.0, schedule_mode="check", min_interval_s=0.0)
    site.fault("contact", IN_FLIGHT_S, duration_s=0.3)
    assert site.ask("check").result.outcome == "stopped"
    site.clock.sleep(1.0)
    joints = site.cell.arm.joints().value
    assert site.idle(15.0) == []
    assert site.service.status().state == "latched"
    assert codes(site.ask("full", supervised=True).result) == ["latched"]
    assert np.array_equal(site.cell.arm.joints().value, joints)
    assert "contact" in site.service.acknowledge()
    assert site.service.status().state == "idle"
