"""Held-out error on real recordings, on rigid data, and on the embedded cell's sensors.

`estimator_accuracy.py 50` uses 50 seeds in place of 200.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import fit
from support.estimator_scores import MODELS, cost_on_rigid_data, cross_validated, recording
from support.pose_runs import REALISTIC, typical_run


def pair(errors):
    return f"{errors[0]:.3f} N {1e3 * errors[1]:5.1f} mN·m"


def recordings(folder):
    ratios = []
    for name in ("gamma-24", "yumi-32", "tiago-21", "axia80-7"):
        samples, options = recording(folder, name)
        auto, rigid = (cross_validated(samples, replace(options, model=m)) for m in MODELS)
        ratios.append(auto / rigid)
        print(f"{name:10} auto {pair(auto)}, rigid {pair(rigid)}, ratios {ratios[-1].round(2)}")
    print(f"geometric mean of the first three {np.cbrt(np.prod(ratios[:3], axis=0)).round(3)}")
    print("    (targets 0.65 and 0.72, and 1 for axia80-7)")
    drifting = fit(*recording(folder, "axia80-100-drift"))
    codes = [finding.code for finding in drifting.findings]
    print(f"axia80-100-drift {drifting.mass_kg:.4f} kg {codes} (target 1.1495 to 1.1845, drift)")
    return (
        (np.cbrt(np.prod(ratios[:3], axis=0)) <= [0.65, 0.72]).all()
        and (ratios[3] <= 1).all()
        and abs(drifting.mass_kg / 1.167 - 1) <= 0.015
        and "drift" in codes
    )


def main():
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 200)
    met = True
    if folder := os.environ.get("FT_RECORDINGS"):
        met = recordings(Path(folder))
    else:
        print("FT_RECORDINGS is not set, so the real recordings are skipped.")
    print("On rigid data, pooled held-out error of auto over rigid (target 1.10):")
    for poses in (5, 6, 8, 12, 24):
        cost = cost_on_rigid_data(poses, seeds)
        print(f"{poses:4} poses {cost.round(3)}")
        met &= (cost <= 1.1).all()
    print("Median error at fresh orientations at the end of a typical run:")
    for preset in REALISTIC:
        for mass_kg in (0.3, 1.2, 10.0):
            tool = Payload(mass_kg, (0.01, -0.02, 0.06))
            runs = [typical_run(seed, preset, tool) for seed in seeds[: len(seeds) // 4]]
            auto, rigid = (
                np.median([r.error(fit(r.samples, replace(r.options, model=m))) for r in runs], 0)
                for m in MODELS
            )
            print(f"{preset:10} {mass_kg:4} kg auto {pair(auto)}, rigid {pair(rigid)}")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
