"""The ft-payload command."""

from ft_payload_estimator.cli.runner import reporting_failures, run_commands

__all__ = ["reporting_failures", "run_commands"]
