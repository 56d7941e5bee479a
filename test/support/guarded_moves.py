"""Sweeps and fast moves under the guard, along routes that are planned once."""

from dataclasses import replace
from functools import cache

import numpy as np

from auto_calibrate.routine import Job
from auto_calibrate.sim.scenario import Scenario
from support.flawed_runs import MILD
from support.routine_runs import first_run, random_cell
from support.sweeps import arm_for, dry_run

MOVES = ("slow poses", "fast poses", "slow sweep", "fast sweep")


@cache
def route_for(name):
    speed, method = name.split()
    if method == "sweep":
        return dry_run(speed).route
    return first_run(Scenario(arm=arm_for(speed)), 0, job=Job(dry_run=True))[1].route


def brisk_cell(seed, name, lightest_kg=0.5, heaviest_kg=3.0, **sensor):
    """A `random_cell` with the mild flaws, whose wrench is up to 40 ms late or 10 ms early."""
    delay_s = np.random.default_rng([seed, 12]).uniform(-0.01, 0.04)
    cell = random_cell(seed, lightest_kg, heaviest_kg, **{"delay_s": delay_s, **sensor})
    return replace(cell, arm=arm_for(name.split()[0]), flaws=MILD)


def replayed(scenario, seed, route, *faults, previous=None, **changes):
    """A run along the route, without the fit."""
    job = Job("check", route=route, previous=previous)
    return first_run(scenario, seed, *faults, job=job, **changes)
