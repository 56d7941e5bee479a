"""The one signal that says whether the calibration can be trusted, and what ends that trust."""

import pytest

from auto_calibrate.cli.main import main
from auto_calibrate.service import Level, summary
from ft_payload_estimator import InputError
from support.mistakes import codes
from support.service_site import Site

IN_FLIGHT_S = 2.0


def reason(site):
    why = site.service.status().distrust()
    return why and why.code


def test_nothing_is_trusted_before_the_cell_is_heard(site):
    site.start()
    assert reason(site) == "cell_down"
    site.idle(0.5)
    assert (reason(site), site.service.status().health()) == (None, (Level.OK, "Calibrated."))


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ("sensor_dropout", "sensor"),
        ("sensor_frozen", "sensor"),
        ("sensor_non_finite", "sensor"),
        ("stale_joints", "joint states"),
        ("stale_tf", "tf"),
    ],
)
def test_a_cell_that_is_down_is_never_called_calibrated(site, fault, says):
    site.start(schedule_interval_s=4.0)
    site.fault(fault, 0.5, duration_s=5.0)
    site.idle(3.0)
    level, text = site.service.status().health()
    assert (reason(site), level, says in text) == ("cell_down", Level.ERROR, True)
    assert site.idle(2.0) == []
    assert [goal.reason for goal in site.idle(1.5)] == ["the schedule is due"]
    assert reason(site) is None


def test_a_sensor_that_dies_in_a_run_is_down_at_its_end(site):
    site.start()
    site.idle(0.5)
    site.fault("sensor_dropout", IN_FLIGHT_S, duration_s=5.0)
    site.ask("check")
    assert reason(site) == "cell_down"


def test_a_latch_alone_leaves_the_calibration_trusted(site):
    site.start()
    site.fault("contact", IN_FLIGHT_S, duration_s=0.3)
    site.ask("check")
    assert (site.service.status().state, reason(site)) == ("latched", None)


def test_an_announced_tare_ends_the_trust_across_a_restart_until_a_run(site):
    site.start().sensor_zeroed()
    site.start(permit=False)
    site.idle(0.5)
    assert reason(site) == "bias_invalid"
    site.start()
    site.idle(0.5)
    assert site.ended.starts == [("check", "the bias is invalid", "the bias is invalid")]
    assert reason(site) is None


def test_an_announced_tare_stops_a_run_and_counts_at_once(site):
    service, seen = site.start(), []
    site.idle(0.5)
    site.later(IN_FLIGHT_S, lambda: (service.sensor_zeroed(), seen.append(reason(site))))
    assert "zeroed" in site.ask("check").result.stop.message
    site.service.step()
    assert (seen, site.store.active().bias_valid) == (["bias_invalid"], False)


def test_the_echo_of_a_runs_own_tare_stops_nothing(site):
    site = Site(site.store.path, tare=True)
    service = site.start()
    site.ended.taring = lambda: site.later(0.1, service.sensor_zeroed)
    assert site.ask("full").result.outcome == "accepted"
    assert reason(site) is None


@pytest.mark.parametrize("permit", [False, True])
def test_an_unannounced_tare_is_told_from_a_steady_push(site, permit):
    site.granted = False
    site.start(permit=permit)
    site.fault("contact", duration_s=7.0, force_N=(0.0, 0.0, 10.0))
    site.idle(6.5)
    assert reason(site) is None
    site.idle(1.0)
    site.fault("tare")
    site.idle(6.5)
    assert reason(site) == "sensor_zeroed"


def test_a_drift_under_the_permit_ends_the_trust(site):
    site.start().stop()
    site.shift_bias(1.5)
    site.idle(6.0)
    assert reason(site) == "drift"


def test_a_check_that_disagrees_ends_the_trust(site):
    site.start()
    touches = [{"duration_s": 0.6, "force_N": (2.5, 0.0, 0.0)}]

    def touch_the_third_pose(progress):
        if (progress.phase, progress.done) == ("settling", 2) and touches:
            site.fault("contact", **touches.pop())

    site.ended.progress = touch_the_third_pose
    site.ask("check")
    assert reason(site) == "check_disagrees"
    assert "mass_kg" not in site.history.record(2).measured
    site.ask("check")
    assert reason(site) is None


def test_a_changed_tool_ends_the_trust_and_the_history_shows_what_was_measured(site, capsys):
    site.start()
    site.fault("tool_swap", mass_kg=1.5)
    assert "mass change +0.30 kg" in summary(site.ask("check").result)
    assert reason(site) == "tool_changed"
    main(["history", "--store", str(site.store.path)])
    (row,) = [line.split() for line in capsys.readouterr().out.splitlines() if "rejected" in line]
    assert row[3:6] == ["check", "rejected", "1.50"]


def test_the_cell_is_released_after_any_end_and_gets_the_new_calibration_first(site):
    site.start()
    site.ask("check")
    site.fault("contact", IN_FLIGHT_S, duration_s=0.3)
    site.ask("check")
    assert [c.provenance["history"]["run"] for c in site.released] == [2, 2]


def test_a_run_that_the_store_refuses_never_prepares_the_cell(tmp_path):
    site = Site(tmp_path)
    site.start()
    assert (codes(site.ask().result), site.prepared) == (["no_supervised_run"], None)


def test_a_cell_that_cannot_be_released_is_an_error_until_acknowledged(site):
    def refuse():
        raise InputError("the manager did not switch")

    site.release = refuse
    service = site.start()
    result = site.ask("check").result
    assert (result.outcome, codes(result)) == ("accepted", ["controller_not_restored"])
    assert service.status().health() == (Level.ERROR, "the manager did not switch")
    service.acknowledge()
    assert service.status().health()[0] is Level.OK
