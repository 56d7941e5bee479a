"""A scenario's sensor without an arm, for studies that need thousands of pose sets."""

import numpy as np

from auto_calibrate.sim.scenario import Scenario
from auto_calibrate.sim.sensor.dynamics import gravity_in_sensor, resting_load
from auto_calibrate.sim.sensor.load_errors import NO_MEMORY, LoadErrors
from auto_calibrate.sim.sensor.model import Sensor
from ft_payload_estimator.arrays import Floats

_LOOKING_DOWN = np.array([1.0, 0.0, 0.0, 0.0])


class StillSensor:
    """The sensor of the cell with the same seed, read when it has fully settled. No faults act.

    An orientation is (n, 4) quaternions ``xyzw``. In a scenario without flaws it may also be
    (n, 3) gravity in the sensor frame. A cable is slack at the quaternion ``start``.
    """

    def __init__(self, scenario: Scenario, seed: int, start: Floats = _LOOKING_DOWN) -> None:
        self._scenario = scenario
        self._errors = LoadErrors(scenario.flaws, seed, scenario.arm.gravity_base, start)
        self.sensor = Sensor(scenario.sensor, seed, scenario.flaws)

    def measure(self, orientation: Floats, times: Floats, seconds: float = 0.3) -> Floats:
        """(n, 6) means over ``seconds`` from each of the rising ``times``, after a move to each."""
        sensor, means = self.sensor, []
        numbers = np.arange(max(round(seconds * sensor.rate_hz), 1))
        loads, compensations = self._loads(orientation)
        loads += self._errors.along(self._scenario.payload, orientation, NO_MEMORY)[0]
        for start, load, compensation in zip(times, loads, compensations, strict=True):
            sensor.depart(start - 1.0)
            t = (np.ceil(start * sensor.rate_hz) + numbers) / sensor.rate_hz
            means.append(sensor.read(t, load[None], np.zeros(1), compensation).mean(axis=0))
        return np.array(means)

    def reading(self, orientation: Floats, t: float) -> Floats:
        """(n, 6) the truth at time ``t``: readings without noise, scatter or hysteresis."""
        loads, compensations = self._loads(orientation)
        loads += self._errors.typical(self._scenario.payload, orientation)
        return self.sensor.steady(t, loads, compensations)

    def _loads(self, orientation: Floats) -> tuple[Floats, Floats]:
        scenario = self._scenario
        gravity = gravity_in_sensor(orientation, scenario.arm.gravity_base)
        preset = scenario.sensor.preset_payload
        return resting_load(scenario.payload, gravity), resting_load(preset, gravity)
