"""Poses that are printed as matrices, one row a line, as a CSV table."""

import re

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.columns import ColumnRequest, has_orientation
from ft_payload_estimator.io.samples.layout import (
    BLANK,
    SEPARATORS,
    find_header,
    is_number,
    is_row,
    split,
)
from ft_payload_estimator.io.samples.names import MATRIX

_BRACKETS = re.compile(r"(array)?[\[\]()]+[,;]?")


def matrix_shape(text: str, request: ColumnRequest) -> tuple[int, int] | None:
    """4×4, 3×4 or 3×3, if the first rows of numbers hold a rotation and are not named otherwise."""
    lines = text[:20_000].split("\n")[:200]
    rows = list(filter(None, map(_numbers, lines)))[:4]
    if len(rows) < 3 or {len(row) for row in rows} not in ({3}, {4}):
        return None
    matrix = np.array([list(map(_value, row)) for row in rows])
    if not np.allclose(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3), atol=0.05):
        return None
    header = find_header(lines, request)
    headings = request.names or (header.headings if header else [])
    if len(headings) < len(MATRIX) and has_orientation(headings):  # poses at right angles
        return None
    whole = matrix.shape == (4, 4) and matrix[3, 3] == 1 and not matrix[3, :3].any()
    transposed = matrix.shape == (4, 4) and matrix[:, 3].tolist() == [0, 0, 0, 1]
    return (4, 4) if whole or transposed else (3, len(rows[0]))


def matrices_as_csv(text: str, shape: tuple[int, int], where: str) -> str:
    """A header, then each rotation on the line on which its matrix starts.

    Raises:
        InputError: A line is missing, or lacks a number.
    """
    (height, width), lines = shape, text.split("\n")
    found = [(index, row) for index, line in enumerate(lines) if (row := _numbers(line))]
    rows = [""] * len(lines)
    for start in range(0, len(found), height):
        first, matrix = found[start][0], [row for _, row in found[start : start + height]]
        last_is_wrong = any(list(map(_value, row)) != [0, 0, 0, 1] for row in matrix[3:])
        if list(map(len, matrix)) != [width] * height or last_is_wrong:
            raise InputError(
                f"the {height}×{width} matrix that starts here lacks a number"
                + ", or its last row 0 0 0 1" * (height == 4),
                where=f"{where}, line {first + 1}",
                advice="Mend it" + ", with the translation in the last column" * (width == 4) + ".",
            )
        rows[first] = ";".join(cell for row in matrix[:3] for cell in row[:3])
    return "\n".join([";".join(MATRIX), *rows, ""])


def _numbers(line: str) -> list[str]:
    """The numbers of a line, or none for a title or a label."""
    line = _BRACKETS.sub(" ", line).strip(BLANK.replace('"', ""))
    best: list[str] = []
    for separator in SEPARATORS if is_row(line) else ():
        cells = [cell.strip() for cell in split(line, separator) if is_number(cell)]
        if len(cells) == 4:
            return cells
        best = max(best, cells, key=len)
    return best if len(best) > 1 and is_number(line.lstrip('"-−+.')[:1]) else []


def _value(cell: str) -> float:
    return float(cell.replace(",", ".").replace("−", "-"))
