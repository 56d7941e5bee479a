"""How often each mistake is named in 50 random set-ups, and how often a clean run is rejected."""

import sys

import numpy as np

from ft_payload_estimator import fit
from support.estimator_scores import diagnosed
from support.mistakes import CONVENTIONS, MISTAKES, fixed
from support.pose_runs import random_setup


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    print(f"Of {count} set-ups (target: 95% named)")
    met = True
    for code in MISTAKES:
        named, first = np.sum([diagnosed(code, seed) for seed in range(count)], axis=0)
        print(f"{code:22} named {named:3}, first {first:3}", flush=True)
        met &= named >= 0.95 * count
    for code in CONVENTIONS:
        applied, wrong = np.sum([fixed(code, seed) for seed in range(count)], axis=0)
        print(f"{code:22} fixed {applied:3}, a push then reads wrongly {wrong:3}", flush=True)
        met &= not wrong
    clean = [fit(random_setup(seed).samples) for seed in range(10 * count)]
    rejected = sum(not calibration.accepted for calibration in clean)
    dropped = sum(bool(calibration.diagnostics["left_out"]) for calibration in clean)
    print(f"{len(clean)} clean runs: {rejected} rejected (target 1%), {dropped} lose a pose")
    return met and rejected <= 0.01 * len(clean)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
