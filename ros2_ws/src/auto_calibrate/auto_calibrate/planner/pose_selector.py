"""Choose generated poses among those that the arm can really reach."""

from collections.abc import Sequence

import numpy as np

from auto_calibrate.planner.design import Designer
from auto_calibrate.planner.state_graph import StateGraph
from auto_calibrate.poses import SAME_DEG, directions
from ft_payload_estimator.arrays import Ints
from ft_payload_estimator.model import angle_deg


class PoseSelector:
    """Designs over the ``offered`` poses of a graph, and checks only what a design wants."""

    def __init__(self, graph: StateGraph, offered: Ints) -> None:
        self._graph, self._offered = graph, offered
        self.directions = directions(graph.angles)
        self._designer = Designer(self.directions, graph.ik.options)

    def design(self, count: int) -> list[int]:
        """The reference and up to ``count - 1`` more poses, each with a free state."""
        chosen: list[int] = []
        while True:
            chosen = self._designer.design(count, self._pool([0]), chosen[1:])
            if all([self._graph.has_free_state(pose) for pose in chosen[1:]]):  # noqa: C419
                return chosen

    def another(self, role: str, fitted: Sequence[int], held_out: Sequence[int]) -> int | None:
        """The free pose, if any is left, that adds most to the fit or best validates it."""
        while len(pool := self._pool([*fitted, *held_out])):
            if role == "fit":
                pose = self._designer.best_addition(fitted, pool)
            else:
                pose = int(self._designer.in_between(fitted, held_out, pool)[0])
            if self._graph.has_free_state(pose):
                return pose
        return None

    def stand_ins(self, pose: int, fitted: Sequence[int], held_out: Sequence[int]) -> Ints:
        """Poses that would serve as well as this one, which is among the others given."""
        others, taken = ([p for p in poses if p != pose] for poses in (fitted, held_out))
        if pose not in self._offered or not len(pool := self._pool([*others, *taken])):
            return np.array([pose])
        if pose in held_out:
            return self._designer.in_between(others, taken, pool)
        return self._designer.stand_ins(others, pose, pool)

    def withdraw(self, pose: int, radius_deg: float) -> None:
        """Stop offering a pose and its neighbours, which are likely to share its trouble."""
        apart = angle_deg(self.directions[self._offered], self.directions[pose])
        self._offered = self._offered[apart > radius_deg]

    def _pool(self, taken: Sequence[int]) -> Ints:
        pool = np.intersect1d(self._offered, self._graph.open_poses())
        apart = angle_deg(self.directions[pool, None], self.directions[list(taken)])
        return np.asarray(pool[apart.min(axis=1) > 2 * SAME_DEG])
