"""The simulated force/torque sensor: its load, its flaws and its noise."""

from auto_calibrate.sim.sensor.dynamics import (
    Dynamics,
    gravity_in_sensor,
    model_of,
    push,
    resting_load,
)
from auto_calibrate.sim.sensor.load_errors import NO_MEMORY, LoadErrors
from auto_calibrate.sim.sensor.model import Sensor
from auto_calibrate.sim.sensor.still import StillSensor

__all__ = [
    "NO_MEMORY",
    "Dynamics",
    "LoadErrors",
    "Sensor",
    "StillSensor",
    "gravity_in_sensor",
    "model_of",
    "push",
    "resting_load",
]
