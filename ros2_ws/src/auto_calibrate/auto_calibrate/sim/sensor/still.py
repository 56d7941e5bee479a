"""A scenario's sensor without an arm, for studies that need thousands of pose sets."""

import numpy as np

from auto_calibrate.sim.scenario import Scenario
from auto_calibrate.sim.sensor.dynamics import gravity_in_sensor, resting_load
from auto_calibrate.sim.sensor.model import Sensor
from ft_payload_estimator.arrays import Floats


class StillSensor:
    """The sensor of the cell with the same seed, read when it has fully settled. No faults act.

    An orientation is (n, 4) quaternions ``xyzw``, or (n, 3) gravity in the sensor frame.
    """

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._scenario = scenario
        self.sensor = Sensor(scenario.sensor, seed)

    def measure(self, orientation: Floats, times: Floats, seconds: float = 0.3) -> Floats:
        """(n, 6) means over ``seconds`` from each of the rising ``times``, after a move to each."""
        sensor, means = self.sensor, []
        numbers = np.arange(max(round(seconds * sensor.rate_hz), 1))
        for start, load, compensation in zip(times, *self._loads(orientation), strict=True):
            sensor.depart(start - 1.0)
            t = (np.ceil(start * sensor.rate_hz) + numbers) / sensor.rate_hz
            means.append(sensor.read(t, load[None], np.zeros(1), compensation).mean(axis=0))
        return np.array(means)

    def reading(self, orientation: Floats, t: float) -> Floats:
        """(n, 6) the truth at time ``t``: readings without noise or scatter."""
        return self.sensor.steady(t, *self._loads(orientation))

    def _loads(self, orientation: Floats) -> tuple[Floats, Floats]:
        scenario = self._scenario
        gravity = gravity_in_sensor(orientation, scenario.arm.gravity_base)
        preset = scenario.sensor.preset_payload
        return resting_load(scenario.payload, gravity), resting_load(preset, gravity)
