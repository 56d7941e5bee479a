"""The nodes for arms without MoveIt: estimate_payload and validate_payload."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import rclpy

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.manual import (
    EstimatorOptions,
    ValidatorOptions,
    estimate_by_hand,
    threshold_spellings,
    validate_by_hand,
)
from ft_payload_estimator.nodes.capture import Capture
from ft_payload_estimator.nodes.wiring import declare, run_node, spinning
from ft_payload_estimator.parameters import suggestion


def estimate_payload(args: Sequence[str] | None = None) -> int:
    """Run the node mass_com_estimator. The exit status is 0 only for an accepted result."""

    def main() -> int:
        node = _node("mass_com_estimator")
        options, fitting = declare(node, EstimatorOptions), declare(node, FitOptions)
        _warn_of_unknown(node, [*options.declarations(), *fitting.declarations()])
        capture = Capture(node, options)
        with spinning(node):
            resolved = replace(options, wrench_topic=capture.wrench.topic)
            return estimate_by_hand(capture.pose, resolved, fitting)

    return run_node(main, args, own_signals=True)


def validate_payload(args: Sequence[str] | None = None) -> int:
    """Run the node payload_validator. The exit status is 0 only if every pose passed."""

    def main() -> int:
        node = _node(_validator_name(sys.argv if args is None else args))
        spellings = threshold_spellings(node.get_parameters_by_prefix(""))
        options = declare(node, ValidatorOptions)
        for theirs, ours in spellings.items():
            print(f"note: the parameter {theirs} is taken as {ours}.", file=sys.stderr)
            options = replace(options, **{ours: node.get_parameter(theirs).value})
        _warn_of_unknown(node, [*options.declarations(), *spellings])
        capture = Capture(node, options)
        with spinning(node):
            return validate_by_hand(capture.pose, options)

    return run_node(main, args, own_signals=True)


def _node(name: str) -> Any:
    return rclpy.create_node(name, automatically_declare_parameters_from_overrides=True)


def _validator_name(args: Sequence[str]) -> str:
    """ROS ignores a file written for another node name, so take the name that the file uses."""
    for path in (value for flag, value in pairwise(args) if flag == "--params-file"):
        try:
            nodes = read_yaml(path)
        except InputError:  # ROS has accepted it, and is less strict
            continue
        names = [
            str(name).lstrip("/")
            for name, section in (nodes.items() if isinstance(nodes, dict) else ())
            if isinstance(section, dict)
            and "calibration_file" in section.get("ros__parameters", ())
        ]
        if len(names) == 1 and names[0].isidentifier():
            return names[0]
    return "payload_validator"


def _warn_of_unknown(node: Any, known: list[str]) -> None:
    for name in node.get_parameters_by_prefix(""):
        if name not in (*known, "use_sim_time", "start_type_description_service"):
            advice = suggestion(name, known)
            print(
                f"warning: the parameter {name} is unknown, and ignored. {advice}", file=sys.stderr
            )
