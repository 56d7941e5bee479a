"""A clean block of a long table, through pandas: it parses numbers four times as fast as NumPy."""

import io
from collections.abc import Callable, Mapping
from itertools import repeat

import numpy as np

from ft_payload_estimator.arrays import Floats


def parse_bulk(
    rows: list[str],
    separator: str,
    *,
    width: int,
    comma: bool,
    columns: Mapping[int, Callable[[str], float] | None],
) -> list[Floats]:
    """The ``columns`` by index, each with its reader of text, or None if it holds numbers.

    Raises:
        ValueError: Something in the block is unusual. Reading it cell by cell will tell what.
    """
    import pandas  # slow to import, and short files do without

    text, blanks = "\n".join(rows), separator == " "
    # pandas would end a cell at a NUL, and fill up a short row.
    ragged = not blanks and len(set(map(str.count, rows, repeat(separator)))) > 1
    if ragged or "\0" in text or (comma and separator == ","):
        raise ValueError
    frame = pandas.read_csv(
        io.BytesIO(text.encode()),
        sep=r"\s+" if blanks else separator,
        decimal="," if comma else ".",
        header=None,
        dtype={index: object for index, read in columns.items() if read is not None},
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    if len(frame) != len(rows) or frame.shape[1] < width:
        raise ValueError
    if frame.iloc[:, width:].notna().any(axis=None) or (blanks and frame[width - 1].hasnans):
        raise ValueError
    return [
        np.fromiter(map(read, frame[index].fillna("").tolist()), float)
        if read is not None
        else _numbers(frame[index].to_numpy())
        for index, read in columns.items()
    ]


def _numbers(column: Floats) -> Floats:
    if column.dtype.kind not in "fiu" or np.isinf(column).any():
        raise ValueError
    return column.astype(float, copy=False)
