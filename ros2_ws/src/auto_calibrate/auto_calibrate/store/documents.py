"""The store's small files: versioned, checked when read, and synced when written."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import dump_yaml, located, read_yaml, sync_folder, write_atomic
from ft_payload_estimator.version import FORMAT, check_format

DAMAGED = "Restore the file from a backup, or move it away."


def timestamp() -> str:
    """The wall clock in UTC. It only labels things: nothing is ordered or timed by it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def checked(document: object, where: Path, **kinds: type) -> dict[str, Any]:
    """``document``, if it has our format and a value of the given type under each key."""
    if not isinstance(document, dict):
        raise InputError("is empty, or holds no keys", where=str(where), advice=DAMAGED)
    check_format(document.get("format"), located(where, document, "format"))
    for key, kind in kinds.items():
        if not isinstance(document.get(key), kind):
            problem = f"{key} is missing, or is no {kind.__name__}"
            raise InputError(problem, where=located(where, document, key), advice=DAMAGED)
    return document


def read_document(path: Path, **kinds: type) -> dict[str, Any] | None:
    """The `checked` contents of ``path``, or None if there is no such file."""
    try:
        return checked(read_yaml(path), path, **kinds)
    except InputError:
        if path.exists():
            raise
        return None


def write_document(path: Path, values: Mapping[str, object]) -> None:
    write_atomic(path, dump_yaml({"format": FORMAT, **values}))


def make_folder(path: Path) -> None:
    """Create ``path`` and its parents so that they survive a power failure."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        sync_folder(path.parent)


def remove(path: Path) -> None:
    """Delete a file, if it exists, for good."""
    if path.exists():
        path.unlink()
        sync_folder(path.parent)
