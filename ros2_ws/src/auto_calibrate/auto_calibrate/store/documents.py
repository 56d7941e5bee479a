"""The store's small files: versioned, checked when read, and synced when written."""

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import dump_yaml, located, read_yaml, sync_folder, write_atomic
from ft_payload_estimator.version import FORMAT, check_format


class StoreDamaged(InputError):
    """A file of the store is cut, misspelt, empty or gone. Nothing in it is used."""


class StoreBusy(InputError):
    """Another run holds the store, or the output folder."""


def timestamp() -> str:
    """The wall clock in UTC. It only labels things: nothing is ordered or timed by it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def reading(path: Path, cure: str | Callable[[], str]) -> Iterator[None]:
    """Turn an InputError about ``path`` into StoreDamaged, with the ``cure`` as its advice."""
    try:
        yield
    except InputError as error:
        problem = error.problem.removeprefix("is damaged: ").rstrip(".")
        raise StoreDamaged(
            f"{problem}, so the file counts as damaged and is not used.",
            where=error.where or str(path),
            advice=f"{error.advice} {cure if isinstance(cure, str) else cure()}".strip(),
        ) from None


def require_keys(document: object, model: Mapping[str, Any], path: Path, prefix: str = "") -> None:
    """Raise InputError if ``document`` lacks a key that ``model`` has, at any depth."""
    found = document if isinstance(document, dict) else {}
    for key, value in model.items():
        if key not in found:
            others = {str(other).lower(): other for other in found if other not in model}
            problem, where = f"the key {prefix}{key} is missing", str(path)
            for close in get_close_matches(str(key).lower(), others, n=1):
                problem += f" ({others[close]!r} may be a misspelling of it)"
                where = located(path, found, others[close])
            raise InputError(problem, where=where)
        if isinstance(value, dict):
            require_keys(found[key], value, path, f"{prefix}{key}.")


def checked(document: object, path: Path, **kinds: type) -> dict[str, Any]:
    """``document``, if it has our format and a value of the given type under each key."""
    if not isinstance(document, dict):
        raise InputError("it is empty" if document is None else "it holds no keys", where=str(path))
    require_keys(document, {"format": FORMAT}, path)
    check_format(document["format"], located(path, document, "format"))
    require_keys(document, kinds, path)
    for key, kind in kinds.items():
        if not isinstance(document[key], kind):
            raise InputError(f"{key} is no {kind.__name__}", where=located(path, document, key))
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


@contextmanager
def locked(path: Path, *, shared: bool = False) -> Iterator[bool]:
    """Try to lock a file or a folder, and yield whether that worked. A holder's death frees it."""
    descriptor = os.open(path, os.O_RDONLY | (0 if path.is_dir() else os.O_CREAT), 0o666)
    try:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            held = True
        except BlockingIOError:
            held = False
        yield held
    finally:
        os.close(descriptor)
