"""The simulated arm: its description, collisions, paths and start."""

from auto_calibrate.sim.arm.description import (
    ArmDescription,
    demo_description,
    load_description,
    with_continuous_joints,
    with_tcp,
)
from auto_calibrate.sim.arm.paths import KNOT_S
from auto_calibrate.sim.arm.robot import Robot, cached_robot
from auto_calibrate.sim.arm.start import start_joints

__all__ = [
    "KNOT_S",
    "ArmDescription",
    "Robot",
    "cached_robot",
    "demo_description",
    "load_description",
    "start_joints",
    "with_continuous_joints",
    "with_tcp",
]
