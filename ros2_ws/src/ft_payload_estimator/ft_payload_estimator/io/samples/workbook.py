"""The sheets of an Excel workbook, as CSV tables with a line for each row."""

import warnings
from datetime import date, time, timedelta
from itertools import compress, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.lines import csv_text
from ft_payload_estimator.io.text import MEGABYTE, check_size
from ft_payload_estimator.parameters import suggestion

MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_CELLS = 20_000_000
_MAX_ROWS = 1 << 20  # Excel's own limit


def is_workbook(path: str) -> bool:
    """By its name."""
    return Path(path).suffix.lower() in (".xlsx", ".xlsm")


def sheets_as_csv(path: str, sheet: str) -> dict[str, str]:
    """The sheet that is named, or else every visible one. A formula gives its saved value.

    Raises:
        InputError: It is damaged or too large, or has no such sheet.
    """
    import openpyxl  # slow to import

    try:
        with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in ZipFile(file).infolist())
            check_size(unpacked, MAX_UNPACKED_BYTES, f"{path}, unpacked")
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            if sheet and sheet not in (titles := [s.title for s in sheets]):
                advice = suggestion(sheet, titles)
                raise InputError(f"has no sheet {sheet!r}", where=path, advice=advice)
            wanted = (s.title == sheet if sheet else s.sheet_state == "visible" for s in sheets)
            return {s.title: _as_csv(s, path) for s in compress(sheets, wanted)}
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, XML and openpyxl alike
        problem = f"cannot be read as an Excel workbook ({error})"
        raise InputError(problem, where=path, advice="Save it as .xlsx or CSV.") from None


def _as_csv(sheet: Any, path: str) -> str:
    sheet.reset_dimensions()  # some programs record a wrong size
    rows, width = [], 0
    for row in islice(sheet.iter_rows(values_only=True), _MAX_ROWS):
        rows.append(list(map(_plain, row)))
        if len(rows) * (width := max(width, len(row))) > MAX_CELLS:
            problem = f"the sheet {sheet.title!r} has more than the limit of {MAX_CELLS:,} cells"
            raise InputError(problem, where=path, advice="Save the samples as CSV.")
    return csv_text(rows)


def _plain(cell: object) -> object:
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell.isoformat() if isinstance(cell, date | time) else cell
