"""A robot's URDF and SRDF, read so that every mistake in them has a name."""

import os
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from auto_calibrate.sim import demo
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion

MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Description:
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
    states: tuple[tuple[tuple[str, float], ...], ...]


def demo_description() -> Description:
    """The demo arm."""
    return load_description(demo.urdf_path(), demo.SENSOR_FRAME, demo.srdf_path())


def load_description(urdf: Path, sensor_frame: str, srdf: Path | None = None) -> Description:
    """Read a user's robot, whose sensor measures in the link ``sensor_frame``.

    Raises:
        InputError: A file is unreadable or wrong, a mesh is missing, or no joint moves the sensor.
    """
    robot = _read_xml(urdf)
    links = [link.get("name", "") for link in robot.findall("link")]
    if sensor_frame not in links:
        advice = suggestion(sensor_frame, links) if links else "Give a URDF."
        raise InputError(f"there is no link {sensor_frame!r}", where=str(urdf), advice=advice)
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
        for mesh in link.iter("mesh"):
            mesh.set("filename", str(_find_mesh(mesh.get("filename", ""), urdf)))
    joints = _joints_to(sensor_frame, robot, urdf)
    moving = tuple(joint.get("name", "") for joint in joints if joint.get("type") != "fixed")
    if not moving:
        advice = "Name the link at the wrist in which the sensor measures."
        raise InputError(f"no joint moves {sensor_frame!r}", where=str(urdf), advice=advice)
    carriers = [_link(joint, "child") for joint in joints]
    semantics = None if srdf is None else _read_xml(srdf)
    return Description(
        source=str(urdf),
        urdf=ElementTree.tostring(robot, encoding="unicode"),
        base_frame=_link(joints[0], "parent"),
        sensor_frame=sensor_frame,
        flange_frame=next((name for name in ("tool0", "flange") if name in carriers), None),
        joint_names=moving,
        unchecked=None if semantics is None else _unchecked(semantics),
        states=() if semantics is None else _states(semantics, str(srdf)),
    )


def _read_xml(path: Path) -> ElementTree.Element:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"is larger than {MAX_BYTES // 10**6} MB", where=str(path))
        root = ElementTree.fromstring(content.lstrip())
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", where=str(path)) from None
    except (ElementTree.ParseError, LookupError, UnicodeError) as error:
        raise InputError(f"is not XML: {error}", where=str(path)) from None
    if any("xacro" in element.tag for element in root.iter()):
        advice = f"Expand it first: xacro {path.name} > expanded.xml"
        raise InputError("still holds xacro macros", where=str(path), advice=advice)
    if root.tag != "robot":
        raise InputError(f"must hold a <robot>, not a <{root.tag}>", where=str(path))
    return root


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


def _link(joint: ElementTree.Element, end: str) -> str:
    element = joint.find(end)
    return "" if element is None else element.get("link", "")


def _joints_to(link: str, robot: ElementTree.Element, path: Path) -> list[ElementTree.Element]:
    by_child = {_link(joint, "child"): joint for joint in robot.findall("joint")}
    joints = []
    while (joint := by_child.pop(link, None)) is not None:
        if joint.get("type") != "fixed" and joint.find("mimic") is not None:
            problem = f"the sensor is moved by the mimic joint {joint.get('name')!r}"
            raise InputError(problem, where=str(path), advice="Name a link before that joint.")
        joints.append(joint)
        link = _link(joint, "parent")
    return joints[::-1]


def _unchecked(srdf: ElementTree.Element) -> frozenset[frozenset[str]]:
    pairs = srdf.findall("disable_collisions")
    return frozenset(frozenset((pair.get("link1", ""), pair.get("link2", ""))) for pair in pairs)


def _states(srdf: ElementTree.Element, where: str) -> tuple[tuple[tuple[str, float], ...], ...]:
    try:
        return tuple(
            tuple(
                (joint.get("name", ""), float(joint.get("value", "").split()[0]))
                for joint in state.findall("joint")
            )
            for state in srdf.findall("group_state")
        )
    except (ValueError, IndexError):
        raise InputError("a group_state has a joint without a number", where=where) from None
