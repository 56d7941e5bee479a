"""1,000 seeded runs with random faults, through the store and its gates.

`fault_campaign.py 50` runs the first 50, and `fault_campaign.py 17 18` only trial 17.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

from auto_calibrate.sim.scenario.faults import KINDS
from support.campaign import LIMITS, run_trial
from support.campaign_trials import draw_trial

PROMISES = {
    "error": "accepted with an error beyond its limit",
    "store": "active calibration not as the outcome says",
    "motion": "motion after a stop, or a stop missed",
    "false_fault": "a healthy cell latched",
    "hang": "hangs",
    "crash": "exceptions",
}


def run_batch(numbers):
    """Ten trials in a row share their histories."""
    done = []
    with tempfile.TemporaryDirectory() as folder:
        for trial in map(draw_trial, numbers):
            verdict = run_trial(trial, Path(folder))
            done.append((trial, verdict))
            if verdict.breaches or (trial.healthy and verdict.outcome != "accepted"):
                print(f"{trial}\n    {verdict}", flush=True)
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("range", type=int, nargs="*", default=[1000], help="[FIRST] END")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    args = parser.parse_args()
    numbers = range(*args.range)
    batches = [list(batch) for _, batch in groupby(numbers, lambda number: number // 10)]
    with ProcessPoolExecutor(args.jobs) as pool:
        done = [pair for batch in pool.map(run_batch, batches) for pair in batch]
    print(f"{len(done)} runs in {sum(os.times()[:4]):.0f} s of CPU")
    print_outcomes(done)
    breaches = Counter(name for _, verdict in done for name in verdict.breaches)
    for name, text in PROMISES.items():
        print(f"{text}: {breaches[name]} (target 0)")
    healthy = [(trial.flawed, v.outcome == "accepted") for trial, v in done if trial.healthy]
    for name, flawed in (("flawless", False), ("mildly flawed", True)):
        group = [accepted for kind, accepted in healthy if kind == flawed]
        print(f"  healthy and {name}: {sum(group)} of {len(group)} accepted")
    accepted = sum(accepted for _, accepted in healthy)
    print(f"healthy runs accepted: {accepted} of {len(healthy)} (target 99%)")
    return int(bool(breaches) or accepted < 0.99 * len(healthy))


def print_outcomes(done):
    for kind in ("none", *KINDS):
        outcomes = Counter(v.outcome for _, v in done if kind in (v.reached or ("none",)))
        if outcomes:
            print(f"  {kind:<18}", ", ".join(f"{n} {name}" for name, n in outcomes.most_common()))
    for preset in LIMITS:
        own = [v for trial, v in done if trial.scenario.sensor.preset == preset and v.share]
        clean = max((v.share for v in own if not v.reached), default=0.0)
        faulty = max((v.share for v in own if v.reached), default=0.0)
        print(f"  {preset:<18} worst error over limit: {clean:.2f} clean, {faulty:.2f} with faults")
    beyond = sum(verdict.bare_share > 1 for _, verdict in done)
    print(f"  accepted beyond the limit of a flawless cell: {beyond}")
    cabled = sum(verdict.only_with_cable for _, verdict in done)
    print(f"  right only for as long as a cable goes on pulling: {cabled}")


if __name__ == "__main__":
    sys.exit(main())
