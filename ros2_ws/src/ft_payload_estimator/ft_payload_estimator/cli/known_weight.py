"""The flags of ``fit`` for a second recording, made with a weight of known mass on the tool."""

import argparse

from ft_payload_estimator.cli import inputs
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.fitting import fit_with_weight
from ft_payload_estimator.model import Calibration, Samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    section = parser.add_argument_group("removing the gain error with a weight of known mass")
    section.add_argument(
        "--weight-samples",
        metavar="SAMPLES",
        help="The same poses with the weight fixed to the tool. They are read as the first are.",
    )
    section.add_argument(
        "--weight-kg", type=float, metavar="N", help="The weight's mass, with what fastens it."
    )
    section.add_argument(
        "--weight-orientation-file", metavar="FILE", help="As --orientation-file, for those poses."
    )


def second_recording(args: argparse.Namespace) -> argparse.Namespace | None:
    """``args`` as they would read the recording with the weight, if there is one.

    Raises:
        InputError: One of the flags lacks another.
    """
    orientations = args.weight_orientation_file or ""
    if not (args.weight_samples or orientations) and args.weight_kg is None:
        return None
    if not args.weight_samples or args.weight_kg is None:
        raise InputError("a known weight needs both --weight-samples and --weight-kg")
    if bool(orientations) != bool(getattr(args, "orientation_file", "")):
        problem = "--orientation-file and --weight-orientation-file go together"
        raise InputError(problem, advice="Give each recording its orientations in the same way.")
    own = {"samples": args.weight_samples, "orientation_file": orientations}
    return argparse.Namespace(**vars(args) | own)


def fit(samples: Samples, second: argparse.Namespace, options: FitOptions) -> Calibration:
    """`fit_with_weight`, for the recording that `second_recording` gave."""
    loaded = inputs.recording(second).raw(options)
    return fit_with_weight(samples, loaded, second.weight_kg, options)


def print_gain(calibration: Calibration) -> None:
    """Say what the weight showed, if it showed anything, and how to use that again."""
    if "known_weight_kg" in calibration.provenance:
        gain = calibration.conventions.wrench_gain
        tolerance = calibration.provenance["wrench_gain_tolerance"]
        print(
            f"The sensor reads {gain:.4f} N for 1 N, to ±{tolerance:.2%}. That is divided out. For "
            f"other tools, give --wrench-gain {gain:.5f} --wrench-gain-tolerance {tolerance:.5f}"
        )
