"""The distance from the moving arm and its tool to the world, inside the MoveIt process."""

import copy
from collections.abc import Sequence
from typing import Any

from moveit.core.collision_detection import (
    AllowedCollisionMatrix,
    CollisionRequest,
    CollisionResult,
)
from shape_msgs.msg import SolidPrimitive

from auto_calibrate.ros.moveit.messages import Setup


class Clearance:
    """The world is the scene's objects, and the URDF's fixtures such as a table.

    Args:
        attached: The names of the bodies that the robot carries.
    """

    def __init__(self, scene: Any, setup: Setup, attached: Sequence[str]) -> None:
        self._scene, self._request = scene, CollisionRequest()
        self._request.distance, self._request.joint_model_group_name = True, setup.group
        self._fixtures: Any = None
        if setup.fixtures:  # to MoveIt they are part of the robot
            self._fixtures = AllowedCollisionMatrix([*setup.links, *attached], True)
            for name in (*setup.links, *attached):
                for fixture in setup.fixtures:
                    if scene.allowed_collision_matrix.get_entry(name, fixture) != (True, "ALWAYS"):
                        self._fixtures.set_entry(name, fixture, False)

    def distance(self, state: Any) -> float:
        """In metres, for a state that is free of collisions. Huge in an empty world."""
        to_objects = CollisionResult()
        # check_collision stops after the world if it has a collision to report. Otherwise it goes
        # on to the robot itself, and gives the distance between two links.
        to_objects.collision = True
        self._scene.check_collision(self._request, to_objects, state)
        if self._fixtures is None:
            return float(to_objects.distance)
        to_fixtures = CollisionResult()
        self._scene.check_self_collision(self._request, to_fixtures, state, self._fixtures)
        return float(min(to_objects.distance, to_fixtures.distance))


def grown(scene: Any, objects: Sequence[Any], margin_m: float) -> Any:
    """A copy of ``scene`` in which the boxes, cylinders and spheres of ``objects`` are larger.

    A planning pipeline knows nothing of a clearance, and its shortest paths graze obstacles.
    """
    sides = {
        SolidPrimitive.BOX: (2, 2, 2),
        SolidPrimitive.CYLINDER: (2, 1),
        SolidPrimitive.SPHERE: (1,),
    }
    scene = copy.copy(scene)
    for item in (copy.deepcopy(item) for item in objects if item.primitives):
        for shape in (shape for shape in item.primitives if shape.type in sides):
            pairs = zip(shape.dimensions, sides[shape.type], strict=False)
            shape.dimensions = [size + count * margin_m for size, count in pairs]
        scene.apply_collision_object(item)
    return scene
