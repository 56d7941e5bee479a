"""Remove the tool's weight and the bias from samples.

Writes the external wrench in the sensor frame, in N and N·m: one row for each row of input, with
its time and pose if it has them. A row for which no orientation was logged holds nan.

With a calibration from --model dynamic, a continuous log with positions also loses its inertial
load and the wrench's delay. --motion does that for any calibration.
"""

import argparse
import sys

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.cli import inputs
from ft_payload_estimator.compensator import compensate_in_motion
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.io import check_outputs
from ft_payload_estimator.io.samples import WRENCH, write_table
from ft_payload_estimator.model import Calibration, Samples

NAME = "compensate"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command line."""
    parser.add_argument("calibration", metavar="CAL.yaml")
    parser.add_argument(
        "-o", "--output", metavar="OUT.csv", required=True, help="the file to write"
    )
    parser.add_argument(
        "--motion",
        action=argparse.BooleanOptionalAction,
        help="remove the inertial load too. It needs the time and x, y, z, or joints with --urdf.",
    )
    inputs.add_samples(parser)


def run(args: argparse.Namespace) -> int:
    """Compensate every row and write the result."""
    check_outputs({"-o": args.output}, [args.calibration, *inputs.sample_paths(args)])
    calibration = inputs.calibration(args.calibration)
    motion = calibration.is_dynamic if args.motion is None else args.motion
    recording = inputs.recording(args, motion=motion)
    samples = recording.raw(calibration.conventions)
    if motion and args.motion is None and not _is_log_in_motion(samples):
        motion = False
        print(
            f"note: {args.samples} is no continuous log with a time and positions, so its rows "
            "are taken to be at rest.",
            file=sys.stderr,
        )
    external = np.full((len(recording.kept), 6), np.nan)
    with inputs.about(args.samples):
        external[recording.kept] = (
            _in_motion(calibration, samples)
            if motion
            else calibration.compensate(samples.wrench, samples.orientation)
        )
    pose = recording.pose if recording.name is None else recording.name
    labels = {"t": recording.wrench.t, "pose": pose}
    given = {name: c for name, c in labels.items() if c is not None}
    write_table({**given, **dict(zip(WRENCH, external.T, strict=True))}, args.output)
    print(f"Wrote {len(external)} rows to {args.output}.", file=sys.stderr)
    return ExitCode.ACCEPTED


def _is_log_in_motion(samples: Samples) -> bool:
    has_position = samples.position is not None or samples.track is not None
    return has_position and samples.t is not None and samples.pose is None


def _in_motion(calibration: Calibration, samples: Samples) -> Floats:
    try:
        external = compensate_in_motion(calibration, samples)
    except InputError as error:
        error.advice += " --no-motion takes every row to be at rest."
        raise
    if unknown := int(np.isnan(external[:, 0]).sum()):
        print(f"note: {unknown} rows hold nan, as their motion was not logged.", file=sys.stderr)
    return external
