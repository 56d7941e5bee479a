"""Hold a pose set to the published JSON Schema, and word its first mistake for the user."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft7Validator, validators

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import located
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.version import FORMAT, check_format

_EXAMPLE = "Write each pose as `- {roll_deg: 30, pitch_deg: -45}`."
_TYPES = {"number": "a number", "boolean": "true or false", "array": "a list", "string": "text"}
# YAML, unlike JSON, has NaN, which would pass every limit.
_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft7Validator,
    type_checker=Draft7Validator.TYPE_CHECKER.redefine(
        "number", lambda _, value: type(value) in (int, float) and value == value
    ),
)


def validate(data: Any, schema: dict[str, Any], where: str) -> None:
    """Raise InputError, with the line, unless ``data`` from `read_yaml` follows the schema."""
    if not isinstance(data, dict):
        raise InputError("is not a pose set", where=where, advice=f"It needs `poses:`. {_EXAMPLE}")
    check_format(data.get("format", FORMAT), located(where, data, "format"))
    if isinstance(data.get("reference"), str):
        data["reference"] = data["reference"].lower()
    errors: Iterator[Any] = _Validator(schema).iter_errors(data)
    for error in errors:
        path = list(error.absolute_path)
        if error.validator == "additionalProperties":
            path.append(next(k for k in error.instance if k not in error.schema["properties"]))
        place, container = where, data
        for step in path:
            place, container = located(where, container, step), container[step]
        problem, advice = _explain(error, path)
        raise InputError(problem, where=place, advice=advice)


def _explain(error: Any, path: list[Any]) -> tuple[str, str]:
    value, rule = error.instance, error.schema
    key = path[2] if len(path) > 2 else path[0] if path else "poses"
    match error.validator:
        case "additionalProperties":
            unknown = str(path[-1])
            advice = suggestion(unknown.lower(), list(rule["properties"]))
            if unknown.isdigit():
                advice = "Write decimals with a point: a comma separates entries."
            elif ":" in unknown:
                advice = "Put a space after the colon."
            return f"unknown key {path[-1]!r}", advice
        case "required" | "minItems" | "type" if not path or (path == ["poses"] and not value):
            return "has no poses", _EXAMPLE
        case "type" | "minProperties" if rule["type"] == "object":
            return "this is not a pose", _EXAMPLE
        case "type" | "minItems" | "minProperties" | "minLength":
            kind = rule["type"] if isinstance(rule["type"], str) else rule["type"][0]
            digits = "Write digits with a decimal point, and no unit or quotes."
            advice = digits if kind == "number" else rule["description"]
            return f"{key} must be {_TYPES[kind]}, not {value!r}", advice
        case "enum":
            return f"{key} must be {' or '.join(rule['enum'])}, not {value!r}", ""
        case "minimum" | "maximum":
            limits = f"from {rule['minimum']:.4g} to {rule['maximum']:.4g}"
            advice = "joints is in radians; degrees go in joints_deg." if key == "joints" else ""
            return f"{key} must be {limits}, not {value}", advice
        case "maxItems":
            advice = "About 25 poses give all the accuracy that a sensor has."
            return f"{key} has {len(value)} entries, and the limit is {rule['maxItems']}", advice
    first, second = next(
        p["required"] for p in rule["not"]["anyOf"] if {*p["required"]} <= {*value}
    )
    return f"{first} already settles {second}", "Keep one."
