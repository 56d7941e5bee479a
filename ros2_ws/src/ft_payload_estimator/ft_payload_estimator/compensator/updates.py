"""New calibrations: from a file, from a store, or as text."""

from contextlib import suppress
from pathlib import Path

from ft_payload_estimator.compensator import stored
from ft_payload_estimator.compensator.compensator import Compensator
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import MAX_BYTES, calibration_from_yaml, read_text


class Updates:
    """Offers each new calibration to a compensator once, so that a repeat undoes no tare.

    Attributes:
        problem: Why the newest one was ignored, or an empty string.
    """

    def __init__(self, compensator: Compensator, path: str, wrench_topic: str = "") -> None:
        """Start with the file at ``path``, if one is named. Raises InputError if it is unusable.

        A calibration that the user has not chosen must be from ``wrench_topic``, if that is given.
        """
        self.problem = ""
        self._compensator, self._wrench_topic = compensator, wrench_topic
        self._path = Path(path).expanduser() if path else None
        self._text: str | None = None
        self._signature: list[object] = []
        if self._path:
            self._has_changed(self._path)
            self._offer(read_text(self._path, MAX_BYTES), path)
            self._heed_change(self._path)

    def receive(self, text: str, where: str, *, chosen: bool = True) -> None:
        """Text from a topic. Empty text says that the mounted tool has no calibration."""
        if not text.strip():
            self._withdraw("")
            return
        try:
            self._offer(text, where, chosen=chosen)
        except InputError as error:
            self.problem = str(error)

    def poll(self) -> None:
        """Read the file again if it has changed."""
        if self._path and self._has_changed(self._path):
            try:
                self._offer(read_text(self._path, MAX_BYTES), str(self._path))
            except InputError as error:
                self.problem = str(error)
            self._heed_change(self._path)

    def poll_store(self, store: Path, *, chosen: bool) -> None:
        """Follow the mounted tool's active calibration. If it is unusable, there is none."""
        path = None
        try:
            path = stored.active_path(store)
            if self._has_changed(path):
                self._offer(read_text(path, MAX_BYTES), str(path), chosen=chosen)
                self._heed_change(path)
        except InputError as error:
            self._withdraw(str(error))
            self._signature = self._signature if path else []

    def _withdraw(self, problem: str) -> None:
        self._compensator.offer(None)
        self._text, self.problem = None, problem

    def _offer(self, text: str, where: str, *, chosen: bool = True) -> None:
        try:
            calibration = calibration_from_yaml(text, where)
            recorded = calibration.provenance.get("wrench_topic")
            if not chosen and self._wrench_topic and recorded not in (None, self._wrench_topic):
                raise InputError(
                    f"it is for the sensor on {recorded}, not {self._wrench_topic}",
                    advice="To use it all the same, set calibration_file or calibration_topic.",
                )
            if text != self._text or not calibration.bias_valid:  # that may be news of another tare
                self._compensator.offer(calibration)
        except InputError as error:
            error.where = error.where or where
            raise
        self._text, self.problem = text, ""

    def _heed_change(self, path: Path) -> None:
        compensator = self._compensator
        try:
            change = stored.reported_change(path, compensator.waiting or compensator.active)
        except InputError as error:
            change = str(error)
        if change:
            compensator.distrust("tool_changed", f"the tool has changed: {change}")
        elif not self.problem:
            compensator.distrust("", "")

    def _has_changed(self, path: Path) -> bool:
        signature: list[object] = [path]
        for file in (path, path.with_name(stored.CHANGE), path.with_name(stored.RUN)):
            with suppress(OSError, ValueError):
                status = file.stat()
                signature += [status.st_ino, status.st_size, status.st_mtime_ns]
        changed, self._signature = signature != self._signature, signature
        return changed
