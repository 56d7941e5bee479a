"""ATI's Net F/T logger, which writes raw counts below title lines that give their scale."""

import re

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples import cells
from ft_payload_estimator.io.samples.names import UNITS, WRENCH, unit_of
from ft_payload_estimator.io.samples.table import Table


def apply_title(table: Table, *, scale: bool) -> None:
    """Time the rows by their sequence numbers, and with ``scale``, divide the counts.

    The logger's own ``Time`` has whole seconds only. Other tables are left as they are.

    Raises:
        InputError: The title has a scale without a unit that we know, or only one of the two.
    """
    sequence = table.columns.pop("sequence", None)
    if sequence is not None and (rate := _number(table, "RDT Sample Rate")):
        table.columns["t"], table.units["t"] = (sequence - sequence[0]) / rate, "s"
    counts = [_number(table, f"Counts per Unit {quantity}") for quantity in ("Force", "Torque")]
    if not (scale and any(counts) and "fx" in table.columns):
        return
    for quantity, count, names in zip(
        ("Force", "Torque"), counts, (WRENCH[:3], WRENCH[3:]), strict=True
    ):
        if (
            not count
            or (unit := unit_of(_entry(table, f"{quantity} Units"))) not in UNITS[names[0]]
        ):
            raise InputError(
                f"its title lacks the {quantity.lower()}'s counts per unit, or a unit that we know",
                where=table.where,
                advice="Give --counts-per-N and --counts-per-Nm.",
            )
        for name in names:
            table.columns[name] /= count
            table.units[name] = unit
    table.notes.append(f"{table.where}: the counts are scaled as its Net F/T title says.")


def _entry(table: Table, key: str) -> str:
    match = re.search(rf"^\W*{key}\W*?[:,;\t](.*)", table.title, re.IGNORECASE | re.MULTILINE)
    return match[1].strip(' \t,;|"') if match else ""


def _number(table: Table, key: str) -> float:
    """0 if the title has no such positive number."""
    try:
        return max(0.0, cells.number(_entry(table, key) or "0", comma=False))
    except ValueError:
        return 0.0
