"""The fit in motion on real recordings and against MuJoCo, and its time and memory."""

import os
import resource
import time
from pathlib import Path

import numpy as np

from ft_payload_estimator import FitOptions, compensate_in_motion, fit, read_samples
from support.motion_logs import force_in_band, inertia_error, record, sweep
from support.mujoco_tool import INERTIA, simulated

DYNAMIC = FitOptions(model="dynamic")


def recordings(folder):
    for names in ("ab", "ba"):
        seen, other = (read_samples(folder / f"panda-motion/samples_{n}.csv") for n in names)
        result, static = fit(seen, DYNAMIC), fit(seen)
        left = force_in_band(other.t, compensate_in_motion(result, other))
        at_rest = min(
            force_in_band(other.t, c.compensate(other.wrench, other.orientation))
            for c in (static, result)
        )
        print(
            f"panda-motion {names[0]} on {names[1]}: {at_rest:.3f} N at rest, {left:.3f} N in "
            f"motion, ratio {left / at_rest:.2f} (target 0.35). {result.mass_kg:.3f} kg, delay "
            f"{1e3 * result.wrench_delay_s:.1f} ms"
        )
    for run in ("free", "taps"):
        result = fit(read_samples(folder / f"gamma-motion/samples_{run}.csv"), DYNAMIC)
        print(
            f"gamma-motion {run}: {result.mass_kg:.4f} kg, {result.mass_kg / 0.93366 - 1:+.2%} "
            f"from gamma-24 (target 1%). Tensor: {result.inertia_com_kgm2}, entries: "
            f"{list(result.partial_inertia_kgm2)}"
        )


def against_mujoco():
    errors = []
    for random in map(np.random.default_rng, range(10)):
        result = fit(simulated(random, sweep(random)), DYNAMIC)
        errors.append(inertia_error(result.inertia_com_kgm2, INERTIA))
    print(f"MuJoCo's inertia: median {np.median(errors):.1%}, worst {max(errors):.1%} (target 5%)")


def speed():
    for seconds, target in ((10.0, "2 s"), (100.0, "20 s and 500 MB")):
        random = np.random.default_rng(0)
        samples, start = record(random, sweep(random), seconds=seconds).samples, time.process_time()
        result, fitted = fit(samples, DYNAMIC), time.process_time()
        compensate_in_motion(result, samples)
        print(
            f"{seconds:.0f} s at 700 Hz: fit {fitted - start:.2f} s of CPU, and the process's peak "
            f"is {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB (target "
            f"{target}); compensation {time.process_time() - fitted:.2f} s"
        )


if __name__ == "__main__":
    if folder := os.environ.get("FT_RECORDINGS"):
        recordings(Path(folder))
    against_mujoco()
    speed()
