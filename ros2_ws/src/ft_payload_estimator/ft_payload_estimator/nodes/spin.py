"""A node's life from start to exit status."""

from collections.abc import Callable, Sequence

import rclpy

from ft_payload_estimator.cli import reporting_failures
from ft_payload_estimator.errors import InputError


def run_node(
    main: Callable[[], int | None], args: Sequence[str] | None = None, *, own_signals: bool = False
) -> int:
    """Call ``main`` with rclpy running, and return the exit status.

    A node that moves an arm passes ``own_signals``: rclpy's handlers would shut the context down
    before the stop is sent. For any other node, Ctrl-C is the normal end.
    """
    signals = rclpy.SignalHandlerOptions.NO if own_signals else rclpy.SignalHandlerOptions.ALL

    def until_shutdown() -> int | None:
        try:
            rclpy.init(args=None if args is None else list(args), signal_handler_options=signals)
        except RuntimeError as error:
            problem = str(error).partition(", at ")[0]
            advice = "Check each flag and parameter file."
            raise InputError(problem, where="--ros-args", advice=advice) from None
        try:
            return main()
        except (KeyboardInterrupt, Exception) as error:
            # A signal shuts the context down under a busy node, whose next call then fails.
            if own_signals or (rclpy.ok() and not isinstance(error, KeyboardInterrupt)):
                raise
            return 0

    try:
        return reporting_failures(until_shutdown)
    finally:
        rclpy.try_shutdown()
