"""Which tool is on the sensor, and its calibration, kept in step with the store."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from auto_calibrate.acceptance import Refusal, change_advice, refused
from auto_calibrate.service.tools import Toolbox
from auto_calibrate.store import Store
from ft_payload_estimator import Calibration, Finding, PayloadError


@dataclass(frozen=True)
class ToolState:
    """The mounted tool. A new object stands for a change; ``problem`` says what is wrong."""

    tool: str
    calibration: Calibration | None = None
    change: str = ""
    problem: Finding | None = None


class MountedTool:
    """Other processes change the store too, so it is the truth. Any thread may call this."""

    def __init__(self, store: Store, toolbox: Toolbox, tool: str) -> None:
        """Start with ``tool``, or else with the last one. Raises InputError if it is unknown."""
        self._store, self._toolbox = store, toolbox
        self._lock = threading.RLock()
        self._unsaved: str | None = None
        self._zeroed = False
        self._key: object = None
        self._state = ToolState("")
        if tool:
            self.select(toolbox.find(tool).name)

    def select(self, tool: str) -> None:
        """``tool`` is on the sensor now, even if we know nothing about it."""
        with self._lock:
            self._unsaved = tool
            self.save()

    def zeroed(self) -> None:
        """The sensor's zero has moved, which ends every bias."""
        with self._lock:
            self._zeroed = True
            self.save()

    def save(self) -> bool:
        """Try to record both, which a run or a full disk can delay. Is all recorded?"""
        with self._lock, suppress(PayloadError, OSError):
            if self._unsaved is not None or self._zeroed:
                with self._store.lock(wait_s=0.03):
                    if self._zeroed:
                        self._store.invalidate_biases()
                    if self._unsaved is not None:
                        self._store.mount(self._unsaved)
                self._unsaved, self._zeroed = None, False
        return self._unsaved is None and not self._zeroed

    def state(self) -> ToolState:
        """How things stand. Files are parsed again only when they have changed."""
        with self._lock:
            key = (self._unsaved, self._zeroed, self._store.fingerprint())
            if key != self._key:
                self._key, self._state = key, self._read()
            return self._state

    def _read(self) -> ToolState:
        tool = self._unsaved or ""
        try:
            stored = self._store.mounted()
            if self._unsaved is None:
                tool = stored or self._assumed()
            history = self._store.history(self._toolbox.find(tool).name)
            calibration = history.active()
            if calibration and (self._zeroed or stored not in (None, tool)):
                calibration = replace(calibration, bias_valid=False)
            change = history.change()
            waits = f"{change.message} {change_advice(history, change)}" if change else ""
            return ToolState(tool, calibration, waits)
        except (PayloadError, OSError) as error:
            return ToolState(tool, problem=refused(error).findings[0])

    def _assumed(self) -> str:
        """The default tool, unless another may be on: its selection would then have been lost."""
        default = self._toolbox.default
        if any(
            self._store.history(t).active_path.exists() for t in self._store.tools() if t != default
        ):
            message = f"{self._store.path / 'mounted.yaml'} is missing, so the tool is unknown."
            advice = "Select it on the topic mounted_tool, or with the parameter tool."
            raise Refusal("damaged_store", message, advice)
        return default
