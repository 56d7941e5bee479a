"""Poses that are printed as 4×4 matrices, one row a line, as a CSV table."""

import re

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.layout import BLANK, SEPARATORS, is_number, is_row, split
from ft_payload_estimator.io.samples.names import MATRIX

_BRACKETS = re.compile(r"(array)?[\[\]()]+[,;]?")


def is_matrices(text: str) -> bool:
    """Are the first four rows of numbers a rotation and a translation above 0 0 0 1?"""
    rows = list(filter(None, map(_numbers, text[:20_000].split("\n")[:200])))[:4]
    if list(map(len, rows)) != [4] * 4:
        return False
    matrix = np.array([list(map(_value, row)) for row in rows])
    orthogonal = np.allclose(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3), atol=0.05)
    return bool(orthogonal and matrix[3, 3] == 1)


def matrices_as_csv(text: str, where: str) -> str:
    """A header, then each rotation on the line on which its matrix starts.

    Raises:
        InputError: A line is missing, or has no four numbers.
    """
    lines = text.split("\n")
    found = [(index, row) for index, line in enumerate(lines) if (row := _numbers(line))]
    rows = [""] * len(lines)
    for start in range(0, len(found), 4):
        first, matrix = found[start][0], [row for _, row in found[start : start + 4]]
        if list(map(len, matrix)) != [4] * 4 or list(map(_value, matrix[3])) != [0, 0, 0, 1]:
            raise InputError(
                "the 4×4 matrix that starts here lacks a number, or its last row 0 0 0 1",
                where=f"{where}, line {first + 1}",
                advice="Mend it, with the translation in the last column.",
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
