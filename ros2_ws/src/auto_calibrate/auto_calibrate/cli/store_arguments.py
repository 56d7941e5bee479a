"""The arguments that the commands on a store share."""

import argparse
from typing import TYPE_CHECKING

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import suggestion

if TYPE_CHECKING:
    from auto_calibrate.store import Store
    from ft_payload_estimator import Calibration


def add_store_arguments(parser: argparse.ArgumentParser, tool_help: str = "") -> None:
    parser.add_argument(
        "--store", metavar="DIR", help="the store (default: auto_calibrate in the ROS home)"
    )
    if tool_help:
        parser.add_argument("--tool", metavar="NAME", help=tool_help)


def chosen_tool(store: "Store", name: str | None) -> str:
    """``name``, or the only tool with a history. Raises InputError rather than guess."""
    tools, where = store.tools(), str(store.path)
    if not tools:
        raise InputError("holds no runs yet", where=where)
    if name is None and len(tools) > 1:
        advice = f"Add --tool with one of: {', '.join(tools)}."
        raise InputError("holds several tools", where=where, advice=advice)
    if name is not None and name not in tools:
        raise InputError(f"has no tool {name!r}", where=where, advice=suggestion(name, tools))
    return name or tools[0]


def print_active(tool: str, active: "Calibration") -> None:
    from auto_calibrate.store import Lineage, describe_mass

    print(f"Run {Lineage.of(active).run} of {tool} is active: {describe_mass(active)} kg.")
    for finding in active.findings:
        if finding.blocking:
            print(f"It must not be used: {finding.message} {finding.advice}".strip())
    if not active.bias_valid:
        print("Its bias is invalid until a bias, check or full run has measured it.")
