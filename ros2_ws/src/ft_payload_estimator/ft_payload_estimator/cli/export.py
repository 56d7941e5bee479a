"""Write a calibration in the form that another program takes, to standard output."""

import argparse
import sys

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.files.calibration import load_calibration
from ft_payload_estimator.files.exports import FORMATS, ExportOptions, export

NAME = "export"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("calibration", metavar="CAL.yaml")
    add("--to", required=True, choices=FORMATS, metavar="FORMAT", help=", ".join(FORMATS))
    for name, declaration in ExportOptions.declarations().items():
        flag, default, doc = _flag(name), declaration.default, declaration.doc
        if isinstance(default, bool):
            add(flag, action="store_true", help=doc)
        elif isinstance(default, str):
            add(flag, default=default, metavar="FILE" if "params" in name else "NAME", help=doc)
        else:
            add(flag, default=default, type=float, nargs=declaration.length, metavar="X", help=doc)


def run(args: argparse.Namespace) -> int:
    """Print the export. Its notes also go to standard error when the export is redirected."""
    try:
        options = ExportOptions(**{key: getattr(args, key) for key in ExportOptions.declarations()})
    except InputError as error:
        error.where = _flag(error.where)
        raise
    result = export(load_calibration(args.calibration), args.to, options)
    sys.stdout.write(result.text)
    if not sys.stdout.isatty():
        for note in result.notes:
            print(f"note: {note}", file=sys.stderr)
    return 0


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
