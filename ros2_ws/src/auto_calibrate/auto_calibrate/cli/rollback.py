"""Restore the calibration before the active one.

Its bias is marked invalid until it is measured again.
"""

import argparse

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool, open_store

NAME = "rollback"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_store_arguments(parser, "the tool, if the store has several")
    parser.add_argument("--to", type=int, metavar="RUN", help="restore this accepted run instead")


def run(args: argparse.Namespace) -> int:
    """Roll back, and say what is active now."""
    from auto_calibrate.acceptance import roll_back
    from auto_calibrate.store import Lineage

    store = open_store(args)
    tool = chosen_tool(store, args.tool)
    restored = roll_back(store, tool, args.to)
    print(f"Run {Lineage.of(restored).run} of {tool} is active: {restored.total_mass_kg:.4f} kg.")
    print("Its bias is invalid until a bias, check or full run has measured it.")
    return 0
