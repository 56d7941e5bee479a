"""A full disk, as the operating system shows it to this process."""

import resource


class Disk:
    """While it is full, a file can be created or truncated, but no byte can be written to it."""

    def __init__(self) -> None:
        self._limits: tuple[int, int] | None = None

    def fill(self) -> None:
        """Make every write to a file fail. Terminals and pipes still work."""
        if self._limits is None:
            self._limits = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, self._limits[1]))

    def free(self) -> None:
        """Let writes succeed again."""
        if self._limits is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, self._limits)
            self._limits = None
