"""What a perfect calibration would find. The routine never sees this."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Fault
from auto_calibrate.sim.sensor import gravity_in_sensor, push, resting_load
from auto_calibrate.sim.world import World
from ft_payload_estimator import Calibration
from ft_payload_estimator.arrays import Floats


class Truth:
    """The cell as it is now: drift, a tare or another tool all show here at once."""

    def __init__(self, world: World, reference_axis: Floats) -> None:
        self._world = world
        self._reference_axis = reference_axis

    @property
    def mass_kg(self) -> float:
        return self._world.payload.mass_kg

    @property
    def com_sensor_m(self) -> Floats:
        return np.array(self._world.payload.com_sensor_m)

    @property
    def inertia_com_kgm2(self) -> Floats:
        """ixx, iyy, izz, ixy, ixz, iyz."""
        return np.asarray(self._world.payload.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])

    @property
    def wrench_delay_s(self) -> float:
        return self._world.delay_s

    @property
    def force_bias_N(self) -> Floats:
        """The force read without a load."""
        return self._world.sensor.bias(self._world.clock.now())[:3]

    @property
    def torque_bias_Nm(self) -> Floats:
        """The torque read without a load."""
        return self._world.sensor.bias(self._world.clock.now())[3:]

    def reading(self, orientation: Floats) -> Floats:
        """(n, 6) readings at rest, with gain error and bias but no noise, scatter or push.

        ``orientation`` is (n, 4) quaternions ``xyzw``, or (n, 3) gravity in the sensor frame.
        """
        world = self._world
        gravity = gravity_in_sensor(orientation, world.gravity_base)
        load = resting_load(world.payload, gravity)
        load += world.load_errors.typical(world.payload, np.atleast_2d(orientation))
        compensation = resting_load(world.preset_payload, gravity)
        return world.sensor.steady(world.clock.now(), load, compensation)

    def fresh_orientations(self, max_tilt_deg: float = 60.0, count: int = 200) -> Floats:
        """(count, 4) quaternions with any yaw, spread evenly within a tilt from the reference."""
        random = np.random.default_rng(0)
        tilt = np.arccos(random.uniform(np.cos(np.radians(max_tilt_deg)), 1.0, count))
        yaw, spin = random.uniform(-np.pi, np.pi, (2, count))
        x, y, z = self._reference_axis
        reference = Rotation.from_euler("ZY", [np.arctan2(y, x), np.arccos(z)])
        tilted = Rotation.from_euler("ZYZ", np.column_stack([yaw, tilt, spin]))
        return np.asarray((reference * tilted).as_quat())

    def error(
        self, calibration: Calibration, max_tilt_deg: float = 60.0, cables: Sequence[Fault] = ()
    ) -> tuple[float, float]:
        """The RMS per axis, in N and N·m, that a calibration leaves at 200 fresh orientations.

        ``cables`` are counted as part of the tool.
        """
        orientations = self.fresh_orientations(max_tilt_deg)
        readings = self.reading(orientations)
        for cable in cables:
            readings = readings + push(cable, orientations) @ self._world.sensor.gain.T
        left = calibration.compensate(readings, orientations)
        force, torque = np.sqrt((left.reshape(-1, 2, 3) ** 2).mean(axis=(0, 2)))
        return float(force), float(torque)
