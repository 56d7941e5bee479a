"""What the URDF and SRDF say about groups, the flange and the tool. Imports no ROS."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from auto_calibrate.poses import named_states
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot import Joint, Urdf, parse_robot

_FEWEST_JOINTS = 2  # to tilt a sensor about two axes
# A link with such a word in its name is the sensor's body or its adapter, unless it is a tool's.
_SENSOR = re.compile(r"(^|[_/-])(fts?\d*|sensor|force_?torque|axia\d*|adapter|coupling)($|[_/-])")
_TOOL = re.compile(r"tool(?!0)|gripper|finger|hand")


@dataclass(frozen=True)
class PlanningGroup:
    """A planning group that is one chain: its driven joints from the base outward, and its tip."""

    name: str
    joints: tuple[str, ...]
    tip: str


class RobotModel(Urdf):
    """A robot's tree of links, and its planning groups.

    Attributes:
        world: The parent frame of the SRDF's virtual joint, or empty.
        mocked: Whether ros2_control's mock hardware stands in for the whole robot.
    """

    def __init__(self, urdf: str, srdf: str) -> None:
        super().__init__(urdf, "the robot's URDF")
        semantic = parse_robot(srdf, "the robot's SRDF")
        self.urdf = urdf
        self.named_states = named_states(semantic, "the robot's SRDF")
        plugins = [p.text or "" for p in self.element.findall("ros2_control/hardware/plugin")]
        self.mocked = bool(plugins) and all("mock_components/" in name for name in plugins)
        self.world = next(iter(_names(semantic, "virtual_joint", "parent_frame")), "").lstrip("/")
        self._groups = {group.get("name", ""): group for group in semantic.findall("group")}

    def group(self, name: str, link: str | None) -> PlanningGroup:
        """The group called ``name``, or else the only one that carries ``link`` (None: any link).

        Raises:
            InputError: There is no such group, or more than one. It lists the candidates.
        """
        arms = [group for group in map(self._as_chain, self._groups) if group is not None]
        fitting = [arm for arm in arms if link is None or self.carries(arm, link)]
        names = [arm.name for arm in fitting]
        if name in names:
            return fitting[names.index(name)]
        if link is not None and not fitting:
            problem = f"no planning group moves {link!r}, so it cannot be the sensor's frame"
            advice = (
                "Set sensor_frame to the sensor's own link. If the driver gives its wrench along "
                "the base's axes, also set wrench_in_base_frame."
            )
            raise InputError(problem, where="sensor_frame", advice=advice)
        if name:
            problem = (
                "is no chain that carries the sensor" if name in self._groups else "is unknown"
            )
            raise InputError(f"{name!r} {problem}", where="group", advice=suggestion(name, names))
        if len({arm.joints for arm in fitting}) != 1:
            advice = f"Set group to one of: {', '.join(names or self._groups)}."
            raise InputError(
                f"{len(names)} groups could carry the sensor", where="group", advice=advice
            )
        return fitting[0]

    def carries(self, group: PlanningGroup, link: str) -> bool:
        """Does every joint of ``group`` move ``link``?"""
        return set(group.joints) <= {joint.name for joint in self.chain(link)}

    def driven_joints(self, link: str) -> list[str]:
        """The joints that move ``link``, from the base outward."""
        return [joint.name for joint in self.chain(link) if joint.driven]

    def last_moved_link(self, group: PlanningGroup, back: int) -> str:
        """The link behind the group's joint number ``back``, counting from 1 at the tip."""
        name = group.joints[-min(back, len(group.joints))]
        return next(joint.child for joint in self.joints.values() if joint.name == name)

    def hand(self, group: PlanningGroup) -> list[str]:
        """The links beyond the group's last joint."""
        return [link for link in self.links if self.carries(group, link)]

    def flange(self, group: PlanningGroup) -> str:
        """ROS-Industrial's ``tool0``, else a link called ``flange``, else the arm's last link."""
        named = (k for end in ("tool0", "flange") for k in self.hand(group) if k.endswith(end))
        tip = self.joints[group.tip]  # xArm's is its TCP
        return next(
            named, tip.parent if tip.child.endswith("tcp") and not tip.driven else tip.child
        )

    def tool_links(self, group: PlanningGroup, sensor_link: str) -> list[str]:
        """The links with a collision shape that hang on the sensor, and are not the sensor itself.

        Many descriptions put the sensor's frame on a leaf, with the tool on a branch beside it.
        """
        tool = self.subtree(sensor_link)
        if not tool:
            arm_side = {sensor_link, *(joint.parent for joint in self.chain(sensor_link))}
            tool = [link for link in self.hand(group) if link not in arm_side]
        own = (k for k in tool if _SENSOR.search(k.lower()) and not _TOOL.search(k.lower()))
        return self._solid(set(tool) - set(own))

    def fixtures(self, group: PlanningGroup) -> list[str]:
        """The links with a collision shape that no joint moves, but for the arm's own base."""
        base = next(j.parent for j in self.joints.values() if j.name == group.joints[0])
        return self._solid({link for link in self.links if not self.driven_joints(link)} - {base})

    def _solid(self, links: set[str]) -> list[str]:
        return [k for k, e in self.links.items() if k in links and e.find("collision") is not None]

    def _as_chain(self, name: str) -> PlanningGroup | None:
        members = self._members(name, ())
        if not members:
            return None
        tip = max(sorted(joint.child for joint in members), key=lambda link: len(self.chain(link)))
        joints = [joint.name for joint in self.chain(tip) if joint in members and joint.driven]
        if len(joints) < max(_FEWEST_JOINTS, sum(joint.driven for joint in members)):
            return None
        return PlanningGroup(name, tuple(joints), tip)

    def _members(self, name: str, within: Iterable[str]) -> set[Joint]:
        if name in within or name not in self._groups:
            return set()
        group = self._groups[name]
        joints, links = _names(group, "joint"), _names(group, "link")
        members = {j for j in self.joints.values() if j.name in joints or j.child in links}
        for chain in group.findall("chain"):
            base, tip = (self.chain(chain.get(end, "")) for end in ("base_link", "tip_link"))
            members |= set(tip) - set(base)
        for inner in _names(group, "group"):
            members |= self._members(inner, (*within, name))
        return members


def _names(element: ElementTree.Element, tag: str, key: str = "name") -> list[str]:
    return [child.get(key, "") for child in element.findall(tag)]
