"""Everything about a run that a user can set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from auto_calibrate.planner import TourOptions
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.parameters import Parameters, parameter, suggestion
from ft_payload_estimator.signals import SHORTEST_WINDOW_S, ContactLimits


@dataclass(frozen=True)
class RunOptions(Parameters):
    """Moving, settling and sampling."""

    sample_time_s: float = parameter(
        SHORTEST_WINDOW_S,
        "The wrench must be still for this long; these readings are the pose's samples. "
        "A slow or smoothed sensor gets longer by itself.",
        low=0.1,
        high=30.0,
    )
    settle_timeout_s: float = parameter(
        8.0, "The longest wait for the wrench to settle at a pose.", low=0.5, high=600.0
    )
    settle_force_std_N: float = parameter(
        0.0, "A fixed limit on each force's spread and trend. 0 learns it at rest.", low=0.0
    )
    settle_torque_std_Nm: float = parameter(
        0.0, "A fixed limit on each torque's spread and trend. 0 learns it at rest.", low=0.0
    )
    planning_attempts: int = parameter(3, "Tries at planning one move.", low=1, high=20)
    clearance_m: float = parameter(
        0.01,
        "The least distance from the arm and the tool to the world. A start, a pose of yours or a "
        "stored route that is already closer still runs, with a warning.",
        low=0.0,
        high=1.0,
    )
    joint_tolerance_rad: float = parameter(
        0.01,
        "A move has ended once each joint is this near its goal, and no joint may stray by more "
        "between moves.",
        low=1e-4,
        high=0.1,
    )
    goal_tolerance_rad: float = parameter(
        0.06,
        "How far from its goal a joint may come to rest after a move that the controller calls "
        "done. The next move starts from there.",
        low=1e-4,
        high=0.2,
    )
    lead_in_rad: float = parameter(
        0.1,
        "How far each joint may be from a stored route. A straight, checked move leads onto it.",
        low=0.0,
        high=0.5,
    )


@dataclass(frozen=True)
class GuardOptions(ContactLimits):
    """When the arm is stopped."""

    max_force_N: float = parameter(150.0, "Limit on any raw force reading.", low=1.0, high=1e5)
    max_torque_Nm: float = parameter(15.0, "Limit on any raw torque reading.", low=0.1, high=1e4)
    max_tool_mass_kg: float = parameter(
        5.0,
        "The most that the tool can weigh, unless the first reading shows more. Until the poses "
        "have weighed it, a lower value makes the guard more sensitive. At the default, a sensor "
        "that reads zero may also show a heavier tool in its first move.",
        low=0.0,
        high=1e3,
    )
    sensor_timeout_s: float = parameter(
        0.5, "The longest silence, or repetition of one value, of the sensor.", low=0.02, high=5.0
    )
    state_timeout_s: float = parameter(
        0.5, "The greatest age of joint states and of tf.", low=0.02, high=5.0
    )
    stall_timeout_s: float = parameter(
        2.0,
        "How long the joints may stand still during a move, at a speed scaling of 100%.",
        low=0.2,
        high=60.0,
    )
    pause_timeout_s: float = parameter(
        60.0, "How long a run waits for a robot that is paused.", low=0.0, high=86400.0
    )


@dataclass(frozen=True)
class Settings:
    """The groups of parameters. To users they are one flat list."""

    GROUPS: ClassVar[dict[str, type[Parameters]]] = {
        "run": RunOptions,
        "guard": GuardOptions,
        "tour": TourOptions,
        "fit": FitOptions,
    }

    run: RunOptions = field(default_factory=RunOptions)
    guard: GuardOptions = field(default_factory=GuardOptions)
    tour: TourOptions = field(default_factory=TourOptions)
    fit: FitOptions = field(default_factory=FitOptions)

    def __post_init__(self) -> None:
        sweep = self.tour.method == "sweep"
        if self.fit.model == ("rigid" if sweep else "dynamic"):
            problem = "rigid needs poses at rest" if sweep else "dynamic needs a log in motion"
            advice = f"Use auto, or set method to {'poses' if sweep else 'sweep'}."
            raise InputError(problem, where="model", advice=advice)

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any], where: str = "") -> "Settings":
        """Build from a user's flat mapping, found at ``where``. Raises InputError."""
        known = [name for group in cls.GROUPS.values() for name in group.declarations()]
        for key in values:
            if key not in known:
                advice = suggestion(str(key), known)
                raise InputError(f"unknown parameter {key!r}", where=where, advice=advice)
        groups: dict[str, Any] = {}
        for name, group in cls.GROUPS.items():
            own = {key: values[key] for key in group.declarations() if key in values}
            groups[name] = group.from_mapping(own, where)
        return cls(**groups)

    def as_mapping(self) -> dict[str, Any]:
        groups = (getattr(self, name).as_mapping() for name in self.GROUPS)
        return {key: value for group in groups for key, value in group.items()}
