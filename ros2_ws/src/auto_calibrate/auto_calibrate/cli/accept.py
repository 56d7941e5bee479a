"""Accept a changed tool: activate the result that was held back for differing from the last."""

import argparse

from auto_calibrate.cli.store_arguments import add_store_arguments, chosen_tool, open_store

NAME = "accept"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_store_arguments(parser, "the tool, if the store has several")


def run(args: argparse.Namespace) -> int:
    """Accept the change, and say what is active now."""
    from auto_calibrate.acceptance import accept_change
    from auto_calibrate.store import Lineage

    store = open_store(args)
    tool = chosen_tool(store, args.tool)
    accepted = accept_change(store, tool)
    print(f"Run {Lineage.of(accepted).run} of {tool} is active: {accepted.total_mass_kg:.4f} kg.")
    if not accepted.bias_valid:
        print("Its bias is invalid until a bias, check or full run has measured it.")
    return 0
