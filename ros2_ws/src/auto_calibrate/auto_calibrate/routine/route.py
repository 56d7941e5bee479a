"""The moves of a run, as planned or as made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np

from auto_calibrate.planner import Chain
from auto_calibrate.routine.trajectory import Trajectory, distance, revolutions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError

Role = Literal["fit", "validation", "sweep", "transit"]
COLUMNS = ("times", "positions", "velocities", "accelerations")
LARGEST_GAP_RAD = 0.01
SEARCH_STEP_S = 0.005
WAY_BACK = "the way back"


@dataclass(frozen=True)
class Leg:
    """A move, and what is measured where it ends (nothing for ``transit``).

    A ``sweep`` is measured all along as well, and ends where it began.
    """

    trajectory: Trajectory
    role: Role
    label: str


def retraced(legs: Sequence[Leg]) -> list[Leg]:
    """The same paths in the other direction, with nothing measured and no sweep made again."""
    moves = (leg.trajectory for leg in reversed(legs) if leg.role != "sweep")
    return [Leg(move.backwards(), "transit", WAY_BACK) for move in moves]


@dataclass(frozen=True)
class Route:
    """Legs that follow on from each other and end where they began."""

    joint_names: tuple[str, ...]
    legs: tuple[Leg, ...]

    @classmethod
    def out_and_back(cls, joint_names: tuple[str, ...], out: Sequence[Leg]) -> "Route":
        return cls(joint_names, (*out, *retraced(out)))

    @property
    def poses(self) -> int:
        return sum(leg.role != "transit" for leg in self.legs)

    @property
    def sweep(self) -> Trajectory | None:
        return next((leg.trajectory for leg in self.legs if leg.role == "sweep"), None)

    def shortened(self, poses: int) -> "Route":
        """Out to the first ``poses`` measurements, and back along the same paths."""
        ends = [i for i, leg in enumerate(self.legs) if leg.role != "transit"]
        if poses >= len(ends):
            return self
        return Route.out_and_back(self.joint_names, self.legs[: ends[poses - 1] + 1])

    def back_from(self, joints: Floats, chain: Chain) -> list[Leg]:
        """The legs from the route's point nearest to ``joints`` back to its start.

        Where the route passes twice, the earlier pass counts, which has the shorter way back.
        """
        nearest = []
        for leg in self.legs:
            times = np.append(np.arange(0.0, leg.trajectory.duration_s, SEARCH_STEP_S), np.inf)
            offsets = leg.trajectory.at(times) - joints
            away = np.abs(offsets - revolutions(chain, offsets)).max(axis=1)
            nearest.append((away.min(), min(times[away.argmin()], leg.trajectory.duration_s)))
        enough = min(nearest)[0] + LARGEST_GAP_RAD
        index, at_s = next((i, t) for i, (away, t) in enumerate(nearest) if away <= enough)
        # At this pace neither the speed nor the acceleration exceeds the leg's own.
        part = self.legs[index].trajectory.between(at_s, 0.0, 2.5 * at_s + SEARCH_STEP_S)
        return [Leg(part, "transit", WAY_BACK), *retraced(self.legs[:index])]

    def to_mapping(self) -> dict[str, Any]:
        legs = [
            {"role": leg.role, "label": leg.label}
            | {k: rows.tolist() for k, rows in zip(COLUMNS, leg.trajectory.knots, strict=False)}
            for leg in self.legs
        ]
        return {"joint_names": list(self.joint_names), "legs": legs}

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any], where: str = "") -> "Route":
        """Read what `to_mapping` gave. Raises InputError, since an arm will follow this."""
        try:
            names = tuple(str(name) for name in values["joint_names"])
            legs = tuple(
                Leg(_trajectory(leg), leg["role"], str(leg["label"])) for leg in values["legs"]
            )
            _check(names, legs)
        except (KeyError, TypeError, InputError) as error:
            advice = "A supervised run records a new one."
            raise InputError(
                f"the route is damaged ({error})", where=where, advice=advice
            ) from None
        return cls(names, legs)


def _trajectory(leg: Mapping[str, Any]) -> Trajectory:
    smooth = leg["role"] == "sweep" or "accelerations" in leg
    return Trajectory(*(leg[name] for name in COLUMNS[: 3 + smooth]))


def _check(names: tuple[str, ...], legs: tuple[Leg, ...]) -> None:
    if not legs or any(leg.role not in get_args(Role) for leg in legs):
        raise InputError("it has no legs, or one with an unknown role")
    paths = [leg.trajectory.positions for leg in legs]
    if any(path.shape[1] != len(names) for path in paths):
        raise InputError("its positions do not match its joints")
    if any(distance(a[-1], b[0]) > LARGEST_GAP_RAD for a, b in pairwise([*paths, paths[0]])):
        raise InputError("its legs do not join up")
    sweeps = [leg.trajectory.positions for leg in legs if leg.role == "sweep"]
    if len(sweeps) > 1 or any(distance(path[0], path[-1]) > LARGEST_GAP_RAD for path in sweeps):
        raise InputError("it has several sweeps, or one that does not end where it began")
