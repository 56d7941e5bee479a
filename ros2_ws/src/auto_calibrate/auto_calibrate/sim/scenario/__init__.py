"""What a simulated cell is made of, and what goes wrong in it."""

from auto_calibrate.sim.scenario.faults import PUSHES, Fault
from auto_calibrate.sim.scenario.flaws import Flaws
from auto_calibrate.sim.scenario.presets import PRESETS
from auto_calibrate.sim.scenario.scenario import (
    MOUNTS,
    ArmSpec,
    Obstacle,
    Payload,
    Scenario,
    SensorSpec,
)
from auto_calibrate.sim.scenario.scenario_file import load_scenario

__all__ = [
    "MOUNTS",
    "PRESETS",
    "PUSHES",
    "ArmSpec",
    "Fault",
    "Flaws",
    "Obstacle",
    "Payload",
    "Scenario",
    "SensorSpec",
    "load_scenario",
]
