"""Pose sets as YAML: the shipped ones by name, and the user's by path."""

import json
import math
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from auto_calibrate.poses.pose import SAME_DEG, Pose, PoseSet, angles_of, directions
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import line_of, located, parse_yaml, read_yaml
from ft_payload_estimator.model import angle_deg, tilt_deg
from ft_payload_estimator.parameters import suggestion

FORMAT = 1
MAX_POSES = 200
SCHEMA = "pose_set.schema.json"
SET_KEYS = ["format", "name", "reference", "keep_order", "poses", "validation"]
POSE_KEYS = ["roll_deg", "pitch_deg", "yaw_deg", "joints", "joints_deg"]
_EXAMPLE = "Write each pose as `- {roll_deg: 30, pitch_deg: -45}`."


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
    lines = [f"format: {FORMAT}", f"name: {json.dumps(pose_set.name, ensure_ascii=False)}"]
    lines.append(f"reference: {pose_set.reference}")
    if pose_set.keep_order:
        lines.append("keep_order: true")
    for key, poses in (("poses", pose_set.poses), ("validation", pose_set.validation)):
        if poses:
            lines += [f"{key}:", *(f"  - {{{_fields(pose)}}}" for pose in poses)]
    return "\n".join(lines) + "\n"


def _fields(pose: Pose) -> str:
    def text(value: float) -> str:
        return np.format_float_positional(value + 0.0, trim="-")

    angles = {key: getattr(pose, key) for key in POSE_KEYS[:3]}
    fields = [f"{key}: {text(value)}" for key, value in angles.items() if value is not None]
    if pose.joints is not None:
        fields.append(f"joints: [{', '.join(map(text, pose.joints))}]")
    return ", ".join(fields)


def _pose_set(data: Any, where: str) -> PoseSet:
    if not isinstance(data, dict):
        raise InputError("is not a pose set", where=where, advice=f"It needs `poses:`. {_EXAMPLE}")
    version = data.get("format", FORMAT)
    if isinstance(version, bool) or not isinstance(version, int | float):
        problem = f"format must be a number, not {version!r}"
        raise InputError(problem, where=located(where, data, "format"), advice="Write `format: 1`.")
    if version != FORMAT:
        raise InputError(
            f"has format {version!r}, and this version reads format {FORMAT}",
            where=located(where, data, "format"),
            advice="If a newer auto_calibrate wrote it, upgrade.",
        )
    _known_keys(data, SET_KEYS, where)
    reference, keep_order = data.get("reference", "down"), data.get("keep_order", False)
    if reference not in ("down", "up"):
        problem = f"reference must be down or up, not {reference!r}"
        raise InputError(problem, where=located(where, data, "reference"))
    if not isinstance(keep_order, bool):
        problem = f"keep_order must be true or false, not {keep_order!r}"
        raise InputError(problem, where=located(where, data, "keep_order"))
    name = data.get("name") or Path(where).stem
    if isinstance(name, dict | list):
        raise InputError("name must be text", where=located(where, data, "name"))
    poses, validation = _poses(data, "poses", where), _poses(data, "validation", where)
    if not poses:
        raise InputError("has no poses", where=located(where, data, "poses"), advice=_EXAMPLE)
    _check_together(poses, validation, located(where, data, "poses"))
    return PoseSet(str(name), poses, validation, reference, keep_order)


def _known_keys(data: dict[Any, Any], known: list[str], where: str) -> None:
    for key in data:
        if key not in known:
            advice = suggestion(str(key).lower(), known)
            if str(key).isdigit():
                advice = "Write decimals with a point: a comma separates entries."
            elif ":" in str(key):
                advice = "Put a space after the colon."
            raise InputError(f"unknown key {key!r}", where=located(where, data, key), advice=advice)


def _poses(data: dict[Any, Any], key: str, where: str) -> tuple[Pose, ...]:
    items = data.get(key)
    if items is None:
        return ()
    if not isinstance(items, list):
        raise InputError(f"{key} must be a list", where=located(where, data, key), advice=_EXAMPLE)
    if len(items) > MAX_POSES:
        raise InputError(
            f"{key} has {len(items)} entries, and the limit is {MAX_POSES}",
            where=located(where, data, key),
            advice="About 25 poses give all the accuracy that a sensor has.",
        )
    poses = []
    for index, item in enumerate(items):
        here = located(where, items, index)
        if not isinstance(item, dict) or not item:
            raise InputError("this is not a pose", where=here, advice=_EXAMPLE)
        poses.append(replace(_pose(item, where, line_of(items, index)), where=here))
    return tuple(poses)


def _pose(item: dict[Any, Any], where: str, line: int | None) -> Pose:
    _known_keys(item, POSE_KEYS, where)
    here = f"{where}, line {line}"
    roll, pitch, yaw = (
        _number(item[key], key, 180.0, located(where, item, key)) if key in item else None
        for key in POSE_KEYS[:3]
    )
    given = [key for key in POSE_KEYS[3:] if key in item]
    if not given:
        return Pose(roll or 0.0, pitch or 0.0, yaw)
    if len(given) > 1 or yaw is not None:
        other = "yaw_deg" if yaw is not None else given[1]
        raise InputError(f"{given[0]} already settles {other}", where=here, advice="Keep one.")
    key, values = given[0], item[given[0]]
    if not isinstance(values, list) or not values:
        raise InputError(f"{key} must be a list of numbers", where=located(where, item, key))
    limit, scale = (4 * math.pi, 1.0) if key == "joints" else (720.0, math.pi / 180.0)
    joints = tuple(scale * _number(v, key, limit, located(where, item, key)) for v in values)
    if roll is None and pitch is None:
        return Pose(None, None, joints=joints)
    return Pose(roll or 0.0, pitch or 0.0, joints=joints)


def _number(value: object, key: str, limit: float, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        advice = "Write digits with a decimal point, and no unit or quotes."
        raise InputError(f"{key} must be a number, not {value!r}", where=where, advice=advice)
    if not abs(value) <= limit:
        advice = "joints is in radians; degrees go in joints_deg." if key == "joints" else ""
        problem = f"{key} must be from {-limit:.4g} to {limit:.4g}, not {value}"
        raise InputError(problem, where=where, advice=advice)
    return float(value)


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
            "the poses differ only in yaw, and turning about gravity tells nothing of the payload",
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
    taught: dict[tuple[float, ...], Pose] = {}
    for pose in poses + validation:
        if pose.joints and (first := taught.setdefault(pose.joints, pose)) is not pose:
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
