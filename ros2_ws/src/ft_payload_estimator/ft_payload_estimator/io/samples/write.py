"""Our own sample files, which read back exactly."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.atomic import naming, write_atomic
from ft_payload_estimator.io.samples.names import GRAVITY, QUATERNION, WRENCH
from ft_payload_estimator.io.text import PathLike
from ft_payload_estimator.model import Samples

_ROWS_AT_ONCE = 20_000


def append_samples(samples: Samples, path: PathLike) -> None:
    """Add rows to ``path``, which need not exist yet, and sync them. A failure adds nothing.

    Raises:
        InputError: The file has other columns, or its last row is cut off.
        OSError: The disk is full, or the file cannot be written.
    """
    columns = _columns(samples)
    if not Path(path).exists() or Path(path).stat().st_size == 0:
        write_table(columns, path)
        return
    header, *rows = (piece.encode() for piece in _lines(columns))
    with naming(path), Path(path).open("r+b", buffering=0) as file:
        same_columns = file.read(len(header)) == header
        size = file.seek(-1, os.SEEK_END) + 1
        if not same_columns or file.read(1) != b"\n":
            problem = "ends in a cut-off row" if same_columns else "has other columns"
            raise InputError(problem, where=str(path), advice="Write to a new file.")
        try:
            data = memoryview(b"".join(rows))
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


def write_table(columns: Mapping[str, NDArray[Any]], path: PathLike) -> None:
    """Replace ``path`` with named columns of equal length as CSV, atomically."""
    write_atomic(path, _lines(columns))


def _columns(samples: Samples) -> dict[str, NDArray[Any]]:
    role, position = samples.validation, samples.position
    optional = {
        "t": samples.t,
        "pose": samples.pose if samples.name is None else samples.name,
        "role": None if role is None else np.array(["fit", "validation"], object)[role.astype(int)],
    }
    orientation = QUATERNION if samples.orientation.shape[1] == 4 else GRAVITY
    return {
        **{name: column for name, column in optional.items() if column is not None},
        **({} if position is None else dict(zip("xyz", position.T, strict=True))),
        **dict(zip(orientation, samples.orientation.T, strict=True)),
        **dict(zip(WRENCH, samples.wrench.T, strict=True)),
    }


def _lines(columns: Mapping[str, NDArray[Any]]) -> Iterator[str]:
    yield ",".join(columns) + "\n"
    for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        parts = (column[start : start + _ROWS_AT_ONCE] for column in columns.values())
        cells = (map(_cell if part.dtype == object else str, part.tolist()) for part in parts)
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


@lru_cache
def _cell(text: str) -> str:
    """A user's text as one cell, which a spreadsheet will not run as a formula."""
    text = " ".join(str(text).splitlines())
    if re.match(r"[=@]|[-+].*[(|!]", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t|]|^(#|//)', text) else text
