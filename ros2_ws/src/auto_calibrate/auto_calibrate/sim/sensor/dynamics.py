"""The load on the sensor, from Pinocchio's rigid-body dynamics.

Nothing here is shared with the estimator, so a wrong sign in one cannot cancel in the other.
"""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Fault, Payload
from ft_payload_estimator.arrays import Floats


def spatial_inertia(payload: Payload) -> "pin.Inertia":
    """The tool as a rigid body in the sensor frame."""
    return pin.Inertia(payload.mass_kg, np.array(payload.com_sensor_m), payload.inertia)


def gravity_in_sensor(orientation: Floats, gravity_base: Floats) -> Floats:
    """(n, 3) m/s² for (n, 4) quaternions ``xyzw``, or for (n, 3) directions of gravity."""
    orientation = np.array(orientation, dtype=float, ndmin=2)
    if orientation.shape[1] == 4:
        return np.asarray(Rotation.from_quat(orientation).apply(gravity_base, inverse=True))
    lengths = np.linalg.norm(orientation, axis=1, keepdims=True)
    return np.asarray(orientation / lengths * np.linalg.norm(gravity_base))


def resting_load(payload: Payload, gravity_sensor: Floats) -> Floats:
    """(n, 6) loads of a tool at rest, for gravity (n, 3) in the sensor frame."""
    # To be held against gravity is to be accelerated upward. The sensor feels the reaction.
    upward = np.hstack([-gravity_sensor, np.zeros_like(gravity_sensor)])
    return np.asarray(-upward @ spatial_inertia(payload).matrix().T)


def push(fault: Fault, quaternions: Floats) -> Floats:
    """(n, 6) full loads of a push, which rotates with the tool, or of a cable, which does not."""
    force = np.tile(fault.force_N, (len(quaternions), 1))
    if fault.kind == "cable_drag":
        force = Rotation.from_quat(quaternions).apply(force, inverse=True)
    return np.hstack([force, np.cross(fault.point_m, force) + fault.torque_Nm])


def model_of(urdf: str, joint_names: Sequence[str]) -> "pin.Model":
    """The arm of a URDF's text, with every other joint locked."""
    whole = pin.buildModelFromXML(urdf)
    others = [i for i, name in enumerate(whole.names) if i and name not in joint_names]
    return pin.buildReducedModel(whole, others, pin.neutral(whole))


class Dynamics:
    """An arm without mass that carries the tool, so that its last joint bears the tool alone."""

    def __init__(
        self,
        arm: "pin.Model",
        link: str,
        payload: Payload,
        gravity_base: Floats,
        link_T_sensor: Floats | None = None,
    ) -> None:
        """``arm`` has only the joints that move ``link``, to which the sensor is fixed."""
        self._model = model = arm.copy()
        model.gravity = pin.Motion(np.asarray(gravity_base, dtype=float), np.zeros(3))
        frame = model.frames[model.getFrameId(link, pin.FrameType.BODY)]
        offset = pin.SE3(np.eye(4) if link_T_sensor is None else link_T_sensor)
        self._joint_T_sensor = frame.placement * offset
        self._joint = model.njoints - 1
        for joint in range(model.njoints):
            model.inertias[joint] = pin.Inertia.Zero()
        model.inertias[self._joint] = self._joint_T_sensor.act(spatial_inertia(payload))
        self._data = model.createData()

    def along(
        self, positions: Floats, velocities: Floats, accelerations: Floats
    ) -> tuple[Floats, Floats]:
        """For (n, dof) states: (n, 6) what the tool exerts on the sensor, and (n, 4) ``xyzw``.

        Neighbouring quaternions have the same sign, so they can be interpolated.
        """
        model, data, offset = self._model, self._data, self._joint_T_sensor
        forces, poses, zero = data.f, data.oMi, pin.neutral(model)
        states = (np.ascontiguousarray(x) for x in (positions, velocities, accelerations))
        loads, quaternions = np.empty((len(positions), 6)), np.empty((len(positions), 4))
        for row, (joints, velocity, acceleration) in enumerate(zip(*states, strict=True)):
            configuration = pin.integrate(model, zero, joints)
            pin.rnea(model, data, configuration, velocity, acceleration)
            loads[row] = offset.actInv(forces[self._joint]).vector
            pin.forwardKinematics(model, data, configuration)
            quaternions[row] = pin.SE3ToXYZQUAT(poses[self._joint] * offset)[3:]
        flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1.0, 1.0)
        quaternions[1:] *= np.cumprod(flips)[:, None]
        return -loads, quaternions
