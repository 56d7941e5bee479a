"""Finding a table in the first lines of a file: its separator, header and decimal mark."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.cells import DATE_AND_TIME
from ft_payload_estimator.io.samples.columns import ColumnRequest
from ft_payload_estimator.io.samples.names import QUATERNION, WRENCH, Heading, heading, unit_of

MAX_COLUMNS = 2000
MAX_TITLE_LINES = 200
SEPARATORS = ("\t", ";", "|", ",", " ")  # the last stands for any run of blanks
BLANK = ' \t,;|"\u00a0\x1a\ufeff'  # a line of only these is empty

_NUMBER = re.compile(r"[-+−]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+−]?\d+)?|nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Where a table's rows start, and how to split them.

    Attributes:
        first: The index of the first line of data.
        header: The header's line, which repeats in files that were joined, and its number.
    """

    separator: str
    headings: list[Heading]
    first: int
    header: str = ""
    header_line: int = 0


def is_row(line: str) -> bool:
    """False for blank lines, comments and Markdown's fences."""
    text = line.lstrip(BLANK)
    if text.startswith("#"):  # a spreadsheet's #N/A is a bad value, not a comment
        return bool(re.match(r"#(N/A|[A-Z/0]+[!?]|#{4,}[,;\t])", text))
    return bool(text) and not text.startswith(("```", "//"))


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if '"' in line:
        text = line.strip().replace("\t", " ") if separator == " " else line
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    if separator == " ":
        return (DATE_AND_TIME.sub(r"\1T\2", line) if ":" in line else line).split()
    return line.split(separator)


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell.strip()))


def find_layout(lines: Sequence[str], request: ColumnRequest, where: str) -> Layout:
    """The layout of the table that starts within ``lines``.

    Raises:
        InputError: There is no table, or no way to tell what its columns are.
    """
    lines = lines[: MAX_TITLE_LINES + 20]
    _check_size(lines, where)
    named = request.names
    header = None if named else find_header(lines, request)
    start = header.first if header else 0
    rows = [line for line in lines[start:] if is_row(line)][-20:]
    width = len(header.headings if header else named)
    separator = max(SEPARATORS, key=lambda s: _fitness(rows, s, width))
    if header:
        return _with_units(replace(header, separator=separator if rows else ","), lines)
    first = next((i for i, line in enumerate(lines) if _is_data(line, separator)), None)
    if first is None:
        problem = f"has no table of numbers in its first {MAX_TITLE_LINES} lines"
        raise InputError(problem, where=where, advice="Give a CSV file or a ROS bag.")
    cells = split(lines[first], separator)
    named = named or _echoed(cells)
    if not named:
        raise InputError(
            f"has {len(cells)} columns but no header with names that we know",
            where=f"{where}, line {first + 1}",
            advice=f"Name them in turn with {request.option}, such as "
            + ",".join((WRENCH if request.wrench else ()) + QUATERNION * request.orientation)
            + " (_ ignores one).",
        )
    if len(cells) < len(named) or any(cell.strip() for cell in cells[len(named) :]):
        problem = f"has {len(cells)} columns, but {request.option} names {len(named)}"
        advice = "Give one name for each column, with _ for one to ignore."
        raise InputError(problem, where=f"{where}, line {first + 1}", advice=advice)
    return _with_units_above(Layout(separator, named, first), lines)


def _check_size(lines: Sequence[str], where: str) -> None:
    if not any(line.strip(BLANK) for line in lines):
        raise InputError("is empty", where=where, advice="Record or export it again.")
    for number, line in enumerate(lines, 1):
        if max(map(line.count, ",;\t|")) >= MAX_COLUMNS or len(line.split()) > 4 * MAX_COLUMNS:
            problem = f"has more than the limit of {MAX_COLUMNS} columns"
            advice = "Export only the wrench and the orientation."
            raise InputError(problem, where=f"{where}, line {number}", advice=advice)


def _fitness(rows: Sequence[str], separator: str, width: int) -> tuple[int, int]:
    """The numbers in rows of this width, and in all. Blanks may cut more out of a name or date."""
    cells = [split(row, separator) for row in rows]
    numbers = [sum(map(is_number, row)) for row in cells]
    return sum(n for n, row in zip(numbers, cells, strict=True) if len(row) == width), sum(numbers)


def _is_data(line: str, separator: str) -> bool:
    cells = [cell.strip() for cell in split(line, separator) if cell.strip()]
    numbers = sum(map(is_number, cells))
    counted = cells == [str(i) for i in range(len(cells))]  # pandas' header for unnamed columns
    return is_row(line) and numbers >= max(2, len(cells) / 2) and not counted


def _header_cells(line: str, separator: str) -> list[str]:
    line = re.sub(r"^\s*(#+|//|% )\s*", "", line)
    if separator == " " and '"' not in line:
        return re.findall(r"\S+(?:\s+[\[(][^\])]{0,20}[\])])?", line)
    return split(line, separator)


def find_header(lines: Sequence[str], request: ColumnRequest) -> Layout | None:
    """The line with the most names that we know, above the first row of numbers that follows."""
    stated = {pair.partition("=")[2].strip() for pair in request.columns.split(",")} - {""}
    best, most = None, (2, True)
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        if best and any(_is_data(line, separator) for separator in SEPARATORS):
            break
        for separator in SEPARATORS:
            cells = _header_cells(line, separator)
            if len(cells) < 3 or sum(map(is_number, cells)) > len(cells) / 2:
                continue
            above = _header_cells(lines[index - 1], separator) if index else []
            for texts in (cells, _under(above, cells)):
                headings = list(map(request.heading, texts))
                known = {h.name or h.text for h in headings if h.name or h.text in stated}
                if (score := (len(known), is_row(line))) > most:
                    best, most = Layout(separator, headings, index + 1, line, index + 1), score
    return best


def _under(groups: list[str], cells: list[str]) -> list[str]:
    """Headings of two rows: ``Force [N]`` above ``x``, ``y`` and ``z``."""
    if len(groups) != len(cells):
        return []
    texts, group = [], ""
    for above, cell in zip(groups, cells, strict=True):
        group = above.strip() or group
        name = re.split(r"[\[(]", group)[0]
        texts.append(f"{name} {cell} {group.removeprefix(name)}")
    return texts


def _with_units(layout: Layout, lines: Sequence[str]) -> Layout:
    """Take a row of units below the header into the headings."""
    line = "".join(lines[layout.first : layout.first + 1])
    cells = split(line.lstrip("# "), layout.separator)
    if line == layout.header or len(cells) != len(layout.headings) or any(map(is_number, cells)):
        return layout
    return replace(
        layout, headings=_headings_in(layout, map(unit_of, cells)), first=layout.first + 1
    )


def _with_units_above(layout: Layout, lines: Sequence[str]) -> Layout:
    """The user's names replace a header's, but its units still hold."""
    line = next((line for line in reversed(lines[: layout.first]) if line.strip(BLANK)), "")
    units = [heading(cell).unit for cell in _header_cells(line, layout.separator)]
    if len(units) != len(layout.headings):
        return layout
    return replace(layout, headings=_headings_in(layout, units), header=line)


def _headings_in(layout: Layout, units: Iterable[str]) -> list[Heading]:
    return [replace(h, unit=h.unit or unit) for h, unit in zip(layout.headings, units, strict=True)]


def _echoed(cells: list[str]) -> list[Heading]:
    """The columns of ``ros2 topic echo --csv`` for a stamped wrench, pose or quaternion."""
    if len(cells) < 7 or not (cells[0].isdigit() and cells[1].isdigit()) or is_number(cells[2]):
        return []
    body = {4: QUATERNION, 6: WRENCH, 7: ("_", "_", "_", *QUATERNION)}.get(len(cells) - 3)
    return [heading(name) for name in ("sec", "nanosec", "_", *body)] if body else []
