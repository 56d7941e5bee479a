"""Optimal experiment design: which gravity directions to measure.

The best design for mass and first moment alone is a ring on the tilt limit, which says little
about the gain along z. So D-efficiency is only held above a floor, and the freedom left over goes
to the least compensation error of a fit that also estimates gains (Bayesian I-optimality).
"""

from collections.abc import Callable, Sequence

import numpy as np

from auto_calibrate.planner.directions import (
    SAME_DEG,
    candidates,
    directions,
    region,
)
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.poses import Pose, PoseSet, Reference
from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation.angles import angle_deg, tilt_deg
from ft_payload_estimator.estimation.information import best_d_criterion, d_criterion

GAIN_PRIOR = 0.15  # (scatter between poses / force error from gains)², for a typical sensor
COMBINED_POSES = 2  # only poses that both roll and pitch tell some set-up mistakes apart
_FINE = 12, 72  # rings and spokes of candidates when no arm has to reach them
Cost = Callable[[Sequence[int], Ints], Floats]


def efficiency_floor(max_tilt_deg: float) -> float:
    """The least D-efficiency of a design: what we promise, and a margin for the search's grid."""
    return 0.82 if max_tilt_deg <= 60.0 else 0.965


class Designer:
    """Chooses among (n, 3) directions, of which the first is the reference. Works in indices.

    A ``pool`` holds those that may be chosen, and never the reference.
    """

    def __init__(self, offered: Floats, options: TourOptions) -> None:
        self._offered = offered
        self._rows = np.column_stack([np.ones(len(offered)), offered])
        self._outer = self._rows[:, :, None] * self._rows[:, None, :]
        used = directions(region(options))
        rows = np.column_stack([np.ones(len(used)), used])
        self._moment = rows.T @ rows / len(rows)
        self._span_deg = float(tilt_deg(offered).max())
        self._floor = efficiency_floor(options.max_tilt_deg)
        self._apart_deg = np.degrees(np.arccos(np.clip(offered @ offered.T, -1.0, 1.0)))
        both = np.abs(offered[:, :2]).min(axis=1)
        self._combined = both >= 0.55 * both.max()
        self._seed = options.pose_seed

    def design(self, count: int, pool: Ints, start: Sequence[int] = ()) -> list[int]:
        """The reference and up to ``count - 1`` of the ``pool``, improving on ``start``."""
        spread = self._spread(count, pool, start)
        ring = self.most_informative(count, pool, start)
        least = -self._less_information(ring[:-1], np.array(ring[-1:]))[0] + np.log(self._floor)

        def cost(others: Sequence[int], trials: Ints) -> Floats:
            shortfall = np.maximum(0.0, least + self._less_information(others, trials))
            return np.asarray(self._error(others, trials) + 50.0 * shortfall)

        found = [self._exchange(first, pool, cost) for first in (spread, ring)]
        return min(found, key=lambda chosen: self._whole(chosen, cost))

    def most_informative(self, count: int, pool: Ints, start: Sequence[int] = ()) -> list[int]:
        """The D-optimal design for mass and first moment alone."""
        return self._exchange(self._spread(count, pool, start), pool, self._less_information)

    def best_addition(self, chosen: Sequence[int], pool: Ints) -> int:
        """The one of the ``pool`` that most reduces the compensation error."""
        return int(pool[self._error(chosen, pool).argmin()])

    def in_between(self, chosen: Sequence[int], taken: Sequence[int], pool: Ints) -> int:
        """A validation pose: in the widest gap among ``chosen`` and ``taken``, and not outside."""
        gap = self._apart_deg[np.ix_(pool, [*chosen, *taken])].min(axis=1)
        fit = self._offered[list(chosen)]
        # A direction lies among the others if, away from the reference, one of them goes further.
        offered = self._offered[pool]
        outward = offered[:, :2] / np.linalg.norm(offered[:, :2], axis=1, keepdims=True).clip(1e-9)
        beyond = (offered[:, :2] * outward).sum(axis=1) > (outward @ fit[:, :2].T).max(axis=1)
        beyond |= tilt_deg(offered) > 0.85 * tilt_deg(fit).max()
        # On opposite sides, one is on the way out from the reference and one on the way back.
        apart = self._apart_deg[np.ix_(pool, list(taken))].min(axis=1) if taken else 0.0
        return int(pool[(gap + 0.1 * apart - 360.0 * beyond).argmax()])

    def _spread(self, count: int, pool: Ints, start: Sequence[int]) -> list[int]:
        """``start`` as far as the pool allows, filled up with the farthest directions."""
        chosen = [0, *(i for i in start if i in pool)][:count]
        noise = np.random.default_rng(self._seed).random(len(pool))
        while len(chosen) < min(count, len(pool) + 1):
            gap = self._apart_deg[np.ix_(pool, chosen)].min(axis=1)
            chosen.append(int(pool[(gap * (1.0 + 0.05 * noise)).argmax()]))
        return chosen

    def _exchange(self, chosen: list[int], pool: Ints, cost: Cost) -> list[int]:
        """Swap each pose but the reference for the best of the pool, until none improves."""
        chosen = list(chosen)
        for _ in range(12):
            before = list(chosen)
            for place in range(1, len(chosen)):
                others = chosen[:place] + chosen[place + 1 :]
                costs = np.full(len(self._offered), np.inf)
                costs[pool] = cost(others, pool)
                costs[others] = np.inf
                if costs.min() < costs[chosen[place]] - 1e-5:
                    chosen[place] = int(costs.argmin())
            if chosen == before:
                break
        return chosen

    def _whole(self, chosen: list[int], cost: Cost) -> float:
        """A cost that compares whole designs: the worst over which pose is thought of as new."""
        return max(
            float(cost(chosen[:i] + chosen[i + 1 :], np.array([chosen[i]]))[0])
            for i in range(len(chosen))
        )

    def _less_information(self, others: Sequence[int], trials: Ints) -> Floats:
        """Minus the log of the fourth root of the determinant for mass and first moment."""
        sums = self._outer[list(others)].sum(axis=0) + self._outer[trials]
        scatter = sums[:, 1:, 1:] - sums[:, 1:, :1] * sums[:, :1, 1:] / (len(others) + 1)
        mass = np.trace(scatter, axis1=1, axis2=2)
        moment = np.linalg.det(mass[:, None, None] * np.eye(3) - scatter)
        return np.asarray(-0.25 * np.log(np.maximum(mass * moment, 1e-300)))

    def _error(self, others: Sequence[int], trials: Ints) -> Floats:
        """The log of the mean variance of a prediction, with penalties for a poor layout."""
        # A run measures the reference twice.
        information = self._outer[[0, *others]].sum(axis=0) + np.diag([0.0, *[GAIN_PRIOR] * 3])
        covariance = np.linalg.inv(information)
        rows = self._rows[trials]
        gains = rows @ covariance
        reduction = ((gains @ self._moment) * gains).sum(axis=1) / (1 + (gains * rows).sum(axis=1))
        variance = np.trace(covariance @ self._moment) - reduction
        wanted_deg = 0.9 * self._span_deg / np.sqrt(len(others) + 1)
        gaps = self._apart_deg[np.ix_(trials, list(others))]
        crowding = np.maximum(0.0, 1.0 - gaps / max(wanted_deg, 1e-9)).sum(axis=1)
        combined = self._combined[list(others)].sum() + self._combined[trials]
        missing = np.maximum(0, COMBINED_POSES - combined)
        return np.asarray(np.log(variance) + 0.3 * crowding + 0.1 * missing)


def best_information(count: int, options: TourOptions) -> float:
    """The `d_criterion` of the best ``count`` poses within the limits, the reference among them."""
    limits = np.abs([options.roll_limits_deg, options.pitch_limits_deg])
    if limits.min() >= options.max_tilt_deg:
        return best_d_criterion(count, options.max_tilt_deg)
    unit = directions(candidates(options, *_FINE))
    chosen = Designer(unit, options).most_informative(count, np.arange(1, len(unit)))
    return float(d_criterion(unit[chosen]))


def best_addition(chosen: Floats, options: TourOptions) -> Pose | None:
    """The new pose within the limits that adds most to the (n, 3) directions."""
    angles = candidates(options, *_FINE)
    unit = directions(angles)
    new = np.flatnonzero(angle_deg(unit[:, None], chosen).min(axis=1) > 4 * SAME_DEG)
    if not len(new):
        return None
    designer = Designer(np.vstack([unit, chosen]), options)
    best = designer.best_addition(range(len(unit), len(unit) + len(chosen)), new)
    return Pose(*angles[best].tolist())


def design_pose_set(options: TourOptions, name: str = "planned") -> PoseSet:
    """The best ``options.poses`` poses within the limits, for an arm that reaches them all.

    Raises:
        InputError: The limits leave no room for so many distinct poses.
    """
    angles = candidates(options, *_FINE)
    if len(angles) < options.poses + options.validation_poses:
        raise InputError(
            f"the limits leave room for only {len(angles)} distinct poses",
            advice="Widen the limits of tilt, roll and pitch, or ask for fewer poses.",
        )
    unit = directions(angles)
    designer = Designer(unit, options)
    everything = np.arange(1, len(angles))
    chosen = designer.design(options.poses, everything)
    validation: list[int] = []
    for _ in range(options.validation_poses):
        pool = np.setdiff1d(everything, chosen + validation)
        validation.append(designer.in_between(chosen, validation, pool))
    around = np.arctan2(*angles.T)
    chosen[1:] = sorted(chosen[1:], key=lambda i: around[i])
    fit, held_out = (
        tuple(Pose(*angles[i].tolist()) for i in part) for part in (chosen, validation)
    )
    reference: Reference = "up" if options.reference == "up" else "down"
    return PoseSet(name, fit, held_out, reference)
