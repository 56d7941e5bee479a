"""D-efficiency and time of `auto-calibrate plan`, for 5 to 24 poses and tilts of 30° to 180°."""

import os
import subprocess
import sys
import time

from auto_calibrate.planner import TourOptions, design_pose_set
from support.optimal_design import efficiency

TILTS_DEG = (30, 45, 60, 61, 75, 90, 105, 120, 150, 180)
COUNTS = range(5, 25)
MOST_S = 2.0


def command_seconds(count, tilt):
    """The whole command's wall time and CPU time, with Python's start and the imports."""
    script = "import sys; from auto_calibrate.cli.main import main; sys.exit(main())"
    arguments = ["plan", "--poses", str(count), "--max-tilt-deg", str(tilt)]
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def main():
    met, slowest = True, (0.0, 0, 0)
    print("tilt  least D-efficiency  target  longest design (CPU)")
    for tilt in TILTS_DEG:
        least, longest = 1.0, 0.0
        for count in COUNTS:
            began = time.process_time()
            poses = design_pose_set(TourOptions(max_tilt_deg=tilt, poses=count)).poses
            seconds = time.process_time() - began
            least, longest = min(least, efficiency(poses, tilt)), max(longest, seconds)
            slowest = max(slowest, (seconds, count, tilt))
        target = 0.80 if tilt <= 60 else 0.95
        met &= least >= target
        print(f"{tilt:3}°  {least:18.3f}  {target:6.2f}  {longest:18.2f} s", flush=True)
    _, count, tilt = slowest
    seconds, cpu = min(command_seconds(count, tilt) for _ in range(3))
    print(
        f"the slowest command, {count} poses in {tilt}°: {seconds:.2f} s (target {MOST_S:g} s), "
        f"{cpu:.2f} s of CPU"
    )
    return 0 if met and seconds < MOST_S else 1


if __name__ == "__main__":
    sys.exit(main())
