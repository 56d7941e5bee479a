"""JSON Lines, as a CSV table whose headings are the paths of the values."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.layout import MAX_COLUMNS, is_row
from ft_payload_estimator.io.samples.lines import csv_text, line_blocks


class _Pairs(list[tuple[str, Any]]):
    """An object's keys and values. A dict would hide a repeated key."""


# Numbers stay text, for the table's parser.
_decode = json.JSONDecoder(
    object_pairs_hook=_Pairs, parse_float=str, parse_int=str, parse_constant=str
).decode


def is_json_lines(text: str) -> bool:
    """Is the first line that is no comment an object?"""
    return bool(re.match(r'(\s*(#|//|```).*\n)*[\s\[]*\{\s*"', text[:10_000]))


def json_lines_as_csv(text: str, where: str) -> str:
    """A header, then a row for each line. A key that a line lacks leaves its cell empty.

    Raises:
        InputError: A line is no JSON object, or repeats a key.
    """
    columns: dict[str, None] = {}
    rows: list[list[Any]] = []
    for line in chain.from_iterable(line_blocks(text, where)):
        values = _values(line, f"{where}, line {len(rows) + 1}")
        columns |= dict.fromkeys(values)
        if len(columns) > MAX_COLUMNS:
            problem = f"has more than the limit of {MAX_COLUMNS} different keys"
            raise InputError(problem, where=where, advice="Export only what the fit needs.")
        rows.append([values.get(key) for key in columns])
    return csv_text([list(columns), *rows])


def _values(line: str, where: str) -> dict[str, Any]:
    line = line.strip("\ufeff\x1a \t,").removeprefix("[").removesuffix("]")
    if not is_row(line):
        return {}
    advice = "Write one object a line, as `jq -c '.[]'` does for an array, or mend this line."
    try:
        pairs = list(_flattened(_decode(line), ""))
    except (ValueError, RecursionError) as error:
        problem = f"is no whole JSON object ({getattr(error, 'msg', 'nested too deeply')})"
        raise InputError(problem, where=where, advice=advice) from None
    if len(values := dict(pairs)) < len(pairs):
        raise InputError("a key is repeated", where=where, advice=advice)
    return values


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for key, item in value if isinstance(value, _Pairs) else enumerate(value):
            yield from _flattened(item, f"{path}.{key}".lstrip("."))
    else:
        yield path, value
