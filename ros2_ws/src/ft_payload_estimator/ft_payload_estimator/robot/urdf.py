"""A URDF cut off at the sensor."""

from dataclasses import dataclass
from xml.etree import ElementTree

from ft_payload_estimator.arrays import finite
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion

MAX_URDF_BYTES = 20_000_000
ONE_AXIS = ("revolute", "continuous", "prismatic")
_XACRO_ADVICE = "Give a plain URDF; expand a xacro file with `xacro` first."


@dataclass(frozen=True)
class BareArm:
    """A robot without anything beyond one of its links.

    Attributes:
        xml: Its URDF.
        chain: The moving joints from the root to that link.
        removed: The links that were beyond it.
    """

    xml: str
    chain: tuple[str, ...]
    removed: tuple[str, ...]


def parse_urdf(text: str) -> ElementTree.Element:
    """The ``robot`` element. Raises InputError."""
    try:
        robot = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"is not valid XML ({error})", advice=_XACRO_ADVICE) from None
    if robot.tag != "robot" or any("xacro" in element.tag for element in robot.iter()):
        raise InputError("is no plain URDF", advice=_XACRO_ADVICE)
    return robot


def link_names(robot: ElementTree.Element) -> list[str]:
    """The links, in the file's order."""
    return [link.get("name", "") for link in robot.findall("link")]


def cut_at(robot: ElementTree.Element, link: str) -> BareArm:
    """Leave out everything beyond ``link``, and all but the links' masses and the joints.

    Raises:
        InputError: There is no such link, or the joints that carry it are none that we can hold.
    """
    if link not in (links := link_names(robot)):
        raise InputError(f"has no link {link!r}", advice=suggestion(link, links))
    joint_of = {_end(joint, "child"): joint for joint in robot.findall("joint")}
    removed = [name for name in links if link in _ancestors(name, joint_of)]
    carrying = [joint_of[name] for name in [link, *_ancestors(link, joint_of)] if name in joint_of]
    chain = [joint for joint in reversed(carrying) if joint.get("type") != "fixed"]
    if not chain:
        raise InputError(f"no joint moves {link!r}", advice="Name the sensor's link.")
    for joint in chain:
        if joint.get("type") not in ONE_AXIS or joint.find("mimic") is not None:
            raise InputError(
                f"the joint {joint.get('name')!r} has no single axis and motor of its own",
                advice="Floating, planar and mimic joints cannot carry the sensor.",
            )
    bare = ElementTree.Element("robot", name=robot.get("name", "robot"))
    for element in robot.findall("link"):
        if element.get("name") not in removed:
            bare.append(_point_mass(element))
    for child, joint in joint_of.items():
        if child not in removed:
            kind = joint.get("type", "") if joint.get("type") in ONE_AXIS else "fixed"
            kept = ElementTree.SubElement(bare, "joint", {**joint.attrib, "type": kind})
            kept.extend(part for part in joint if part.tag != "mimic")
    names = tuple(joint.get("name", "") for joint in chain)
    return BareArm(ElementTree.tostring(bare, encoding="unicode"), names, tuple(removed))


def _point_mass(link: ElementTree.Element) -> ElementTree.Element:
    """Checked here, because urdfdom takes a link whose mass it cannot read to have none."""
    bare = ElementTree.Element("link", link.attrib)
    if (inertial := link.find("inertial")) is None:
        return bare
    mass, origin = inertial.find("mass"), inertial.find("origin")
    where = f"the mass of the link {link.get('name')!r}"
    value = finite(where, "" if mass is None else mass.get("value", ""))
    xyz = "0 0 0" if origin is None else origin.get("xyz", "0 0 0")
    centre = finite(f"the centre of {where}", xyz.split(), 3)
    if value < 0:
        raise InputError(f"{where} is negative")
    inertial = ElementTree.SubElement(bare, "inertial")
    ElementTree.SubElement(inertial, "mass", value=str(value))
    ElementTree.SubElement(inertial, "origin", xyz=" ".join(map(str, centre)))
    tensor = dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), "0")
    ElementTree.SubElement(inertial, "inertia", tensor)
    return bare


def _end(joint: ElementTree.Element, end: str) -> str:
    element = joint.find(end)
    if element is None or not (name := element.get("link")):
        raise InputError(f"the joint {joint.get('name')!r} names no {end} link")
    return name


def _ancestors(link: str, joint_of: dict[str, ElementTree.Element]) -> list[str]:
    found: list[str] = []
    while link in joint_of:
        link = _end(joint_of[link], "parent")
        found.append(link)
        if len(found) > len(joint_of):
            raise InputError(f"its joints form a loop through {link!r}")
    return found
