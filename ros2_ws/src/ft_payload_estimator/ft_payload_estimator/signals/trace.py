"""A record of one wait for stillness."""

from dataclasses import dataclass

from ft_payload_estimator.arrays import Floats


@dataclass(frozen=True, eq=False)
class SettlingTrace:
    """The wrench (n, 6) at seconds ``t`` since the arm stopped, and when it settled, if ever."""

    label: str
    t: Floats
    wrench: Floats
    settled_s: float | None
