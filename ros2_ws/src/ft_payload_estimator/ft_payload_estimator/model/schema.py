"""A calibration's fields as the plain values of its file, and back with every value checked."""

import reprlib
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from typing import Any

import numpy as np

from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.model import damage
from ft_payload_estimator.model.conventions import Conventions
from ft_payload_estimator.model.dynamics import INERTIA_ENTRIES
from ft_payload_estimator.model.findings import Finding
from ft_payload_estimator.model.records import Arrays, Corrections, Precompensated, Values
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.version import FORMAT, check_format

_LARGEST = 1e12
_UNSTATED_PRESET_KG = 0.5
_RECORDS: dict[str, type[Arrays]] = {
    "ci95": Values,
    "corrections": Corrections,
    "precompensated": Precompensated,
}
_FIGURES = ("rank", "required_rank", "poses", "force_rmse_N", "torque_rmse_Nm")


def write_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """The file's content for a calibration's fields."""
    conventions, changed = values["conventions"].as_mapping(), values["conventions"].changed()
    known = {
        **values,
        "format": FORMAT,
        # Those that release 0.1.0 lacks are left out unless needed, so that it reads the file.
        "conventions": {k: conventions[k] for k in Conventions.__match_args__} | changed,
        "corrections": values["corrections"] or {},
        "push_test": values["push_test"] or None,
        "partial_inertia_kgm2": values["partial_inertia_kgm2"] or None,
        "ci95": values["ci95"] and {k: v for k, v in vars(values["ci95"]).items() if v is not None},
    }
    ours = {key: known[key] for key in damage.KEYS if known[key] is not None}
    return dict(_plain(ours | {k: v for k, v in values["extra"].items() if k not in ours}))


def read_fields(document: object) -> dict[str, Any]:
    """A calibration's fields from a file's content. Raises InputError, with the key as where."""
    rest = dict(_mapping(document, ""))
    check_format(rest.get("format", FORMAT), "format")
    damage.check_own_keys(rest)
    rest.pop("format", None)
    read = _arrays(rest, Values.SHAPES, "")
    read |= _optional(rest, Values.OPTIONAL | {"sensor_origin_m": (3,)}, "")
    read["partial_inertia_kgm2"] = _partial_inertia(rest.pop("partial_inertia_kgm2", None))
    for name, record in _RECORDS.items():
        if section := _mapping(rest.pop(name, None), name):
            optional = _optional(section, record.OPTIONAL, f"{name}.")
            read[name] = record(**_arrays(section, record.SHAPES, f"{name}."), **optional)
            if section and name != "ci95":  # ignoring it would change the compensated wrench
                key = str(next(iter(section)))
                advice = suggestion(key, list(record.SHAPES))
                raise InputError(f"unknown key {key!r}", where=name, advice=advice)
    for name in ("diagnostics", "held_out"):
        read[name] = figures = _mapping(rest.pop(name, None), name)
        for key in _FIGURES:
            _array(figures.get(key, 0), (), f"{name}.{key}")
    for name in ("provenance", "push_test"):
        read[name] = _mapping(rest.pop(name, None), name)
    with within("conventions", "."):
        read["conventions"] = Conventions.from_mapping(_mapping(rest.pop("conventions", None), ""))
    read["findings"] = _findings(rest.pop("findings", None) or [])
    read["bias_valid"] = rest.pop("bias_valid", True)
    if not isinstance(read["bias_valid"], bool):
        raise InputError("must be true or false", where="bias_valid")
    damage.check_loose_conventions(rest, read["conventions"])
    if not any(finding.blocking for finding in read["findings"]):
        _check_centres(read)
        _check_motion(read)
    return {**read, "extra": rest}


def _check_centres(read: Mapping[str, Any]) -> None:
    """A small difference to a preset payload may lie far away, so its moment is what counts."""
    hidden_kg = _UNSTATED_PRESET_KG if "ci95" in read else 0.0  # only a fit gives a difference
    if (preset := read.get("precompensated")) is not None:
        damage.check_centre("precompensated.total_com_m", preset.total_com_m, 1.0)
        hidden_kg += 4.0 * abs(preset.mass_kg)
    mass = abs(read["mass_kg"]) + 1e-12
    damage.check_centre("com_sensor_m", read["com_sensor_m"], mass / (mass + hidden_kg))


def _check_motion(read: Mapping[str, Any]) -> None:
    if "inertia_com_kgm2" in read:
        preset = read["precompensated"].mass_kg if "precompensated" in read else 0.0
        damage.check_inertia(read["inertia_com_kgm2"], read["mass_kg"] + preset)
    damage.check_delay(read.get("wrench_delay_s", 0.0))
    damage.check_centre("sensor_origin_m", read.get("sensor_origin_m", 0.0), 1.0)


def _partial_inertia(value: object) -> dict[str, Any]:
    entries = {}
    for name, entry in _mapping(value, "partial_inertia_kgm2").items():
        key = f"partial_inertia_kgm2.{name}"
        if name not in INERTIA_ENTRIES:
            advice = suggestion(str(name), list(INERTIA_ENTRIES))
            raise InputError("unknown key", where=key, advice=advice)
        entries[name] = _arrays(_mapping(entry, key), {"value": (), "ci95": ()}, f"{key}.")
    return entries


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _mapping(value: object, key: str) -> dict[Any, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"must hold keys with values, not {reprlib.repr(value)}", where=key)
    return dict(value)


def _arrays(section: dict[Any, Any], shapes: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Take the keys of ``shapes`` out of ``section``."""
    for key in shapes:
        if key not in section:
            advice = f"These are required: {', '.join(shapes)}."
            raise InputError("the key is missing", where=prefix + key, advice=advice)
    return {key: _array(section.pop(key), shape, prefix + key) for key, shape in shapes.items()}


def _optional(section: dict[Any, Any], shapes: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """As `_arrays`, for keys that may be absent or empty."""
    given = {key: section.pop(key, None) for key in shapes}
    return {k: _array(v, shapes[k], prefix + k) for k, v in given.items() if v is not None}


def _array(value: object, shape: tuple[int, ...], key: str) -> Any:
    if not shape:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise InputError(f"must be a number, not {reprlib.repr(value)}", where=key)
        if not abs(value) < _LARGEST:
            raise InputError(f"must be finite and plausible, not {reprlib.repr(value)}", where=key)
        return value
    if not isinstance(value, list | tuple) or len(value) != shape[0]:
        wanted = f"{shape[0]} {'numbers' if len(shape) == 1 else 'rows'}"
        raise InputError(f"must be a list of {wanted}, not {reprlib.repr(value)}", where=key)
    return [_array(item, shape[1:], key) for item in value]


def _findings(items: object) -> tuple[Finding, ...]:
    if not isinstance(items, list | tuple):
        raise InputError(f"must be a list, not {reprlib.repr(items)}", where="findings")
    findings = []
    for item in items:
        given = {"message": "", "advice": "", "blocking": False, **_mapping(item, "findings")}
        values: list[Any] = [given.get(f.name) for f in fields(Finding)]
        if [type(value) for value in values] != [str, str, str, bool]:
            raise InputError(
                "each needs a code, a message and advice as text, and blocking as true or false",
                where="findings",
            )
        findings.append(Finding(*values))
    return tuple(findings)
