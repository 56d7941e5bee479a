"""List the stored runs, and plot mass and bias over time."""

import argparse
from pathlib import Path

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool
from ft_payload_estimator.errors import InputError

NAME = "history"
PICTURES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser, "only this tool")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help=f"draw the plots ({', '.join(PICTURES)})"
    )


def run(args: argparse.Namespace) -> int:
    from auto_calibrate.store import Store, plot_history, print_history
    from ft_payload_estimator.io import check_outputs

    if args.plot and args.plot.suffix.lower() not in PICTURES:
        advice = f"End its name with one of {', '.join(PICTURES)}."
        raise InputError("is no picture", where=str(args.plot), advice=advice)
    check_outputs({"--plot": args.plot}, [])
    store = Store.existing(args.store)
    tools = store.tools() if args.tool is None else [chosen_tool(store, args.tool)]
    print_history(store, tools)
    if args.plot:
        plot_history({tool: store.history(tool).records() for tool in tools}, args.plot)
    return 0
