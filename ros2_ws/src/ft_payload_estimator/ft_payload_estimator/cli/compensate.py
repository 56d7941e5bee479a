"""Remove the tool's weight and the bias from samples.

Writes the external wrench in the sensor frame, in N and N·m: one row for each row of input, with
its time and pose if it has them. A row for which no orientation was logged holds nan.
"""

import argparse
import sys

import numpy as np

from ft_payload_estimator.cli import inputs
from ft_payload_estimator.errors import ExitCode
from ft_payload_estimator.io import check_outputs
from ft_payload_estimator.io.samples import WRENCH, write_table

NAME = "compensate"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command line."""
    parser.add_argument("calibration", metavar="CAL.yaml")
    parser.add_argument(
        "-o", "--output", metavar="OUT.csv", required=True, help="the file to write"
    )
    inputs.add_samples(parser)


def run(args: argparse.Namespace) -> int:
    """Compensate every row and write the result."""
    check_outputs({"-o": args.output}, [args.calibration, *inputs.sample_paths(args)])
    calibration = inputs.calibration(args.calibration)
    recording = inputs.recording(args)
    samples = recording.raw(calibration.conventions)
    external = np.full((len(recording.kept), 6), np.nan)
    with inputs.about(args.samples):
        external[recording.kept] = calibration.compensate(samples.wrench, samples.orientation)
    pose = recording.pose if recording.name is None else recording.name
    labels = {"t": recording.wrench.t, "pose": pose}
    given = {name: c for name, c in labels.items() if c is not None}
    write_table({**given, **dict(zip(WRENCH, external.T, strict=True))}, args.output)
    print(f"Wrote {len(external)} rows to {args.output}.", file=sys.stderr)
    return ExitCode.ACCEPTED
