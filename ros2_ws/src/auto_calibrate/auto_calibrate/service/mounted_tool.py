"""Which tool is on the sensor, and its calibration, kept in step with the store."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from auto_calibrate.service.tools import Toolbox
from auto_calibrate.store import Change, Store
from ft_payload_estimator import Calibration, InputError


@dataclass(frozen=True)
class ToolState:
    """The mounted tool. A new object stands for a change; ``problem`` says what is unreadable."""

    tool: str
    calibration: Calibration | None = None
    change: Change | None = None
    problem: str = ""


class MountedTool:
    """Other processes change the store too, so it is the truth. Any thread may call this."""

    def __init__(self, store: Store, toolbox: Toolbox, tool: str) -> None:
        """Start with ``tool``, or else with the last one. Raises InputError if it is unknown."""
        self._store, self._toolbox = store, toolbox
        self._lock = threading.RLock()
        self._unsaved: str | None = None
        self._key: object = None
        self._state = ToolState("")
        if tool:
            self.select(toolbox.find(tool).name)

    def select(self, tool: str) -> None:
        """``tool`` is on the sensor now, even if we know nothing about it."""
        with self._lock:
            self._unsaved = tool
            self.save()

    def save(self) -> bool:
        """Try to record the selection, which a run or a full disk can delay. Is it recorded?"""
        with self._lock, suppress(InputError, OSError):
            if self._unsaved is not None:
                with self._store.lock(wait_s=0.03):
                    self._store.mount(self._unsaved)
                self._unsaved = None
        return self._unsaved is None

    def state(self) -> ToolState:
        """How things stand. Files are parsed again only when they have changed."""
        with self._lock:
            key = (self._unsaved, self._store.fingerprint())
            if key != self._key:
                self._key, self._state = key, self._read()
            return self._state

    def _read(self) -> ToolState:
        tool = self._unsaved or ""
        try:
            stored = self._store.mounted()
            if self._unsaved is None:
                tool = self._toolbox.default if stored is None else stored
            history = self._store.history(self._toolbox.find(tool).name)
            calibration = history.active()
            if calibration and stored not in (None, tool):
                calibration = replace(calibration, bias_valid=False)
            return ToolState(tool, calibration, history.change())
        except (InputError, OSError) as error:
            return ToolState(tool, problem=str(error))
