"""New calibrations, from a file or as text."""

from pathlib import Path

from ft_payload_estimator.compensator.compensator import Compensator
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import MAX_BYTES, calibration_from_yaml, read_text


class Updates:
    """Offers each new calibration to a compensator once, so that a repeat undoes no tare.

    Attributes:
        problem: Why the newest one was ignored, or an empty string.
    """

    def __init__(self, compensator: Compensator, path: str) -> None:
        """Start with the file at ``path``, if one is named. Raises InputError if it is unusable."""
        self.problem = ""
        self._compensator, self._path = compensator, path
        self._text: str | None = None
        self._signature = self._file_signature()
        if path:
            self._offer(read_text(path, MAX_BYTES), path)

    def receive(self, text: str, where: str) -> None:
        """Text from a topic. Empty text says that the mounted tool has no calibration."""
        if not text.strip():
            self._compensator.offer(None)
            self._text, self.problem = None, ""
            return
        try:
            self._offer(text, where)
        except InputError as error:
            self.problem = str(error)

    def poll(self) -> None:
        """Read the file again if it has changed."""
        if (signature := self._file_signature()) != self._signature:
            self._signature = signature
            try:
                self._offer(read_text(self._path, MAX_BYTES), self._path)
            except InputError as error:
                self.problem = str(error)

    def _offer(self, text: str, where: str) -> None:
        try:
            calibration = calibration_from_yaml(text, where)
            if text != self._text or not calibration.bias_valid:  # that may be news of another tare
                self._compensator.offer(calibration)
        except InputError as error:
            error.where = error.where or where
            raise
        self._text, self.problem = text, ""

    def _file_signature(self) -> tuple[int, ...]:
        if not self._path:
            return ()
        try:
            status = Path(self._path).stat()
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns
