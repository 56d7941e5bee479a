"""Entry point of ft-payload."""

from collections.abc import Sequence
from types import ModuleType

from ft_payload_estimator.cli import compensate, export, fit, gravity_torque, push_test, validate
from ft_payload_estimator.cli.runner import run_commands

COMMANDS: list[ModuleType] = [fit, validate, push_test, compensate, export, gravity_torque]


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    description = "Estimate a tool's mass and a force/torque sensor's bias, and use the result."
    return run_commands("ft-payload", description, COMMANDS, argv)
