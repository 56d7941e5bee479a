"""Where the sensor is for given joint values."""

from collections.abc import Mapping, Sequence

import numpy as np
import pinocchio as pin

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion


class Chain:
    """The joints that we move, from the URDF's root (the base frame) to the sensor.

    Attributes:
        joint_names: The order of every joint vector.
        lower, upper: Position limits, infinite for a continuous joint.
    """

    def __init__(
        self,
        urdf: str,
        joint_names: Sequence[str],
        link: str,
        link_T_sensor: Floats | None = None,
        other_joints: Mapping[str, float] | None = None,
    ) -> None:
        """Read the XML text ``urdf``. The sensor is fixed to ``link``; other joints stay put."""
        try:
            self._model = model = pin.buildModelFromXML(urdf)
        except ValueError:
            raise InputError("the robot description is not valid URDF") from None
        if not model.existFrame(link, pin.FrameType.BODY):
            links = [f.name for f in model.frames if f.type == pin.FrameType.BODY]
            raise InputError(f"the URDF has no link {link!r}", advice=suggestion(link, links))
        for name in joint_names:
            if not model.existJointName(name) or model.joints[model.getJointId(name)].nv != 1:
                raise InputError(f"the URDF has no revolute or prismatic joint {name!r}")
        self.joint_names = tuple(joint_names)
        self._data = model.createData()
        frame = model.frames[model.getFrameId(link, pin.FrameType.BODY)]
        self._parent = frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent
        offset = np.eye(4) if link_T_sensor is None else link_T_sensor
        self._parent_T_sensor = frame.placement * pin.SE3(offset)
        joints = [model.joints[model.getJointId(name)] for name in joint_names]
        self._columns = [joint.idx_v for joint in joints]
        limits = [
            (model.lowerPositionLimit[j.idx_q], model.upperPositionLimit[j.idx_q])
            if j.nq == 1
            else (-np.inf, np.inf)
            for j in joints
        ]
        self.lower, self.upper = np.array(limits).T
        self._neutral = pin.neutral(model)
        self._values = np.zeros(model.nv)
        for name, value in (other_joints or {}).items():
            if model.existJointName(name):
                self._values[model.joints[model.getJointId(name)].idx_v] = value

    def base_T_sensor(self, joints: Floats) -> Floats:
        """The sensor's 4×4 pose in the base frame."""
        pin.forwardKinematics(self._model, self._data, self._configuration(joints))
        return np.array((self._data.oMi[self._parent] * self._parent_T_sensor).homogeneous)

    def pose_and_jacobian(self, joints: Floats) -> tuple[Floats, Floats]:
        """`base_T_sensor`, and the 6×n Jacobian (linear, then angular) in the base's axes."""
        pin.computeJointJacobians(self._model, self._data, self._configuration(joints))
        pose = np.array((self._data.oMi[self._parent] * self._parent_T_sensor).homogeneous)
        full = pin.getJointJacobian(self._model, self._data, self._parent, pin.WORLD)
        jacobian = full.reshape(6, -1)[:, self._columns]
        jacobian[:3] -= pin.skew(pose[:3, 3]) @ jacobian[3:]
        return pose, jacobian

    def _configuration(self, joints: Floats) -> Floats:
        # Pinocchio keeps a continuous joint as (cos, sin); integrating from zero covers both kinds.
        self._values[self._columns] = joints
        return np.asarray(pin.integrate(self._model, self._neutral, self._values))
