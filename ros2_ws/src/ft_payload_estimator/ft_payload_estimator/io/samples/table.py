"""The numbers of a text table, parsed by pandas to the nearest float at any length."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, islice
from operator import itemgetter
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.io.samples import cells
from ft_payload_estimator.io.samples.columns import ColumnRequest, choose, renamed
from ft_payload_estimator.io.samples.echo import echo_as_csv, is_echo
from ft_payload_estimator.io.samples.json_lines import is_json_lines, json_lines_as_csv
from ft_payload_estimator.io.samples.layout import Layout, find_layout, is_number, is_row, split
from ft_payload_estimator.io.samples.lines import (
    line_blocks,
    line_count,
    table_text,
    without_brackets,
)
from ft_payload_estimator.io.samples.matrices import matrices_as_csv, matrix_shape
from ft_payload_estimator.io.samples.names import POSITION
from ft_payload_estimator.io.samples.positions import position_columns
from ft_payload_estimator.io.samples.workbook import is_workbook, sheets_as_csv

MEND = "Mend or delete the row."
_DIGITS = frozenset("0123456789-")
_FIRST_CHARACTER = itemgetter(slice(1))
# pandas fills up a short row in silence, so each row gets this as a last cell, to show its end.
_ROW_END = 7070707


@dataclass(eq=False)
class Table:
    """The wanted columns by our names, as written, with NaN for an empty cell.

    Attributes:
        units, sources: Those that the headings gave.
        lines: The line of each row in the file.
        notes: What the user should know about how it was read.
        title: The text above the rows.
        labels: The texts of the column ``pose``, which holds their numbers from 1.
        position_fault: Why the columns x, y and z are missing, although there are such columns.
    """

    where: str
    columns: dict[str, Floats]
    units: dict[str, str]
    sources: dict[str, str]
    lines: Ints
    notes: list[str]
    title: str
    labels: list[str]
    position_fault: InputError | None = None

    def refuse(self, rows: Bools, problem: str, advice: str = MEND) -> None:
        """Raise InputError for the first of ``rows`` that is True, if any is."""
        if count := int(rows.sum()):
            raise InputError(
                problem + (f" (and in {count - 1} more rows)" if count > 1 else ""),
                where=f"{self.where}, line {self.lines[rows.argmax()]}",
                advice=advice,
            )


def read_table(path: str, request: ColumnRequest, sheet: str, notes: list[str]) -> Table:
    """Read the columns that ``request`` needs. An InputError names the line, where there is one."""
    if is_workbook(path):
        sheets = {
            f"{path}, sheet {name}": text for name, text in sheets_as_csv(path, sheet).items()
        }
        where = _sheet_with_columns(sheets, request, path)
        return _parse(sheets[where], request, where, notes)
    text = table_text(path)
    if is_json_lines(text):
        return _parse(json_lines_as_csv(text, path), request, path, notes, first_line=0)
    if not request.wrench and (shape := matrix_shape(text, request)):
        request = replace(request, columns="")
        return _parse(matrices_as_csv(text, shape, path), request, path, notes, first_line=0)
    text = echo_as_csv(text) if is_echo(text) else without_brackets(text)
    return _parse(text, request, path, notes)


def _sheet_with_columns(sheets: dict[str, str], request: ColumnRequest, path: str) -> str:
    """The only sheet that has them. If none has, the longest, whose fault is then reported."""
    suitable = []
    for where, text in sheets.items():
        with suppress(InputError):
            head = next(line_blocks(text, where), [])
            choose(find_layout(head, request, where).headings, request, where)
            suitable.append(where)
    if len(suitable) > 1 or not sheets:
        titles = ", ".join(where.removeprefix(f"{path}, sheet ") for where in suitable)
        problem = f"{len(suitable)} sheets have the columns" + f": {titles}" * bool(titles)
        raise InputError(problem, where=path, advice="Choose one with --sheet.")
    return suitable[0] if suitable else max(sheets, key=lambda where: len(sheets[where]))


def _parse(
    text: str, request: ColumnRequest, path: str, notes: list[str], first_line: int = 1
) -> Table:
    """``first_line`` is 0 for a text whose header is not in the file."""
    total, blocks = line_count(text, path), line_blocks(text, path)
    head = next(blocks, [])
    layout = find_layout(head, request, path)
    at_header = f"{path}, line {layout.header_line}" if layout.header_line and first_line else path
    chosen, position_fault = choose(layout.headings, request, at_header), None
    if request.position and request.orientation and not request.joints:
        try:
            with within(at_header):
                headings = renamed(list(layout.headings), request, at_header)
                chosen |= position_columns(headings, chosen)
        except InputError as error:  # it matters only to motion
            position_fault = error
    parser = _Parser(layout, {n: i for n, (i, _) in chosen.items()}, head[layout.first :], path)
    columns, lines = {name: np.empty(total) for name in chosen}, np.empty(total, int)
    count, first = 0, layout.first + first_line
    for block in chain([head[layout.first :]], blocks):
        rows, numbers = block, np.arange(first, first := first + len(block))
        if not _DIGITS.issuperset(map(_FIRST_CHARACTER, block)):
            kept = [line[:1] in _DIGITS or parser.is_data(line) for line in block]
            rows, numbers = list(compress(block, kept)), numbers[kept]
        if rows:
            place = slice(count, count := count + len(rows))
            lines[place] = numbers
            for name, column in parser.parse(rows, numbers).items():
                columns[name][place] = column
    if not count:
        raise InputError("has a header but no rows", where=path, advice="Record it again.")
    table = Table(
        path,
        {name: column[:count] for name, column in columns.items()},
        {name: heading.unit for name, (_, heading) in chosen.items() if heading.unit},
        {name: heading.source for name, (_, heading) in chosen.items()},
        lines[:count],
        notes,
        "\n".join(head[: layout.first]),
        list(parser.labels),
        position_fault,
    )
    if parser.has_clock and table.columns["t"].max() <= cells.DAY_S:  # a log may pass midnight
        table.columns["t"] = np.unwrap(table.columns["t"], period=cells.DAY_S)
    if table.lines[-1] == total and parser.ends_short(rows[-20:]):
        notes.append(
            f"{path}, line {total}: the file ends in a short number with no line break. "
            "If that row is cut off, delete it."
        )
    return table


class _Parser:
    """Parses rows, with the decimal mark and the kinds of column that the first rows show."""

    def __init__(self, layout: Layout, indices: dict[str, int], head: list[str], where: str):
        self._layout, self._indices, self._where = layout, indices, where
        sample = [split(row, layout.separator) for row in islice(filter(self.is_data, head), 300)]
        self._width = len(layout.headings)
        longest = max(map(len, sample), default=0)
        for last in reversed(layout.headings[max(indices.values()) + 1 :]):
            if last.text and not ("=" in last.text and longest < self._width):
                break
            self._width -= 1  # a separator after the last heading, or a setting as ATI's DAQ writes
        seen = {
            name: [row[index] for row in sample if index < len(row) and row[index].strip()]
            for name, index in indices.items()
        }
        numbers = "".join(c for column in seen.values() for c in column if is_number(c))
        self._comma = numbers.count(",") > numbers.count(".")
        self._has_gaps = not all(map(str.strip, chain(*sample)))
        self._texts: dict[str, Callable[[str], float]] = {}
        if "role" in indices:
            self._texts["role"] = cells.role
        self.labels = cells.Labels()
        if "pose" in indices:
            self._texts["pose"] = self.labels
        self.has_clock = bool(seen.get("t")) and ":" in seen["t"][0]
        if self.has_clock:
            self._texts["t"] = cells.clock_time

    def is_data(self, line: str) -> bool:
        """Is it neither blank, nor a comment, nor the header again?"""
        return is_row(line) and line.lstrip("\ufeff") != self._layout.header

    def parse(self, rows: list[str], lines: Ints) -> dict[str, Floats]:
        """The wanted columns of ``rows``, which stand on ``lines``."""
        end = max(self._width, len(split(rows[0], self._layout.separator)))
        frame = self._frame(rows, end)
        if frame is None or len(frame) != len(rows):
            index = next((i for i, row in enumerate(rows) if row.count('"') % 2), 0)
            problem = "a quoted cell does not end on its line"
            raise self._error(problem, lines[index], MEND)
        uneven = ~frame[end].isin([_ROW_END, str(_ROW_END)]).to_numpy()
        for index in range(self._width, end):
            uneven |= frame[index].notna().to_numpy()
        for index in np.flatnonzero(uneven).tolist():
            self._check_width(rows[index], lines[index])
        return {name: self._column(name, frame[i], lines) for name, i in self._indices.items()}

    def ends_short(self, rows: list[str]) -> bool:
        """Is the last cell one that we use, and clearly shorter than those above it?"""
        table = [split(row, self._layout.separator) for row in rows]
        lengths = [len(row[-1].strip().lstrip("-")) for row in table]
        used = len(table[-1]) - 1 in self._indices.values()
        return used and len(rows) > 3 and lengths[-1] < min(lengths[:-1]) - 1

    def _frame(self, rows: list[str], end: int) -> Any:
        import pandas  # slow to import, and most programs read no table

        separator = self._layout.separator
        text = f"{separator}{_ROW_END}\n".join([separator.join("-" * end), *rows, ""])
        if separator == " " and ":" in text:
            text = cells.DATE_AND_TIME.sub(r"\1T\2", text)
        rounds = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
        try:
            return pandas.read_csv(
                io.BytesIO(text.replace("\0", "\ufffd").encode()),  # a NUL would end its cell
                sep=r"\s+" if separator == " " else separator,
                decimal="," if self._comma else ".",
                header=0,
                names=range(end + 1),
                usecols={*self._indices.values(), *range(self._width, end + 1)},
                dtype={self._indices[name]: object for name in self._texts},
                index_col=False,
                skipinitialspace=" " in text,  # it makes parsing much slower
                na_filter=self._has_gaps,  # it costs time, and `cells.number` reads a stray gap
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                **({"float_precision": "round_trip"} if rounds else {}),
            )
        except pandas.errors.ParserError:
            return None

    def _column(self, name: str, column: Any, lines: Ints) -> Floats:
        if column.dtype.kind in "fiu" and not np.isinf(numbers := column.to_numpy(float)).any():
            return np.asarray(numbers)
        read = self._texts.get(name, partial(cells.number, comma=self._comma))
        if name in POSITION:
            read = partial(_or_nan, read)
        codes, texts = column.astype(object).fillna("").factorize()
        values = []
        try:
            for text in map(str, texts):
                values.append(read(text))
        except ValueError as error:
            heading, advice = self._layout.headings[self._indices[name]].text, MEND
            if name in ("t", "pose", "role"):
                advice += f" To ignore the column, give --columns '_={heading}'."
            problem = f"{text.strip()[:40]!r} in the column {heading!r} {error}"
            raise self._error(problem, lines[np.argmax(codes == len(values))], advice) from None
        return np.asarray(np.array(values)[codes])

    def _check_width(self, row: str, line: int) -> None:
        texts = split(row, self._layout.separator)
        problem, advice = f"the row has {len(texts)} cells, not {self._width}", "Mend or delete it."
        if len(texts) < self._width:
            problem += ": it is cut off, or lacks a value"
        elif not any(text.strip() for text in texts[self._width :]):
            return
        elif self._layout.separator == ",":
            advice = "With decimal commas, separate the cells by semicolons. Otherwise mend it."
        raise self._error(problem, line, advice)

    def _error(self, problem: str, line: int, advice: str) -> InputError:
        return InputError(problem, where=f"{self._where}, line {line}", advice=advice)


def _or_nan(read: Callable[[str], float], text: str) -> float:
    try:
        return read(text)
    except ValueError:
        return np.nan
