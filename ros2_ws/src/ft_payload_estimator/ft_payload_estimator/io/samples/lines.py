"""A table's text, and its lines a block at a time, within limits."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.text import MEGABYTE, read_text

MAX_BYTES = 2000 * MEGABYTE
MAX_LINES = 10_000_000
MAX_LINE_LENGTH = 100_000
BLOCK_LENGTH = 1 << 21

_LIST = re.compile(r"^ *p?[\[(] *([-+.\d][^][()\n ,]*+[ ,][^][()\n]*+)[\])],? *$", re.MULTILINE)


def table_text(path: str) -> str:
    """The file's text, with plain line breaks. Raises InputError."""
    text = read_text(path, MAX_BYTES)
    if "\0" in text[:256]:
        problem = "is a binary file, an archive, or UTF-16 without a byte-order mark"
        raise InputError(problem, where=path, advice="Save or unpack it as CSV in UTF-8.")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return text.replace("\r", "\n")


def without_brackets(text: str) -> str:
    """Rows that were printed as lists, as by Python, URScript or Robotiq's driver, made plain."""
    return _LIST.sub(r"\1", text) if _LIST.search(text, 0, 2000) else text


def line_count(text: str, where: str) -> int:
    """The number of lines, with a last one that may be empty. Raises InputError."""
    if (count := text.count("\n")) > MAX_LINES:
        problem = f"has more than the limit of {MAX_LINES:,} lines"
        raise InputError(problem, where=where, advice="Cut it to the part that holds the poses.")
    return count + 1


def line_blocks(text: str, where: str) -> Iterator[list[str]]:
    """All lines without their ends, in lists of a few megabytes. Raises InputError."""
    if len(text) > 4 * BLOCK_LENGTH:
        # Freeing this raises glibc's trim threshold (see mallopt(3)). Otherwise each block's
        # memory goes back to the system and is paged in anew, which takes a fifth of a long read.
        bytes(8 * BLOCK_LENGTH)
    start = count = 0
    while start < len(text):
        end = text.find("\n", start + BLOCK_LENGTH) + 1 or len(text)
        lines = text[start : end - (text[end - 1] == "\n")].split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
            raise InputError(
                f"is longer than the limit of {MAX_LINE_LENGTH:,} characters",
                where=f"{where}, line {count + lines.index(longest) + 1}",
                advice="Give a table with one sample a line.",
            )
        yield lines
        start, count = end, count + len(lines)


def csv_text(rows: Sequence[Sequence[object]]) -> str:
    """One line for each of ``rows``, all of one width. None is an empty cell."""
    width, text = max(map(len, rows), default=0), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        cells = [" ".join(cell.splitlines()) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (width - len(row)))
    return text.getvalue()
