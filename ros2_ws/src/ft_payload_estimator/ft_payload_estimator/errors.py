"""Failures that a user can act on, and the exit codes of every command."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class ExitCode(IntEnum):
    """What a command's exit status means."""

    ACCEPTED = 0
    REJECTED = 1
    BAD_INPUT = 2
    STOPPED = 3


class PayloadError(Exception):
    """A failure that says what is wrong, where (file, line, key, topic or frame) and what to do."""

    exit_code = ExitCode.REJECTED

    def __init__(self, problem: str, *, where: str = "", advice: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.where = where
        self.advice = advice

    def __str__(self) -> str:
        text = f"{self.where}: {self.problem}" if self.where else self.problem
        return f"{text.rstrip('.')}. {self.advice}" if self.advice else text


class InputError(PayloadError, ValueError):
    """Bad input or configuration. Nothing has moved and nothing was overwritten."""

    exit_code = ExitCode.BAD_INPUT


@contextmanager
def within(where: str, separator: str = ": ") -> Iterator[None]:
    """Put ``where`` in front of the place that an InputError names."""
    try:
        yield
    except InputError as error:
        error.where = separator.join(part for part in (where, error.where) if part)
        raise
