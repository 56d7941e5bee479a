"""Accept a changed tool: activate the result that was held back for differing from the last."""

import argparse

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool, print_active

NAME = "accept"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser, "the tool, if the store has several")


def run(args: argparse.Namespace) -> int:
    from auto_calibrate.acceptance import accept_change
    from auto_calibrate.store import Store

    store = Store.existing(args.store)
    tool = chosen_tool(store, args.tool)
    print_active(tool, accept_change(store, tool))
    return 0
