"""Command-line flags made from declared parameters."""

import argparse
import re
from typing import Any, TypeVar

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Declaration, Parameters

P = TypeVar("P", bound=Parameters)


def add_flags(parser: argparse.ArgumentParser, group: type[Parameters], title: str) -> None:
    """Add ``--some-name`` for each parameter. One that is not given stays out of the result."""
    # Before Python 3.13, argparse takes -1e-3 and -0.1,0,0 for unknown options.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    section = parser.add_argument_group(title)
    for name, declaration in group.declarations().items():
        text, default = declaration.doc, declaration.default
        if default and not isinstance(default, bool):
            shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
            text += f" Default: {shown}."
        section.add_argument(
            flag(name),
            default=argparse.SUPPRESS,
            help=text.replace("%", "%%"),
            **_form(declaration),
        )


def flag(name: str) -> str:
    """The flag of a parameter."""
    return "--" + name.replace("_", "-")


def from_flags(args: argparse.Namespace, group: type[P], base: P | None = None) -> P:
    """``base``, or the defaults, with the flags that were given.

    Raises:
        InputError: A value is out of range. It names the flag.
    """
    given = {name: getattr(args, name) for name in group.declarations() if name in args}
    try:
        return group(**(base.as_mapping() if base else {}) | given)
    except InputError as error:
        error.where = flag(error.where) if error.where else ""
        raise


def _form(declaration: Declaration) -> dict[str, Any]:
    default = declaration.default
    if isinstance(default, bool):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(default, tuple):
        return {"type": float, "nargs": declaration.length or "+", "metavar": "N"}
    if declaration.choices:
        return {"metavar": "|".join(filter(None, declaration.choices))}
    return {"type": type(default), "metavar": "TEXT" if isinstance(default, str) else "N"}
