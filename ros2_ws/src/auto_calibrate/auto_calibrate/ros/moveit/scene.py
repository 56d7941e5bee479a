"""move_group's planning scene, and the tool's place in it."""

import time
from typing import Any

from geometry_msgs.msg import Point, Pose
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from rclpy.serialization import serialize_message
from shape_msgs.msg import SolidPrimitive

from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.ros.options import ToolShape
from auto_calibrate.routine import CellError

FRESH_S = 0.1
_SHARE_S = 3.0
TOOL_ID = "auto_calibrate_tool"


class LiveScene:
    """Asks move_group for its scene. Unlike following its topic, that cannot miss a change.

    Args:
        required: move_group is running. If not, it is followed from when it appears.

    Attributes:
        attached: For each object that move_group has attached, the link that carries it.
        has_octomap: Whether the scene holds what 3D sensors have seen.
    """

    def __init__(self, graph: Graph, namespace: str, required: bool) -> None:
        self._graph, self._namespace, self._required = graph, namespace, required
        name = resolve(namespace, "get_planning_scene")
        self._client = graph.node.create_client(GetPlanningScene, name)
        self.attached: dict[str, str] = {}
        self.has_octomap = False
        self._shared: Any = None
        self.forget()

    def forget(self) -> None:
        """Make the next `changes` return the scene, changed or not."""
        self._last: object = None
        self._fresh_until = 0.0

    def changes(self) -> bytes | None:
        """The serialised scene, if it differs from the last one in more than the joints.

        Raises:
            CellError: move_group does not answer, so nobody knows what is in the way.
        """
        began = time.monotonic()
        self._required = self._required or self._client.service_is_ready()
        if not self._required or began < self._fresh_until:
            return None
        if (response := self._graph.ask(self._client, GetPlanningScene.Request())) is None:
            where, advice = self._client.service_name, "Restart move_group."
            raise CellError("the planning scene cannot be had", where=where, advice=advice)
        # Large meshes are slow to unpack, and must not take most of the planner's time.
        self._fresh_until = time.monotonic() + max(FRESH_S, time.monotonic() - began)
        scene = response.scene
        bodies = scene.robot_state.attached_collision_objects
        self.attached = {body.object.id: body.link_name for body in bodies}
        self.attached.pop(TOOL_ID, None)
        self.has_octomap = bool(scene.world.octomap.octomap.data)
        base = scene.robot_state.multi_dof_joint_state.transforms
        margins = scene.allowed_collision_matrix, scene.link_padding, scene.link_scale
        solid = scene.world, bodies, base, margins
        if solid == self._last:
            return None
        self._last = solid
        return bytes(serialize_message(scene))

    def share_tool(self, body: Any) -> None:
        """Attach ``body`` in move_group too, in place of the last one; None only takes that away.

        move_group masks attached bodies out of its 3D sensors' data. A tool that it does not know
        turns up in its octomap, as an obstacle exactly where the tool is.
        """
        if body == self._shared or not self._required:
            return
        request = ApplyPlanningScene.Request()
        request.scene.is_diff = request.scene.robot_state.is_diff = True
        removal = CollisionObject(id=TOOL_ID, operation=CollisionObject.REMOVE)
        change = body or AttachedCollisionObject(link_name=self._shared.link_name, object=removal)
        request.scene.robot_state.attached_collision_objects = [change]
        request.scene.world.collision_objects = [] if body else [removal]  # or it would stay there
        name = resolve(self._namespace, "apply_planning_scene")
        with self._graph.client(ApplyPlanningScene, name) as client:
            self._graph.ask(client, request, _SHARE_S)
        self._shared = body
        self.forget()


def attached_tool(shape: ToolShape, link: str, outward: float, touching: list[str]) -> Any:
    """``shape`` on ``link``, as an AttachedCollisionObject that may touch those links."""
    kind, dimensions = {
        "box": (SolidPrimitive.BOX, shape.size),
        "cylinder": (SolidPrimitive.CYLINDER, shape.size[::-1]),  # its height comes first
        "sphere": (SolidPrimitive.SPHERE, shape.size),
    }[shape.kind]
    x, y, z = shape.centre(outward)
    body = AttachedCollisionObject(link_name=link, touch_links=touching)
    body.object.id, body.object.header.frame_id = TOOL_ID, link
    body.object.primitives = [SolidPrimitive(type=kind, dimensions=dimensions)]
    body.object.primitive_poses = [Pose(position=Point(x=x, y=y, z=z))]
    return body
