"""Text files in the encodings that editors, shells and spreadsheets save."""

import os
from pathlib import Path

from bs4 import UnicodeDammit

from ft_payload_estimator.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 1_000_000


def read_text(path: PathLike, limit_bytes: int) -> str:
    """A file's text: UTF-8, Windows' code page 1252, or UTF-16 or 32 with a byte-order mark.

    Raises:
        InputError: It cannot be read, or is larger than ``limit_bytes``.
    """
    try:
        with Path(path).open("rb") as file:  # a pipe has no size until it is read
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit_bytes else file.read((size or limit_bytes) + 1)
    except OSError as error:
        problem = f"cannot be read ({error.strerror or error})"
        raise InputError(problem, where=str(path), advice="Check the path.") from None
    check_size(max(size, len(data)), limit_bytes, str(path))
    if not data:  # bs4 would log a warning
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


def check_size(size: int, limit_bytes: int, where: str) -> None:
    """Raise InputError if ``size`` is beyond the limit."""
    if size > limit_bytes:
        problem = f"is larger than the limit of {limit_bytes / MEGABYTE:g} MB"
        raise InputError(problem, where=where, advice="Check the path, or shorten the file.")
