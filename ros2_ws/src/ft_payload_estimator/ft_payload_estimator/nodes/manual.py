"""The nodes for arms without MoveIt: estimate_payload, validate_payload and push_test."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import rclpy

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.io import load_calibration, read_yaml
from ft_payload_estimator.manual import (
    EstimatorOptions,
    PushTestOptions,
    ValidatorOptions,
    estimate_by_hand,
    push_test_by_hand,
    threshold_spellings,
    validate_by_hand,
)
from ft_payload_estimator.nodes.capture import Capture
from ft_payload_estimator.nodes.orientation import TfOrientation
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
            return estimate_by_hand(partial(capture.pose, options), resolved, fitting)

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
            return validate_by_hand(partial(capture.pose, options), options)

    return run_node(main, args, own_signals=True)


def push_test(args: Sequence[str] | None = None) -> int:
    """Run the node push_test. The exit status is 0 only if every push read as it was made."""

    def main() -> int:
        node = _node("push_test")
        options = declare(node, PushTestOptions)
        _warn_of_unknown(node, list(options.declarations()))
        calibration = load_calibration(path) if (path := options.calibration_path) else None
        options = options.as_recorded(calibration) if calibration else options
        capture = Capture(node, options)
        if calibration and isinstance(capture.orientation, TfOrientation):
            capture.orientation.add_sensor_frame(calibration)
        with spinning(node):
            return push_test_by_hand(capture.stream(), options)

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
