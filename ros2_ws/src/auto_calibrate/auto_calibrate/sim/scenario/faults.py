"""What can go wrong in a scenario."""

import math
from dataclasses import dataclass
from typing import Any

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters, parameter

_ZERO = (0.0, 0.0, 0.0)
_LASTING = {"duration_s": 0.0}
_PUSH = {
    **_LASTING,
    "rise_s": 0.0,
    "rate_N_s": 0.0,
    "point_m": (0.0, 0.0, 0.12),
    "torque_Nm": _ZERO,
}
# The keys that each kind takes beside ``at_s``, with their defaults.
KINDS: dict[str, dict[str, Any]] = {
    "contact": {**_PUSH, "force_N": (0.0, 0.0, 25.0)},
    "overload": {**_PUSH, "force_N": (0.0, 0.0, -600.0)},
    "cable_drag": {**_PUSH, "force_N": (2.0, 0.0, 0.0), "point_m": (0.04, 0.0, 0.03)},
    "sensor_dropout": _LASTING,
    "sensor_frozen": _LASTING,
    "sensor_non_finite": _LASTING,
    "tare": {},
    "power_cycle": {"duration_s": 2.0, "force_N": (0.0, 0.0, 15.0), "torque_Nm": _ZERO},
    "dropped_part": {"mass_kg": 0.2, "point_m": (0.0, 0.0, 0.1)},
    "tool_swap": {"mass_kg": 2.0, "point_m": (0.0, 0.0, 0.1)},
    "stale_joints": _LASTING,
    "stale_tf": _LASTING,
    "clock_jump": {"jump_s": 3600.0},
    "controller_abort": {},
    "controller_stall": _LASTING,
    "controller_death": _LASTING,
    "pause": _LASTING,
    "speed_slider": {**_LASTING, "factor": 0.02},
    "planning_failure": {"count": 1},
    "permit_withdrawn": _LASTING,
    "cancel": _LASTING,
    "signal": _LASTING,
    "disk_full": _LASTING,
}
PUSHES = ("contact", "overload", "cable_drag")


@dataclass(frozen=True)
class Fault(Parameters):
    """One fault. A value that is left out, or zero, takes its kind's default from KINDS."""

    kind: str = parameter("contact", "What happens.", choices=tuple(KINDS))
    at_s: float = parameter(0.0, "When it begins, on the cell's clock.", low=0.0, high=1e9)
    duration_s: float = parameter(0.0, "How long it lasts; 0 is for good.", low=0.0, high=1e9)
    rise_s: float = parameter(0.0, "How long the force takes to build up.", low=0.0, high=1e9)
    force_N: tuple[float, ...] = parameter((), "A push or a jump.", length=3, low=-1e5, high=1e5)
    torque_Nm: tuple[float, ...] = parameter((), "Likewise.", length=3, low=-1e4, high=1e4)
    mass_kg: float = parameter(0.0, "Of the part or the new tool.", low=0.0, high=1e3)
    point_m: tuple[float, ...] = parameter(
        (), "Where the force acts or the mass sits, in the sensor frame.", length=3, low=-5, high=5
    )
    jump_s: float = parameter(0.0, "What is added to the stamps.", low=-1e9, high=1e9)
    count: int = parameter(0, "How many plans fail in a row.", low=0, high=1e9)
    rate_N_s: float = parameter(0.0, "How fast the force builds up.", low=0.0, high=1e9)
    factor: float = parameter(0.0, "The share of its speed that the arm keeps.", low=0.0, high=1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        defaults = KINDS[self.kind]
        for name in self.declarations():
            if name in defaults and not getattr(self, name):
                object.__setattr__(self, name, defaults[name])
            elif name not in ("kind", "at_s", *defaults) and getattr(self, name):
                advice = f"It takes {', '.join(['at_s', *defaults])}."
                raise InputError(f"means nothing for {self.kind}", where=name, advice=advice)
        if self.rise_s and self.rate_N_s:
            raise InputError("rise_s already settles it", where="rate_N_s", advice="Keep one.")

    @property
    def build_up_s(self) -> float:
        """How long a push takes to reach its force, which it then holds."""
        return math.hypot(*self.force_N) / self.rate_N_s if self.rate_N_s else self.rise_s

    @property
    def end_s(self) -> float:
        """When it is over: at once for an event, and never if it is for good."""
        if "duration_s" not in KINDS[self.kind]:
            return self.at_s
        return self.at_s + self.duration_s if self.duration_s else math.inf
