"""Pose sets as YAML: the shipped ones by name, and the user's by path."""

import itertools
import json
import math
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from auto_calibrate.poses.pose import SAME_DEG, Pose, PoseSet, angles_of, directions
from auto_calibrate.poses.validation import validate
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import located, parse_yaml, read_yaml
from ft_payload_estimator.model import angle_deg, tilt_deg
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.version import FORMAT

SCHEMA = "pose_set.schema.json"


def shipped_names() -> list[str]:
    """The sets that a name selects."""
    files = (resources.files("auto_calibrate") / "pose_sets").iterdir()
    return sorted(f.name.removesuffix(".yaml") for f in files if f.name.endswith(".yaml"))


def shipped_text(file_name: str) -> str:
    """A file of the shipped folder."""
    return (resources.files("auto_calibrate") / "pose_sets" / file_name).read_text("utf-8")


def load_pose_set(name_or_path: str | Path) -> PoseSet:
    """A shipped set's bare name selects it. Anything else is a path.

    Raises:
        InputError: There is no such set, or it has a mistake, whose line the message gives.
    """
    where = str(name_or_path)
    names = shipped_names()
    if name_or_path in names:
        return _pose_set(parse_yaml(shipped_text(f"{where}.yaml"), where), where)
    path = Path(where).expanduser() if where.startswith("~/") else Path(where)
    if path.name == where.removesuffix("/") and not path.suffix and not path.exists():
        raise InputError(
            f"there is no pose set or file named {where!r}", advice=suggestion(where, names)
        )
    return _pose_set(read_yaml(path), where)


def pose_set_to_yaml(pose_set: PoseSet) -> str:
    """Text for editing by hand, which `load_pose_set` reads back."""
    lines = [f"format: {FORMAT}", f"name: {_quoted(pose_set.name)}"]
    lines.append(f"reference: {pose_set.reference}")
    if pose_set.keep_order:
        lines.append("keep_order: true")
    for key, poses in (("poses", pose_set.poses), ("validation", pose_set.validation)):
        if poses:
            lines += [f"{key}:", *(f"  - {{{_fields(pose)}}}" for pose in poses)]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _fields(pose: Pose) -> str:
    def text(value: float) -> str:
        return np.format_float_positional(value + 0.0, trim="-")

    angles = {key: getattr(pose, key) for key in ("roll_deg", "pitch_deg", "yaw_deg")}
    fields = [f"{key}: {text(value)}" for key, value in angles.items() if value is not None]
    if pose.state:
        fields.append(f"state: {_quoted(pose.state)}")
    elif pose.joints and pose.joint_names:
        pairs = zip(map(_quoted, pose.joint_names), map(text, pose.joints), strict=True)
        fields.append(f"joints: {{{', '.join(map(': '.join, pairs))}}}")
    elif pose.joints:
        fields.append(f"joints: [{', '.join(map(text, pose.joints))}]")
    return ", ".join(fields)


def _pose_set(data: Any, where: str) -> PoseSet:
    validate(data, json.loads(shipped_text(SCHEMA)), where)
    poses, validation = (
        tuple(_pose(item, located(where, items, index)) for index, item in enumerate(items))
        for items in (data["poses"], data.get("validation") or [])
    )
    _check_together(poses, validation, located(where, data, "poses"))
    name = str(data.get("name") or Path(where).stem)
    return PoseSet(
        name, poses, validation, data.get("reference", "down"), data.get("keep_order", False)
    )


def _pose(item: dict[str, Any], where: str) -> Pose:
    given = item.get("joints") or item.get("joints_deg", [])
    names = tuple(map(str, given)) if isinstance(given, dict) else ()
    scale = 1.0 if "joints" in item else math.pi / 180.0
    joints = tuple(scale * value for value in (given.values() if names else given)) or None
    pose = Pose(None, None, item.get("yaw_deg"), joints, where, names, str(item.get("state", "")))
    if (joints or pose.state) and not {"roll_deg", "pitch_deg"} & set(item):
        return pose
    roll, pitch = float(item.get("roll_deg", 0.0)), float(item.get("pitch_deg", 0.0))
    return replace(pose, roll_deg=roll, pitch_deg=pitch)


def _check_together(poses: tuple[Pose, ...], validation: tuple[Pose, ...], where: str) -> None:
    """Find the mistakes that show only beside the other poses."""
    for group in (poses, validation):
        _check_degrees([pose for pose in group if pose.roll_deg is not None])
    stated = [pose for pose in poses + validation if pose.roll_deg is not None]
    unit = directions(angles_of(stated))
    same = np.tril(angle_deg(unit[:, None], unit[None]) < SAME_DEG, -1)
    count = sum(pose.roll_deg is not None for pose in poses)
    if count == len(poses) > 1 and same[1:count, 0].all() and len({p.yaw_deg for p in poses}) > 1:
        raise InputError(
            "the poses differ only in yaw, which tells nothing of the payload",
            where=poses[1].where,
            advice="Vary roll_deg and pitch_deg.",
        )
    for later, earlier in np.argwhere(same):
        raise InputError(
            f"duplicate pose: gravity has the same direction here as on "
            f"{stated[earlier].where.rpartition(', ')[2]}",
            where=stated[later].where,
            advice="Remove one, or change its roll or pitch. Another yaw is the same pose.",
        )
    taught: dict[object, Pose] = {}
    for pose in poses + validation:
        key = pose.state or frozenset(
            zip(pose.joint_names or itertools.count(), pose.joints or (), strict=False)
        )
        if key and (first := taught.setdefault(key, pose)) is not pose:
            problem = f"duplicate pose: the same joints as on {first.where.rpartition(', ')[2]}"
            raise InputError(problem, where=pose.where, advice="Remove one.")
    has_reference = count and (tilt_deg(unit[:count]) < SAME_DEG).any()
    if len(poses) + (not has_reference) < 3:
        raise InputError(
            "too few poses: rank 10 needs three gravity directions, counting the reference",
            where=where,
            advice="Add poses, or start from `auto-calibrate plan`.",
        )


def _check_degrees(group: list[Pose]) -> None:
    """Angles of at most π are useless as degrees, so they were meant as radians."""
    sizes = [max(abs(pose.roll_deg or 0.0), abs(pose.pitch_deg or 0.0)) for pose in group]
    for pose, size in zip(group, sizes, strict=True):
        alone = size < 1.6 and size != round(size, 1)  # such as 0.785 among whole degrees
        if size and (max(sizes) < 3.15 or (alone and pose.joints is None)):
            raise InputError(
                f"{size:g} looks like radians, but roll_deg and pitch_deg are in degrees",
                where=pose.where,
                advice=f"{size:g} rad is {math.degrees(size):.0f}°.",
            )
