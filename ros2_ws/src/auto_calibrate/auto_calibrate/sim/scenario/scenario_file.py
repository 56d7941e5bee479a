"""Scenarios as YAML."""

from typing import Any, TypeVar

from auto_calibrate.sim.scenario.faults import KINDS, Fault
from auto_calibrate.sim.scenario.flaws import Flaws
from auto_calibrate.sim.scenario.scenario import ArmSpec, Obstacle, Payload, Scenario, SensorSpec
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import PathLike, located, read_yaml
from ft_payload_estimator.parameters import Parameters, suggestion
from ft_payload_estimator.version import FORMAT, check_format

MAX_ENTRIES = 1000
_KEYS = ["format", "payload", "sensor", "arm", "obstacles", "faults", "flaws"]
P = TypeVar("P", bound=Parameters)


def load_scenario(path: PathLike) -> Scenario:
    """Read a scenario, in which every key is optional.

    Raises:
        InputError: With the line of the first mistake.
    """
    values, where = read_yaml(path), str(path)
    values = {} if values is None else values
    if not isinstance(values, dict):
        raise InputError("is no scenario", where=where, advice=f"Its keys are {', '.join(_KEYS)}.")
    check_format(values.get("format", FORMAT), located(where, values, "format"))
    _check_keys(values, _KEYS, where)
    parts = (
        _section(Payload, values, "payload", where),
        _section(SensorSpec, values, "sensor", where),
        _section(ArmSpec, values, "arm", where),
        _entries(Obstacle, values, "obstacles", where, ("centre_m", "size_m")),
        _entries(Fault, values, "faults", where, ("kind",)),
        _section(Flaws, values, "flaws", where),
    )
    try:
        return Scenario(*parts)
    except InputError as error:
        error.where = f"{located(where, values, 'faults')}: {error.where}"
        raise


def _check_keys(values: dict[Any, Any], known: list[str], where: str) -> None:
    for key in values:
        if key not in known:
            place, advice = located(where, values, key), suggestion(str(key), known)
            raise InputError(f"unknown key {key!r}", where=place, advice=advice)


def _section(
    group: type[P], parent: Any, key: str | int, where: str, needed: tuple[str, ...] = ()
) -> P:
    values = parent.get(key) if isinstance(parent, dict) else parent[key]
    values = {} if values is None else values
    known, place = list(group.declarations()), located(where, parent, key)
    if not isinstance(values, dict):
        problem = f"{key if isinstance(key, str) else 'an entry'} must hold keys with values"
        raise InputError(problem, where=place, advice=f"Its keys are {', '.join(known)}.")
    _check_keys(values, known, where)
    for name in needed:
        if name not in values:
            raise InputError(f"{name} is missing", where=place)
    try:
        return _fault(values) if group is Fault else group(**values)
    except InputError as error:
        if error.where == "kind":
            error.problem = f"there is no fault {values['kind']!r}"
            error.advice = suggestion(str(values["kind"]), list(KINDS))
        error.where = f"{located(where, values, error.where)}: {error.where}"
        raise


def _fault(values: dict[str, Any]) -> Any:
    """To `Fault` a zero means the default, which someone who writes one does not expect."""
    fault = Fault(**values)
    for name, value in values.items():
        if value == 0 and getattr(fault, name) != 0:
            raise InputError(f"must not be 0 for {fault.kind}", where=name)
    return fault


def _entries(
    group: type[P], parent: dict[Any, Any], key: str, where: str, needed: tuple[str, ...]
) -> tuple[P, ...]:
    entries = [] if parent.get(key) is None else parent[key]
    place = located(where, parent, key)
    if not isinstance(entries, list):
        raise InputError(f"{key} must be a list", where=place, advice="Begin each with a dash.")
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{key} has more than the limit of {MAX_ENTRIES} entries", where=place)
    return tuple(_section(group, entries, index, where, needed) for index in range(len(entries)))
