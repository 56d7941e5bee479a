"""A large text file's lines, a block at a time and within limits."""

import io
import os
from collections.abc import Iterator
from typing import BinaryIO

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.text import MEGABYTE, PathLike, encoding_of, too_large, unreadable

MAX_BYTES = 2000 * MEGABYTE
MAX_LINES = 10_000_000
MAX_LINE_LENGTH = 100_000
_BLOCK = 1 << 22
_SHORTEN = "Cut it to the part that holds the poses."
_PACKED = {
    b"PK\x03\x04": "a spreadsheet or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed",
    b"\x28\xb5\x2f\xfd": "compressed",
}


class Lines:
    """Iterates once over lists of lines, without their ends.

    Attributes:
        unterminated: Set at the end, if the last line had no line break.
    """

    def __init__(self, path: PathLike) -> None:
        self.where = str(path)
        self.unterminated = False

    def __iter__(self) -> Iterator[list[str]]:
        try:
            with io.BufferedReader(io.FileIO(self.where), _BLOCK) as file:
                encoding = self._encoding(head := file.peek(_BLOCK))
                self._check_size(file, head)
                yield from self._blocks(io.TextIOWrapper(file, encoding, errors="replace"))
        except OSError as error:
            raise unreadable(self.where, error) from None

    def _encoding(self, head: bytes) -> str:
        encoding = encoding_of(head)
        kind = next((kind for mark, kind in _PACKED.items() if head.startswith(mark)), "")
        if kind or "\0" in head[:256].decode(encoding, errors="replace"):
            problem = f"is {kind or 'a binary file'}, not text"
            raise InputError(problem, where=self.where, advice="Save or unpack it as CSV.")
        return encoding

    def _check_size(self, file: BinaryIO, head: bytes) -> None:
        """Count the lines first if there may be too many: that is much quicker than reading."""
        size = os.fstat(file.fileno()).st_size
        if size > MAX_BYTES:
            raise too_large(self.where, MAX_BYTES, _SHORTEN)
        if 2 * size * head.count(b"\n") > MAX_LINES * len(head):
            lines = 0
            while block := file.read(_BLOCK):
                self._check_count(lines := lines + block.count(b"\n"))
            file.seek(0)

    def _check_count(self, lines: int) -> None:
        if lines > MAX_LINES:
            problem = f"has more than the limit of {MAX_LINES:,} lines"
            raise InputError(problem, where=self.where, advice=_SHORTEN)

    def _blocks(self, text: io.TextIOWrapper) -> Iterator[list[str]]:
        count, size, rest = 0, 0, ""
        while block := text.read(_BLOCK):
            lines = (rest + block).split("\n")
            if max(map(len, lines)) > MAX_LINE_LENGTH:
                number = count + 1 + [len(line) > MAX_LINE_LENGTH for line in lines].index(True)
                raise InputError(
                    f"is longer than the limit of {MAX_LINE_LENGTH:,} characters",
                    where=f"{self.where}, line {number}",
                    advice="Give a table with one sample a line.",
                )
            rest = lines.pop()
            self._check_count(count := count + len(lines))
            if (size := size + len(block)) > MAX_BYTES:  # a pipe has no size beforehand
                raise too_large(self.where, MAX_BYTES, _SHORTEN)
            if len(block) < _BLOCK and rest:
                self.unterminated = True
                lines, rest = [*lines, rest], ""
            yield lines
        if rest:
            self.unterminated = True
            yield [rest]
