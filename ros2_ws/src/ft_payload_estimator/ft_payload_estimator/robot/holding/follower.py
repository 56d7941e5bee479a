"""Holding torques for a stream of joint states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.robot.holding.model import HoldingModel, torque_per_ampere
from ft_payload_estimator.robot.options import ArmOptions

JOINT_TIMEOUT_S = 0.5


@dataclass(frozen=True, eq=False)
class Hold:
    """What holds the arm, within the effort limits. ``clamped`` names joints that need more."""

    torques: Floats
    currents: Floats | None
    clamped: list[str]


class JointFollower:
    """Merges joint states by name, since several publishers may each send a part of the robot."""

    def __init__(self, model: HoldingModel, options: ArmOptions) -> None:
        self.joints = model.joints
        self._model = model
        self._per_ampere = torque_per_ampere(
            options.gear_ratios, options.torque_constants, model.joints
        )
        self._positions = dict.fromkeys((*model.joints, *model.other_joints), 0.0)
        self._arrivals = dict.fromkeys(self._positions, -math.inf)

    def missing(self, now: float) -> list[str]:
        """The arm's joints that have no fresh, finite position."""
        return [name for name in self.joints if now - self._arrivals[name] > JOINT_TIMEOUT_S]

    def update(self, names: Sequence[str], positions: Sequence[float], now: float) -> Hold | None:
        """Take one message. None if it says nothing of the arm, or a joint is `missing`."""
        if len(names) != len(positions):
            return None
        for name, position in zip(names, positions, strict=True):
            if name not in self._positions:
                continue
            if math.isfinite(position):
                self._positions[name], self._arrivals[name] = position, now
            else:
                self._arrivals[name] = -math.inf
        if set(names).isdisjoint(self.joints) or self.missing(now):
            return None
        needed, limits = self._model.torques(self._positions), self._model.effort_limits
        torques = np.clip(needed, -limits, limits)
        return Hold(
            torques,
            None if self._per_ampere is None else torques / self._per_ampere,
            [self.joints[index] for index in np.flatnonzero(torques != needed)],
        )
