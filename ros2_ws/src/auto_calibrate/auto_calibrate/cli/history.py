"""List the stored runs, and plot mass and bias over time."""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool
from ft_payload_estimator.errors import InputError

if TYPE_CHECKING:
    from auto_calibrate.store import Store

NAME = "history"
PICTURES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser, "only this tool")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help=f"draw the plots ({', '.join(PICTURES)})"
    )


def run(args: argparse.Namespace) -> int:
    from auto_calibrate.store import Store, plot_history
    from ft_payload_estimator.io import check_outputs
    from ft_payload_estimator.report import printable

    if args.plot and args.plot.suffix.lower() not in PICTURES:
        advice = f"End its name with one of {', '.join(PICTURES)}."
        raise InputError("is no picture", where=str(args.plot), advice=advice)
    check_outputs({"--plot": args.plot}, [])
    store = Store.existing(args.store)
    tools = store.tools() if args.tool is None else [chosen_tool(store, args.tool)]
    print(*map(printable, _lines(store, tools)), sep="\n")
    if args.plot:
        plot_history({tool: store.history(tool).records() for tool in tools}, args.plot)
    return 0


def _lines(store: "Store", tools: list[str]) -> Iterator[str]:
    """Each tool's runs, and whatever needs an operator."""
    from auto_calibrate.acceptance import change_advice
    from auto_calibrate.store import StoreDamaged, tool_lines

    for history in map(store.history, tools):
        if history.tool != tools[0]:
            yield ""
        yield from tool_lines(history)
        with suppress(StoreDamaged):  # which those lines have named
            if change := history.change():
                yield f"Run {change.run} found a change that waits for you. {change.message}"
                yield change_advice(history, change)
    if not tools:
        yield "There are no runs yet."
    try:
        store.mounted()
    except StoreDamaged as error:
        yield str(error)
    if latch := store.latch():
        yield f"LATCHED by {latch}. Look at the cell, then run {store.command('acknowledge')}."
