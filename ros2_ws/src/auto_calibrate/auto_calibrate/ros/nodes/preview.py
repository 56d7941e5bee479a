"""A run's plan for RViz, on latched topics."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from moveit_msgs.msg import DisplayTrajectory
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from auto_calibrate.ros.attach import MoveItCell
from auto_calibrate.ros.graph import LATCHED
from auto_calibrate.ros.moveit.messages import to_message
from auto_calibrate.routine import Route, RunHooks
from ft_payload_estimator.arrays import Floats

_COLOURS = {
    "fit": ColorRGBA(r=0.2, g=0.5, b=1.0, a=1.0),
    "validation": ColorRGBA(r=1.0, g=0.6, b=0.1, a=1.0),
    "path": ColorRGBA(r=0.8, g=0.8, b=0.8, a=1.0),
    "tool": ColorRGBA(r=0.7, g=0.3, b=0.9, a=0.6),
}
_ARROW_M = 0.15


class Preview(RunHooks):
    """Publishes ``~/trajectories`` and ``~/markers`` once a run is planned."""

    def __init__(self, node: Any, cell: MoveItCell) -> None:
        self._cell = cell
        self._trajectories = node.create_publisher(DisplayTrajectory, "~/trajectories", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "~/markers", LATCHED)

    def planned(self, route: Route) -> None:
        moves = [leg.trajectory for leg in route.legs]
        display = DisplayTrajectory()
        display.trajectory = [to_message(route.joint_names, move.knots) for move in moves]
        display.trajectory_start.is_diff = True
        display.trajectory_start.joint_state.name = list(route.joint_names)
        display.trajectory_start.joint_state.position = moves[0].positions[0].tolist()
        self._trajectories.publish(display)
        markers = [*self._poses(route), self._path(route), *self._tool()]
        for number, marker in enumerate(markers):
            marker.id = number
            marker.header.frame_id = marker.header.frame_id or self._cell.provenance["base_frame"]
        self._markers.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers]))

    def _poses(self, route: Route) -> list[Any]:
        """At each pose, the sensor's z axis and the pose's number."""
        markers = []
        for number, leg in enumerate((leg for leg in route.legs if leg.role in _COLOURS), 1):
            pose = self._cell.arm.chain.base_T_sensor(leg.trajectory.positions[-1])
            origin, tip = _point(pose[:3, 3]), _point(pose[:3, 3] + _ARROW_M * pose[:3, 2])
            arrow = _marker(Marker.ARROW, leg.role, (0.005, 0.012, 0.02), points=[origin, tip])
            label = _marker(Marker.TEXT_VIEW_FACING, leg.role, (0.0, 0.0, 0.025), text=str(number))
            label.pose.position = tip
            markers += [arrow, label]
        return markers

    def _path(self, route: Route) -> Any:
        states = np.vstack([leg.trajectory.path(0.05) for leg in route.legs])
        points = [_point(self._cell.arm.chain.base_T_sensor(joints)[:3, 3]) for joints in states]
        return _marker(Marker.LINE_STRIP, "path", (0.002, 0.0, 0.0), points=points)

    def _tool(self) -> list[Any]:
        if (body := self._cell.arm.tool_body) is None:
            return []
        primitive = body.object.primitives[0]
        size = list(primitive.dimensions)
        kind, scale = {
            SolidPrimitive.BOX: (Marker.CUBE, size),
            SolidPrimitive.CYLINDER: (Marker.CYLINDER, [2 * size[-1], 2 * size[-1], size[0]]),
            SolidPrimitive.SPHERE: (Marker.SPHERE, [2 * size[0]] * 3),
        }[primitive.type]
        marker = _marker(
            kind, "tool", scale, pose=body.object.primitive_poses[0], frame_locked=True
        )
        marker.header.frame_id = body.link_name
        return [marker]


def _marker(kind: int, role: str, scale: Any, **fields: Any) -> Any:
    x, y, z = scale
    return Marker(type=kind, ns=role, color=_COLOURS[role], scale=Vector3(x=x, y=y, z=z), **fields)


def _point(position: Floats) -> Any:
    x, y, z = position.tolist()
    return Point(x=x, y=y, z=z)
