"""The tools that a cell can carry, each with its own shape, poses and limits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.poses import PoseSet, load_pose_set, shipped_names
from auto_calibrate.routine import Settings
from auto_calibrate.store import DEFAULT_TOOL, check_tool_name
from ft_payload_estimator import InputError
from ft_payload_estimator.io import located, read_yaml
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.version import FORMAT, check_format

TEXTS = ("tool_shape", "pose_set")


@dataclass(frozen=True)
class Tool:
    """All that a run needs to know of a tool. ``shape`` is the parameter ``tool_shape``."""

    name: str = DEFAULT_TOOL
    settings: Settings = field(default_factory=Settings)
    gates: GateOptions = field(default_factory=GateOptions)
    pose_set: PoseSet | None = None
    shape: str = ""


@dataclass(frozen=True)
class Toolbox:
    """The ``listed`` tools. With none listed, any name will do, and gets the ``common`` values."""

    common: Tool = field(default_factory=Tool)
    listed: Mapping[str, Tool] = field(default_factory=dict)

    @property
    def default(self) -> str:
        """The tool to assume when none was ever named."""
        return next(iter(self.listed)) if len(self.listed) == 1 else DEFAULT_TOOL

    def find(self, name: str) -> Tool:
        if not self.listed:
            return replace(self.common, name=check_tool_name(name))
        if name not in self.listed:
            advice = suggestion(name, list(self.listed))
            raise InputError(f"has no tool {name!r}", where="tools_file", advice=advice)
        return self.listed[name]


def load_toolbox(path: Path, common: Tool, check_shape: Callable[[str], object] = str) -> Toolbox:
    """Read a tools file, whose values replace those of ``common``.

    ``check_shape`` raises InputError for a ``tool_shape`` that the cell cannot take.

    Raises:
        InputError: With the line of the mistake.
    """
    document = read_yaml(path)
    tools = document.get("tools") if isinstance(document, dict) else None
    if not isinstance(tools, dict) or not tools:
        advice = "Write 'tools:', and below it each tool's name with its parameters."
        raise InputError("lists no tools", where=str(path), advice=advice)
    check_format(document.get("format", FORMAT), located(path, document, "format"))
    _known_keys(document, ["format", "tools"], path)
    listed = {}
    for key, values in tools.items():
        where = located(path, tools, key)
        name = check_tool_name(str(key) if type(key) is int else key, where)
        if not isinstance(values, dict | None):
            advice = "Write each parameter as 'name: value'."
            raise InputError(f"{name} must hold parameters", where=where, advice=advice)
        known = [*common.settings.as_mapping(), *GateOptions.declarations(), *TEXTS]
        _known_keys(values or {}, known, path)
        try:
            listed[name] = _tool(replace(common, name=name), values or {}, path.parent)
            check_shape(listed[name].shape)
        except InputError as error:
            if error.where in (values or {}):
                where = located(path, values, error.where)
            error.where = ": ".join(part for part in (where, error.where) if part)
            raise
    return Toolbox(common, listed)


def _known_keys(values: dict[Any, Any], known: list[str], path: Path) -> None:
    for key in values:
        if key not in known:
            advice = suggestion(str(key), known)
            raise InputError(
                f"unknown key {key!r}", where=located(path, values, key), advice=advice
            )


def _tool(common: Tool, values: dict[str, Any], folder: Path) -> Tool:
    def overridden(defaults: dict[str, Any]) -> dict[str, Any]:
        return {key: values.get(key, value) for key, value in defaults.items()}

    for key in TEXTS:
        if not isinstance(values.get(key, ""), str):
            raise InputError(f"must be text, not {values[key]!r}", where=key)
    pose_set = common.pose_set
    if (name := values.get("pose_set")) is not None:
        beside = folder / Path(name).expanduser()
        is_word = Path(name).stem == name  # if no file has it, a misspelt name gets its advice
        is_name = name in ("", *shipped_names()) or (is_word and not beside.exists())
        pose_set = load_pose_set(name if is_name else beside) if name else None
    return replace(
        common,
        settings=Settings.from_mapping(overridden(common.settings.as_mapping())),
        gates=GateOptions.from_mapping(overridden(common.gates.as_mapping())),
        pose_set=pose_set,
        shape=values.get("tool_shape", common.shape),
    )
