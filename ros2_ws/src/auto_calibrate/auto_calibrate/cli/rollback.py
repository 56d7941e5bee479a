"""Restore the calibration before the active one.

Its bias is marked invalid until it is measured again.
"""

import argparse

from auto_calibrate.cli import store_arguments

NAME = "rollback"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    store_arguments.add_store_arguments(parser, "the tool, if the store has several")
    parser.add_argument("--to", type=int, metavar="RUN", help="restore this accepted run instead")


def run(args: argparse.Namespace) -> int:
    """Roll back, and say what is active now."""
    from auto_calibrate.acceptance import roll_back

    store = store_arguments.open_store(args)
    tool = store_arguments.chosen_tool(store, args.tool)
    store_arguments.print_active(tool, roll_back(store, tool, args.to))
    return 0
