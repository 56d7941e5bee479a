"""Optimal experiment design: which gravity directions to measure.

The best design for mass and first moment alone is a ring on the tilt limit, which says little
about the gain along z. So D-efficiency is only held above a floor, and the freedom left over goes
to the least compensation error of a fit that also estimates gains (Bayesian I-optimality; Chaloner
and Verdinelli, 1995).
"""

from collections.abc import Callable, Sequence

import numpy as np

from auto_calibrate.planner.directions import candidates, region
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.poses import SAME_DEG, Pose, PoseSet, directions
from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import best_d_criterion, d_criterion
from ft_payload_estimator.model import angle_deg, tilt_deg

GAIN_PRIOR = 0.15  # (scatter between poses / force error from gains)², for a typical sensor
COMBINED_POSES = 2  # only poses that both roll and pitch tell some set-up mistakes apart
_FINE = 12, 72  # rings and spokes of candidates when no arm has to reach them
_COMPASS = np.array([f(np.radians(np.arange(0, 360, 10))) for f in (np.cos, np.sin)])
Cost = Callable[[Sequence[int], Ints], Floats]


class Designer:
    """Chooses among (n, 3) directions, of which the first is the reference. Works in indices.

    A ``pool`` holds those that may be chosen, and never the reference.
    """

    def __init__(self, offered: Floats, options: TourOptions) -> None:
        self._offered = offered
        self._rows = np.column_stack([np.ones(len(offered)), offered])
        used = directions(region(options))
        rows = np.column_stack([np.ones(len(used)), used])
        self._moment = rows.T @ rows / len(rows)
        self._span_deg = float(tilt_deg(offered).max())
        # The least D-efficiency: what we promise, and a margin for the search's grid.
        self._floor = 0.82 if options.max_tilt_deg <= 60.0 else 0.965
        self._apart_deg = np.degrees(np.arccos(np.clip(offered @ offered.T, -1.0, 1.0)))
        self._repulsion = self._apart_deg.clip(SAME_DEG) ** -2.0
        self._closeness: dict[int, Floats] = {}
        both = np.abs(offered[:, :2]).min(axis=1)
        self._combined = both >= 0.55 * both.max()
        self._seed = options.pose_seed
        self._least = -np.inf  # the log of the information that the last design had to keep

    def design(self, count: int, pool: Ints, start: Sequence[int] = ()) -> list[int]:
        """The reference and up to ``count - 1`` of the ``pool``; a ``start`` is only mended."""
        ring = self.most_informative(count, pool, start)
        if (count := len(ring)) < 3:
            return ring
        self._least = np.log(self._floor) - _whole(ring, self._less_information)

        def cost(others: Sequence[int], trials: Ints) -> Floats:
            # A faint repulsion evens out what the criterion does not care about.
            clumping = _over_pairs(self._repulsion, others, trials)
            evenness = 0.015 * self._span_deg**2 / count**2 * clumping
            return np.asarray(self._error(others, trials) + self._faults(others, trials) + evenness)

        firsts = [self._spread(count, pool, start)]
        # Swapping one pose at a time cannot thin out a ring, so begin with several that are.
        for inner in () if start else sorted({0, round(count / 8), round(count / 4)}):
            first = self.most_informative(count - inner, pool) if inner else ring
            for _ in range(inner):
                first = [*first, self.best_addition(first, np.setdiff1d(pool, first))]
            firsts.append(first)
        found = [self._exchange(first, pool, cost, sweeps=2) for first in firsts]
        return self._exchange(min(found, key=lambda chosen: _whole(chosen, cost)), pool, cost)

    def most_informative(self, count: int, pool: Ints, start: Sequence[int] = ()) -> list[int]:
        """The D-optimal design for mass and first moment alone."""
        return self._exchange(self._spread(count, pool, start), pool, self._less_information)

    def best_addition(self, chosen: Sequence[int], pool: Ints) -> int:
        """The one of the ``pool`` that most reduces the compensation error."""
        return int(pool[(self._error(chosen, pool) + self._crowding(chosen, pool)).argmin()])

    def stand_ins(self, others: Sequence[int], pose: int, pool: Ints) -> Ints:
        """Those of the ``pool`` that keep the rules of the last design as well as ``pose`` does."""
        faults = self._faults(others, np.append(pool, pose))
        return np.asarray(pool[faults[:-1] <= faults[-1] + 1e-9])

    def in_between(self, fitted: Sequence[int], taken: Sequence[int], pool: Ints) -> Ints:
        """Validation poses, best first: in wide gaps, away from those ``taken``, not outside."""
        gap = self._apart_deg[pool[:, None], [*fitted, *taken]].min(axis=1)
        # How far each lies outside the convex hull of the others, on the flattened sphere.
        fit, offered = (_flattened(self._offered[list(part)]) @ _COMPASS for part in (fitted, pool))
        outside = (offered - 0.9 * fit.max(axis=0)).max(axis=1)
        inside = outside <= max(0.0, outside.min() + 0.05 * fit.max())
        pool, gap = pool[inside], gap[inside]
        widest = (-gap).argsort(kind="stable")
        return np.asarray(pool[widest][gap[widest] >= 0.7 * gap.max()])

    def _spread(self, count: int, pool: Ints, start: Sequence[int]) -> list[int]:
        """``start`` as far as the pool allows, filled up with the farthest directions."""
        chosen = [0, *(i for i in start if i in pool)][:count]
        noise = np.random.default_rng(self._seed).random(len(pool))
        while len(chosen) < min(count, len(pool) + 1):
            gap = self._apart_deg[pool[:, None], chosen].min(axis=1)
            chosen.append(int(pool[(gap * (1.0 + 0.05 * noise)).argmax()]))
        return chosen

    def _exchange(self, chosen: list[int], pool: Ints, cost: Cost, sweeps: int = 8) -> list[int]:
        """Swap each pose but the reference for the best of the pool, until none improves.

        This is the modified Fedorov exchange (Cook and Nachtsheim, 1980).
        """
        chosen = list(chosen)
        for _ in range(sweeps):
            before = list(chosen)
            for place in range(1, len(chosen)):
                others = chosen[:place] + chosen[place + 1 :]
                costs = np.full(len(self._offered), np.inf)
                costs[pool] = cost(others, pool)
                costs[others] = np.inf
                if costs.min() < costs[chosen[place]] - 5e-5:
                    chosen[place] = int(costs.argmin())
            if chosen == before:
                break
        return chosen

    def _less_information(self, others: Sequence[int], trials: Ints) -> Floats:
        """−¼ log det of the information on mass and first moment, with each trial added.

        With the biases eliminated and S = Σ (u − ū)(u − ū)ᵀ over the directions u, the determinant
        is tr S · det(tr S · I − S).
        """
        known = self._offered[list(others)]
        mean = known.sum(axis=0) / len(known)
        base = (known - mean).T @ (known - mean)
        step = ((self._offered[trials] - mean) * np.sqrt(len(known) / (len(known) + 1))).T
        (a, d, e), (_, b, f), (_, _, c) = base[..., None] + step[:, None] * step
        mass = a + b + c
        a, b, c = mass - a, mass - b, mass - c
        moment = a * b * c - 2 * d * e * f - a * f * f - b * e * e - c * d * d
        return np.asarray(-0.25 * np.log(np.maximum(mass * moment, 1e-300)))

    def _error(self, others: Sequence[int], trials: Ints) -> Floats:
        """log tr(M (XᵀX + P)⁻¹), the mean variance of a prediction, with each trial added.

        X has a row x = (1, u) for each direction u, P is the gains' prior precision, and M is the
        mean of xᵀx over the region of use. A trial enters by the Sherman–Morrison formula.
        """
        # A run measures the reference twice.
        known = self._rows[[0, *others]]
        covariance = np.linalg.inv(known.T @ known + np.diag([0.0, *[GAIN_PRIOR] * 3]))
        rows = self._rows[trials]
        gains = rows @ covariance
        reduction = np.einsum("ij,ij->i", gains @ self._moment, gains)
        reduction /= 1.0 + np.einsum("ij,ij->i", gains, rows)
        return np.asarray(np.log(np.trace(covariance @ self._moment) - reduction))

    def _faults(self, others: Sequence[int], trials: Ints) -> Floats:
        """Penalties for too little D-efficiency, too few combined poses, and crowding."""
        shortfall = np.maximum(0.0, self._least + self._less_information(others, trials))
        combined = self._combined[list(others)].sum() + self._combined[trials]
        missing = np.maximum(0, COMBINED_POSES - combined)
        return np.asarray(50.0 * shortfall + 0.1 * missing + self._crowding(others, trials))

    def _crowding(self, others: Sequence[int], trials: Ints) -> Floats:
        count = len(others) + 1
        if count not in self._closeness:
            wanted_deg = max(0.9 * self._span_deg / np.sqrt(count), SAME_DEG)
            self._closeness[count] = np.maximum(0.0, 1.0 - self._apart_deg / wanted_deg)
        return 0.3 * _over_pairs(self._closeness[count], others, trials)


def _over_pairs(values: Floats, others: Sequence[int], trials: Ints) -> Floats:
    """For each trial, the sum of a symmetric matrix over all pairs of it and the others."""
    index = np.asarray(others)
    sums = values[index].sum(axis=0)
    return np.asarray(sums[trials] + (sums[index].sum() - values[index, index].sum()) / 2)


def _flattened(unit: Floats) -> Floats:
    """(n, 2) points whose distance from the origin is the tilt."""
    radius = np.linalg.norm(unit[:, :2], axis=1).clip(1e-12)
    return np.asarray(unit[:, :2] * (tilt_deg(unit) / radius)[:, None])


def _whole(chosen: list[int], cost: Cost) -> float:
    return float(cost(chosen[:-1], np.array(chosen[-1:]))[0])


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
        validation.append(int(designer.in_between(chosen, validation, pool)[0]))
    around = np.arctan2(*angles.T)
    chosen[1:] = sorted(chosen[1:], key=lambda i: around[i])
    fit, held_out = (
        tuple(Pose(*angles[i].tolist()) for i in part) for part in (chosen, validation)
    )
    return PoseSet(name, fit, held_out, "up" if options.reference == "up" else "down")
