import numpy as np
import pytest

from auto_calibrate.poses import Pose, PoseSet
from auto_calibrate.routine import Job, Outcome, Route, RunHooks, Settings, run
from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Fault, Scenario, SensorSpec
from ft_payload_estimator import InputError
from support.mistakes import codes
from support.routine_runs import accepted, joints

WRITTEN = PoseSet(
    "mine",
    (Pose(0, 0), Pose(40, 10), Pose(-10, 40), Pose(-40, -10), Pose(10, -40)),
    (Pose(20, 20),),
)
FEW = Settings.from_mapping({"poses": 5, "validation_poses": 1, "settle_timeout_s": 3})


def cell(*faults, preset="industrial", **sensor):
    return build_cell(Scenario(sensor=SensorSpec(preset=preset, **sensor), faults=faults), 1)


class Shaker(RunHooks):
    """Keeps tapping the tool lightly while the arm rests at its third pose."""

    def __init__(self, sim):
        self.sim, self.done = sim, False

    def progress(self, progress):
        if progress.phase == "settling" and progress.done == 2 and not self.done:
            self.done = True
            for start in self.sim.cell.clock.now() + np.arange(0, 3.4, 0.2):
                self.sim.inject(Fault("contact", at_s=start, duration_s=0.1, force_N=(1.5, 0, 0)))


@pytest.fixture(scope="module")
def first():
    sim = cell()
    start = joints(sim)
    result = run(sim.cell, FEW)
    return sim, start, result


def test_a_run_calibrates_returns_and_accounts_for_all_its_time(first):
    sim, start, result = first
    assert accepted(result)
    assert result.calibration.mass_kg == pytest.approx(sim.truth.mass_kg, rel=0.05)
    np.testing.assert_allclose(joints(sim), start, atol=2e-3)
    assert result.robot_time_s == pytest.approx(sim.cell.clock.now(), abs=0.1)
    assert result.checks["expected_duration_s"] == pytest.approx(result.robot_time_s, rel=0.25)
    assert len(set(result.samples.pose[result.samples.validation])) == 1
    assert len(result.traces) == len(set(result.samples.pose)) == 7


def test_a_dry_run_plans_everything_and_moves_nothing():
    sim = cell(tare=True)
    start = joints(sim)
    result = run(sim.cell, FEW, Job(dry_run=True))
    assert (result.outcome, result.moved, result.tared) == (Outcome.READY, False, False)
    assert result.route.poses == 7
    np.testing.assert_allclose(joints(sim), start, atol=1e-4)


def test_a_tare_is_announced_first_and_is_no_contact():
    sim = cell(tare=True, force_bias_N=(10, -10, 20))
    seen = []

    class Witness(RunHooks):
        def taring(self):
            seen.append(np.linalg.norm(sim.truth.force_bias_N))

    result = run(sim.cell, FEW, hooks=Witness())
    assert accepted(result)
    assert len(seen) == 1 and seen[0] > 20
    assert np.abs(result.samples.wrench[result.samples.pose == 1].mean(axis=0)).max() < 0.3


@pytest.mark.parametrize("at_s", [0.1, 0.5, 1.0, 2.0, 6.0])
@pytest.mark.parametrize("force", [(20, 0, 0), (0, -20, 0), (0, 0, 20)])
def test_a_first_run_catches_20_N_from_its_first_second(at_s, force):
    sim = cell(Fault("contact", at_s=at_s, force_N=force), preset="builtin")
    result = run(sim.cell, FEW)
    assert (result.outcome, result.stop.cause) == (Outcome.STOPPED, "contact")
    assert sim.cell.clock.now() - at_s < 0.1


def test_a_calibration_makes_the_guard_sharp_from_the_first_move(first):
    push = Fault("contact", 0.9, 0.9, rise_s=0.8, force_N=(9, 0, 0), point_m=(0, 0, 0.01))
    unknown, known = cell(push), cell(push)
    run(unknown.cell, FEW)
    assert run(known.cell, FEW, Job(previous=first[2].calibration)).stop.cause == "contact"
    assert known.cell.clock.now() < push.at_s + push.rise_s < unknown.cell.clock.now()


def test_a_dead_sensor_is_refused_before_anything_moves():
    result = run(cell(Fault("sensor_frozen", at_s=0.05)).cell, FEW)
    assert (result.outcome, result.moved, codes(result)) == (
        Outcome.REFUSED,
        False,
        ["sensor_frozen"],
    )


def test_a_generated_pose_that_never_settles_is_replaced():
    sim = cell()
    result = run(sim.cell, FEW, hooks=Shaker(sim))
    assert accepted(result)
    assert "pose_replaced" in codes(result)
    assert len(set(result.samples.pose)) == 7


def test_a_written_pose_that_never_settles_fails_the_run_and_the_arm_returns():
    sim = cell()
    start = joints(sim)
    result = run(sim.cell, FEW, Job(pose_set=WRITTEN), Shaker(sim))
    assert (result.outcome, codes(result)) == (Outcome.FAILED, ["never_settled"])
    assert result.route is None
    np.testing.assert_allclose(joints(sim), start, atol=2e-3)


@pytest.mark.parametrize(("failures", "outcome"), [(2, Outcome.MEASURED), (999, Outcome.REFUSED)])
def test_planning_is_retried_a_bounded_number_of_times(failures, outcome):
    sim = cell(Fault("planning_failure", count=failures))
    assert run(sim.cell, FEW, Job(pose_set=WRITTEN)).outcome is outcome


def test_no_move_starts_without_its_go_ahead():
    sim = cell()

    class Cautious(RunHooks):
        def may_move(self, text):
            return sim.cell.clock.now() > 20

        def sampled(self, samples):
            assert samples.pose[0] == 1 or sim.cell.clock.now() > 20

    result = run(sim.cell, FEW, hooks=Cautious())
    assert accepted(result)
    assert result.times_s["waiting"] > 18


def test_a_recorded_route_is_replayed_without_planning(first):
    route = Route.from_mapping(first[2].route.to_mapping())
    sim = cell(Fault("planning_failure", count=999))
    assert accepted(run(sim.cell, FEW, Job(route=route)))
    check = run(sim.cell, FEW, Job(mode="check", route=route.shortened(3)))
    assert (check.outcome, len(set(check.samples.pose))) == (Outcome.MEASURED, 4)
    np.testing.assert_allclose(joints(sim), first[1], atol=2e-3)


def test_a_route_is_refused_from_another_start(first):
    route = first[2].route
    moving = [leg for leg in route.legs if leg.trajectory.moves]
    result = run(cell().cell, FEW, Job(route=Route(route.joint_names, (*moving[1:], moving[0]))))
    assert (result.outcome, codes(result)) == (Outcome.REFUSED, ["wrong_start"])


def test_a_route_with_a_leg_missing_does_not_load(first):
    mapping = first[2].route.to_mapping()
    del mapping["legs"][2]
    with pytest.raises(InputError, match="do not join up"):
        Route.from_mapping(mapping, "route.json")


def test_a_bias_run_measures_once_and_never_moves():
    result = run(cell(tare=True).cell, FEW, Job(mode="bias"))
    assert (result.outcome, result.moved, result.tared) == (Outcome.MEASURED, False, False)
    assert set(result.samples.pose) == {1}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"max_tilt": 30}, "Did you mean 'max_tilt_deg'"),
        ({"max_force_N": -1}, "max_force_N: must be from 1"),
        ({"max_force_N": float("nan")}, "finite number"),
        ({"planning_attempts": 2.5}, "whole number"),
        ({"fix_conventions": "yes"}, "true or false"),
        ({"gravity_base": [0, 9.8]}, "must have 3 numbers"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Settings.from_mapping(values)


@pytest.mark.parametrize("rate_hz", [10, 25])
def test_a_slow_sensor_needs_no_setting(rate_hz):
    sim = cell(preset="coarse", rate_hz=rate_hz)
    result = run(sim.cell, Settings())
    assert accepted(result), result.findings
    assert result.checks["wrench_rate_hz"] == pytest.approx(rate_hz, rel=0.05)
    assert sim.truth.error(result.calibration, 60.0)[0] < 0.1
