"""Poses, the joint states that reach each, and what is known about collisions."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.directions import rotations
from ft_payload_estimator.arrays import Bools, Floats, Ints

IsFree = Callable[[Floats], Bools]

NEAR_YAWS_DEG = (0.0, *(sign * yaw for yaw in (12, 24, 36, 50, 65, 85) for sign in (1, -1)))
FAR_YAWS_DEG = (-150.0, -115.0, 115.0, 150.0, 180.0)
SOME_YAWS_DEG = (0.0, -40.0, 40.0, -90.0, 90.0, 180.0)
IN_PLACE = np.zeros((1, 3))
ASIDE = 0.6 * np.vstack([np.eye(3), -np.eye(3)])
DETOUR_S = 3.0  # what a move is taken to cost extra when its straight line collides
FORBIDDEN_S = 100.0  # and when that line breaks a bound
_SUSPECT_S = 0.3  # and, while unchecked, for each such move that one of its ends has had
_COARSE_RAD, _FINE_RAD = 0.1, 0.035  # steps along a line, before and after a first collision
_KEY = 1 << 24


class StateGraph:
    """States are numbered as they are added. State 0 is the start, which belongs to no pose.

    Collision checks are slow on a real arm, so a state counts as free until it is checked.

    Attributes:
        angles: (poses, 2) roll and pitch. Pose 0 is the reference.
        joints, rotations, pose: For each state its joint values, reference_R_sensor, and its pose.
        pinned: The poses whose yaw or joints the user gave.
    """

    def __init__(self, ik: BoundedIK, is_free: IsFree) -> None:
        self.ik, self._is_free = ik, is_free
        self.angles: Floats = np.zeros((1, 2))
        self.joints: Floats = ik.start[None]
        self.rotations: Floats = ik.rotations(self.joints)
        self.pose: Ints = np.array([-1])
        self._checked: Bools = np.array([True])
        self._usable: Bools = np.array([False])
        self.pinned: set[int] = set()
        self._step_rad = _COARSE_RAD
        self._extra_s: dict[int, float] = {}
        self._sorted: tuple[Ints, Floats, Ints] | None = None

    def add_poses(self, angles: Floats) -> Ints:
        """Number new poses, which have no states yet."""
        self.angles = np.vstack([self.angles, angles])
        return np.arange(len(self.angles) - len(angles), len(self.angles))

    def add_states(self, poses: Ints, joints: Floats) -> Ints:
        """Number states that are known to reach their poses."""
        self.joints = np.vstack([self.joints, joints])
        self.rotations = np.concatenate([self.rotations, self.ik.rotations(joints)])
        self.pose = np.concatenate([self.pose, poses])
        self._checked = np.concatenate([self._checked, np.zeros(len(poses), dtype=bool)])
        self._usable = np.concatenate([self._usable, np.ones(len(poses), dtype=bool)])
        self._sorted = None
        return np.arange(len(self.pose) - len(poses), len(self.pose))

    def solve(
        self,
        poses: Sequence[int] | Ints,
        yaws_deg: Sequence[float],
        seed: int,
        offsets: Floats = IN_PLACE,
    ) -> None:
        """Add what can be reached from the state ``seed``, for every pose, yaw and offset."""
        if len(poses) == 0:
            return
        grid = np.meshgrid(poses, yaws_deg, np.arange(len(offsets)), indexing="ij")
        pose, yaw, offset = (axis.ravel() for axis in grid)
        wanted = rotations(self.angles[pose], -self.ik.sign * yaw)
        joints, good = self.ik.solve(wanted, self.joints[seed], offsets[offset])
        good &= self.ik.same_branch(joints, self.joints[seed])
        self.add_states(pose[good], joints[good])

    def states(self, poses: int | Ints) -> Ints:
        """The states of the poses that are not known to collide."""
        return np.flatnonzero(self._usable & np.isin(self.pose, poses))

    def open_poses(self) -> Ints:
        """The poses that have such a state."""
        return np.unique(self.pose[self._usable])

    def check(self, states: Ints) -> Bools:
        """Which states are free. Each is asked about once."""
        new = np.unique(states[~self._checked[states]])
        if len(new):
            self._usable[new] &= self._ask(self.joints[new])
            self._checked[new] = True
        return self._usable[states]

    def has_free_state(self, pose: int) -> bool:
        """Check the pose's states until one is free: the first alone, since it mostly is."""
        states = self.states(pose)
        known = self._checked[states].any()
        return bool(known or self.check(states[:1]).any() or self.check(states).any())

    def check_moves(self, states: Ints) -> bool:
        """Look along the straight lines between successive states. Was there no bad news?"""
        lines, fine = {}, True
        for a, b in pairwise(states.tolist()):
            key = min(a, b) * _KEY + max(a, b)
            if key not in self._extra_s:
                steps = int(np.abs(self.joints[a] - self.joints[b]).max() / self._step_rad) + 1
                line = np.linspace(self.joints[a], self.joints[b], 3 * steps + 1)
                self._extra_s[key] = FORBIDDEN_S if self.ik.allows(line) else 0.0
                if self._extra_s[key]:
                    fine = False
                elif steps > 1:
                    lines[key] = line[3:-1:3]
        if lines:
            free = self._ask(np.vstack(list(lines.values())))
            for key in np.repeat(list(lines), [len(line) for line in lines.values()])[~free]:
                self._extra_s[int(key)], fine = DETOUR_S, False
        self._sorted = None
        return fine

    def _ask(self, joints: Floats) -> Bools:
        free = np.asarray(self._is_free(joints), dtype=bool)
        if not free.all() and self._step_rad != _FINE_RAD:
            self._step_rad, self._sorted = _FINE_RAD, None
            self._extra_s = {key: cost for key, cost in self._extra_s.items() if cost}
        return free

    def extra_s(self, a: Ints, b: Ints) -> Floats:
        """What the moves from states ``a`` to ``b`` cost extra, as far as `check_moves` knows."""
        if not any(self._extra_s.values()):
            return np.zeros(np.shape(a))
        if self._sorted is None:
            known = np.array(sorted(self._extra_s))
            costs = np.array([self._extra_s[key] for key in known.tolist()])
            ends = np.concatenate(np.divmod(known[costs > 0], _KEY))
            self._sorted = known, costs, np.bincount(ends, minlength=len(self.pose))
        known, costs, failures = self._sorted
        keys = np.minimum(a, b) * _KEY + np.maximum(a, b)
        found = np.searchsorted(known, keys).clip(max=len(known) - 1)
        suspicion = np.minimum(_SUSPECT_S * (failures[a] + failures[b]), DETOUR_S / 2)
        return np.where(known[found] == keys, costs[found], suspicion)
