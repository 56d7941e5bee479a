"""Runs of the routine on random embedded cells, free or pushed."""

from dataclasses import replace

import numpy as np

from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Fault, Scenario, SensorSpec
from support.mistakes import direction
from support.pose_runs import REALISTIC, random_tool

RATE_N_S = 10.0


def random_cell(seed, lightest_kg=0.5, heaviest_kg=3.0, **sensor):
    """The realistic sensors in turn, with a bias of up to 20 N."""
    random = np.random.default_rng([seed, 10])
    tool = random_tool(random)
    tool = replace(tool, mass_kg=random.uniform(lightest_kg, heaviest_kg))
    bias = direction(random) * random.uniform(0.0, 20.0)
    return Scenario(tool, SensorSpec(REALISTIC[seed % 3], force_bias_N=bias, **sensor))


def first_run(scenario, seed, *faults, job=None, **changes):
    simulation = build_cell(replace(scenario, faults=(*scenario.faults, *faults)), seed)
    settings = settings_for(scenario, {"pose_seed": seed, **changes})
    return simulation, run(simulation.cell, settings, job or Job())


def push_at(seed, at_s, force_N, rate_N_s=RATE_N_S):
    """In a random direction, and so near the sensor that its torque does not give it away."""
    force = direction(np.random.default_rng([seed, 11])) * force_N
    return Fault("contact", at_s, force_N=force, rate_N_s=rate_N_s, point_m=(0.0, 0.0, 0.02))


def force_at_the_stop(scenario, seed, at_s):
    """How far a push that rises from ``at_s`` has got when the guard stops the run; or infinity."""
    simulation, result = first_run(scenario, seed, push_at(seed, at_s, 60.0))
    if result.stop is None or result.stop.cause != "contact":
        return np.inf
    return RATE_N_S * (simulation.cell.clock.now() - at_s)


def accepted(result):
    return result.outcome == "measured" and result.calibration.accepted


def joints(simulation):
    return simulation.cell.arm.joints().value.copy()
