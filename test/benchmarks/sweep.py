"""A sweep beside the default poses and force_torque_tools' recipe, on the same embedded cells."""

import argparse
import sys
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np

from auto_calibrate.planner import TourOptions, plan_sweep
from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import ArmSpec
from ft_payload_estimator import fit
from support import recipes
from support.flawed_runs import MILD
from support.motion_logs import SPEEDS, inertia_error
from support.sweeps import dry_run, replay, scenario_for

DESIGNS = 5  # values of pose_seed, which the cells take in turn
SHORT_S = (4.0, 5.0, 6.0, 8.0)
VALUES = ("mass_kg", "com_sensor_m", "force_bias_N", "torque_bias_Nm")
IN_MOTION = ("inertia_com_kgm2", "wrench_delay_s")
PARTS = ("table", "shortest", "intervals", "flawed", "speed")
missed = []


def judged(what, value, most, least=0.0):
    met = least <= value <= most
    missed.extend([what] * (not met))
    target = f"{least:g} to {most:g}" if least else f"at most {most:.4g}"
    print(f"  {what}: {value:.4g} (target {target}: {'met' if met else 'MISSED'})", flush=True)


def sweeps(speed, seeds, preset="industrial", flawed=False, **changes):
    """Medians of the errors, infinite where there is no result; and how often intervals hold."""
    errors, held = [], defaultdict(list)
    for seed in range(seeds):
        route = dry_run(speed, pose_seed=seed % DESIGNS, **changes).route
        scenario = scenario_for(speed, preset, seed)
        simulation, result = replay(
            replace(scenario, flaws=MILD) if flawed else scenario, route, seed
        )
        found, truth, row = result.calibration, simulation.truth, np.full(5, np.inf)
        row[0] = result.robot_time_s
        errors.append(row)
        if found is None or not found.accepted:
            print(f"  seed {seed} is not accepted: {[f.code for f in result.findings]}")
            continue
        row[1:3] = truth.error(found, recipes.TILT_DEG)
        if found.inertia_com_kgm2 is not None:
            row[3] = inertia_error(found.inertia_com_kgm2, truth.inertia_com_kgm2)
        if found.wrench_delay_s is not None:
            row[4] = abs(found.wrench_delay_s - truth.wrench_delay_s)
        for key in (*VALUES, *IN_MOTION):
            if (value := getattr(found, key)) is not None:
                inside = np.abs(value - getattr(truth, key)) <= getattr(found.ci95, key)
                held[key].append(np.mean(inside))
    medians = np.median(errors, axis=0) * [1, 1, 1e3, 100, 1e3]
    label = " ".join(
        ["sweep", speed, preset, *["flawed"] * flawed, *(f"{k}={v}" for k, v in changes.items())]
    )
    print(
        "{}: {:.1f} s, {:.3f} N, {:.2f} mN·m, inertia {:.1f}%, delay {:.2f} ms".format(
            label, *medians
        ),
        f"({len(held['inertia_com_kgm2'])} of {seeds} with a tensor)",
    )
    shares = (f"{key} {np.mean(inside):.0%}" for key, inside in held.items() if inside)
    print("  intervals hold:", ", ".join(shares), flush=True)
    return medians, held


def at_rest(recipe, speed, seeds):
    scores = [recipe(scenario_for(speed, seed=seed), seed) for seed in range(seeds)]
    medians = np.median([(s.time_s, s.force_N, 1e3 * s.torque_Nm) for s in scores], axis=0)
    name = "poses" if recipe is recipes.ours else recipe.__name__
    print("{} {}: {:.1f} s, {:.3f} N, {:.2f} mN·m".format(name, speed, *medians), flush=True)
    return medians


def table(seeds, theirs):
    slow, held = sweeps("slow", seeds)
    judged("robot time, s", slow[0], min(16.0, theirs[0] / 10))
    judged("force, N", slow[1], theirs[1] / 2)
    judged("torque, mN·m", slow[2], theirs[2] / 2)
    coverage(held)
    fast, held = sweeps("fast", seeds)
    names = "robot time, s", "force, N", "torque, mN·m", "inertia, %", "delay, ms"
    for name, value, most in zip(names, fast, (12.0, 0.05, 1.2, 5.0, 0.3), strict=True):
        judged(name, value, most)
    coverage(held)
    for speed in SPEEDS:
        at_rest(recipes.ours, speed, seeds)
    at_rest(recipes.force_torque_tools, "fast", seeds)


def coverage(held):
    judged(
        "intervals that hold, %", 100 * np.mean([np.mean(v) for v in held.values() if v]), 99, 90
    )


def shortest(seeds, theirs):
    for speed in SPEEDS:
        for seconds in SHORT_S:
            medians, _ = sweeps(speed, seeds, sweep_time_s=seconds)
            if (medians[1:3] <= theirs[1:]).all():
                print("  That is the shortest which matches force_torque_tools' error.")
                break


def cpu_s(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def needed_speed():
    """Does the speed that a dry run asks for give the inertia to 10%?"""
    tool = {"method": "sweep", "expected_gyration_m": 0.04}
    limits = SPEEDS["slow"]
    for _ in range(2):
        scenario = replace(
            scenario_for(),
            arm=ArmSpec(max_velocity_rad_s=limits[0], max_acceleration_rad_s2=limits[1]),
        )
        result = run(build_cell(scenario).cell, settings_for(scenario, tool), Job(dry_run=True))
        expected = result.checks["expected_of_sweep"]
        print(f"At {limits} a dry run expects the inertia to ±{expected['inertia_share']:.0%}")
        limits = expected["needed_speed_rad_s"], expected["needed_acceleration_rad_s2"]


def speed():
    for name in SPEEDS:
        scenario = scenario_for(name)
        result = replay(scenario, dry_run(name, pose_seed=0).route)[1]
        cell = build_cell(scenario).cell
        arm = cell.arm
        where = arm.chain, arm.joints().value, cell.gravity_base
        bounds = lambda joints, arm=arm: arm.is_free(joints, 0.01), arm.limits
        options = [TourOptions(pose_seed=seed) for seed in range(DESIGNS)]
        judged(
            f"designing, {name}, s", max(cpu_s(plan_sweep, o, *where, *bounds) for o in options), 5
        )
        judged(f"fitting, {name}, s", cpu_s(fit, result.samples, result.fit_options), 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    print(f"Medians of {args.seeds} seeds")
    if {"table", "shortest"} & set(args.parts):
        theirs = at_rest(recipes.force_torque_tools, "slow", args.seeds)
    if "table" in args.parts:
        table(args.seeds, theirs)
    if "shortest" in args.parts:
        shortest(args.seeds, theirs)
    for preset in ("builtin", "coarse", "ideal") * ("intervals" in args.parts):
        coverage(sweeps("fast", args.seeds, preset)[1])
    if "flawed" in args.parts:
        coverage(sweeps("fast", args.seeds, flawed=True)[1])
    if "speed" in args.parts:
        speed()
        needed_speed()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
