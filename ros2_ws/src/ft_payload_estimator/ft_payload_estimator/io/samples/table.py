"""The numbers of a text table. Plain Python reads them, but for a long file's clean blocks."""

from array import array
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, compress, islice
from operator import itemgetter

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples import cells
from ft_payload_estimator.io.samples.bulk import parse_bulk
from ft_payload_estimator.io.samples.columns import Request, choose
from ft_payload_estimator.io.samples.echo import echo_as_csv, is_echo
from ft_payload_estimator.io.samples.layout import Layout, find_layout, is_number, is_row, split
from ft_payload_estimator.io.samples.lines import Lines
from ft_payload_estimator.io.text import PathLike

LONG_LINES = 20_000
_DIGITS = frozenset("0123456789-")
_FIRST_CHARACTER = itemgetter(slice(1))


@dataclass(eq=False)
class Table:
    """The wanted columns by our names, as written, with NaN for an empty cell.

    Attributes:
        units: Those that the headings gave.
        lines: The line of each row in the file.
        notes: What the user should know about how it was read.
    """

    where: str
    columns: dict[str, Floats]
    units: dict[str, str]
    lines: Ints
    notes: list[str] = field(default_factory=list)

    def refuse(self, rows: Bools, problem: str, advice: str = "Mend or delete the row.") -> None:
        """Raise InputError for the first of ``rows`` that is True, if any is."""
        if rows.any():
            count = int(rows.sum())
            raise InputError(
                problem + (f" (and in {count - 1} more rows)" if count > 1 else ""),
                where=f"{self.where}, line {self.lines[rows.argmax()]}",
                advice=advice,
            )


def read_table(path: PathLike, request: Request) -> Table:
    """Read the columns that ``request`` needs.

    Raises:
        InputError: With the line, where there is one.
    """
    source, where = Lines(path), str(path)
    blocks = iter(source)
    head = next(blocks, [])
    if is_echo(head):
        blocks = echo_as_csv(chain([head], blocks))
        head = next(blocks)
    layout = find_layout(head, request, where)
    at_header = f"{where}, line {layout.header_line}" if layout.header_line else where
    chosen = choose(layout.headings, request, at_header)
    parser = _Parser(layout, {n: i for n, (i, _) in chosen.items()}, head[layout.first :], where)
    # One growing buffer a column: thousands of small arrays would leave their memory in use.
    parts, lines = {name: array("d") for name in chosen}, array("q")
    last: list[str] = []
    number = layout.first + 1
    for block in chain([head[layout.first :]], blocks):
        rows, numbers = block, np.arange(number, number + len(block), dtype=np.int64)
        if not _DIGITS.issuperset(map(_FIRST_CHARACTER, block)):
            kept = [line[:1] in _DIGITS or parser.is_data(line) for line in block]
            rows, numbers = list(compress(block, kept)), numbers[kept]
        if rows:
            lines.frombytes(numbers.tobytes())
            for name, column in parser.parse(rows, numbers).items():
                parts[name].frombytes(column.tobytes())
            last = [*last, *rows[-20:]][-20:]
        number += len(block)
    if not lines:
        raise InputError("has a header but no rows", where=where, advice="Record it again.")
    columns: dict[str, Floats] = {name: np.frombuffer(parts.pop(name)) for name in chosen}
    if parser.has_clock and columns["t"].max() <= cells.DAY_S:  # a log may pass midnight
        columns["t"] = np.unwrap(columns["t"], period=cells.DAY_S)
    units = {name: unit for name, (_, unit) in chosen.items() if unit}
    table = Table(where, columns, units, np.frombuffer(lines, np.int64))
    if source.unterminated and table.lines[-1] == number - 1 and parser.ends_short(last):
        table.notes.append(
            f"{where}, line {number - 1}: the file ends in a short number with no line break. "
            "If that row is cut off, delete it."
        )
    return table


class _Parser:
    """Parses rows, with the decimal mark and the kinds of column that the first rows show."""

    def __init__(self, layout: Layout, indices: dict[str, int], head: list[str], where: str):
        self._layout, self._indices, self._where = layout, indices, where
        rows = islice(filter(self.is_data, head), 300)
        sample = [split(line, layout.separator) for line in rows]
        self._width = len(layout.headings)
        while self._width - 1 > max(indices.values()) and not layout.headings[self._width - 1].text:
            self._width -= 1  # a separator after the last heading
        seen = {
            name: [row[index] for row in sample if index < len(row) and row[index].strip()]
            for name, index in indices.items()
        }
        numbers = "".join(c for column in seen.values() for c in column if is_number(c))
        self._comma = numbers.count(",") > numbers.count(".")
        self._texts: dict[str, Callable[[str], float]] = {}
        if "role" in indices:
            self._texts["role"] = cache(cells.role)
        if seen.get("pose") and not is_number(seen["pose"][0]):
            self._texts["pose"] = cells.Labels()
        self.has_clock = bool(seen.get("t")) and ":" in seen["t"][0]
        if self.has_clock:
            self._texts["t"] = cells.clock_time

    def is_data(self, line: str) -> bool:
        """Is it neither blank, nor a comment, nor the header again?"""
        return is_row(line) and line.lstrip("\ufeff") != self._layout.header

    def parse(self, rows: list[str], lines: Ints) -> dict[str, Floats]:
        """The wanted columns of ``rows``, which stand on ``lines``."""
        if lines[-1] > LONG_LINES:
            with suppress(ValueError):
                return self._quickly(rows)
        return self._carefully(rows, lines)

    def ends_short(self, rows: list[str]) -> bool:
        """Is the last cell one that we use, and clearly shorter than those above it?"""
        table = [split(row, self._layout.separator) for row in rows]
        lengths = [len(row[-1].strip().lstrip("-")) for row in table]
        used = len(table[-1]) - 1 in self._indices.values()
        return used and len(rows) > 3 and lengths[-1] < min(lengths[:-1]) - 1

    def _quickly(self, rows: list[str]) -> dict[str, Floats]:
        wanted = {index: self._texts.get(name) for name, index in self._indices.items()}
        columns = parse_bulk(
            rows, self._layout.separator, width=self._width, comma=self._comma, columns=wanted
        )
        return dict(zip(self._indices, columns, strict=True))

    def _carefully(self, rows: list[str], lines: Ints) -> dict[str, Floats]:
        number = partial(cells.number, comma=self._comma)
        readers = [(i, self._texts.get(name, number)) for name, i in self._indices.items()]
        values = []
        for row, line in zip(rows, lines.tolist(), strict=True):
            texts = split(row, self._layout.separator)
            if len(texts) != self._width:
                self._check_width(row, texts, line)
            try:
                for index, read in readers:
                    values.append(read(texts[index]))
            except ValueError as error:
                column, advice = self._layout.headings[index].text, "Mend or delete the row."
                if index in (self._indices.get(name) for name in ("t", "pose", "role")):
                    advice += f" To ignore the column, give --columns '_={column}'."
                raise InputError(
                    f"{texts[index].strip()[:40]!r} in the column {column!r} {error}",
                    where=f"{self._where}, line {line}",
                    advice=advice,
                ) from None
        columns: Iterable[Floats] = np.reshape(values, (len(rows), -1)).T
        return dict(zip(self._indices, columns, strict=True))

    def _check_width(self, row: str, texts: list[str], line: int) -> None:
        problem, advice = f"the row has {len(texts)} cells, not {self._width}", "Mend or delete it."
        if row.count('"') % 2:
            problem += ": a quoted cell does not end on its line"
        elif len(texts) < self._width:
            problem += ": it is cut off, or lacks a value"
        elif not any(text.strip() for text in texts[self._width :]):
            return
        elif self._layout.separator == ",":
            advice = "With decimal commas, separate the cells by semicolons. Otherwise mend it."
        raise InputError(problem, where=f"{self._where}, line {line}", advice=advice)
