"""CPU time and memory of a dry run with the largest pose set that is allowed."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from auto_calibrate.poses import Pose, PoseSet, pose_set_to_yaml
from ft_payload_estimator.model import roll_pitch_deg, sphere

COUNT, TARGET_S, TARGET_MB = 200, 10.0, 400.0
MAIN = "import sys; from auto_calibrate.cli.main import main; sys.exit(main())"


def main():
    angles = np.column_stack(roll_pitch_deg(sphere(COUNT, 58.0))).round(1)
    pose_set = PoseSet("large", tuple(Pose(*pair) for pair in angles.tolist()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "set.yaml")
        path.write_text(pose_set_to_yaml(pose_set))
        words = ["sim", "--pose-set", *(sys.argv[1:] or [path]), "--dry-run", "--out", folder]
        subprocess.run([sys.executable, "-c", MAIN, *words], check=True, stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
    print(f"CPU: {seconds:.1f} s (target {TARGET_S:g})")
    print(f"memory: {megabytes:.0f} MB (target {TARGET_MB:g})")
    return int(seconds > TARGET_S or megabytes > TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
