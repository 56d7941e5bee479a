"""Restore the calibration before the active one.

If the active file is damaged, the last good run is restored.
The bias is marked invalid until it is measured again.
"""

import argparse

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool, print_active

NAME = "rollback"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser, "the tool, if the store has several")
    parser.add_argument("--to", type=int, metavar="RUN", help="restore this accepted run instead")


def run(args: argparse.Namespace) -> int:
    from auto_calibrate.acceptance import roll_back
    from auto_calibrate.store import Store

    store = Store.existing(args.store)
    tool = chosen_tool(store, args.tool)
    print_active(tool, roll_back(store, tool, args.to))
    return 0
