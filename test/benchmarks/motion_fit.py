"""The fit in motion on simulated logs: its errors, and how often its intervals hold the truth.

Usage: motion_fit.py [RUNS [FIRST_SEED [CASE ...]]]
"""

import sys
import time
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import FitOptions, fit
from support.motion_logs import GRAVITY, PRESETS, Tool, inertia_error, production, record, sweep

CASES = {
    "fast": lambda r: record(r, sweep(r)),
    "slow": lambda r: record(r, sweep(r, "slow"), seconds=12.0),
    "builtin": lambda r: record(r, sweep(r), "builtin"),
    "coarse": lambda r: record(r, sweep(r), "coarse"),
    "ideal": lambda r: record(r, sweep(r), "ideal"),
    "light": lambda r: record(r, sweep(r), tool=Tool.random(r, 0.3)),
    "production": lambda r: record(r, production(r, 20.0), seconds=20.0),
    "bad-stamps": lambda r: record(r, sweep(r), dropped=0.2, jitter_s=0.001),
    "noisy-poses": lambda r: record(r, sweep(r), pose_noise=2e-4),
}


def static_error(calibration, log):
    """RMS per axis at rest, within 60° of pointing down."""
    tilts = np.random.default_rng(0).uniform(-1, 1, (200, 3)) * [0.74, 0.74, 1.0]
    rotations = Rotation.from_euler("YXZ", tilts) * Rotation.from_euler("x", np.pi)
    force = log.tool.mass * rotations.inv().apply(GRAVITY)
    truth = np.hstack([force, np.cross(log.tool.com, force)]) @ log.gain.T + log.bias
    errors = calibration.compensate(truth, rotations.as_quat())
    return np.sqrt(np.square(errors).reshape(-1, 2, 3).mean(axis=(0, 2)))


def measure(name, seeds):
    errors, held, codes, seconds = [], {}, Counter(), []
    tolerance = PRESETS.get(name, PRESETS["industrial"]).gain_error[1]
    for seed in seeds:
        log = CASES[name](np.random.default_rng(seed))
        start = time.process_time()
        result = fit(log.samples, FitOptions(model="dynamic", gain_tolerance=tolerance))
        seconds.append(time.process_time() - start)
        codes.update(f.code + "!" * f.blocking for f in result.findings)
        if not result.accepted:
            continue
        truths = {
            "mass_kg": log.tool.mass,
            "com_sensor_m": log.tool.com,
            "force_bias_N": log.bias[:3],
            "torque_bias_Nm": log.bias[3:],
            "inertia_com_kgm2": log.tool.inertia,
            "wrench_delay_s": log.delay_s,
        }
        for key, truth in truths.items():
            if (value := getattr(result, key)) is not None:
                inside = np.abs(value - truth) <= getattr(result.ci95, key)
                held.setdefault(key, []).append(np.mean(inside))
        tensor, delay = result.inertia_com_kgm2, result.wrench_delay_s
        inertia = np.inf if tensor is None else inertia_error(tensor, log.tool.inertia)
        late = np.inf if delay is None else abs(delay - log.delay_s)
        errors.append([*static_error(result, log), inertia, late])
    force, torque, inertia, late = np.median(errors, axis=0)
    print(
        f"{name}: {len(errors)} of {len(seeds)} accepted, {len(held.get('inertia_com_kgm2', []))} "
        f"with a tensor. Medians: {force:.3f} N, {1e3 * torque:.2f} mN·m, inertia {inertia:.1%}, "
        f"delay {1e3 * late:.2f} ms, {np.median(seconds):.2f} s of CPU"
    )
    print("  intervals hold:", ", ".join(f"{k} {np.mean(v):.0%}" for k, v in held.items()))
    print("  findings:", dict(codes), flush=True)


if __name__ == "__main__":
    runs, first = map(int, [*sys.argv[1:3], *("50", "1000")[len(sys.argv[1:3]) :]])
    for case in sys.argv[3:] or CASES:
        measure(case, range(first, first + runs))
