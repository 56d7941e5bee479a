"""Where the sensor is for given joint values."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import pinocchio as pin

from auto_calibrate.poses import NamedState
from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion


class Chain:
    """The joints that we move, from the URDF's root (the base frame) to the sensor.

    Attributes:
        joint_names: The order of every joint vector.
        lower, upper: Position limits, infinite for a continuous joint.
        revolute: False for a joint that slides.
        root_first: The joints' indices, from the base to the sensor.
        body_m: Where the sensor itself is in its frame. That is not the origin on a robot that
            reports its wrench at the tool centre point.
    """

    def __init__(
        self,
        urdf: str,
        joint_names: Sequence[str],
        link: str,
        link_T_sensor: Floats | None = None,
        other_joints: Mapping[str, float] | None = None,
        named_states: Sequence[NamedState] = (),
    ) -> None:
        """Read the XML text ``urdf``. The sensor is fixed to ``link``; other joints stay put."""
        try:
            model = pin.buildModelFromXML(urdf)
        except ValueError:
            raise InputError("the robot description is not valid URDF") from None
        if not model.existFrame(link, pin.FrameType.BODY):
            links = [f.name for f in model.frames if f.type == pin.FrameType.BODY]
            raise InputError(f"the URDF has no link {link!r}", advice=suggestion(link, links))
        for name in joint_names:
            if not model.existJointName(name) or model.joints[model.getJointId(name)].nv != 1:
                raise InputError(f"the URDF has no revolute or prismatic joint {name!r}")
        self.joint_names, self._named_states = tuple(joint_names), named_states
        self.body_m: Floats = np.zeros(3)
        joints = [model.joints[model.getJointId(name)] for name in joint_names]
        columns = [joint.idx_v for joint in joints]
        limits = [
            (model.lowerPositionLimit[j.idx_q], model.upperPositionLimit[j.idx_q])
            if j.nq == 1
            else (-np.inf, np.inf)
            for j in joints
        ]
        self.lower, self.upper = np.array(limits).reshape(-1, 2).T

        # Pinocchio gives each joint's twist ξ at zero. NumPy then serves many states in one call.
        values = np.zeros(model.nv)
        for name, value in (other_joints or {}).items():
            if model.existJointName(name) and name not in joint_names:
                values[model.joints[model.getJointId(name)].idx_v] = value
        data = model.createData()
        pin.computeJointJacobians(model, data, pin.integrate(model, pin.neutral(model), values))
        frame = model.frames[model.getFrameId(link, pin.FrameType.BODY)]
        parent = frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent
        offset = np.eye(4) if link_T_sensor is None else link_T_sensor
        self._at_zero = np.array((data.oMi[parent] * frame.placement).homogeneous) @ offset
        jacobian = pin.getJointJacobian(model, data, parent, pin.WORLD).reshape(6, -1)
        self._twists = jacobian[:, columns].T.copy()
        if not self._twists.any():
            raise InputError(
                f"none of the joints moves the link {link!r}",
                advice="Name the arm's joints, and a link beyond its wrist.",
            )
        self.revolute = np.linalg.norm(self._twists[:, 3:], axis=1) > 0.5
        self.root_first = np.argsort(columns)
        generators = np.zeros((len(joints), 4, 4))
        generators[:, :3, :3] = [pin.skew(twist[3:]) for twist in self._twists]
        generators[:, :3, 3] = self._twists[:, :3]
        self._powers = np.stack([generators, generators @ generators], axis=1).reshape(-1, 2, 16)

    @property
    def wrist(self) -> Ints:
        """The indices of the last three joints that turn the sensor."""
        return np.asarray(self.root_first[self.revolute[self.root_first]][-3:])

    def states(self) -> list[tuple[str, Floats]]:
        """The name and the joint values of each named state that sets every one of the joints."""
        states = [(state.name, dict(state.joints)) for state in self._named_states]
        return [
            (name, np.array([values[joint] for joint in self.joint_names]))
            for name, values in states
            if set(self.joint_names) <= set(values)
        ]

    def to_body(self) -> "Chain":
        """This chain, ending at `body_m` with the same axes."""
        chain = copy.copy(self)
        chain._at_zero, chain.body_m = self._at_zero.copy(), np.zeros(3)
        chain._at_zero[:3, 3] += self._at_zero[:3, :3] @ self.body_m
        return chain

    def base_T_sensor(self, joints: Floats) -> Floats:
        """The sensor's pose in the base frame: (..., 4, 4) for joints (..., dof).

        T(q) = exp(ξ₁q₁) ⋯ exp(ξₙqₙ) T(0), the product of exponentials (Brockett, 1984).
        """
        return np.asarray(self._motions(joints)[self.root_first[-1]] @ self._at_zero)

    def pose_and_jacobian(self, joints: Floats) -> tuple[Floats, Floats]:
        """`base_T_sensor`, and the (..., 6, dof) Jacobian (linear, then angular) in base axes."""
        motions = self._motions(joints)
        pose = motions[self.root_first[-1]] @ self._at_zero
        stacked = np.moveaxis(motions, 0, -3)
        rotated = stacked[..., :3, :3] @ self._twists.reshape(-1, 2, 3).swapaxes(1, 2)
        lever = pose[..., None, :3, 3] - stacked[..., :3, 3]
        linear = rotated[..., 0] + np.cross(rotated[..., 1], lever)
        return pose, np.concatenate([linear, rotated[..., 1]], axis=-1).swapaxes(-1, -2)

    def _motions(self, joints: Floats) -> Floats:
        """(dof, ..., 4, 4): how far the link after each joint has moved from where zero puts it."""
        joints = np.asarray(joints, dtype=float)
        factors = np.stack(
            [np.where(self.revolute, np.sin(joints), joints), 1.0 - np.cos(joints)], axis=-1
        )
        shape = (*joints.shape[:-1], 4, 4)
        motions = np.empty((len(self.joint_names), *shape))
        motion = identity = np.eye(4)
        for i in self.root_first:
            step = identity + (factors[..., i, :] @ self._powers[i]).reshape(shape)
            motions[i] = motion = motion @ step
        return motions
