"""Write a calibration in the form that another program takes, to standard output."""

import argparse
import sys

from ft_payload_estimator.cli.flags import add_flags, from_flags
from ft_payload_estimator.export import FORMATS, ExportOptions, export
from ft_payload_estimator.io import load_calibration

NAME = "export"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("calibration", metavar="CAL.yaml")
    add("--to", required=True, choices=FORMATS, metavar="FORMAT", help=", ".join(FORMATS))
    add_flags(parser, ExportOptions, "what a format may need besides the calibration")


def run(args: argparse.Namespace) -> int:
    """Print the export. Its notes also go to standard error when the export is redirected."""
    options = from_flags(args, ExportOptions)
    result = export(load_calibration(args.calibration), args.to, options)
    sys.stdout.write(result.text)
    if not sys.stdout.isatty():
        for note in result.notes:
            print(f"note: {note}", file=sys.stderr)
    return 0
