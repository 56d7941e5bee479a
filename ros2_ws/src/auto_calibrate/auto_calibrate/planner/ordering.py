"""The order and the yaws of a tour that learn the most per second of robot time."""

from collections.abc import Callable, Sequence

import numpy as np

from auto_calibrate.planner.directions import region, rotations
from auto_calibrate.planner.pose_selector import PoseSelector
from auto_calibrate.planner.state_graph import ASIDE, DETOUR_S, SOME_YAWS_DEG, StateGraph
from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.model import angle_deg

TravelTime = Callable[[Floats, Floats], Floats]

DWELL_S = 1.0  # typical settling and sampling at a pose
# What a typical 1 kg tool and sensor may show, in units of the scatter between poses: the gains
# and cross-talk, the tilt of the base, and the drift per second. Bias and mass are unknown.
_PRIOR = np.array([1e3] * 4 + [2.8, 1.4, 1.4, 1.4, 2.8, 1.4, 1.4, 1.4, 2.8] + [0.7] * 2 + [0.1] * 3)
_DRIFT_WEIGHT = 2.0
_SHORTLIST = 30
_ROUNDS = 8


class Ordering:
    """Makes tours: arrays of states, of which the first and the last are given."""

    def __init__(self, graph: StateGraph, travel_time: TravelTime) -> None:
        self._graph, self._travel_time = graph, travel_time
        angles = region(graph.ik.options, 120)
        rows = _regressors(rotations(angles, np.resize([-60, 0, 60], len(angles))), np.zeros(1))
        rows = rows.reshape(-1, len(_PRIOR))
        self._moment = rows.T @ rows / len(rows)
        self._held_out: list[int] = []

    def seconds(self, a: Ints, b: Ints) -> Floats:
        """The time of the moves from states ``a`` to states ``b``, which broadcast."""
        a, b = np.broadcast_arrays(a, b)
        joints = self._graph.joints
        return np.asarray(self._travel_time(joints[a], joints[b]) + self._graph.extra_s(a, b))

    def arrange(
        self,
        ends: tuple[int, int],
        fitted: Sequence[int],
        held_out: Sequence[int],
        selector: PoseSelector | None = None,
        *,
        keep_order: bool = False,
    ) -> tuple[Ints, list[int]]:
        """Order poses between two states, and give each a free state.

        The fit does not see the poses ``held_out``. A pose that the ``selector`` offered may give
        way to one that serves as well and is less out of the way.

        Returns:
            The states, ends included, and the poses among them that are held out.
        """
        self._held_out = list(held_out)
        states = (self._graph.states(pose)[0] for pose in (*fitted, *held_out))
        tour = np.array([ends[0], *states, ends[1]])
        if not keep_order:
            tour = self._first_order(tour)
        tried = []
        for attempt in range(_ROUNDS):
            tour = self.quickest_states(tour)
            for _ in range(1 if attempt else 2):
                tour = self._choose_states(tour if keep_order else self._reorder(tour), selector)
            no_news = self._graph.check_moves(tour)
            tried.append(
                (self._score(tour[None], self._fitted(tour[None]))[0], tour, self._held_out)
            )
            if no_news:
                break
        _, tour, held_out = min(tried, key=lambda entry: entry[0])
        return self._sidestep(tour), held_out

    def between(self, before: int, pose: int, after: int) -> int:
        """The free state of a pose that is the least detour between two states."""
        states = self._graph.states(pose)
        states = states[self._graph.check(states)]
        while True:
            seconds = self.seconds(np.array([[before], [after]]), states).sum(axis=0)
            best = int(states[seconds.argmin()])
            if self._graph.check_moves(np.array([before, best, after])):
                return best

    def _sidestep(self, tour: Ints) -> Ints:
        """Where a move still collides, try other places for the sensor at its ends."""
        graph, tour = self._graph, tour.copy()
        for place in range(1, len(tour) - 1):
            pose, before, after = graph.pose[tour[place]], tour[place - 1], tour[place + 1]
            extra_s = graph.extra_s(np.array([before, after]), tour[[place, place]])
            if DETOUR_S in extra_s and pose not in graph.pinned:
                graph.solve([pose], SOME_YAWS_DEG, tour[-1], ASIDE)
                tour[place] = self.between(before, pose, after)
        return tour

    def _score(self, tours: Ints, fitted: Bools) -> Floats:
        """The cost of each tour: log(T tr(M (XᵀX + P)⁻¹)) + 2 ρ².

        T is the robot's time in s, X the fitted poses' `_regressors`, P their prior precision, M
        the mean of xᵀx over the region of use, and ρ² is `_drift_as_mass`. The trace is the mean
        variance of the compensated force at the tour's end, which T more time would divide.
        """
        steps = self.seconds(tours[:, :-1], tours[:, 1:]) + DWELL_S
        clock = np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1)
        visited = self._graph.rotations[tours[fitted].reshape(len(tours), -1)]
        t = (clock - clock[:, -1:])[fitted].reshape(len(tours), -1)
        rows = _regressors(visited, t).reshape(len(tours), -1, len(_PRIOR))
        information = rows.swapaxes(1, 2) @ rows + np.diag(_PRIOR**-2.0)
        variance = (np.linalg.inv(information) * self._moment).sum(axis=(1, 2))
        confounded = _drift_as_mass(visited[..., 2, :], t)
        return np.asarray(np.log((clock[:, -1] + DWELL_S) * variance) + _DRIFT_WEIGHT * confounded)

    def _fitted(self, tours: Ints) -> Bools:
        return ~np.isin(self._graph.pose[tours], self._held_out)

    def _first_order(self, tour: Ints) -> Ints:
        """Once round the reference, from whichever pose gives the shortest way on the sphere."""
        unit = self._graph.rotations[tour, 2]
        apart = angle_deg(unit[:, None], unit)
        around = 1 + np.arctan2(unit[1:-1, 1], unit[1:-1, 0]).argsort()
        orders = [
            _improve(np.r_[0, np.roll(around, shift), len(tour) - 1], apart, None)
            for shift in range(0, len(around), 1 + len(around) // 4)
        ]
        tours = np.array([self.quickest_states(tour[order]) for order in orders])
        tours = np.vstack([tours, tours[:, ::-1]]) if tour[0] == tour[-1] else tours
        return np.asarray(tours[self._score(tours, self._fitted(tours)).argmin()])

    def _reorder(self, tour: Ints) -> Ints:
        def score(orders: Ints) -> Floats:
            return self._score(tour[orders], self._fitted(tour[orders]))

        return tour[_improve(np.arange(len(tour)), self.seconds(tour[:, None], tour), score)]

    def _choose_states(self, tour: Ints, selector: PoseSelector | None) -> Ints:
        """Give each place, one after another, its best free state."""
        graph, tour = self._graph, tour.copy()
        fitted = self._fitted(tour)
        for place in range(1, len(tour) - 1):
            poses = graph.pose[tour]
            states = own = graph.states(poses[place])
            if selector is not None:
                others = selector.stand_ins(
                    poses[place], poses[fitted][:-1].tolist(), poses[~fitted].tolist()
                )
                states = graph.states(others)
                seconds = self.seconds(tour[[place - 1, place + 1], None], states).sum(axis=0)
                states = np.union1d(own, states[seconds.argsort(kind="stable")[:_SHORTLIST]])
            trials = np.tile(tour, (len(states), 1))
            trials[:, place] = states
            ranked = states[self._score(trials, np.tile(fitted, (len(states), 1))).argsort()]
            tour[place] = next(state for state in ranked if graph.check(state[None])[0])
        self._held_out = graph.pose[tour[~fitted]].tolist()
        return tour

    def quickest_states(self, tour: Ints) -> Ints:
        """The shortest path through one state of each pose in order, by dynamic programming."""
        inner = [self._graph.states(pose) for pose in self._graph.pose[tour[1:-1]]]
        joints = self._graph.joints
        paths, costs = tour[None, :1], np.zeros(1)
        for states in (*inner, tour[-1:]):
            totals = costs[:, None] + self.seconds(paths[:, -1:], states[None])
            best = totals.argmin(axis=0)
            paths = np.column_stack([paths[best], states])
            # Of equally quick paths, take the one that stays nearest the reference.
            costs = totals.min(axis=0) + 1e-3 * np.abs(joints[states] - joints[tour[0]]).sum(axis=1)
        return np.asarray(paths[0])


def _drift_as_mass(directions: Floats, t: Floats) -> Floats:
    """The share of the mass's signal that a linear drift can imitate, from 0 to 1.

    For (..., n, 3) directions u visited at (..., n) times t, both less their means, it is the
    squared correlation ρ² = |Σ tᵢuᵢ|² / (Σ tᵢ² Σ |uᵢ|²).
    """
    t = t - t.mean(axis=-1, keepdims=True)
    centred = directions - directions.mean(axis=-2, keepdims=True)
    shared = ((t[..., None] * centred).sum(axis=-2) ** 2).sum(axis=-1)
    return np.asarray(shared / ((t**2).sum(axis=-1) * (centred**2).sum(axis=(-1, -2)) + 1e-12))


def _regressors(reference_R_sensor: Floats, t: Floats) -> Floats:
    """(..., 3, 18) X in f = b + m u + G u + αₓ x + αᵧ y + d t, along the sensor's axes.

    The rows x, y and u of reference_R_sensor are the reference's axes. The unknowns are the bias b,
    the weight m, the gain errors G, the base's tilt α and the drift d.
    """
    rows = np.zeros((*reference_R_sensor.shape[:-2], 3, len(_PRIOR)))
    for axis in range(3):
        rows[..., axis, axis] = 1.0
        rows[..., axis, 4 + 3 * axis : 7 + 3 * axis] = reference_R_sensor[..., 2, :]
        rows[..., axis, 15 + axis] = t
    rows[..., [3, 13, 14]] = reference_R_sensor[..., [2, 0, 1], :].swapaxes(-1, -2)
    return rows


def _improve(order: Ints, lengths: Floats, cost: Callable[[Ints], Floats] | None) -> Ints:
    """Local search with 2-opt (Croes, 1958) and Or-opt (Or, 1976) moves, while the cost falls.

    Only the moves that are shortest by the symmetric matrix ``lengths`` are costed; None costs by
    that. A move changes at most three edges, so all n² of them are ranked without being built.
    """
    first, last = (ends + 1 for ends in np.triu_indices(len(order) - 2, 1))
    # Between neighbours, the three kinds of move are one.
    distinct = np.flatnonzero(np.r_[last > first, last > first + 1, last > first + 1])
    for _ in range(3 * len(order) if len(distinct) else 0):
        changes = _length_changes(lengths[np.ix_(order, order)], first, last)[distinct]
        count = min(_SHORTLIST if cost else 1, len(changes))
        kind, pair = np.divmod(distinct[changes.argpartition(count - 1)[:count]], len(first))
        trials = np.vstack([order, order[_permutations(len(order), kind, first[pair], last[pair])]])
        costs = cost(trials) if cost else lengths[trials[:, :-1], trials[:, 1:]].sum(axis=1)
        if costs.min() > costs[0] - 1e-3:
            break
        order = trials[costs.argmin()]
    return order


def _length_changes(lengths: Floats, i: Ints, j: Ints) -> Floats:
    """What each of the `_permutations` adds to the length of the path 0, 1, 2, …, kind by kind."""
    edges = np.diagonal(lengths, 1)
    removed = edges[i - 1] + edges[j]
    into, out_of, across = lengths[i - 1, j], lengths[i, j + 1], lengths[i, j]
    reverse = into + out_of
    forward = lengths[i - 1, i + 1] + across + out_of - edges[i]
    backward = into + across + lengths[j - 1, j + 1] - edges[j - 1]
    return np.asarray((np.array([reverse, forward, backward]) - removed).ravel())


def _permutations(length: int, kind: Ints, first: Ints, last: Ints) -> Ints:
    """Kind 0 reverses a stretch, 1 moves its first element to its end, and 2 its last forward."""
    index, first, last = np.arange(length), first[:, None], last[:, None]
    reverse = first + last - index
    forward = np.where(index == last, first, index + 1)
    backward = np.where(index == first, last, index - 1)
    moved = np.choose(kind[:, None], [reverse, forward, backward])
    return np.where((index >= first) & (index <= last), moved, index)
