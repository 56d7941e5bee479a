"""Design a pose set and write it to a file that can be edited.

A run that is given no pose set designs its own, over what its arm can reach.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from auto_calibrate.planner import TourOptions, assess, design_pose_set
from auto_calibrate.poses import pose_set_to_yaml
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.io import check_outputs, write_atomic

NAME = "plan"
_FLAGS = {
    "poses": "--poses",
    "validation_poses": "--validation-poses",
    "max_tilt_deg": "--max-tilt-deg",
    "roll_limits_deg": "--roll-limits-deg",
    "pitch_limits_deg": "--pitch-limits-deg",
    "reference": "--reference",
    "pose_seed": "--seed",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, flag in _FLAGS.items():
        declared = TourOptions.declarations()[name]
        extra: dict[str, Any] = {"type": type(declared.default), "metavar": "N"}
        if declared.length:
            extra = {"type": float, "nargs": 2, "metavar": ("MIN", "MAX")}
        elif declared.choices:
            extra = {"choices": declared.choices}
        text = f"{declared.doc} (default: %(default)s)"
        parser.add_argument(flag, dest=name, default=declared.default, help=text, **extra)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="SET.yaml", help="default: standard output"
    )


def run(args: argparse.Namespace) -> int:
    """Write the set, and say how good it is."""
    try:
        options = TourOptions(**{name: getattr(args, name) for name in _FLAGS})
    except InputError as error:
        error.where = _FLAGS[error.where]
        raise
    if args.output:
        check_outputs({"-o": args.output}, [])
    pose_set = design_pose_set(options, f"{options.poses} poses within {options.max_tilt_deg:g}°")
    figures, problem = assess(pose_set, options)
    if problem:
        raise InputError(problem, advice="Widen the limits of tilt, roll and pitch.")
    defaults = TourOptions().as_mapping()
    command = ["auto-calibrate plan"]
    for name, value in options.as_mapping().items():
        if value != defaults[name] or name in ("poses", "max_tilt_deg"):
            command += [_FLAGS[name], *map(str, value if isinstance(value, list) else [value])]
    text = (
        f"# Made by: {' '.join(command)}\n"
        "# Angles are in degrees. After editing, run `auto-calibrate check` on this file.\n"
    ) + pose_set_to_yaml(pose_set)
    if args.output:
        write_atomic(args.output, text)
        print(f"Wrote {args.output}")
    else:
        print(text, end="")
    print(figures, file=sys.stdout if args.output else sys.stderr)
    return ExitCode.ACCEPTED
