"""Print the joint torques that hold an arm with the calibrated tool.

The tool replaces whatever mass the URDF has beyond the sensor frame.
"""

import argparse
import math
import sys
from collections.abc import Sequence

from ft_payload_estimator.cli.flags import add_flags, from_flags
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import load_calibration, read_text
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot import MAX_URDF_BYTES, ArmOptions, Joint

NAME = "gravity-torque"
_SLACK = 0.05  # rad or m beyond a limit: a rounded π, or an arm that rests on its stop


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("calibration", metavar="CAL.yaml")
    add("--urdf", required=True, metavar="FILE")
    add(
        "--joints",
        required=True,
        nargs="+",
        metavar="Q",
        help="positions in rad or m, from the base to the sensor, or each as NAME=POSITION",
    )
    add("--degrees", action="store_true", help="the angles of --joints are in degrees")
    add_flags(parser, ArmOptions, "the arm")


def run(args: argparse.Namespace) -> int:
    """Print one row for each joint."""
    from ft_payload_estimator.robot.holding import HoldingModel, torque_per_ampere  # slow to load

    options = from_flags(args, ArmOptions)
    calibration = load_calibration(args.calibration)
    urdf = read_text(args.urdf, MAX_URDF_BYTES)
    model = HoldingModel(
        calibration, urdf, options.sensor_frame, args.urdf, options.gravity_compensation
    )
    per_ampere = torque_per_ampere(options.gear_ratios, options.torque_constants, model.joints)
    typed = _positions(args.joints, model.joints, model.other_joints)
    torques = model.torques(
        {name: _in_si(model.urdf_joints[name], q, args.degrees) for name, q in typed.items()}
    )

    columns = {"torque_Nm": torques}
    if per_ampere is not None:
        columns["current_A"] = torques / per_ampere
    width = max(len(name) for name in ("joint", *model.joints))
    print(f"{'joint':<{width}}", *(f"{title:>13}" for title in columns))
    for name, *values in zip(model.joints, *columns.values(), strict=True):
        print(f"{name:<{width}}", *(f"{round(value, 6) + 0.0:13.6f}" for value in values))

    if model.replaced_links:
        print(f"note: the tool replaces {', '.join(model.replaced_links)}", file=sys.stderr)
    if not model.arm_has_mass and options.gravity_compensation == "whole_arm":
        print("warning: the URDF gives the arm no mass; this is the tool's share", file=sys.stderr)
    for name, torque, limit in zip(model.joints, torques, model.effort_limits, strict=True):
        if abs(torque) > limit:
            print(f"warning: {name} needs more than its effort limit, {limit:g}", file=sys.stderr)
    return 0


def _in_si(joint: Joint, typed: float, degrees: bool) -> float:
    """A position in rad or m. Raises InputError for one that the joint cannot have."""
    slides = joint.kind == "prismatic"
    position = math.radians(typed) if degrees and not slides else typed
    (lower, upper), unit = joint.limits, "m" if slides else "rad"
    if math.isinf(upper) and not slides and not degrees:
        lower, upper = -4 * math.pi, 4 * math.pi
    if position < lower - _SLACK or position > upper + _SLACK:
        advice = "Is it in radians? For degrees, add --degrees."
        raise InputError(
            f"{joint.name} = {position:g} {unit} is beyond the joint limits, "
            f"{lower:.4g} to {upper:.4g} {unit}",
            where="--joints",
            advice="Give metres." if slides else "Check it." if degrees else advice,
        )
    return position


def _positions(words: list[str], joints: Sequence[str], others: Sequence[str]) -> dict[str, float]:
    items = " ".join(words).replace(",", " ").strip("[]").split()
    if any("=" in item for item in items):
        pairs = [item.rpartition("=")[::2] for item in items]
    elif len(items) == len(joints):
        pairs = list(zip(joints, items, strict=True))
    else:
        raise InputError(
            f"needs {len(joints)} positions, not {len(items)}",
            where="--joints",
            advice=f"The joints are {', '.join(joints)}.",
        )
    positions: dict[str, float] = {}
    for name, text in pairs:
        if name not in (known := [*joints, *others]):
            problem = f"the arm has no joint {name!r}" if name else f"{text!r} lacks a joint's name"
            raise InputError(problem, where="--joints", advice=suggestion(name, known))
        if name in positions:
            raise InputError(f"{name} is given twice", where="--joints")
        try:
            positions[name] = float(text)
        except ValueError:
            raise InputError(f"{text!r} is no number", where="--joints") from None
    return positions
