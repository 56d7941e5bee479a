"""The samples and the calibration that several commands read."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ft_payload_estimator.cli.flags import add_flags, from_flags
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import load_usable_calibration
from ft_payload_estimator.io.samples import ReadOptions, Recording, read_recording
from ft_payload_estimator.model import Calibration


def add_samples(parser: argparse.ArgumentParser) -> None:
    """Add the SAMPLES argument and the flags that say how to read it."""
    parser.add_argument("samples", metavar="SAMPLES", help="a text table, a workbook or a bag")
    add_flags(parser, ReadOptions, "reading the samples")


def sample_paths(args: argparse.Namespace) -> list[Path]:
    """The files that `recording` reads."""
    names = (args.samples, getattr(args, "orientation_file", ""), getattr(args, "urdf", ""))
    paths = [Path(name) for name in names if name]
    return [path.parent if path.name == "metadata.yaml" else path for path in paths]  # a whole bag


def recording(args: argparse.Namespace, *, motion: bool = False) -> Recording:
    """Read the samples, for ``motion`` with positions, and say what was assumed or left out."""
    result = read_recording(args.samples, from_flags(args, ReadOptions), motion=motion)
    if motion and result.position_fault:
        raise result.position_fault
    for note in result.notes + result.position_notes * motion:
        print(f"note: {note}", file=sys.stderr)
    return result


def calibration(path: str) -> Calibration:
    """Read an accepted calibration, and warn if its bias is out of date."""
    result = load_usable_calibration(path)
    if not result.bias_valid:
        print(f"warning: {path}: the bias is marked invalid, as after a tare.", file=sys.stderr)
    return result


@contextmanager
def about(path: str) -> Iterator[None]:
    """Name the file in an InputError from code that saw only its numbers."""
    try:
        yield
    except InputError as error:
        error.where = error.where or path
        raise
