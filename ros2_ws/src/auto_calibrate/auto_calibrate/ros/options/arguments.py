"""Parameters from launch arguments and a parameter file, checked before anything starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import located, parse_yaml, read_yaml
from ft_payload_estimator.parameters import Declaration, Parameters, suggestion

_SECTION = "ros__parameters"


def declarations_of(groups: Sequence[type[Parameters]]) -> dict[str, Declaration]:
    return {name: d for group in groups for name, d in group.declarations().items()}


def as_text(value: object) -> str:
    """A default as it would be typed."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(list(value) if isinstance(value, tuple) else value)


def parameter_values(
    groups: Sequence[type[Parameters]], arguments: Mapping[str, str], params_file: str = ""
) -> dict[str, Any]:
    """The parameters that the file or, over it, an argument sets, each in its declared type.

    Raises:
        InputError: A name is unknown, or a value is not allowed.
    """
    declared = declarations_of(groups)
    values = _read(Path(params_file).expanduser(), declared) if params_file else {}
    for name, text in arguments.items():
        value = text if isinstance(declared[name].default, str) else parse_yaml(text, name)
        values[name] = declared[name].checked(name, value)
    for group in groups:
        group.from_mapping({name: values[name] for name in group.declarations() if name in values})
    return {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}


def _read(path: Path, declared: Mapping[str, Declaration]) -> dict[str, Any]:
    """ROS would pass over a section whose node name does not match, limits and all."""
    sections = _sections(content := read_yaml(path))
    if len(sections) > 1:
        advice = "Keep one, under '/**'."
        raise InputError("has parameters for several nodes", where=str(path), advice=advice)
    section = sections[0] if sections else content
    if not isinstance(section, dict) or not section:
        raise InputError(
            "holds no parameters", where=str(path), advice="Write 'name: value' lines."
        )
    declared = {**declared, "use_sim_time": Declaration(False, "")}
    values = {}
    for name, value in section.items():
        where = located(path, section, name)
        if name not in declared:
            advice = suggestion(str(name), list(declared))
            raise InputError(f"unknown parameter {name!r}", where=where, advice=advice)
        values[name] = declared[name].checked(f"{where}: {name}", value)
    for name in _strays(content) if sections else ():
        raise InputError(
            f"{name!r} stands outside {_SECTION}", where=str(path), advice="Indent it."
        )
    return values


def _sections(content: object) -> list[Any]:
    if not isinstance(content, dict):
        return []
    inner = [_sections(value) for key, value in content.items() if key != _SECTION]
    own = [content[_SECTION]] if _SECTION in content else []
    return own + [section for sections in inner for section in sections]


def _strays(content: dict[Any, Any]) -> list[Any]:
    outside = {key: value for key, value in content.items() if key != _SECTION}
    nested = [_strays(v) if isinstance(v, dict) else [k] for k, v in outside.items()]
    return [name for names in nested for name in names]
