"""The simulated force/torque sensor: its load, its flaws and its noise."""

from auto_calibrate.sim.sensor.dynamics import Dynamics, gravity_in_sensor, push, resting_load
from auto_calibrate.sim.sensor.model import Sensor

__all__ = ["Dynamics", "Sensor", "gravity_in_sensor", "push", "resting_load"]
