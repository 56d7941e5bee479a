"""The permit, the schedule, the drift monitor, other goals and the choice of tool."""

from dataclasses import replace

import pytest

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.routine import Settings
from auto_calibrate.service import Goal, Level, Request, Toolbox
from ft_payload_estimator import InputError
from support.mistakes import codes

IN_FLIGHT_S = 2.0


@pytest.mark.parametrize("granted", [False, None])
def test_a_configured_permit_binds_every_run(site, granted):
    site.start(schedule_interval_s=2.0)
    site.granted = granted
    site.shift_bias(5.0)
    assert site.idle(8.0) == []
    for mode in ("full", "bias"):
        assert codes(site.ask(mode, supervised=True).result) == ["no_permit"]
    assert site.last_move_s is None


@pytest.mark.parametrize("how", ["false", "silence", "one false"])
def test_a_withdrawn_permit_stops_the_arm_in_flight(site, how):
    def withdraw():
        if how == "one false":
            site.permit.beat(False)
            site.permit.beat(True)
        else:
            site.granted = {"false": False, "silence": None}[how]

    site.start()
    site.later(IN_FLIGHT_S, withdraw)
    result = site.ask("full").result
    assert (result.stop.cause, result.moved) == ("permit_withdrawn", True)
    assert site.clock.now() < IN_FLIGHT_S + 1.1
    assert site.service.status().state == "idle"
    site.granted = True
    site.clock.sleep(1.0)
    assert site.ask("bias").result.outcome == "accepted"


def test_without_a_permit_it_reports_drift_and_starts_nothing(site):
    service = site.start(permit=False, auto_bias=True)
    site.shift_bias(1.5)
    assert site.idle(8.0) == []
    assert service.status().health()[0] is Level.WARN
    assert float(service.status().values()["drift_N"]) == pytest.approx(1.5, abs=0.05)
    assert site.ask("bias").result.outcome == "accepted"
    assert service.status().health()[0] is Level.OK
    with pytest.raises(InputError, match="needs a permit"):
        site.start(permit=False, schedule_interval_s=60.0)


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "contact", "duration_s": 1.5},
        {"kind": "sensor_non_finite"},
        {"kind": "sensor_dropout"},
    ],
)
def test_a_passing_touch_or_a_dead_sensor_is_no_drift(site, fault):
    site.start()
    site.fault(after_s=1.0, **fault)
    assert site.idle(10.0) == []


def test_the_drift_watch_measures_only_at_rest_and_at_any_pose(site):
    site.start(auto_bias=True)
    site.shift_bias(1.5)
    here = site.cell.arm.joints().value
    for angle in (0.5, 0.0, 0.5):
        move = site.cell.arm.plan(site.cell.arm.joints().value, here + [0, 0, 0, 0, angle, 0])  # noqa: RUF005
        site.cell.arm.start(move)
        assert site.idle(move.duration_s + 0.5) == []
    assert site.service.status().offset is None
    (goal,) = site.idle(6.0)
    assert (goal.mode, goal.result.moved) == ("bias", False)
    assert site.error_N() < 0.05


def test_the_schedule_waits_for_the_permit_and_rests_between_runs(site):
    site.start(schedule_interval_s=5.0, schedule_mode="check", min_interval_s=20.0)
    assert site.idle(4.0) == []
    site.granted = False
    assert site.idle(4.0) == []
    site.granted = True
    assert [goal.result.outcome for goal in site.idle(1.0)] == ["accepted"]
    assert codes(site.ask(tool="drill").result) == ["wrong_tool"]  # which shortens no rest
    assert site.idle(19.0) == []
    assert len(site.idle(2.0)) == 1


def test_it_gives_up_after_three_failures_until_acknowledged(site):
    strict = replace(site.tool, gates=GateOptions(max_held_out_force_N=1e-9))
    options = {"schedule_interval_s": 1.0, "schedule_mode": "full", "min_interval_s": 0.0}
    service = site.start(Toolbox(strict), **options)
    assert [goal.result.outcome for goal in site.idle(80.0)] == ["rejected"] * 3
    assert "Paused" in service.status().health()[1]
    service.acknowledge()
    assert not service.status().paused


def test_stop_ends_the_run_and_nothing_starts_until_acknowledged(site):
    service = site.start(schedule_interval_s=1.0, min_interval_s=0.0)
    site.later(IN_FLIGHT_S, service.stop)
    assert site.ask("full").result.stop.cause == "cancelled"
    assert site.idle(15.0) == []
    service.acknowledge()
    assert site.idle(1.0)


def test_one_goal_at_a_time_and_a_cancel_stops_it(site):
    service, goal, seen = site.start(), Goal(Request("full")), []

    def meddle():
        seen.extend([service.status().state, service.submit(Goal(Request()))])
        with pytest.raises(InputError, match="in progress"):
            service.acknowledge()
        goal.cancel()

    site.later(IN_FLIGHT_S, meddle)
    assert service.submit(goal)
    service.step()
    assert seen == ["busy", False]
    assert (goal.result.stop.cause, service.status().state) == ("cancelled", "idle")


def test_it_never_moves_while_another_goal_is_active(site):
    site.start(schedule_interval_s=1.0, schedule_mode="check")
    site.other = "/arm_controller"
    assert site.idle(3.0) == []
    assert codes(site.ask("full", supervised=True).result) == ["arm_busy"]
    site.other = ""
    site.later(0.3, lambda: setattr(site, "other", "/arm_controller"))
    assert "/arm_controller" in site.ask("full").result.stop.message
    assert site.last_move_s is None


def test_each_tool_has_its_own_calibration_shape_and_limits(site):
    tight = Settings.from_mapping({"max_force_N": 10.0})
    tools = {
        "default": site.tool,
        "drill": replace(site.tool, name="drill", shape="sphere 0.05"),
        "probe": replace(site.tool, name="probe", settings=tight),
    }
    service = site.start(Toolbox(listed=tools), drift_watch=False)
    assert codes(site.ask(tool="drill", supervised=True).result) == ["wrong_tool"]
    site.fault("tool_swap", mass_kg=2.0)
    service.select_tool("drill")
    assert service.status().calibration is None
    assert site.ask(tool="drill", supervised=True).result.outcome == "accepted"
    assert site.prepared.shape == "sphere 0.05"
    assert site.start(Toolbox(listed=tools)).status().tool == "drill"
    site.service.select_tool("default")
    back = site.service.status().calibration
    assert (round(back.mass_kg, 2), back.bias_valid) == (1.2, False)
    site.service.select_tool("probe")
    assert site.ask(supervised=True).result.stop.cause == "overload"


def test_an_unknown_tool_has_no_calibration_and_never_moves(site):
    service = site.start(Toolbox(listed={"default": site.tool}))
    service.select_tool("defualt")
    status = service.status()
    assert (status.calibration, status.health()[0]) == (None, Level.ERROR)
    assert "Did you mean 'default'" in site.ask(supervised=True).result.findings[0].advice
    assert site.last_move_s is None


def test_selecting_another_tool_stops_the_run_and_counts_at_once(site):
    service, seen = site.start(), []

    def swap():
        service.select_tool("default")
        service.select_tool("drill")
        seen.append(service.status().calibration)

    site.later(IN_FLIGHT_S, swap)
    assert "drill" in site.ask("full").result.stop.message
    assert seen == [None]
    service.step()
    assert (site.store.mounted(), site.store.active().bias_valid) == ("drill", False)
