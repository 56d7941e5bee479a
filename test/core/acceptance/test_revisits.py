"""Changes at the two ends of a run, which no fit to its poses can see."""

import re
from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.acceptance.revisits import changed_at_start
from auto_calibrate.routine import Job, Outcome
from auto_calibrate.service import run_and_record
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.demo import START_JOINTS
from auto_calibrate.sim.scenario import ArmSpec, Fault, Payload, Scenario, SensorSpec
from auto_calibrate.store import Store
from ft_payload_estimator import Finding
from support.mistakes import codes

TILTED = ArmSpec(start_joints=np.add(START_JOINTS["floor"], [0, 0, 0, 0.3, -0.2, 0.1]).tolist())
DURING_THE_TARE_S = 0.9


def calibrate(simulation, store=None, mode="full", cell=None, **changes):
    settings = settings_for(Scenario(), changes)
    with simulation:
        arguments = cell or simulation.cell, settings, Job(mode), simulation.hooks
        return run_and_record(*arguments, None, store, supervised=True, report=None)


def cell(*faults, tare=False, **more):
    return build_cell(Scenario(Payload(2.5), SensorSpec(tare=tare), faults=faults, **more), 1)


def cable(at_s):
    return Fault("cable_drag", at_s, force_N=(1.5, -1.3, 0.2), rise_s=0.5)


@pytest.mark.parametrize("method", ["poses", "sweep"])
def test_a_push_that_begins_during_the_tare_stops_the_run_before_it_moves(method):
    simulation = cell(Fault("contact", DURING_THE_TARE_S, force_N=(20, 20, -10)), tare=True)
    result = calibrate(simulation, method=method)
    assert (result.stop.cause, result.tared, result.moved) == ("contact", True, False)
    said = re.search(r"After its tare the sensor reads (\S+) N", result.stop.message)
    assert float(said[1]) == pytest.approx(30.0, rel=0.03)


def test_a_tare_without_effect_is_no_contact():
    simulation = cell(tare=True)
    result = calibrate(simulation, cell=replace(simulation.cell, tare=lambda: None))
    assert (result.outcome, result.tared) == (Outcome.ACCEPTED, True)


EARLY_LOADS = {
    "cable": (cable(0.2), {}),
    "cable and tare": (cable(0.2), {"tare": True}),
    "cable on the way": (cable(1.0), {"arm": TILTED}),
    "light push": (Fault("contact", 0.2, force_N=(0, 3, 0)), {}),
    "light push in the tare": (
        Fault("contact", DURING_THE_TARE_S, force_N=(0, 3, 0)),
        {"tare": True},
    ),
}


@pytest.mark.parametrize("name", EARLY_LOADS)
def test_a_load_that_arrives_before_the_first_pose_is_not_taken_for_bias_or_tool(name):
    fault, options = EARLY_LOADS[name]
    assert calibrate(cell(**options)).outcome is Outcome.ACCEPTED
    result = calibrate(cell(fault, **options))
    assert result.outcome is Outcome.REJECTED
    assert ["since the run began" in f.message for f in result.findings if f.blocking] == [True]


def test_only_a_cable_warning_holds_the_last_pose_to_the_runs_first_readings():
    result = calibrate(cell())
    *others, last = result.rests
    pulled = (*others, replace(last, wrench=last.wrench + np.eye(6)[0] * 1.5))
    warned = replace(result.calibration, findings=(Finding("cable_drag", "It pulls."),))
    assert not changed_at_start(result.calibration, result.opening, pulled)  # that may be drift
    assert not changed_at_start(warned, result.opening, result.rests)
    assert [f.code for f in changed_at_start(warned, result.opening, pulled)] == ["bias_step"]


def test_a_pull_that_rises_as_a_sweep_ends_is_not_taken_for_drift():
    twin = cell()
    assert calibrate(twin, method="sweep").outcome is Outcome.ACCEPTED
    pull = {"force_N": (0.45, -0.3, 0.1), "point_m": (0.0, 0.0, 0.1), "rise_s": 2.5}
    late = Fault("cable_drag", twin.cell.clock.now() - 2.5, **pull)
    (finding,) = (f for f in calibrate(cell(late), method="sweep").findings if f.blocking)
    assert finding.code == "bias_step"
    assert "The rest after the sweep differs" in finding.message


@pytest.fixture
def calibrated(tmp_path):
    """Makes a cell with a light tool, and the store of its full run."""

    def make(name, **changes):
        scenario = Scenario(Payload(0.4), SensorSpec("ideal"))
        simulation, store = build_cell(scenario, 1), Store(tmp_path / name, rehearsal=True)
        assert calibrate(simulation, store, **changes).outcome is Outcome.ACCEPTED
        return simulation, store

    return make


def test_a_check_does_not_take_a_push_at_its_start_for_the_new_bias(calibrated):
    simulation, store = calibrated("store")
    simulation.inject(Fault("contact", simulation.cell.clock.now() + 0.2, force_N=(0, 3, 0)))
    assert codes(calibrate(simulation, store, "check")) == ["bias_step"]


@pytest.mark.parametrize("method", ["poses", "sweep"])
def test_a_check_notices_a_light_part_on_a_long_lever_that_drops_at_its_end(calibrated, method):
    twin, store = calibrated("twin", method=method)
    assert calibrate(twin, store, "check").outcome is Outcome.ACCEPTED
    simulation, store = calibrated("store", method=method)
    at_s = twin.cell.clock.now() - 0.4
    simulation.inject(Fault("dropped_part", at_s, mass_kg=0.025, point_m=(0.1, 0.0, 0.1)))
    result = calibrate(simulation, store, "check")
    assert codes(result) == ["check_disagrees"]
    assert "The last pose differs from the first" in result.findings[0].message
