"""The offsets and multipliers that a broadcaster applied while it was being calibrated."""

from collections.abc import Iterator, Mapping

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.parameters import Declaration

CHANNELS = [f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz"]


def read_active(path: str, node: str) -> tuple[Floats, Floats]:
    """(6,) offsets and (6,) multipliers of ``node`` in a ROS parameter file, if one is named.

    Raises:
        InputError: The file has no section for the node, or a value is unusable.
    """
    if not path:
        return np.zeros(6), np.ones(6)
    sections: dict[str, dict[str, object]] = {}
    for key, value in _flattened(read_yaml(path), ""):
        owner, found, name = key.partition(".ros__parameters.")
        if found:
            sections.setdefault("/" + owner.replace(".", "/").lstrip("/"), {})[name] = value
    own = [owner for owner in sections if owner.endswith("/" + node.lstrip("/"))]
    if len(own) > 1 or not (own or list(sections) == ["/**"]):
        raise InputError(
            f"has {len(own) or 'no'} sections for {node}",
            where=path,
            advice=f"Choose with --node from: {', '.join(sections)}." if sections else "",
        )
    values = {**sections.get("/**", {}), **(sections[own[0]] if own else {})}

    def numbers(group: str, default: float) -> Floats:
        check, keys = Declaration(default, "").checked, [f"{group}.{name}" for name in CHANNELS]
        return np.array([check(f"{path}: {key}", values.get(key, default)) for key in keys])

    multiplier = numbers("multiplier", 1.0)
    if not multiplier.all():
        raise InputError("a multiplier is zero, so that axis was not measured", where=path)
    return numbers("offset", 0.0), multiplier


def _flattened(value: object, prefix: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flattened(item, f"{prefix}.{key}" if prefix else str(key))
    else:
        yield prefix, value
