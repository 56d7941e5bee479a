"""The demo arm's files and names, for MoveIt and the embedded cell alike."""

from importlib.resources import files
from math import pi
from pathlib import Path

GROUP = "arm"
BASE_FRAME = "world"
FLANGE_FRAME = "flange"
SENSOR_FRAME = "ft_sensor"
JOINT_NAMES = (
    "shoulder_pan_joint",
    "shoulder_lift_joint",
    "elbow_joint",
    "wrist_1_joint",
    "wrist_2_joint",
    "wrist_3_joint",
)
# For each mount, the sensor looks straight down and the wrist is far from its singularity.
# The URDF's mock hardware starts as on the floor.
START_JOINTS = {
    "floor": (0.0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0.0),
    "wall": (0.0, -pi / 2, pi / 2, -pi, -pi / 2, 0.0),
    "ceiling": (0.0, -pi / 2, pi / 2, -pi / 2, pi / 2, 0.0),
}


def urdf_path() -> Path:
    return Path(str(files("auto_calibrate.sim") / "demo_arm" / "demo_arm.urdf"))


def srdf_path() -> Path:
    return urdf_path().with_suffix(".srdf")
