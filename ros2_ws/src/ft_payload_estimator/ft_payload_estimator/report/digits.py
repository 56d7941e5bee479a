"""Numbers with no more digits than their intervals support."""

import math


def rounded(value: float, half_width: float | None, most_decimals: int = 5) -> str:
    """``value`` to the place of the second significant digit of ``half_width``, if there is one."""
    if not math.isfinite(value):
        return "unknown"
    decimals = most_decimals
    if half_width and math.isfinite(half_width):
        exponent = int(f"{half_width:.1e}".partition("e")[2])
        decimals = min(1 - exponent, most_decimals)
    return f"{round(value, decimals):z.{max(decimals, 0)}f}"


def with_interval(value: float, half_width: float | None, most_decimals: int = 5) -> str:
    """Such as "1.177 ± 0.029", or the value alone if it has no interval."""
    text = rounded(value, half_width, most_decimals)
    return f"{text} ± {rounded(half_width, half_width, most_decimals)}" if half_width else text
