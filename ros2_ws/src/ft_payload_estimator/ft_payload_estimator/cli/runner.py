"""Subcommands, and failures that end in a message instead of a traceback."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

from ft_payload_estimator.errors import ExitCode, PayloadError
from ft_payload_estimator.version import __version__

INTERRUPTED = 130


def run_commands(
    prog: str, description: str, modules: Sequence[ModuleType], argv: Sequence[str] | None = None
) -> int:
    """Run the command that ``argv`` names and return its exit status.

    Each module has a docstring, ``NAME``, ``add_arguments(parser)`` and ``run(args) -> int``.
    """
    parser = argparse.ArgumentParser(prog=prog, description=description, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"{prog} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in modules:
        doc = module.__doc__ or ""
        command = commands.add_parser(
            module.NAME, help=doc.partition("\n")[0], description=doc, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(_run=module.run)

    def command_line() -> int:
        args = parser.parse_args(argv)
        return int(args._run(args))

    return reporting_failures(command_line)


def reporting_failures(action: Callable[[], int | None]) -> int:
    """Call ``action``. Print a failure that a user can act on, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII locale has no ° or ±
    try:
        status = int(action() or 0)
        sys.stdout.flush()
    except PayloadError as error:
        print(f"error: {error}", file=sys.stderr)
        return int(error.exit_code)
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return int(ExitCode.REJECTED)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"error: {where}{error.strerror or error}", file=sys.stderr)
        return int(ExitCode.BAD_INPUT)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
