"""What one cell remembers: its latch, its mounted tool, and a history for each tool."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from auto_calibrate.store import documents
from auto_calibrate.store.commands import command
from auto_calibrate.store.documents import StoreBusy, StoreDamaged
from auto_calibrate.store.history import History
from auto_calibrate.store.latch import UNCLEAN_EXIT, Latch, LatchFile
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.io import PathLike, located

DEFAULT_TOOL = "default"
LOCK_WAIT_S = 0.5  # outlasts any holder but a run
_TOOL_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


def default_store_path() -> Path:
    """The robot's store, unless another is named."""
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "auto_calibrate"


def check_tool_name(tool: object, where: str = "tool") -> str:
    """``tool``, if it can name a folder. Raises InputError."""
    if not isinstance(tool, str) or not _TOOL_NAME.fullmatch(tool):
        advice = "Use up to 64 letters, digits, '_', '.' and '-', starting with a letter or digit."
        raise InputError(f"{tool!r} is no name for a tool", where=where, advice=advice)
    return tool


class Store:
    """A folder that belongs either to a robot or to rehearsals, and never to both.

    Reading needs no lock, since every file is replaced whole.
    """

    def __init__(self, path: PathLike, rehearsal: bool = False) -> None:
        """Open the store at ``path``, creating it if need be. Raises InputError or OSError."""
        self.path = Path(path).expanduser().absolute()
        self.latch_file = LatchFile(self.path / "latch.yaml")
        if rehearsal and self.path.resolve().is_relative_to(default_store_path().resolve()):
            raise self._wrong_kind(rehearsal)
        marker = self.path / "store.yaml"
        if not marker.exists() and not _has_runs(self.path):
            if self.path.exists() and not self.path.is_dir():
                raise InputError("is a file", where=str(path), advice="A store is a folder.")
            documents.make_folder(self.path)
            with self.lock():
                if not marker.exists():
                    documents.write_document(marker, {"rehearsal": rehearsal})
        if _is_rehearsal(self.path) != rehearsal:
            raise self._wrong_kind(rehearsal)

    @classmethod
    def existing(cls, path: PathLike | None = None) -> Self:
        """Open a store of either kind, by default the robot's, and create nothing."""
        folder = Path(path).expanduser() if path else default_store_path()
        return cls(folder, _is_rehearsal(folder))

    def command(self, *words: object) -> str:
        """The text of a command on this store, for advice."""
        return command(self.path, *words)

    def _wrong_kind(self, rehearsal: bool) -> InputError:
        problem = (
            "is a real robot's store, which a rehearsal never touches"
            if rehearsal
            else "holds simulated results, which a real robot must not use"
        )
        return InputError(problem, where=str(self.path), advice="Name another folder as the store.")

    @contextmanager
    def lock(self, wait_s: float = LOCK_WAIT_S) -> Iterator[None]:
        """Keep every other process and thread out. The system frees it if its holder dies.

        Raises:
            StoreBusy: It was still held after ``wait_s``.
        """
        deadline = time.monotonic() + wait_s
        while True:
            with documents.locked(self.path / "lock") as held:
                if held:
                    yield
                    return
            if time.monotonic() >= deadline:
                advice = "Wait until it has ended."
                raise StoreBusy("a run is in progress", where=str(self.path), advice=advice)
            time.sleep(0.01)

    def state(self) -> tuple[bool, Latch | None]:
        """Is a run in progress, and what latches the cell?"""
        if not (self.path / "lock").exists():
            return False, self.latch_file.read()
        with documents.locked(self.path / "lock", shared=True) as held:
            busy, latch = not held, self.latch_file.read()
        # While its run lives, the mark of an unclean exit is only a precaution.
        return busy, None if busy and latch and latch.cause == UNCLEAN_EXIT else latch

    def latch(self) -> Latch | None:
        """What keeps the arm from moving until someone acknowledges it."""
        return self.state()[1]

    def acknowledge(self) -> Latch | None:
        """Clear the latch, and return what it was. Raises StoreBusy during a run."""
        with self.lock():
            latch = self.latch_file.read()
            self.latch_file.settle(None)
        return latch

    def tools(self) -> list[str]:
        names = (path.name for path in self.path.glob("tools/*") if path.is_dir())
        return sorted(filter(_TOOL_NAME.fullmatch, names))

    def history(self, tool: str = DEFAULT_TOOL) -> History:
        return History(self.path / "tools" / check_tool_name(tool))

    def active(self, tool: str = DEFAULT_TOOL) -> Calibration | None:
        return self.history(tool).active()

    def invalidate_biases(self) -> None:
        """A bias belongs to the sensor, so it ends for all tools. The caller holds the lock."""
        for tool in self.tools():
            self.history(tool).invalidate_bias()

    def mounted(self) -> str | None:
        """The tool that was last selected. Raises StoreDamaged."""
        path = self.path / "mounted.yaml"
        cure = (
            "Select the tool again on the topic mounted_tool, or delete the file and name the tool."
        )
        with documents.reading(path, cure):
            if (values := documents.read_document(path, tool=str)) is None:
                return None
            tool = check_tool_name(values["tool"], located(path, values, "tool"))
            longer = [name for name in self.tools() if name != tool and name.startswith(tool)]
            if longer and path.read_bytes().endswith(tool.encode()):  # we end it with a newline
                raise InputError(f"it may be cut in the name {longer[0]!r}")
        return tool

    def mount(self, tool: str) -> None:
        """Record that ``tool`` is on, which shifts the sensor's zero. The caller holds the lock."""
        try:
            before = self.mounted()
        except StoreDamaged:
            before = ""
        if before != tool:
            if before is not None:
                self.invalidate_biases()
            documents.write_document(self.path / "mounted.yaml", {"tool": tool})

    def fingerprint(self) -> dict[Path, bytes]:
        """Differs whenever the mounted tool, a calibration or a reported change does."""
        contents = {}
        for path in (self.path / "mounted.yaml", *self.path.glob("tools/*/*.yaml")):
            with suppress(OSError):
                contents[path] = path.read_bytes()
        return contents


def _has_runs(folder: Path) -> bool:
    return any(folder.glob("tools/*/runs"))


def _is_rehearsal(folder: Path) -> bool:
    path = folder / "store.yaml"
    cure = "Write it again with the lines 'format: 1' and 'rehearsal: false' (true if simulated)."
    with documents.reading(path, cure):
        values = documents.read_document(path, rehearsal=bool)
        if values is None and _has_runs(folder):
            raise InputError("it is missing")
    if values is None:
        advice = "Name the folder that the runs were given as their store."
        raise InputError("is no store: it has no store.yaml", where=str(folder), advice=advice)
    return bool(values["rehearsal"])
