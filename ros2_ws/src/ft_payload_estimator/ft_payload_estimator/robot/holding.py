"""The joint torques that hold an arm with its tool: τ = g(q), by Pinocchio's RNEA."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pinocchio as pin

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.parameters import parameter
from ft_payload_estimator.robot.carried_tool import carried_tool, check_gravity_compensation
from ft_payload_estimator.robot.mounting import Body
from ft_payload_estimator.robot.options import ArmOptions
from ft_payload_estimator.robot.urdf import ONE_AXIS, Urdf, link_mass

JOINT_TIMEOUT_S = 0.5


@dataclass(frozen=True)
class HoldingOptions(ArmOptions):
    """The parameters of the node ``holding_torque``."""

    calibration_file: str = parameter("", "The calibration, read once at the start.")
    urdf_file: str = parameter("", "The robot. If empty, it is taken from `robot_description`.")


class HoldingModel:
    """An arm whose URDF has had everything beyond the sensor replaced by the calibrated tool.

    The mass of the sensor frame's own link stays: it is the sensor's body.

    Attributes:
        joints: The moving joints from the root to the sensor. Results are in this order.
        other_joints: Moving joints elsewhere on the robot, such as those of a second arm.
        replaced_links: The links beyond the sensor.
        urdf_joints: Every joint of the URDF, by name.
        effort_limits: Infinite where the URDF gives none.
        arm_has_mass: False if the URDF gives no moving link a mass.
        model: Pinocchio's. The tool has its measured inertia, and the arm's links are point masses.
    """

    def __init__(
        self,
        calibration: Calibration,
        urdf: str,
        sensor_frame: str = "",
        where: str = "URDF",
        gravity_compensation: str = "whole_arm",
    ) -> None:
        """``urdf`` is the text, from ``where``. Raises InputError.

        With ``tool_only``, the torques leave out what a robot adds by itself: the weight of its
        links, and of the payload that the calibration found to be set on it.
        """
        check_gravity_compensation(gravity_compensation)
        robot = Urdf(urdf, where)
        carried = carried_tool(calibration, robot, sensor_frame)
        self.joints, self.replaced_links = carried.joints, tuple(robot.subtree(carried.link))
        self.urdf_joints = {joint.name: joint for joint in robot.joints.values()}
        self.model = model = _build(robot, self.replaced_links)
        self.arm_has_mass = any(inertia.mass > 0 for inertia in list(model.inertias)[1:])
        model.gravity = pin.Motion(carried.gravity, np.zeros(3))
        self._robots_own = None
        if gravity_compensation == "tool_only":
            self._robots_own = model.copy()
            _attach(self._robots_own, carried.link, carried.robot_payload)
        _attach(model, carried.link, carried.tool)
        self._data = model.createData()
        self._slots = {
            name: (joint.idx_q, joint.nq)
            for name, joint in list(zip(model.names, model.joints, strict=True))[1:]
        }
        self.other_joints = tuple(name for name in self._slots if name not in self.joints)
        self._rows = [model.joints[model.getJointId(name)].idx_v for name in self.joints]
        self._zero, self._neutral = np.zeros(model.nv), pin.neutral(model)
        limits = np.array(model.effortLimit).reshape(-1)[self._rows]
        self.effort_limits: Floats = np.where(limits > 0, limits, np.inf)

    def torques(self, positions: Mapping[str, float]) -> Floats:
        """N·m (N for a sliding joint), not clamped. An `other_joints` entry defaults to zero.

        Raises:
            InputError: One of `joints` is missing, or a position is not finite.
        """
        if missing := [name for name in self.joints if name not in positions]:
            raise InputError(f"there is no position for {', '.join(missing)}")
        q = self._neutral.copy()
        for name, (index, size) in self._slots.items():
            if not math.isfinite(value := positions.get(name, 0.0)):
                raise InputError(f"the position of {name} is {value}")
            q[index : index + size] = value if size == 1 else (math.cos(value), math.sin(value))
        torques = np.array(pin.rnea(self.model, self._data, q, self._zero, self._zero))
        if self._robots_own is not None:
            torques -= pin.rnea(self._robots_own, self._data, q, self._zero, self._zero)
        return torques.reshape(-1)[self._rows]


def _attach(model: pin.Model, link: str, body: Body) -> None:
    frame = model.frames[model.getFrameId(link, pin.FrameType.BODY)]
    joint = frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent  # Pinocchio 2
    own = np.zeros((3, 3)) if body.inertia_kgm2 is None else body.inertia_kgm2
    inertia = pin.Inertia(body.mass_kg, body.com_m, (own + own.T) / 2)
    model.appendBodyToJoint(joint, inertia, frame.placement)


def _build(robot: Urdf, removed: Container[str]) -> pin.Model:
    """The model of the links' masses and the joints alone, without the ``removed`` links."""
    bare = Element("robot", name="arm")
    for joint in robot.joints.values():
        if joint.child not in removed:
            kind = joint.kind if joint.kind in ONE_AXIS else "fixed"
            kept = SubElement(bare, "joint", name=joint.name, type=kind)
            kept.extend(part for part in joint.element if part.tag != "mimic")
    try:
        bare.extend([_point_mass(link) for n, link in robot.links.items() if n not in removed])
        return pin.buildModelFromXML(tostring(bare, encoding="unicode"))
    except (ValueError, RuntimeError) as error:
        problem = error.problem if isinstance(error, InputError) else "is no valid URDF"
        raise InputError(problem, where=robot.where, advice="Check it with `check_urdf`.") from None


def _point_mass(link: Element) -> Element:
    bare = Element("link", link.attrib)
    if (found := link_mass(link)) is not None:
        inertial = SubElement(bare, "inertial")
        SubElement(inertial, "mass", value=str(found[0]))
        SubElement(inertial, "origin", xyz=" ".join(map(str, found[1])))
        entries = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
        SubElement(inertial, "inertia", dict.fromkeys(entries, "0"))
    return bare


def torque_per_ampere(
    gear_ratios: Sequence[float], torque_constants: Sequence[float], joints: Sequence[str]
) -> Floats | None:
    """Gear ratio · Kt for each joint, or None if neither is given. One value serves all joints.

    Raises:
        InputError: Only one of the two is given, a count is wrong, or a value is zero.
    """
    if not gear_ratios and not torque_constants:
        return None
    product = np.ones(len(joints))
    for name, values in (("gear ratios", gear_ratios), ("torque constants", torque_constants)):
        if len(values) not in (1, len(joints)):
            raise InputError(
                f"currents need 1 or {len(joints)} {name}, not {len(values)}",
                advice=f"The joints are {', '.join(joints)}.",
            )
        if not all(math.isfinite(value) and value for value in values):
            raise InputError(f"the {name} must be finite and not zero")
        product *= values
    return product


@dataclass(frozen=True, eq=False)
class Hold:
    """What holds the arm, within the effort limits. ``clamped`` names joints that need more."""

    torques: Floats
    currents: Floats | None
    clamped: list[str]


class JointFollower:
    """Merges joint states by name, since several publishers may each send a part of the robot."""

    def __init__(self, model: HoldingModel, options: ArmOptions) -> None:
        self.joints = model.joints
        self._model = model
        self._per_ampere = torque_per_ampere(
            options.gear_ratios, options.torque_constants, model.joints
        )
        self._positions = dict.fromkeys((*model.joints, *model.other_joints), 0.0)
        self._arrivals = dict.fromkeys(self._positions, -math.inf)

    def missing(self, now: float) -> list[str]:
        """The arm's joints that have no fresh, finite position."""
        return [name for name in self.joints if now - self._arrivals[name] > JOINT_TIMEOUT_S]

    def update(self, names: Sequence[str], positions: Sequence[float], now: float) -> Hold | None:
        """Take one message. None if it says nothing of the arm, or a joint is `missing`."""
        if len(names) != len(positions):
            return None
        for name, position in zip(names, positions, strict=True):
            if name not in self._positions:
                continue
            if math.isfinite(position):
                self._positions[name], self._arrivals[name] = position, now
            else:
                self._arrivals[name] = -math.inf
        if set(names).isdisjoint(self.joints) or self.missing(now):
            return None
        needed, limits = self._model.torques(self._positions), self._model.effort_limits
        torques = np.clip(needed, -limits, limits)
        return Hold(
            torques,
            None if self._per_ampere is None else torques / self._per_ampere,
            [self.joints[index] for index in np.flatnonzero(torques != needed)],
        )
