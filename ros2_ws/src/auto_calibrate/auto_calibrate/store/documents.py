"""The store's small files: versioned, checked when read, and synced when written."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import dump_yaml, located, read_yaml, sync_folder, write_atomic

FORMAT = 1
DAMAGED = "Restore the file from a backup, or move it away."


def timestamp() -> str:
    """The wall clock in UTC. It only labels things: nothing is ordered or timed by it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def checked(document: object, where: Path, **kinds: type) -> dict[str, Any]:
    """``document``, if it has our format and a value of the given type under each key."""
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError("needs 'format: 1', as a whole number", where=str(where))
    if document["format"] != FORMAT:
        raise InputError(
            f"has format {document['format']}, and this release reads format {FORMAT}",
            where=located(where, document, "format"),
            advice="Update auto_calibrate.",
        )
    for key, kind in kinds.items():
        if not isinstance(document.get(key), kind):
            problem = f"{key} is missing, or is no {kind.__name__}"
            raise InputError(problem, where=located(where, document, key), advice=DAMAGED)
    return document


def read_document(path: Path, **kinds: type) -> dict[str, Any] | None:
    """The `checked` contents of ``path``, or None if there is no such file."""
    if not path.exists():
        return None
    try:
        return checked(read_yaml(path), path, **kinds)
    except InputError:
        if path.exists():
            raise
        return None  # another process has just removed it


def write_document(path: Path, values: Mapping[str, object]) -> None:
    """Replace ``path`` atomically."""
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


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left of their atomic writes. The caller holds the lock."""
    for draft in folder.glob(".*.tmp"):
        draft.unlink(missing_ok=True)
