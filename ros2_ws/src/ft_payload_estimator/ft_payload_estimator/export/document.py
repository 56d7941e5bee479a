"""An export's text, with its notes as comments."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ft_payload_estimator.io import dump_yaml


@dataclass(frozen=True)
class Export:
    """``text`` is the whole file. ``notes`` say what it cannot carry, and are in it as comments."""

    text: str
    notes: tuple[str, ...]


def as_yaml(values: Mapping[str, Any], notes: Iterable[str]) -> Export:
    """A message or a service request."""
    kept = tuple(filter(None, notes))
    return Export("".join(f"# {line}\n" for line in _lines(kept)) + dump_yaml(values), kept)


def as_parameters(node: str, values: Mapping[str, Any], notes: Iterable[str]) -> Export:
    return as_yaml({node: {"ros__parameters": values}}, notes)


def as_xml(element: str, notes: Iterable[str]) -> Export:
    kept = tuple(filter(None, notes))
    comment = "".join(f"  {line}\n" for line in _lines(kept))
    while "--" in comment:  # not allowed in an XML comment
        comment = comment.replace("--", "- -")
    return Export(f"<!--\n{comment}-->\n{element}", kept)


def quoted(name: str) -> str:
    """A user's name for a note, in which YAML, XML, xacro, a shell and a terminal obey nothing."""
    return re.sub(r"[^\w/.-]", lambda match: f"%{ord(match[0]):02X}", name)


def xyz(vector: Iterable[float]) -> dict[str, float]:
    """The fields of a ``geometry_msgs/Vector3``."""
    return {axis: float(value) + 0.0 for axis, value in zip("xyz", vector, strict=True)}


def _lines(notes: Iterable[str]) -> list[str]:
    wrap = textwrap.TextWrapper(96, break_long_words=False, break_on_hyphens=False).wrap
    return [line for note in notes for line in wrap(note)]
