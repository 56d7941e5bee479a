"""YAML with limits, line numbers, and numbers that mean what they look like."""

import re
from collections.abc import Hashable, Mapping
from enum import Enum
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.text import MEGABYTE, PathLike, check_size, read_text

MAX_BYTES = 4 * MEGABYTE
MAX_DEPTH = 32
MAX_VALUES = 250_000  # with every alias counted as the values that it stands for

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeDumper, SafeLoader
else:
    from yaml import CSafeDumper as SafeDumper
    from yaml import CSafeLoader as SafeLoader

_TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"
_TAG = "tag:yaml.org,2002:"
_INT = re.compile(r"[-+]?[0-9]{1,300}$")
_FLOAT = re.compile(
    r"([-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$"
)


class _Mapping(dict[Any, Any]):
    lines: dict[Any, int]


class _List(list[Any]):
    lines: dict[Any, int]


def located(where: PathLike, container: object, key: Hashable) -> str:
    """``where``, with the line of a key or index of a ``container`` that `read_yaml` returned."""
    line = container.lines.get(key) if isinstance(container, _Mapping | _List) else None
    return f"{where}, line {line}" if line else str(where)


def read_yaml(path: PathLike) -> Any:
    """The plain values of a YAML file: None if it is empty. Dates stay text.

    Raises:
        InputError: It is unreadable, malformed or beyond a limit, or it repeats a key.
    """
    return parse_yaml(read_text(path, MAX_BYTES), str(path))


def parse_yaml(text: str, where: str) -> Any:
    """As `read_yaml`, for text that came from ``where``."""
    check_size(len(text), MAX_BYTES, where)
    text = text.rstrip("\x1a").replace("\u00a0", " ")
    try:
        _check_limits(text)
        documents = [d for d in yaml.load_all(text, _Loader) if d is not None]
    except yaml.MarkedYAMLError as error:
        raise _malformed(error, text, where) from None
    except (yaml.YAMLError, ValueError) as error:
        problem = f"is not YAML text ({str(error).splitlines()[0]})"
        raise InputError(problem, where=where, advice="Check the path.") from None
    if len(documents) > 1:
        raise InputError("holds several YAML documents", where=where, advice="Keep one of them.")
    return documents[0] if documents else None


def dump_yaml(value: object) -> str:
    """YAML that `parse_yaml` reads back exactly. Takes NumPy values, tuples, enums and paths."""
    return yaml.dump(
        _plain(value), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100, indent=2
    )


def _malformed(error: yaml.MarkedYAMLError, text: str, where: str) -> InputError:
    problem = ", ".join(part for part in (error.context, error.problem) if part)
    advice = error.note or "Check the indentation, colons, quotes and brackets there."
    if "nesting depth" in problem:  # libyaml looks ahead, and may meet its own limit first
        problem, advice = _TOO_DEEP, "Check the path."
    if mark := error.problem_mark:
        where = f"{where}, line {mark.line + 1}"
        line = "".join(text.split("\n")[mark.line : mark.line + 1])
        if re.match(r" *\t", line):
            advice = "Indent with spaces: YAML allows no tabs."
        elif line.startswith("```"):
            advice = "Delete the lines of ``` that were copied with it."
    return InputError(problem, where=where, advice=advice)


def _refusal(problem: str, mark: Any, advice: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark, note=advice)


def _check_limits(text: str) -> None:
    """Walk the parser's events, which needs no recursion and builds nothing."""
    anchors: dict[str | None, tuple[int, int]] = {}  # values and depth
    opened: list[list[Any]] = []  # anchor, values before it, deepest level inside it
    values = 0
    for event in yaml.parse(text, SafeLoader):
        level = len(opened)
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, values, 0])
            anchors[event.anchor] = (MAX_VALUES, 0)  # an alias inside itself has no end
            values, level = values + 1, level + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, level = opened.pop()
            anchors[anchor] = (values - before, level - len(opened))
        elif isinstance(event, yaml.NodeEvent):
            is_alias = isinstance(event, yaml.AliasEvent)
            count, depth = anchors.get(event.anchor, (1, 0)) if is_alias else (1, 0)
            values, level = values + count, level + depth
        if opened:
            opened[-1][2] = max(opened[-1][2], level)
        if level > MAX_DEPTH:
            raise _refusal(_TOO_DEEP, event.start_mark, "Check the path.")
        if values > MAX_VALUES:
            problem = f"holds more than the limit of {MAX_VALUES:,} values, aliases expanded"
            raise _refusal(problem, event.start_mark, "Check the path.")


class _Loader(SafeLoader):
    """Plain values only. ``1e-3`` is a number, ``045`` is 45, and ``1:30`` is text."""

    def mapping(self, node: yaml.MappingNode) -> _Mapping:
        result = _Mapping()
        result.lines = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key must be a single word", key.start_mark, "")
            name = "<<" if key.tag == _TAG + "merge" else self.construct_object(key)
            if name in result.lines:
                problem = f"the key {name!r} is repeated from line {result.lines[name]}"
                raise _refusal(problem, key.start_mark, "Keep one of them.")
            result.lines[name] = key.start_mark.line + 1
        result.update(self.construct_mapping(node, deep=True))
        return result

    def sequence(self, node: yaml.SequenceNode) -> _List:
        result = _List(self.construct_sequence(node, deep=True))
        result.lines = {i: item.start_mark.line + 1 for i, item in enumerate(node.value)}
        return result

    def unknown(self, node: yaml.Node) -> None:
        problem = f"the tag {node.tag.replace(_TAG, '!!')} is not supported"
        raise _refusal(problem, node.start_mark, "Write plain numbers, text, lists and mappings.")

    def plain(self, node: yaml.Node) -> Any:
        kind = node.tag.removeprefix(_TAG)
        try:
            if kind == "int":
                return int(self.construct_scalar(node))  # type: ignore[arg-type]
            return SafeLoader.yaml_constructors[node.tag](self, node)
        except (ValueError, KeyError, IndexError):
            raise _refusal(f"this value is no {kind}", node.start_mark, "Drop its tag.") from None


class _Dumper(SafeDumper):
    """Writes a list of numbers on one line, and quotes text that any reader might convert."""

    def sequence(self, items: list[Any]) -> yaml.Node:
        flat = not any(isinstance(item, dict | list) for item in items)
        return self.represent_sequence(_TAG + "seq", items, flow_style=flat)


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or hasattr(value, "typecode"):  # ROS gives array.array
        return [_plain(item) for item in value]  # type: ignore[attr-defined]
    if isinstance(value, str | PurePath):
        return str(value).encode(errors="replace").decode()  # a file's name may not be Unicode
    return value


_Loader.yaml_implicit_resolvers = {
    first: [r for r in resolvers if r[0].removeprefix(_TAG) in ("bool", "null", "merge")]
    for first, resolvers in SafeLoader.yaml_implicit_resolvers.items()
}
for _class in (_Loader, _Dumper):
    _class.add_implicit_resolver(_TAG + "int", _INT, list("-+0123456789"))
    _class.add_implicit_resolver(_TAG + "float", _FLOAT, list("-+0123456789."))
_Loader.yaml_constructors = {
    None: _Loader.unknown,
    _TAG + "map": _Loader.mapping,
    _TAG + "seq": _Loader.sequence,
    **{_TAG + kind: _Loader.plain for kind in ("null", "bool", "int", "float", "str")},
}
_Dumper.add_representer(list, _Dumper.sequence)
