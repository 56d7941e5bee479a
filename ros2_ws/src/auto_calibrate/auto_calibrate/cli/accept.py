"""Accept a changed tool: activate the result that was held back for differing from the last."""

import argparse

from auto_calibrate.cli import store_arguments

NAME = "accept"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    store_arguments.add_store_arguments(parser, "the tool, if the store has several")


def run(args: argparse.Namespace) -> int:
    """Accept the change, and say what is active now."""
    from auto_calibrate.acceptance import accept_change

    store = store_arguments.open_store(args)
    tool = store_arguments.chosen_tool(store, args.tool)
    store_arguments.print_active(tool, accept_change(store, tool))
    return 0
