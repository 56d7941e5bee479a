"""One launch with nothing but the tool's shape, on UR's and KUKA's own cells. Needs both."""

import sys
import tempfile
import time
from importlib.util import find_spec

import numpy as np

from ft_payload_estimator import load_calibration

PAYLOAD = {"mass_kg": 1.5, "com_sensor_m": [0.012, -0.008, 0.075]}
TARGETS = {"Looking for": 5.0, "Moving to": 20.0}


def measure(start):
    from support.stack import Stack

    with tempfile.TemporaryDirectory() as folder, Stack(folder, follow_joints=False) as stack:
        start(stack, {"payload": PAYLOAD, "sensor": {"preset": "ideal"}})
        began, met = time.monotonic(), True
        run = stack.launch(
            "auto_calibrate", "auto_calibrate.launch.py", "tool_shape:=cylinder 0.04 0.12"
        )
        for text, target_s in TARGETS.items():
            run.wait_for_output(text)
            seconds = time.monotonic() - began
            print(f"{start.__name__}: {text!r} after {seconds:.1f} s (target {target_s:g})")
            met &= seconds <= target_s
        assert run.wait() == 0, run.output
        print(run.output)
        result = load_calibration(
            next(stack.folder.glob("calibration_runs/*/payload_estimate.yaml"))
        )
    mass = abs(result.mass_kg / PAYLOAD["mass_kg"] - 1)
    centre_mm = 1000 * np.linalg.norm(result.com_sensor_m - PAYLOAD["com_sensor_m"])
    print(f"mass off by {mass:.3%} (target 0.5%), centre by {centre_mm:.2f} mm (target 0.5)")
    return met and mass <= 0.005 and centre_mm <= 0.5


def main():
    if not find_spec("moveit"):
        print("vendor_cells: skipped, since it needs a sourced ROS 2 with moveit_py")
        return 0
    from support.vendor_cells import KUKA, UR, missing, start_iiwa14, start_ur5e

    met = True
    for packages, start in ((UR, start_ur5e), (KUKA, start_iiwa14)):
        if missing(packages):
            print(f"{start.__name__}: skipped, since the ament index lacks {missing(packages)}")
        else:
            met &= measure(start)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
