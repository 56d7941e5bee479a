"""Finds the controller manager, the sensor and the arm to which a calibration belongs."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from std_msgs.msg import String
from tf2_ros import Buffer, TransformListener

from auto_calibrate.compliance import (
    NAMES,
    WRENCH_INTERFACES,
    Arm,
    ComplianceOptions,
    ControllerSpec,
    LoadedController,
    Sensor,
    choose_command_interface,
    choose_tool_frame,
    find_holders,
    locate_sensor,
    require_same_mounting,
    wrench_sensors,
)
from auto_calibrate.ros.cell import Controller, Goals
from auto_calibrate.ros.cell.controller_manager import ControllerManager
from auto_calibrate.ros.graph import Graph, resolve, wait_for
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.parameters import suggestion
from ft_payload_estimator.robot import Urdf, recorded_frame

_GOALS_S = 0.3  # for a latched status to arrive
_IN_THE_LOOP = (
    "Force control needs the sensor as a ros2_control sensor in the arm's own controller manager."
)


def find_manager(
    graph: Graph, options: ComplianceOptions, calibration: Calibration
) -> ControllerManager:
    """The one that is named, the only one, or the one beside the calibration's wrench topic.

    Raises:
        InputError: There is none, or several could be meant.
    """
    namespace = graph.node.get_namespace()
    wanted = resolve(namespace, options.controller_manager)

    def running() -> list[str]:
        services = graph.services("controller_manager_msgs/srv/ListControllers")
        names = [service.rpartition("/")[0] for service in services]
        return [n for n in names if n == wanted or (wanted.endswith("/") and n.startswith(wanted))]

    if not graph.wait(running, "a controller manager"):
        problem = f"no controller manager appeared at {wanted} within {graph.timeout_s:g} s"
        raise InputError(problem, advice="Start the robot's driver, and check namespace.")
    found = graph.discovered(running)
    beside = [n for n in found if n.rpartition("/")[0] == _topic(calibration).rsplit("/", 2)[0]]
    if len(found) > 1 and len(beside) != 1:
        advice = f"Set controller_manager to one of: {', '.join(found)}."
        raise InputError(f"{len(found)} controller managers are running", advice=advice)
    return ControllerManager(graph, (beside or found)[0])


def find_arm(
    graph: Graph, manager: ControllerManager, options: ComplianceOptions, calibration: Calibration
) -> Arm:
    """Read the arm from its description and its manager. Changes nothing.

    Raises:
        InputError: A part is missing, ambiguous, or not as it was calibrated.
    """
    topic = resolve(manager.namespace, "robot_description")
    if (description := graph.latched(String, topic)) is None:
        raise InputError("nothing is published here", where=topic, advice="Check namespace.")
    urdf = Urdf(description.data, topic)
    link, link_T_sensor = locate_sensor(calibration, urdf)
    joints = tuple(urdf.arm_joints(link))
    tool_frame = choose_tool_frame(urdf, link, options.tool_frame)

    def controllers() -> list[Any]:
        """But for those through which the demo's physics write into its mock hardware."""
        listed = manager.controllers()
        return [c for c in listed if not (options.rehearsal and c.name.endswith("_feed"))]

    def held() -> bool:  # a driver that has just been started is still spawning its controllers
        claimed = {i.rpartition("/")[0] for c in controllers() for i in c.claimed_interfaces}
        return claimed.issuperset(joints)

    graph.wait(held, "the arm's trajectory controller")
    listed = controllers()
    if ours := [c.name for c in listed if c.name in NAMES and c.state == "active"]:
        problem = f"a mode is already running: {', '.join(ours)} is active"
        raise InputError(problem, advice="End its launch first.")
    loaded = [LoadedController(c.name, c.type, c.state, (*c.claimed_interfaces,)) for c in listed]
    holders = find_holders(loaded, joints)
    states, commands = manager.interfaces()
    arm = Arm(
        urdf=urdf,
        urdf_text=description.data,
        joints=joints,
        link=link,
        link_T_sensor=link_T_sensor,
        tool_frame=tool_frame,
        sensor=_sensor(manager, listed, wrench_sensors(states), options, _topic(calibration)),
        holders=tuple(holder.name for holder in holders),
        command_interface=choose_command_interface(options, holders, joints, commands),
        reports_velocity=all(f"{joint}/velocity" in states for joint in joints),
        update_rate_hz=float(manager.get_parameters(manager.name, ["update_rate"])[0]),
    )
    frame = recorded_frame(calibration, "sensor_frame")
    if frame != link and calibration.provenance.get("sensor_frame_on_tf", True):
        require_same_mounting(frame, link_T_sensor, _pose_on_tf(graph, link, frame))
    return arm


def require_available(
    graph: Graph, manager: ControllerManager, arm: Arm, specs: Sequence[ControllerSpec]
) -> None:
    """Raise InputError if the manager lacks a plugin, or somebody is moving the arm."""
    known = manager.types()
    for plugin in (spec.plugin for spec in specs if spec.plugin not in known):
        advice = "Install that package, source it, and start the robot's driver again."
        raise InputError(f"{manager.name} does not know {plugin}", advice=advice)
    actions = [
        Controller(resolve(manager.namespace, name), "follow_joint_trajectory", arm.joints)
        for name in arm.holders
    ]
    with closing(Goals(graph, actions)) as goals:
        if busy := wait_for(goals.busy, _GOALS_S):
            raise InputError(f"a goal is active on {busy}", advice="Wait until it has ended.")


def _topic(calibration: Calibration) -> str:
    return str(calibration.provenance.get("wrench_topic", ""))


def _sensor(
    manager: ControllerManager,
    controllers: list[Any],
    sensors: list[str],
    options: ComplianceOptions,
    topic: str,
) -> Sensor:
    """The sensor whose state interfaces carry the very numbers that were calibrated."""
    if not sensors:
        raise InputError(f"{manager.name} has no force/torque sensor", advice=_IN_THE_LOOP)
    node, _, leaf = topic.rpartition("/")
    broadcasters = [c for c in controllers if resolve(manager.namespace, c.name) == node]
    behind = [s for c in broadcasters for s in wrench_sensors(c.required_state_interfaces)]
    named = options.sensor_name
    if named and named not in (behind or sensors):
        problem = f"{named!r} is not the sensor that was calibrated"
        raise InputError(problem, where="sensor_name", advice=suggestion(named, behind or sensors))
    if named and not behind:
        return Sensor(named)
    if len(behind) != 1:
        raise InputError(
            f"the calibration is of {topic or 'no topic'}, where no broadcaster of {manager.name} "
            "publishes",
            advice=f"{_IN_THE_LOOP} If one of these gives the same numbers, set sensor_name to it: "
            f"{', '.join(sensors)}.",
        )
    if leaf != "wrench":
        advice = f"The controllers read the sensor unfiltered. Calibrate on {node}/wrench."
        raise InputError(f"the calibration is of {topic}", advice=advice)
    changes = {
        kind: tuple(manager.get_parameters(node, [f"{kind}.{i}" for i in WRENCH_INTERFACES]))
        for kind in ("offset", "multiplier")
    }
    return Sensor(behind[0], **{kind: values for kind, values in changes.items() if values})


def _pose_on_tf(graph: Graph, link: str, frame: str) -> Any:
    buffer = Buffer()
    listener = TransformListener(buffer, graph.node)
    known = graph.wait(lambda: buffer.can_transform(link, frame, Time()), f"{frame} on tf")
    listener.unregister()
    if not known:
        problem = f"tf does not join the calibrated frame {frame!r} to {link!r}"
        raise InputError(problem, advice="Start the driver as it ran during the calibration.")
    found = buffer.lookup_transform(link, frame, Time()).transform
    q, shift, pose = found.rotation, found.translation, np.eye(4)
    pose[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    pose[:3, 3] = shift.x, shift.y, shift.z
    return pose
