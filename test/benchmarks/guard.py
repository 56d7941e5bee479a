"""How hard a push the guard notices, and whether it stops runs that are free."""

import argparse
import sys
from dataclasses import replace

import numpy as np

from auto_calibrate.routine import Job
from auto_calibrate.sim.scenario import Fault
from support.flawed_runs import MILD
from support.guarded_moves import MOVES, brisk_cell, replayed, route_for
from support.routine_runs import RATE_N_S, first_run, force_at_the_stop, push_at, random_cell

MOST_N = 15.0
HELD_N = 10.0
ROOMY = {"max_force_N": 400.0, "max_torque_Nm": 40.0}


def rising(seeds):
    forces, stated = [], []
    for seed in seeds:
        scenario = random_cell(seed)
        _, free = first_run(scenario, seed, expected_mass_kg=scenario.payload.mass_kg)
        end_s = free.robot_time_s
        at_s = np.random.default_rng(seed).uniform(end_s / 2, end_s - 1.5)
        forces.append(force_at_the_stop(scenario, seed, at_s) if free.stop is None else np.inf)
        stated.append(free.checks["noticed_push_N"]["slow_later"])
    met = max(forces) <= MOST_N
    verdict = "met" if met else "MISSED"
    print(
        f"A push of 10 N/s in the second half stops the run at {np.median(forces):.1f} N in the "
        f"median and {max(forces):.1f} N at most (target {MOST_N:g}: {verdict}). "
        f"The dry run says {min(stated):.1f} to {max(stated):.1f} N, and the push exceeds that by "
        f"{np.max(np.subtract(forces, stated)):.1f} N at most."
    )
    return met


def held(seeds):
    delays = []
    for seed in seeds:
        at_s = np.random.default_rng(seed).uniform(1.0, 18.0 if seed % 2 else 4.0)
        simulation, result = first_run(random_cell(seed), seed, push_at(seed, at_s, HELD_N, 5.0))
        delays.append(simulation.cell.clock.now() - at_s - 2.0 if result.stop else np.inf)
    print(
        f"A push that reaches {HELD_N:g} N in 2 s and stays is noticed in "
        f"{np.isfinite(delays).sum()} of {len(delays)} runs, {np.median(delays):.1f} s after that "
        f"in the median and {max(delays):.1f} s at most."
    )
    return np.isfinite(delays).all()


def free(seeds):
    def with_mild_flaws(seed):
        return replace(random_cell(seed, 0.2, 5.0), flaws=MILD)

    def hidden(seed):
        return replace(random_cell(seed, 8.0, 14.0), faults=(Fault("tare"),))

    kinds = {
        "mild flaws, 0.2 to 5 kg": with_mild_flaws,
        "30 Hz and 1 N of noise": lambda seed: random_cell(seed, 0.2, rate_hz=30.0, noise_N=1.0),
        "8 to 14 kg": lambda seed: random_cell(seed, 8.0, 14.0),
        "8 to 14 kg on a zeroed sensor": hidden,
    }
    stops = []
    for name, draw in kinds.items():
        first, second = [], []
        for seed in seeds:
            _, result = first_run(draw(seed), seed, **ROOMY)
            first += [seed] if result.stop else []
            if result.calibration:
                job = Job(previous=result.calibration)
                second += [seed] if first_run(draw(seed), seed, job=job, **ROOMY)[1].stop else []
        print(f"{name}: the first run is stopped in seeds {first}, the second in {second}")
        stops += first + second
    return not stops


def zeroed(seeds):
    """A push early in a first run on a sensor that reads zero, and so may hide a heavy tool."""
    route, forces = route_for("slow poses"), []
    for seed in [*seeds, *(seed + len(seeds) for seed in seeds)]:
        at_s = np.random.default_rng(seed).uniform(0.6, 2.5)
        faults = Fault("tare"), push_at(seed, at_s, 100.0)
        runs = (
            replayed(random_cell(seed), seed, route, *faults, max_tool_mass_kg=most_kg)
            for most_kg in (5.0, 5.001)
        )
        forces.append([_force_N(*run, at_s) for run in runs])
    default, stated = np.transpose(forces)
    late_s = (default - stated) / RATE_N_S
    print(
        f"On a zeroed sensor, {len(forces)} pushes in the first move stop the run at "
        f"{np.median(default):.1f} N in the median and {default.max():.1f} N at most; with "
        f"max_tool_mass_kg stated, at {np.median(stated):.1f} N and {stated.max():.1f} N. "
        f"{(late_s > 0.25).sum()} are more than 0.25 s later, and the latest {late_s.max():.2f} s."
    )
    return np.isfinite(default).all()


def at_speed(seeds):
    """Each cell is run free and pushed, as a first run and with the calibration that gave."""
    met = True
    for name in MOVES[1:]:
        route, stopped, forces = route_for(name), [], []
        for seed in seeds:
            scenario = brisk_cell(seed, name)
            _, first = first_run(scenario, seed, job=Job(route=route))
            _, second = replayed(scenario, seed, route, previous=first.calibration)
            if first.stop or second.stop:
                stopped.append(seed)
                continue
            half_s = first.robot_time_s / 2
            early_s, late_s = np.random.default_rng(seed).uniform(
                [0.8, half_s], [half_s, 2 * half_s - 2.5]
            )
            pushes = (
                (early_s, None),
                (late_s, None),
                ((early_s, late_s)[seed % 2], first.calibration),
            )
            forces.append([])
            for at_s, previous in pushes:
                run = replayed(scenario, seed, route, push_at(seed, at_s, 60.0), previous=previous)
                forces[-1].append(_force_N(*run, at_s))
        medians, most = np.median(forces, axis=0).round(1), np.max(forces, axis=0).round(1)
        print(
            f"{name}: false contacts in seeds {stopped}. A push of 10 N/s in a first run's first "
            f"half, in its second, and with a calibration: median {medians} N, at most {most} N.",
            flush=True,
        )
        met &= not stopped and np.isfinite(forces).all()
    return met


def _force_N(simulation, result, at_s):
    noticed = result.stop is not None and result.stop.cause == "contact"
    return RATE_N_S * (simulation.cell.clock.now() - at_s) if noticed else np.inf


def main():
    parts = {part.__name__: part for part in (rising, held, free, zeroed, at_speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    print(f"{args.seeds} seeds")
    met = [part(seeds) for name, part in parts.items() if args.only in (None, name)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
