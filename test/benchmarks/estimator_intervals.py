"""How often ci95 holds the truth, in 500 typical runs for each sensor preset.

`estimator_intervals.py 100` makes 100 runs of each.
"""

import sys

from auto_calibrate.sim.scenario import PRESETS
from support.estimator_scores import VALUES, coverage


def main():
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 500)
    print("Per cent of runs (target: 90 to 99 for the mass and the CoM, 99 or more accepted)")
    print(" " * 10 + "".join(f"{name:>7}" for name in (*VALUES, "passed")))
    met = True
    for preset in PRESETS:
        held, accepted = coverage(preset, seeds)
        print(f"{preset:10}" + "".join(f"{100 * share:7.1f}" for share in (*held, accepted)))
        met &= held[:4].min() >= 0.9 and held[:4].max() <= 0.99 and accepted >= 0.99
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
