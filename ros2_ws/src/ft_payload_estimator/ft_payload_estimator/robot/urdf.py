"""A URDF as a tree of links and joints. Needs neither ROS nor Pinocchio."""

from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Floats, finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import unit
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot.mounting import pose_matrix

MAX_URDF_BYTES = 20_000_000
ONE_AXIS = ("revolute", "continuous", "prismatic")


def parse_robot(text: str, where: str) -> Element:
    """The ``<robot>`` element of a URDF or an SRDF that came from ``where``. Raises InputError."""
    advice = "Give a plain URDF or SRDF; expand a xacro file with `xacro` first."
    try:
        robot = ElementTree.fromstring(text.strip("\x1a \t\r\n"))
    except ElementTree.ParseError as error:
        raise InputError(f"is not XML: {error}", where=where, advice=advice) from None
    if any("xacro" in element.tag for element in robot.iter()):
        raise InputError("still holds xacro macros", where=where, advice=advice)
    if robot.tag != "robot":
        raise InputError(f"must hold a <robot>, not a <{robot.tag}>", where=where, advice=advice)
    return robot


@dataclass(frozen=True)
class Joint:
    """A joint from the link ``parent`` to the link ``child``. ``kind`` is the URDF's ``type``."""

    name: str
    kind: str
    parent: str
    child: str
    element: Element

    @property
    def driven(self) -> bool:
        """Does it have a position of its own, being neither fixed nor a mimic joint?"""
        return self.kind != "fixed" and self.element.find("mimic") is None

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest position in rad or m; infinite if the URDF gives no range."""
        limit = self.element.find("limit")
        if limit is None or self.kind == "continuous":
            return -np.inf, np.inf
        ends = [limit.get(end, "0") for end in ("lower", "upper")]
        lower, upper = finite(f"the limit of the joint {self.name!r}", ends, 2).tolist()
        return (lower, upper) if lower < upper else (-np.inf, np.inf)

    def parent_T_child(self, position: ArrayLike = 0.0) -> Floats:
        """Transforms (..., 4, 4) at positions (...) in rad or m: the origin, then the motion."""
        origin = pose_matrix([*self._vector("origin", "xyz"), *self._vector("origin", "rpy")])
        motion = np.tile(np.eye(4), (*np.shape(position), 1, 1))
        if self.kind in ONE_AXIS:
            step = np.multiply.outer(position, unit(self._vector("axis", "xyz", "1 0 0")))
            if self.kind == "prismatic":
                motion[..., :3, 3] = step
            else:
                motion[..., :3, :3] = Rotation.from_rotvec(step).as_matrix()
        return origin @ motion

    def _vector(self, tag: str, key: str, default: str = "0 0 0") -> Floats:
        element = self.element.find(tag)
        text = default if element is None else element.get(key, default)
        return finite(f"the {tag} of the joint {self.name!r}", text.split(), 3)


class Urdf:
    """The tree of a URDF. Every InputError names ``where``, the file or topic that it came from.

    Attributes:
        element: The ``<robot>`` element.
        links: The ``<link>`` elements by name, in the file's order.
        joints: Each joint by the name of its child link, so ``joints[link].parent`` is the parent.
        root: The link that hangs on no joint.
    """

    def __init__(self, text: str, where: str) -> None:
        self.where = where
        self.element = parse_robot(text, where)
        self.links = {link.get("name", ""): link for link in self.element.findall("link")}
        self.joints = {j.child: j for j in map(self._joint, self.element.findall("joint"))}
        roots = [link for link in self.links if link not in self.joints]
        if len(roots) != 1 or len(self.joints) != len(self.element.findall("joint")):
            advice = "`check_urdf` names the fault." if self.links else "Give a URDF."
            raise InputError("the URDF's links do not form one tree", where=where, advice=advice)
        self.root = roots[0]

    def chain(self, link: str) -> list[Joint]:
        """Every joint from the root out to ``link``; none for the root or an unknown link."""
        chain: list[Joint] = []
        while link in self.joints:
            chain.append(self.joints[link])
            link = chain[-1].parent
            if len(chain) > len(self.joints):
                raise InputError(f"its joints form a loop through {link!r}", where=self.where)
        return chain[::-1]

    def subtree(self, link: str) -> list[str]:
        """The links beyond ``link``, in the file's order."""
        return [name for name in self.links if any(j.parent == link for j in self.chain(name))]

    def moving_joints(self, link: str) -> list[str]:
        """The names of all joints before ``link`` that are not fixed, of any kind, or none."""
        return [joint.name for joint in self.chain(link) if joint.kind != "fixed"]

    def arm_joints(self, link: str) -> list[str]:
        """The names of the joints that move ``link``, from the root outward.

        Raises:
            InputError: There is no such link, nothing moves it, or a joint that does has no
                single axis and position of its own.
        """
        if link not in self.links:
            advice = suggestion(link, list(self.links))
            raise InputError(f"there is no link {link!r}", where=self.where, advice=advice)
        if not (moving := [joint for joint in self.chain(link) if joint.kind != "fixed"]):
            advice = "Name the link at the wrist in which the sensor measures."
            raise InputError(f"no joint moves {link!r}", where=self.where, advice=advice)
        for joint in moving:
            if joint.kind not in ONE_AXIS or not joint.driven:
                kind = joint.kind if joint.driven else "mimic"
                problem = f"the sensor is moved by the {kind} joint {joint.name!r}"
                raise InputError(problem, where=self.where, advice="Name a link before that joint.")
        return [joint.name for joint in moving]

    def root_T_link(self, link: str, positions: Mapping[str, ArrayLike]) -> Floats:
        """Forward kinematics (..., 4, 4) for joint positions (...) by name; others are at zero."""
        transform: Floats = np.eye(4)
        for joint in self.chain(link):
            transform = transform @ joint.parent_T_child(positions.get(joint.name, 0.0))
        return transform

    def _joint(self, element: Element) -> Joint:
        name, ends = element.get("name", ""), []
        for end in ("parent", "child"):
            ends.append("".join(tag.get("link", "") for tag in element.findall(end)))
            if ends[-1] not in self.links:
                problem = f"the joint {name!r} names no {end} link that exists"
                raise InputError(problem, where=self.where, advice="`check_urdf` names the fault.")
        return Joint(name, element.get("type", ""), ends[0], ends[1], element)


def link_mass(link: Element) -> tuple[float, Floats] | None:
    """A link's mass and its centre, if it has them.

    Raises:
        InputError: For a mass that urdfdom cannot read, and would take to be none.
    """
    if (inertial := link.find("inertial")) is None:
        return None
    mass, origin = inertial.find("mass"), inertial.find("origin")
    where = f"the mass of the link {link.get('name')!r}"
    value = finite(where, "" if mass is None else mass.get("value", ""))
    xyz = "0 0 0" if origin is None else origin.get("xyz", "0 0 0")
    centre = finite(f"the centre of {where}", xyz.split(), 3)
    if value < 0:
        raise InputError(f"{where} is negative")
    return float(value), centre
