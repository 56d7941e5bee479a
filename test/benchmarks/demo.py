"""How long the demo takes, and how close an ideal sensor comes to the truth."""

import subprocess
import sys
import tempfile
import time

import numpy as np

from auto_calibrate.routine import run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Scenario, SensorSpec


def demo_seconds():
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run(["auto-calibrate", "sim", "--out", folder], check=True, capture_output=True)
        return time.perf_counter() - began


def ideal_errors(seed):
    scenario = Scenario(sensor=SensorSpec("ideal"))
    simulation = build_cell(scenario, seed)
    estimate, truth = run(simulation.cell, settings_for(scenario)).calibration, simulation.truth
    com_m = np.linalg.norm(estimate.com_sensor_m - truth.com_sensor_m)
    return 100 * abs(estimate.mass_kg / truth.mass_kg - 1), 1e3 * com_m


def main():
    seconds = demo_seconds()
    mass, com = np.max([ideal_errors(seed) for seed in range(20)], axis=0)
    print(f"auto-calibrate sim: {seconds:.1f} s (target 15 s)")
    print(f"ideal sensor, worst of 20 seeds: mass {mass:.3f}% (target 0.1%)")
    print(f"ideal sensor, worst of 20 seeds: centre of mass {com:.3f} mm (target 0.2 mm)")
    return int(seconds > 15 or mass > 0.1 or com > 0.2)


if __name__ == "__main__":
    sys.exit(main())
