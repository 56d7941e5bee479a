"""A described arm among obstacles: its joints, and where it collides."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from auto_calibrate.planner import Chain
from auto_calibrate.sim.arm.description import ArmDescription, add_fixed_link
from auto_calibrate.sim.scenario import Obstacle
from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.robot import Urdf

_OBSTACLES = "scenario_obstacles"


class Robot:
    """Pinocchio's view of an arm. Joints beside the chain, such as fingers, stay near zero.

    Attributes:
        model: Has only the chain's joints, in the chain's order.
    """

    _clearance_m: float  # the margin that the collision requests have now

    def __init__(self, description: ArmDescription, obstacles: Sequence[Obstacle] = ()) -> None:
        self.description = description
        urdf = _with_obstacles(description, obstacles)
        try:
            self.chain = Chain(
                description.urdf,
                description.joint_names,
                description.sensor_frame,
                named_states=description.states,
            )
            whole = pin.buildModelFromXML(urdf)
            shapes = pin.buildGeomFromUrdfString(whole, urdf, pin.GeometryType.COLLISION)
        except InputError as error:
            error.where = description.source
            raise
        except (ValueError, RuntimeError) as error:
            problem = f"a collision shape cannot be read: {' '.join(str(error).split())}"
            raise InputError(problem, where=description.source) from None
        names = list(whole.names)
        others = [i for i in range(1, len(names)) if names[i] not in description.joint_names]
        resting = np.clip(pin.neutral(whole), whole.lowerPositionLimit, whole.upperPositionLimit)
        self._links = [whole.frames[shape.parentFrame].name for shape in shapes.geometryObjects]
        self.model, self._shapes = pin.buildReducedModel(whole, shapes, others, resting)
        self._neutral = pin.neutral(self.model)
        self._data = self.model.createData()
        chain = Urdf(description.urdf, description.source).chain(description.sensor_frame)
        pedestal = next(joint.parent for joint in chain if joint.driven)
        self._world = {
            index
            for index, shape in enumerate(self._shapes.geometryObjects)
            if shape.parentJoint == 0 and self._links[index] != pedestal
        }
        self._check_pairs(self._candidate_pairs())
        if description.unchecked is None:
            self._check_pairs(self._pairs_that_can_part())

    def configuration(self, joints: Floats) -> Floats:
        """Pinocchio's form of a joint vector, in which a continuous joint is (cos, sin)."""
        if self.model.nq == self.model.nv:
            return joints
        return np.asarray(pin.integrate(self.model, self._neutral, joints))

    def is_free(self, joints: Floats, clearance_m: float = 0.0) -> Bools:
        """For each row of (n, dof): within the limits, and clear of itself and of the world?

        What moves keeps ``clearance_m`` from the world: the obstacles, and the links that no joint
        moves, other than the one on which the first joint stands.
        """
        joints = np.array(joints, dtype=float, ndmin=2, order="C")
        free = ((joints >= self.chain.lower) & (joints <= self.chain.upper)).all(axis=1)
        for row in np.flatnonzero(free):
            free[row] = not self._collides(joints[row], True, clearance_m)
        return np.asarray(free)

    def touching(self, joints: Floats) -> list[tuple[str, str]]:
        """The pairs of links that collide in one state."""
        return sorted({(self._links[i], self._links[j]) for i, j in self._colliding(joints)})

    def random_joints(self, random: np.random.Generator, count: int) -> Floats:
        """(count, dof) states within the limits and one revolution."""
        middle = np.clip(0.0, self.chain.lower, self.chain.upper)
        lower = np.maximum(self.chain.lower, middle - np.pi)
        upper = np.minimum(self.chain.upper, middle + np.pi)
        return random.uniform(lower, upper, (count, len(lower)))

    def _collides(self, joints: Floats, stop_at_first: bool, clearance_m: float = 0.0) -> bool:
        if clearance_m != self._clearance_m:
            for pair in self._world_pairs:
                self._contacts.collisionRequests[pair].security_margin = clearance_m
            self._clearance_m = clearance_m
        state = self.configuration(joints)
        return bool(
            pin.computeCollisions(
                self.model, self._data, self._shapes, self._contacts, state, stop_at_first
            )
        )

    def _colliding(self, joints: Floats) -> set[tuple[int, int]]:
        self._collides(joints, stop_at_first=False)
        results = self._contacts.collisionResults
        return {pair for k, pair in enumerate(self._pairs) if results[k].isCollision()}

    def _check_pairs(self, pairs: list[tuple[int, int]]) -> None:
        self._pairs = pairs
        self._shapes.removeAllCollisionPairs()
        for pair in pairs:
            self._shapes.addCollisionPair(pin.CollisionPair(*pair))
        self._contacts = pin.GeometryData(self._shapes)
        self._clearance_m = 0.0
        self._world_pairs: list[int] = [k for k, pair in enumerate(pairs) if self._world & {*pair}]

    def _candidate_pairs(self) -> list[tuple[int, int]]:
        joints = [shape.parentJoint for shape in self._shapes.geometryObjects]
        unchecked = self.description.unchecked

        def checked(i: int, j: int) -> bool:
            links = frozenset((self._links[i], self._links[j]))
            if joints[i] == joints[j] or _OBSTACLES in links:
                return bool(joints[i] != joints[j])
            return abs(joints[i] - joints[j]) > 1 if unchecked is None else links not in unchecked

        return [pair for pair in itertools.combinations(range(len(joints)), 2) if checked(*pair)]

    def _pairs_that_can_part(self) -> list[tuple[int, int]]:
        """Without an SRDF, the robot's own shapes that overlap in every state are meant to."""
        always = {p for p in self._pairs if _OBSTACLES not in (self._links[i] for i in p)}
        for joints in self.random_joints(np.random.default_rng(0), 50):
            if always:
                always &= self._colliding(joints)
        return [pair for pair in self._pairs if pair not in always]


@lru_cache(maxsize=4)
def cached_robot(description: ArmDescription, obstacles: tuple[Obstacle, ...]) -> Robot:
    """A `Robot` that the cells of one thread share, since no call depends on an earlier one."""
    return Robot(description, obstacles)


def _with_obstacles(description: ArmDescription, obstacles: Sequence[Obstacle]) -> str:
    robot = ElementTree.fromstring(description.urdf)
    link = add_fixed_link(robot, _OBSTACLES, description.base_frame)
    for obstacle in obstacles:
        collision = ElementTree.SubElement(link, "collision")
        ElementTree.SubElement(collision, "origin", xyz=" ".join(map(str, obstacle.centre_m)))
        geometry = ElementTree.SubElement(collision, "geometry")
        ElementTree.SubElement(geometry, "box", size=" ".join(map(str, obstacle.size_m)))
    return ElementTree.tostring(robot, encoding="unicode")
