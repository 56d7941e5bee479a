"""The nodes for arms without MoveIt: estimate_payload and validate_payload."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from threading import Event, Thread
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.manual import (
    Capture,
    CaptureOptions,
    EstimatorOptions,
    ValidatorOptions,
    estimate_by_hand,
    threshold_spellings,
    validate_by_hand,
)
from ft_payload_estimator.nodes.orientation import TfOrientation, TopicOrientation
from ft_payload_estimator.nodes.parameters import declare
from ft_payload_estimator.nodes.spin import run_node
from ft_payload_estimator.nodes.wrench import WrenchInput
from ft_payload_estimator.parameters import suggestion


def estimate_payload(args: Sequence[str] | None = None) -> int:
    """Run the node mass_com_estimator. The exit status is 0 only for an accepted result."""

    def main() -> int:
        node = _node("mass_com_estimator")
        options, fitting = declare(node, EstimatorOptions), declare(node, FitOptions)
        _warn_of_unknown(node, [*options.declarations(), *fitting.declarations()])
        with _capture(node, options) as capture:
            return estimate_by_hand(capture, options, fitting)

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
        with _capture(node, options) as capture:
            return validate_by_hand(capture, options)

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


@contextmanager
def _capture(node: Any, options: CaptureOptions) -> Iterator[Capture]:
    """The node's inputs, spun by a thread of their own while this one waits for the keyboard."""
    orientation = (
        TfOrientation(node, options.sensor_frame, options.base_frame)
        if options.sensor_frame
        else TopicOrientation(node, options.orientation_topic)
    )
    capture = Capture(WrenchInput(node, options.wrench_topic), orientation, options)
    executor, done = SingleThreadedExecutor(), Event()
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=0.1)

    thread = Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield capture
    finally:
        done.set()
        thread.join()
        executor.shutdown()
        node.destroy_node()
