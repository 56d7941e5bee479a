"""Acceptance, intervals and the stated error on flawed sensors, in 500 runs of 10 to 30 poses.

`estimator_flaws.py 100 mild` makes 100 runs of one set.
"""

import sys

from support.estimator_scores import FLAWED, VALUES, honesty

# The least share of runs that is accepted, and in which each interval holds the truth.
TARGETS = {"mild": (0.95, 0.9), "hysteresis": (0.95, 0.85), "clean": (0.99, 0.9)}


def main():
    seeds = range(2000, 2000 + (int(sys.argv[1]) if sys.argv[1:] else 500))
    print("Per cent of runs. 'low': the force or torque error is over twice the stated one.")
    print(" " * 10 + "".join(f"{name:>7}" for name in (*VALUES, "passed", "low")))
    met = True
    for name in sys.argv[2:] or FLAWED:
        held, accepted, understated = honesty(name, seeds)
        shares = "".join(f"{100 * share:7.1f}" for share in (*held, accepted, understated))
        least_accepted, least_held = TARGETS[name]
        print(f"{name:10}{shares}  (targets {least_held:.0%}; {least_accepted:.0%} passed)")
        met &= accepted >= least_accepted and held.min() >= least_held
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
