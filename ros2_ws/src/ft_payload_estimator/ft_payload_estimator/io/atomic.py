"""Writes that leave the old file or the new one, whole, whenever the power fails."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.text import PathLike


def write_atomic(path: PathLike, text: str | Iterable[str]) -> None:
    """Replace ``path`` with ``text``, or with its pieces in turn, and sync it to the disk.

    A link is followed and the old file's permissions are kept.

    Raises:
        OSError: Nothing was replaced. The error names ``path``.
    """
    pieces = [text] if isinstance(text, str) else text
    with naming(path):
        if _is_stream(Path(path)):
            with Path(path).open("a", encoding="utf-8", errors="replace") as stream:
                stream.writelines(pieces)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.tmp")
        try:
            with draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(target.parent)


def sync_folder(folder: PathLike) -> None:
    """Make the names in ``folder`` survive a power failure, where its file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Make an OSError name ``path``: a full disk's names no file, and a draft's the wrong one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def check_outputs(
    outputs: Mapping[str, PathLike | None], inputs: Iterable[PathLike | None]
) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would replace an input.

    ``outputs`` maps the option that names each output to its path. None is skipped.

    Raises:
        InputError: With the option to change.
    """
    taken = [(Path(path), "an input") for path in inputs if path is not None]
    for option, name in outputs.items():
        if name is None or _is_stream(Path(name)):
            continue
        path = Path(os.path.realpath(name))
        problem = _obstacle(path)
        for other, role in taken:
            if _same(path, other) or (
                other.is_dir() and path.exists() and _same(path.parent, other)
            ):
                problem = f"is {role}, which an output never replaces"
        if problem:
            raise InputError(problem, where=str(name), advice=f"Give {option} another path.")
        taken.append((path, f"also named by {option}"))


def _obstacle(path: Path) -> str:
    if path.is_dir():
        return "is a folder"
    if not path.parent.is_dir():
        return f"the folder {path.parent} does not exist"
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        return "is not writable"
    return ""


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _is_stream(path: Path) -> bool:
    """A pipe or a device such as /dev/null, which a rename would destroy."""
    return path.is_char_device() or path.is_fifo() or str(path) in ("/dev/stdout", "/dev/stderr")
