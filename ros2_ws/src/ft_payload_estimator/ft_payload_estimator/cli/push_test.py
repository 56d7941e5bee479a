"""Confirm a calibration's sign, axes and torque origin with recorded pushes.

Record the still arm: rest, push the tool down, let go, push it along the base's +x, let go. Exits 1
if a push does not read as it was made.
"""

import argparse

from ft_payload_estimator.cli import inputs
from ft_payload_estimator.diagnosis import PUSHES, find_pushes, judge_pushes, with_push_test
from ft_payload_estimator.errors import ExitCode
from ft_payload_estimator.io import check_outputs, save_calibration

NAME = "push-test"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command line."""
    parser.add_argument("calibration", metavar="CAL.yaml")
    parser.add_argument(
        "-o",
        "--output",
        metavar="CAL.yaml",
        help="where to write the calibration with the passed test on record; may be the same file",
    )
    add_push_arguments(parser)
    inputs.add_samples(parser)


def add_push_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how the tool was pushed."""
    parser.add_argument(
        "--pushes",
        type=lambda text: text.lower().replace(",", " ").split(),
        default=PUSHES,
        metavar="DIRECTIONS",
        help="the pushes in order: down, up, the base's +x to -z, or sensor+x to sensor-z. "
        f"Default: {','.join(PUSHES)}.",
    )
    parser.add_argument(
        "--push-point-m",
        type=float,
        nargs=3,
        metavar="N",
        help="where the tool was pushed, in the sensor frame. It confirms the torque origin.",
    )


def run(args: argparse.Namespace) -> int:
    """Print how each push reads, and the verdict."""
    from ft_payload_estimator.report import print_findings

    check_outputs({"-o": args.output}, inputs.sample_paths(args))
    calibration = inputs.calibration(args.calibration)
    samples = inputs.recording(args).raw(calibration.conventions)
    with inputs.about(args.samples):
        pushes = find_pushes(samples, finished=True)
        test = judge_pushes(calibration, pushes, args.pushes, args.push_point_m)
    print("\n".join(test.lines))
    print_findings(test.findings)
    if not test.passed:
        print("Failed. Do not use this calibration in force control.")
        return ExitCode.REJECTED
    if args.output:
        save_calibration(with_push_test(calibration, test), args.output)
    print(f"Passed. Wrote {args.output}." if args.output else "Passed. -o would record that.")
    return ExitCode.ACCEPTED
