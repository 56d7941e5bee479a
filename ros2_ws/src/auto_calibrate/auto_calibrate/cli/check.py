"""Find the mistakes in a pose set, and say what accuracy it gives. No arm is needed."""

import argparse
import sys
from pathlib import Path

from auto_calibrate.planner import TourOptions, assess, widest_tilt_deg
from auto_calibrate.poses import SCHEMA, load_pose_set, shipped_text
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.io import check_outputs

NAME = "check"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "pose_set",
        nargs="?",
        metavar="SET",
        help="a YAML file, or quick, standard, precise or confined",
    )
    what.add_argument(
        "--schema", action="store_true", help="print the JSON Schema of pose sets, for editors"
    )
    parser.add_argument(
        "--max-tilt-deg",
        type=float,
        metavar="T",
        help="the tilt limit that the set must keep to and is compared within (default: its own)",
    )
    parser.add_argument(
        "--mass-kg",
        type=float,
        default=TourOptions().expected_mass_kg,
        metavar="M",
        help="the tool's rough mass, for the expected accuracy (default: %(default)s)",
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the set to a .png, .svg or .pdf file"
    )


def run(args: argparse.Namespace) -> int:
    """Print the set's figures. A set that no fit could accept is bad input."""
    if args.schema:
        sys.stdout.write(shipped_text(SCHEMA))
        return ExitCode.ACCEPTED
    pose_set = load_pose_set(args.pose_set)
    limit = max(5.0, widest_tilt_deg(pose_set)) if args.max_tilt_deg is None else args.max_tilt_deg
    try:
        options = TourOptions(max_tilt_deg=limit, expected_mass_kg=args.mass_kg)
    except InputError as error:
        error.where = "--max-tilt-deg" if error.where == "max_tilt_deg" else "--mass-kg"
        raise
    figures, problem = assess(pose_set, options)
    print(figures)
    if args.plot:
        from auto_calibrate.planner.drawing import draw

        check_outputs({"--plot": args.plot}, [args.pose_set])
        draw(pose_set, limit, args.plot)
        print(f"Wrote {args.plot}")
    if problem:
        advice = "Add poses that tilt further, in other directions."
        raise InputError(problem, where=args.pose_set, advice=advice)
    return ExitCode.ACCEPTED
