from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.routine import Job, Latest, Readings, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Fault, Payload, Scenario, SensorSpec
from support.flawed_runs import MILD
from support.mistakes import codes
from support.routine_runs import accepted, first_run, force_at_the_stop, push_at, random_cell

FEW = {"poses": 6, "validation_poses": 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_rising_push_in_the_second_half_ends_a_first_run_by_15_N(seed):
    assert force_at_the_stop(random_cell(seed, 2.5, 3.0), seed, 12.0 + seed) < 15.0


@pytest.mark.parametrize(("seed", "at_s"), [(0, 1.0), (1, 1.2), (2, 3.0), (3, 5.0)])
def test_a_held_push_of_10_N_is_noticed_within_a_few_moves(seed, at_s):
    simulation, result = first_run(random_cell(seed), seed, push_at(seed, at_s, 10.0, 7.0))
    assert result.stop.cause == "contact"
    assert simulation.cell.clock.now() < at_s + 7.0


def test_the_dry_run_says_how_hard_a_push_ends_the_run():
    scenario = Scenario()
    stated = first_run(scenario, 0, job=Job(dry_run=True))[1].checks["noticed_push_N"]
    assert stated["slow_later"] < stated["sudden"] < stated["slow_first_move"]
    assert (
        stated["slow_later"] / 2 < force_at_the_stop(scenario, 0, 14.0) < stated["slow_later"] + 3
    )
    sudden = push_at(0, 1.3, stated["sudden"] + 3, 1e4)
    simulation, result = first_run(scenario, 0, sudden)
    assert result.stop.cause == "contact"
    assert simulation.cell.clock.now() < 1.4


def test_the_dry_run_predicts_the_interval_that_the_run_reports():
    _, result = first_run(Scenario(Payload(2.5)), 0, **FEW)
    job = Job(previous=result.calibration, dry_run=True)
    expected = first_run(Scenario(Payload(2.5)), 0, job=job, **FEW)[1].checks["expected_accuracy"]
    assert expected["mass_kg"] == pytest.approx(result.calibration.ci95.mass_kg, rel=0.3)


@pytest.mark.parametrize(
    "scenario",
    [replace(random_cell(2, 4.0, 5.0), flaws=MILD), random_cell(0, rate_hz=30.0, noise_N=1.0)],
    ids=["mild flaws", "slow and noisy"],
)
def test_a_poor_sensor_gives_no_false_contact(scenario):
    _, first = first_run(scenario, 1, **FEW)
    assert first.outcome == "measured", first.findings
    _, second = first_run(scenario, 1, job=Job(previous=first.calibration), **FEW)
    assert second.outcome == "measured", second.findings


def test_nor_does_its_noise_before_that_is_measured():
    scenario = random_cell(1005, rate_hz=30.0, noise_N=1.0)
    assert first_run(scenario, 1005, job=Job("bias"))[1].outcome == "measured"


@pytest.mark.parametrize(("mass_kg", "tare"), [(8.0, False), (9.0, True)])
def test_a_heavy_tool_needs_no_setting(mass_kg, tare):
    _, result = first_run(Scenario(Payload(mass_kg), SensorSpec(tare=tare)), 0, **FEW)
    assert accepted(result), result.findings


@pytest.mark.parametrize("mass_kg", [8.0, 13.0])
def test_so_does_one_whose_weight_a_zeroed_sensor_hides_unless_the_user_rules_it_out(mass_kg):
    scenario, zeroed = Scenario(Payload(mass_kg)), Fault("tare")
    _, result = first_run(scenario, 0, zeroed, **FEW)
    assert accepted(result), result.findings
    assert first_run(scenario, 0, zeroed, max_tool_mass_kg=3, **FEW)[1].stop.cause == "contact"


@pytest.mark.parametrize(("seed", "zeroed"), [(33, False), (17, True), (43, True)])
def test_a_push_in_the_first_move_is_not_taken_for_a_hidden_weight(seed, zeroed):
    faults = [push_at(seed, 0.95, 100.0, 200.0), *[Fault("tare")] * zeroed]
    simulation, result = first_run(random_cell(seed), seed, *faults, **FEW)
    assert result.stop.cause == "contact"
    assert simulation.cell.clock.now() < 1.2
    assert ("like_a_weight" in result.checks["noticed_push_N"]) == zeroed


def test_the_inertia_of_a_brisk_move_is_no_contact_in_the_gentle_one_after_it():
    scenario, roomy = random_cell(16, 8.0, 14.0), {"max_force_N": 400, "max_torque_Nm": 40}
    job = Job(previous=first_run(scenario, 16, **roomy)[1].calibration)
    assert first_run(scenario, 16, job=job, **roomy)[1].stop is None


def test_a_tool_that_would_overload_is_refused_before_moving_and_the_advice_works():
    scenario = Scenario(Payload(14.0))
    _, result = first_run(scenario, 0, **FEW)
    assert (result.outcome, result.moved, codes(result)) == ("refused", False, ["tool_too_heavy"])
    assert accepted(first_run(scenario, 0, max_force_N=300, max_torque_Nm=30, **FEW)[1])


class WrongSetup:
    """A cell's wrench and orientation as a wrong driver or URDF would give them."""

    def __init__(self, cell, sensor=np.eye(3), base=Rotation.identity(), inverted=False):  # noqa: B008
        self.cell, self.sensor, self.base, self.inverted = cell, sensor, base, inverted

    def drain(self):
        read = self.cell.wrench.drain()
        return Readings(read.t, read.stamp, read.wrench @ np.kron(np.eye(2), self.sensor).T)

    def latest(self):
        latest = self.cell.orientation.latest()
        return Latest(self.wrong(latest.value[None])[0], latest.age_s)

    def at(self, stamps):
        return self.wrong(self.cell.orientation.at(stamps))

    def wrong(self, quaternions):
        known = np.isfinite(quaternions).all(axis=1)
        rotations = self.base * Rotation.from_quat(quaternions[known])
        quaternions[known] = (rotations.inv() if self.inverted else rotations).as_quat()
        return quaternions


@pytest.mark.parametrize(
    ("mistake", "code"),
    [
        ({"sensor": np.diag([1.0, -1.0, 1.0])}, "mirrored_axis"),
        ({"sensor": Rotation.from_euler("z", 60, True).as_matrix()}, "mounting_rotation"),
        ({"base": Rotation.from_euler("x", 30, True)}, "base_tilt"),
        ({"inverted": True}, "inverted_orientation"),
    ],
)
def test_a_wrong_convention_is_named_by_the_fit_and_is_no_contact(mistake, code):
    scenario = Scenario(Payload(1.5))
    cell = build_cell(scenario).cell
    wrong = WrongSetup(cell, **mistake)
    result = run(replace(cell, wrench=wrong, orientation=wrong), settings_for(scenario))
    assert result.outcome == "measured", result.findings
    assert code in codes(result)


@pytest.mark.parametrize(("before_kg", "after_kg"), [(3.9, 3.9), (1.0, 4.0), (4.0, 0.5)])
def test_a_second_run_on_a_compensating_sensor_is_no_contact(before_kg, after_kg):
    def cell(preset_kg):
        sensor = SensorSpec(
            "builtin", tare=True, preset_mass_kg=preset_kg, preset_com_m=(0, 0, 0.05)
        )
        return Scenario(Payload(4.0), sensor)

    _, first = first_run(cell(before_kg), 0, **FEW)
    simulation = build_cell(cell(after_kg))
    simulation.world.tare()  # as the start of the robot's program does
    second = run(
        simulation.cell, settings_for(cell(after_kg), FEW), Job(previous=first.calibration)
    )
    assert accepted(second), second.findings
    assert second.calibration.total_mass_kg == pytest.approx(4.0, rel=0.04)


def test_the_cell_can_state_the_preset_or_refuse_the_run():
    scenario = Scenario(Payload(1.5), SensorSpec("builtin", preset_mass_kg=1.0))
    settings, cell = settings_for(Scenario(), FEW), build_cell(scenario).cell
    stating = replace(cell, fit_options=lambda options: replace(options, preset_mass_kg=1.0))
    assert run(stating, settings).calibration.total_mass_kg == pytest.approx(1.5, rel=0.04)
    refusing = replace(cell, fit_options=lambda options: replace(options, preset_mass_kg=-1.0))
    assert run(refusing, settings).outcome == "refused"
