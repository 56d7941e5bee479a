"""Clear the latch, so that the arm may move again.

Look at the cell first: the arm is where it stopped, and may still touch something.
"""

import argparse

from auto_calibrate.cli.store_arguments import add_store_arguments

NAME = "acknowledge"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from auto_calibrate.store import Store

    latch = Store.existing(args.store).acknowledge()
    print(f"Cleared the latch of {latch}." if latch else "The cell was not latched.")
    return 0
