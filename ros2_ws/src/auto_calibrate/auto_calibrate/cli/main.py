"""Entry point of auto-calibrate."""

from collections.abc import Sequence
from types import ModuleType

from auto_calibrate.cli import accept, acknowledge, check, history, plan, rollback, sim
from ft_payload_estimator.cli import run_commands

COMMANDS: list[ModuleType] = [plan, check, sim, history, rollback, accept, acknowledge]


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    description = "Plan, rehearse and keep track of automatic payload calibrations."
    return run_commands("auto-calibrate", description, COMMANDS, argv)
