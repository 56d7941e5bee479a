"""Check a calibration against samples, pose by pose.

Exits 1 if the wrench that remains at any pose is beyond a limit.
"""

import argparse
import math

from ft_payload_estimator.cli import inputs
from ft_payload_estimator.errors import ExitCode
from ft_payload_estimator.estimation import validate

NAME = "validate"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command line."""
    parser.add_argument("calibration", metavar="CAL.yaml")
    for name, unit in (("force", "N"), ("torque", "Nm")):
        parser.add_argument(
            f"--{name}-limit-{unit}",
            type=positive_number,
            metavar="N",
            help=f"the largest residual {name} that passes; by default from the calibration",
        )
    inputs.add_samples(parser)


def run(args: argparse.Namespace) -> int:
    """Print the residuals and the verdict."""
    from ft_payload_estimator.report import print_validation

    calibration = inputs.calibration(args.calibration)
    samples = inputs.recording(args).raw(calibration.conventions)
    with inputs.about(args.samples):
        result = validate(calibration, samples, args.force_limit_N, args.torque_limit_Nm)
    print_validation(result)
    return ExitCode.ACCEPTED if result.accepted else ExitCode.REJECTED


def positive_number(text: str) -> float:
    """A limit. argparse names this function in its message."""
    if not 0 < (value := float(text)) < math.inf:
        raise ValueError(text)
    return value
