"""The commands that advice prints. Each is complete, so that it works when it is pasted."""

import shlex
from pathlib import Path


def command(store: Path, *words: object) -> str:
    """``auto-calibrate`` with ``words`` on ``store``, quoted for a shell and set in backticks."""
    return f"`{shlex.join(['auto-calibrate', *map(str, words), '--store', str(store)])}`"
