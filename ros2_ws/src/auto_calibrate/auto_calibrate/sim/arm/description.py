"""A robot's URDF and SRDF, read so that every mistake in them has a name."""

import math
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from auto_calibrate.poses import NamedState, named_states
from auto_calibrate.sim import demo
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import read_text
from ft_payload_estimator.robot import MAX_URDF_BYTES, Urdf, parse_robot

_TCP = "scenario_tcp"


@dataclass(frozen=True)
class ArmDescription:
    """An arm with a sensor.

    Attributes:
        source: The URDF's path, for messages.
        urdf: XML text without visuals, in which every mesh has an absolute path.
        joint_names: The moving joints from the root to the sensor.
        flange_frame: The link called ``tool0`` or ``flange`` that carries the sensor, if any.
        unchecked: The pairs of links that the SRDF lets touch, or None without an SRDF.
        states: The SRDF's named states.
    """

    source: str
    urdf: str
    base_frame: str
    sensor_frame: str
    flange_frame: str | None
    joint_names: tuple[str, ...]
    unchecked: frozenset[frozenset[str]] | None
    states: tuple[NamedState, ...]


@cache
def demo_description() -> ArmDescription:
    """The demo arm."""
    return load_description(demo.urdf_path(), demo.SENSOR_FRAME, demo.srdf_path())


def load_description(urdf: Path, sensor_frame: str, srdf: Path | None = None) -> ArmDescription:
    """Read a user's robot, whose sensor measures in the link ``sensor_frame``.

    Raises:
        InputError: A file is unreadable or wrong, a mesh is missing, or no joint moves the sensor.
    """
    tree = Urdf(read_text(urdf, MAX_URDF_BYTES), str(urdf))
    moving = tuple(tree.arm_joints(sensor_frame))
    for link in tree.links.values():
        for visual in link.findall("visual"):
            link.remove(visual)
        for mesh in link.iter("mesh"):
            mesh.set("filename", str(_find_mesh(mesh.get("filename", ""), urdf)))
    carriers = [joint.child for joint in tree.chain(sensor_frame)]
    semantics = None if srdf is None else parse_robot(read_text(srdf, MAX_URDF_BYTES), str(srdf))
    return ArmDescription(
        source=str(urdf),
        urdf=ElementTree.tostring(tree.element, encoding="unicode"),
        base_frame=tree.root,
        sensor_frame=sensor_frame,
        flange_frame=next((name for name in ("tool0", "flange") if name in carriers), None),
        joint_names=moving,
        unchecked=None if semantics is None else _unchecked(semantics),
        states=() if semantics is None else named_states(semantics, str(srdf)),
    )


def with_continuous_joints(description: ArmDescription) -> ArmDescription:
    """The arm with no limits on the joints that can make about two revolutions."""
    tree = Urdf(description.urdf, description.source)
    for joint in tree.chain(description.sensor_frame):
        limit = joint.element.find("limit")
        if joint.kind == "revolute" and limit is not None:
            span = float(limit.get("upper", 0)) - float(limit.get("lower", 0))
            joint.element.set("type", "continuous" if span > 3.9 * math.pi else "revolute")
    return replace(description, urdf=ElementTree.tostring(tree.element, encoding="unicode"))


def with_tcp(description: ArmDescription, tcp_m: tuple[float, ...]) -> ArmDescription:
    """The arm with its sensor frame at a point of the flange's frame."""
    robot = ElementTree.fromstring(description.urdf)
    flange = description.flange_frame or description.sensor_frame
    add_fixed_link(robot, _TCP, flange, tcp_m)
    urdf = ElementTree.tostring(robot, encoding="unicode")
    return replace(description, urdf=urdf, sensor_frame=_TCP, flange_frame=flange)


def add_fixed_link(
    robot: ElementTree.Element, name: str, parent: str, xyz_m: tuple[float, ...] = (0, 0, 0)
) -> ElementTree.Element:
    """Add a link to a URDF's ``robot``, and return it."""
    joint = ElementTree.SubElement(robot, "joint", name=f"{name}_joint", type="fixed")
    ElementTree.SubElement(joint, "parent", link=parent)
    ElementTree.SubElement(joint, "child", link=name)
    ElementTree.SubElement(joint, "origin", xyz=" ".join(map(str, xyz_m)))
    return ElementTree.SubElement(robot, "link", name=name)


def _find_mesh(name: str, urdf: Path) -> Path:
    candidates = [urdf.parent / name.removeprefix("file://")]
    advice = "Correct its path."
    if name.startswith("package://"):
        package, _, inside = name.removeprefix("package://").partition("/")
        candidates = [folder / inside for folder in _package_folders(package)]
        advice = f"Source the workspace with {package!r}, or add its parent to ROS_PACKAGE_PATH."
    for path in candidates:
        if path.is_file():
            return path.absolute()
    raise InputError(f"the mesh {name} was not found", where=str(urdf), advice=advice)


def _package_folders(package: str) -> list[Path]:
    def listed(variable: str) -> list[Path]:
        return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]

    roots = listed("ROS_PACKAGE_PATH")
    return [
        *(root if root.name == package else root / package for root in roots),
        *(prefix / "share" / package for prefix in listed("AMENT_PREFIX_PATH")),
        # ROS_PACKAGE_PATH may also name a source tree with its packages further down.
        *(path.parent for root in roots for path in root.glob(f"*/{package}/package.xml")),
    ]


def _unchecked(srdf: ElementTree.Element) -> frozenset[frozenset[str]]:
    pairs = srdf.findall("disable_collisions")
    return frozenset(frozenset((pair.get("link1", ""), pair.get("link2", ""))) for pair in pairs)
