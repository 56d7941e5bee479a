"""The one polling loop of the tests."""

import time

PATIENCE_S = 90.0  # only a failing test waits this long


def wait_until(condition, step=lambda: time.sleep(0.02), timeout_s=PATIENCE_S, explain=str):
    """Call ``step`` until ``condition`` gives a true value, and return that."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"it never happened:\n{explain()}"
        step()
    return value
