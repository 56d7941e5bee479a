"""The CPU time of a 30-pose fit, and of compensating a million samples."""

import sys
import time

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import FitOptions, fit
from support.mistakes import MISTAKES
from support.pose_runs import REALISTIC, random_tool, record, scattered


def seconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def main():
    random = np.random.default_rng(0)
    runs = [
        record(random, scattered(random, 30, 90.0), random_tool(random), preset)
        for preset in REALISTIC * 7
    ]
    calibration = fit(runs[0].samples)
    met = True
    for name in ("clean", "outlier_pose", "mounting_rotation"):
        cases = [MISTAKES[name](run, random) if name in MISTAKES else run.samples for run in runs]
        times = [seconds(fit, samples, FitOptions(fix_conventions=True)) for samples in cases]
        figures = f"median {np.median(times):.3f} s, longest {max(times):.3f} s"
        print(f"30-pose fit, {name}: {figures} (target 0.3)")
        met &= np.median(times) < 0.3
    wrench, turns = random.normal(size=(10**6, 6)), Rotation.random(10**6, 0).as_quat()
    best = min(seconds(calibration.compensate, wrench, turns) for _ in range(3))
    print(f"compensate, a million samples: {best:.3f} s (target 0.5)")
    single = min(seconds(calibration.compensate, wrench[0], turns[0]) for _ in range(1000))
    print(f"compensate, one sample: {1e6 * single:.0f} µs")
    return met and best < 0.5


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
