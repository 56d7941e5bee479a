"""How often a run with one strong flaw misleads. Arguments: runs for each flaw, then flaws."""

import sys
from collections import Counter

from support.flaw_causes import judged
from support.flawed_runs import STRONG

FIRST_SEED = 1000  # the thresholds were chosen on lower ones


def main():
    count, met = int(sys.argv[1]) if sys.argv[1:] else 100, True
    print(f"Of {count} runs (target: at most 5% mislead)")
    for flaw in sys.argv[2:] or STRONG:
        runs = (judged(flaw, FIRST_SEED + run) for run in range(count))
        calibrations, named, faults = zip(*runs, strict=True)
        accepted = sum(calibration.accepted for calibration in calibrations)
        seeds = [seed for seed, fault in enumerate(faults, FIRST_SEED) if fault]
        how = f" {dict(Counter(filter(None, faults)))}, seeds {seeds[:10]}" if seeds else ""
        line = f"{flaw:16} accepted {accepted:3}, named {sum(named):3}, mislead {len(seeds):3}"
        print(line + how, flush=True)
        met &= len(seeds) <= 0.05 * count
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
