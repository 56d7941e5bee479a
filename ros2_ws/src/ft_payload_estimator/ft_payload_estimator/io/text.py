"""Text files in the encodings that editors, shells and spreadsheets save."""

import codecs
import os
from pathlib import Path

from ft_payload_estimator.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 1_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark starts the same way
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def encoding_of(head: bytes) -> str:
    """The encoding of a file that starts with ``head``: by its mark, else UTF-8 or Windows'."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for high, low, encoding in ((1, 0, "utf-16-le"), (0, 1, "utf-16-be")):
        if head[high:200:2].count(0) > 0.4 * len(head[:200]) and 0 not in head[low:200:2]:
            return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def unreadable(path: PathLike, error: OSError) -> InputError:
    """The message for a file that the system would not let us read."""
    return InputError(
        f"cannot be read ({error.strerror or error})", where=str(path), advice="Check the path."
    )


def too_large(where: str, limit_bytes: int, advice: str = "Check the path.") -> InputError:
    """The message for a file beyond a limit of size."""
    problem = f"is larger than the limit of {limit_bytes / MEGABYTE:g} MB"
    return InputError(problem, where=where, advice=advice)


def read_text(path: PathLike, limit_bytes: int) -> str:
    """The whole of a small text file.

    Raises:
        InputError: It cannot be read, or is larger than ``limit_bytes``.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > limit_bytes:
        raise too_large(str(path), limit_bytes)
    return data.decode(encoding_of(data), errors="replace")
