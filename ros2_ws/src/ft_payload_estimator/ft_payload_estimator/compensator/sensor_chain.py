"""The sensor's orientation and motion, from the motion of the joints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator.kernel import wrench_transform
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot import Urdf, recorded_frame, sensor_on_link


class SensorState(NamedTuple):
    """The sensor's frame at one instant.

    Attributes:
        quaternion: Its ``xyzw`` orientation in the base.
        move: (6, 6) takes a wrench to the output frame, if there is one.
        terms: The twelve `motion_terms` along its axes, if they are known.
    """

    quaternion: Sequence[float]
    move: Floats | None = None
    terms: Sequence[float] | None = None


class SensorChain:
    """Pinocchio's forward kinematics of the joints from a URDF's root to the sensor.

    The root is taken to stand still. The base may travel on a rail, but must not turn.

    Attributes:
        joints: Their names, from the root outward.
    """

    def __init__(
        self, urdf: Urdf, calibration: Calibration, sensor: str, base: str = "", output: str = ""
    ) -> None:
        """Frames are named as on tf. The base is the root unless it is named.

        Raises:
            InputError: The URDF does not place a frame, or joints move the base or, beyond the
                sensor's own, the output frame.
        """
        import pinocchio as pin  # slow to import, and compensation at rest does not need it

        link, link_T_sensor = _placed(urdf, calibration, sensor)
        self.joints = urdf.arm_joints(link)
        base, link_T_base = _placed(urdf, calibration, base or urdf.root)
        if turning := [j.name for j in urdf.chain(base) if j.kind not in ("fixed", "prismatic")]:
            raise InputError(f"the joint {turning[0]!r} turns the base {base!r}", where=urdf.where)
        self._pin, self._model = pin, pin.Model()
        self._base_T_root = np.linalg.inv(urdf.root_T_link(base, {}) @ link_T_base)
        self._urdf, self._ids = urdf, dict[str, int]()
        self._sensor = self._add_frame("sensor", link, link_T_sensor)
        self._output, self._fixed_move = None, None
        if output:
            other, other_T_output = _placed(urdf, calibration, output)
            moving = urdf.moving_joints(other)
            if foreign := [name for name in moving if name not in self.joints]:
                problem = f"the joint {foreign[0]!r} moves {output!r}, but not the sensor"
                raise InputError(problem, where=urdf.where, advice="Choose another output_frame.")
            self._output = self._add_frame("output", other, other_T_output)
            if moving == self.joints:
                frames = self._model.frames
                pose = frames[self._output].placement.actInv(frames[self._sensor].placement)
                self._output, self._fixed_move = None, wrench_transform(pose.homogeneous)
        self._data = self._model.createData()

    def at(self, state: Floats) -> SensorState:
        """From (3, joints) positions, velocities and accelerations."""
        pin, model, data, frame = self._pin, self._model, self._data, self._sensor
        pin.forwardKinematics(model, data, state[0], state[1], state[2])
        pose = pin.updateFramePlacement(model, data, frame)
        x, y, z = pin.getFrameVelocity(model, data, frame).angular.tolist()
        accelerations = pin.getFrameClassicalAcceleration(model, data, frame).vector.tolist()
        move = self._fixed_move
        if self._output is not None:
            output = pin.updateFramePlacement(model, data, self._output)
            move = wrench_transform(output.actInv(pose).homogeneous)
        terms = (*accelerations, x * x, y * y, z * z, x * y, x * z, y * z)
        return SensorState(pin.SE3ToXYZQUAT(pose).tolist()[3:], move, terms)

    def _add_frame(self, name: str, link: str, link_T_frame: Floats) -> int:
        """Add the joints up to ``link`` that the model lacks, and then the frame."""
        pin, parent, pose = self._pin, 0, self._base_T_root
        for joint in self._urdf.chain(link):
            origin = joint.parent_T_child()
            pose = pose @ origin
            if joint.kind == "fixed":
                continue
            if joint.name not in self._ids:
                step = np.linalg.inv(origin) @ joint.parent_T_child(1.0)
                if joint.kind == "prismatic":
                    kind = pin.JointModelPrismaticUnaligned(step[:3, 3].copy())
                else:
                    axis = Rotation.from_matrix(step[:3, :3]).as_rotvec()
                    kind = pin.JointModelRevoluteUnaligned(axis)
                self._ids[joint.name] = self._model.addJoint(
                    parent, kind, pin.SE3(pose), joint.name
                )
            parent, pose = self._ids[joint.name], np.eye(4)
        placement = pin.SE3(pose @ link_T_frame)
        return int(self._model.addFrame(pin.Frame(name, parent, 0, placement, pin.OP_FRAME)))


def _placed(urdf: Urdf, calibration: Calibration, frame: str) -> tuple[str, Floats]:
    """A link and the frame's pose in it. A sensor frame that is no link hangs on the flange."""
    is_sensor = frame == recorded_frame(calibration, "sensor_frame")
    if is_sensor and (place := sensor_on_link(calibration, urdf.links)):
        return place
    if frame in urdf.links:
        return frame, np.eye(4)
    advice = suggestion(frame, list(urdf.links))
    raise InputError(f"there is no link {frame!r}", where=urdf.where, advice=advice)
