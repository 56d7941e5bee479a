"""Sweeps on the embedded cell. Designing one takes seconds, so most runs replay a design."""

from functools import cache

import numpy as np

from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import ArmSpec, Payload, Scenario, SensorSpec
from support.motion_logs import SPEEDS, Tool

DELAY_S = 0.008


def scenario_for(speed="fast", preset="industrial", seed=0, **sensor):
    """The usual 1.2 kg tool, with the tensor of a random cloud of points, on a late sensor."""
    inertia = Tool.random(np.random.default_rng([seed, 40])).inertia
    return Scenario(
        Payload(inertia_com_kgm2=tuple(inertia.tolist())),
        SensorSpec(preset, **{"delay_s": DELAY_S, **sensor}),
        arm_for(speed),
    )


def arm_for(speed, **habits):
    velocity, acceleration = SPEEDS[speed]
    return ArmSpec(max_velocity_rad_s=velocity, max_acceleration_rad_s2=acceleration, **habits)


@cache
def dry_run(speed="fast", **changes):
    scenario = scenario_for(speed)
    settings = settings_for(scenario, {"method": "sweep", **changes})
    return run(build_cell(scenario).cell, settings, Job(dry_run=True))


def replay(scenario, route, seed=0, **job):
    simulation = build_cell(scenario, seed)
    job = Job(route=route, **job)
    return simulation, run(simulation.cell, settings_for(scenario), job, simulation.hooks)
