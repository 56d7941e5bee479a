"""One cell's text as a number. Each function raises ValueError with the reason."""

import math
import re
from datetime import UTC, datetime

DAY_S = 86400.0
DATE_AND_TIME = re.compile(r"(\d) (\d\d?:\d\d:)")  # one cell, even where blanks separate
_CLOCK = re.compile(
    r"(?:.{1,40}[ T])?(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?) ?([AP]M)?(?: [\w+: ]{1,20})?"
)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+([.,]\d*)?")
_ROLES = {"": 0.0, "fit": 0.0, "validation": 1.0}


def number(cell: str, comma: bool) -> float:
    """A finite number, or NaN for an empty cell. ``comma``: most of the file has decimal commas."""
    if not (text := cell.strip()):
        return math.nan
    if ("." if comma else ",") in text and _THOUSANDS.fullmatch(text):
        mark = "comma" if comma else "point"
        raise ValueError(f"is ambiguous in a file with the decimal {mark}: it may group thousands")
    try:
        value = float(text.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        raise ValueError("is not a number") from None
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def clock_time(cell: str) -> float:
    """Seconds from an ISO date and time, or from the time of day after a date of any form."""
    try:
        moment = datetime.fromisoformat(cell.strip())
    except ValueError:
        if match := _CLOCK.fullmatch(cell.strip()):
            hours = int(match[1]) % 12 + 12 * (match[4] == "PM") if match[4] else int(match[1])
            return 3600 * hours + 60 * int(match[2]) + float(match[3].replace(",", "."))
        raise ValueError("is not a time such as 2025-01-31T14:05:09.25") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def role(cell: str) -> float:
    """1 for a validation row, and 0 for one to fit."""
    try:
        return _ROLES[cell.strip().lower()]
    except KeyError:
        raise ValueError("is neither fit nor validation") from None


class Labels(dict[str, float]):
    """Numbers for the texts that name poses, from 1 in order of appearance. NaN for none."""

    def __call__(self, cell: str) -> float:
        return self.setdefault(cell.strip(), len(self) + 1.0) if cell.strip() else math.nan
