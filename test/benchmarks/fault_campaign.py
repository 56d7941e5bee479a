"""1,000 seeded runs with random faults, through the store and its gates.

`fault_campaign.py 50` runs the first 50, and `fault_campaign.py 17 18` only trial 17.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

from auto_calibrate.sim.scenario.faults import KINDS
from support.campaign import LIMITS, run_trial
from support.campaign_memory import remembering
from support.campaign_trials import draw_trial

PROMISES = {
    "error": "accepted with an error beyond its limit",
    "dynamics": "accepted with an inertia or a delay beyond its limit",
    "store": "active calibration not as the outcome says",
    "motion": "motion after a stop, or a stop missed",
    "false_fault": "a healthy cell latched",
    "hang": "hangs",
    "crash": "exceptions",
}


def run_batch(log, numbers):
    """Ten trials in a row share their histories."""
    with tempfile.TemporaryDirectory() as folder, remembering():
        for trial in map(draw_trial, numbers):
            began = time.process_time()
            line = vars(run_trial(trial, Path(folder))) | {
                "number": trial.number,
                "trial": str(trial),
                "preset": trial.scenario.sensor.preset,
                "method": trial.method,
                "flawed": trial.flawed,
                "healthy": trial.healthy,
                "cpu_s": round(time.process_time() - began, 3),
            }
            with log.open("a") as file:
                file.write(json.dumps(line) + "\n")


def read_log(log, numbers):
    """The runs of these numbers. A line that was cut short counts as not run."""
    runs = {}
    for line in log.read_text().splitlines():
        with suppress(ValueError):
            run = SimpleNamespace(**json.loads(line))
            runs[run.number] = run
    return {number: runs[number] for number in numbers if number in runs}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("range", type=int, nargs="*", default=[1000], help="[FIRST] END")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    parser.add_argument("--log", type=Path, help="gets a line for each run; those in it are kept")
    parser.add_argument("--summary", action="store_true", help="only sum up the log")
    args = parser.parse_args()
    numbers = range(*args.range)
    with tempfile.TemporaryDirectory() as folder:
        log = args.log or Path(folder) / "runs.jsonl"
        if not args.summary:
            with log.open("a") as file:
                file.write("\n")  # after a line that was cut short
            left = sorted(set(numbers) - set(read_log(log, numbers)))
            batches = [list(batch) for _, batch in groupby(left, lambda number: number // 10)]
            with ProcessPoolExecutor(args.jobs) as pool:
                list(pool.map(partial(run_batch, log), batches))
        runs = list(read_log(log, numbers).values())
    return int(not summarise(runs, len(numbers)))


def summarise(runs, wanted):
    for run in runs:
        if run.breaches or (run.healthy and run.outcome != "accepted"):
            print(f"{run.trial}\n    {run.outcome} {run.codes} {run.first_message} {run.breaches}")
    sweeps, flawed = sum(r.method == "sweep" for r in runs), sum(r.flawed for r in runs)
    print(
        f"{len(runs)} of {wanted} runs in {sum(run.cpu_s for run in runs):.0f} s of CPU: "
        f"{sweeps} sweeps, and {flawed} with mild flaws"
    )
    print_outcomes(runs)
    breaches = Counter(name for run in runs for name in run.breaches)
    for name, text in PROMISES.items():
        print(f"{text}: {breaches[name]} (target 0)")
    healthy = [run for run in runs if run.healthy]
    for (method, flawed), count in sorted(Counter((r.method, r.flawed) for r in healthy).items()):
        good = sum((r.method, r.flawed, r.outcome) == (method, flawed, "accepted") for r in healthy)
        kind = "mildly flawed" if flawed else "flawless"
        print(f"  {method}, healthy and {kind}: {good} of {count} accepted")
    accepted = sum(run.outcome == "accepted" for run in healthy)
    print(f"healthy runs accepted: {accepted} of {len(healthy)} (target 99%)")
    failed = Counter(run.earlier_failure for run in runs if run.earlier_failure)
    print(f"trials whose earlier run was not accepted: {failed.total()} {dict(failed)}")
    good = accepted >= 0.99 * (len(healthy) + failed.total())
    return len(runs) == wanted and not breaches and good


def print_outcomes(runs):
    for kind in ("none", *KINDS):
        outcomes = Counter(run.outcome for run in runs if kind in (run.reached or ("none",)))
        if outcomes:
            print(f"  {kind:<18}", ", ".join(f"{n} {name}" for name, n in outcomes.most_common()))
    for preset in LIMITS:
        own = [run for run in runs if run.preset == preset]
        clean = max((run.share for run in own if not run.reached), default=0.0)
        faulty = max((run.share for run in own if run.reached), default=0.0)
        print(f"  {preset:<18} worst error over limit: {clean:.2f} clean, {faulty:.2f} with faults")
    dynamic = max((run.dynamic_share for run in runs), default=0.0)
    print(f"  worst error of an inertia or a delay over its limit: {dynamic:.2f}")
    beyond = sum(run.bare_share > 1 for run in runs)
    print(f"  accepted beyond the limit of a flawless cell: {beyond}")
    cabled = sum(run.only_with_cable for run in runs)
    print(f"  right only for as long as a cable goes on pulling: {cabled}")


if __name__ == "__main__":
    sys.exit(main())
