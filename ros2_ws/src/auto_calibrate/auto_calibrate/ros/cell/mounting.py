"""Where the sensor sits on the arm, and which way is down, from the description and tf."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from auto_calibrate.ros.graph import Graph, wait_for
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import PlanningGroup, RobotModel
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import TfOrientation, WrenchInput
from ft_payload_estimator.robot import UR_TCP, pose_matrix

MAX_SKEW_S = 1.0
_UP_TO_DATE = "Start robot_state_publisher and the robot's driver, and check {}."


@dataclass(frozen=True, eq=False)
class Mounting:
    """The sensor's frame, fixed to ``link`` of the URDF and carried by ``group``."""

    group: PlanningGroup
    frame: str
    link: str
    link_T_sensor: Floats
    flange: str
    flange_T_sensor: Floats


def find_mounting(
    graph: Graph, tf: TfOrientation, robot: RobotModel, options: CellOptions, frame_id: str
) -> Mounting:
    """Settle the group and the frames, and point ``tf`` at the sensor.

    Raises:
        InputError: One is ambiguous, unknown to tf, or not moved by the arm.
    """
    frame = options.sensor_frame.lstrip("/") or frame_id
    if options.flange_to_sensor:
        return _stated(graph, tf, robot, options, frame or "sensor")
    if not frame:
        links = ", ".join(robot.hand(robot.group(options.group, None)))
        advice = f"Set sensor_frame to the frame that it is measured in, such as one of: {links}."
        raise InputError("the wrench has an empty frame_id", where="sensor_frame", advice=advice)
    tf.sensor_frame, tf.base_frame = frame, robot.root
    if robot.mocked and frame.endswith(UR_TCP) and not graph.discovered(tf.latest):
        tf.sensor_frame = frame = frame.removesuffix("_controller")  # mock hardware has no TCP
    if not graph.wait(tf.latest, f"{frame} on tf"):
        advice = _UP_TO_DATE.format("sensor_frame")
        if tf.parents() and frame not in (*tf.parents(), *robot.links):
            advice = (
                "Set sensor_frame to the frame that it is measured in, or state its pose as "
                "flange_to_sensor:=[X,Y,Z,ROLL,PITCH,YAW] in metres and radians."
            )
        raise InputError(tf.why_silent(), where="sensor_frame", advice=advice)
    link, parents = frame, tf.parents()
    while link not in robot.links and link in parents:
        link = parents.pop(link)
    # A controller may publish its own idea of the tool from the base, as UR's tool0_controller.
    from_base = link != frame and _stamp(_lookup(tf, link, frame)) > 0
    group = robot.group(options.group, None if from_base else link)
    flange = _flange(robot, group, options)
    if not robot.carries(group, link):
        link = flange
    link_T_sensor, flange_T_sensor = (_pose(graph, tf, parent, frame) for parent in (link, flange))
    return Mounting(group, frame, link, link_T_sensor, flange, flange_T_sensor)


def _stated(
    graph: Graph, tf: TfOrientation, robot: RobotModel, options: CellOptions, frame: str
) -> Mounting:
    """A sensor at ``flange_to_sensor``. Only our own tf buffer learns of it."""
    from geometry_msgs.msg import TransformStamped

    if frame in robot.links:  # or whatever reads the calibration would put the tool on that link
        frame = f"stated_{frame}"
    group = robot.group(options.group, options.flange_frame or None)
    flange, flange_T_sensor = _flange(robot, group, options), pose_matrix(options.flange_to_sensor)
    message = TransformStamped(child_frame_id=f"{frame} (as stated)")
    message.header.frame_id = flange
    shift, q = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = flange_T_sensor[:3, 3].tolist()
    q.x, q.y, q.z, q.w = Rotation.from_matrix(flange_T_sensor[:3, :3]).as_quat().tolist()
    tf.set_transform_static(message, "flange_to_sensor")
    tf.sensor_frame, tf.base_frame = message.child_frame_id, robot.root
    _pose(graph, tf, robot.root, flange, where="flange_frame")
    return Mounting(group, frame, flange, flange_T_sensor, flange, flange_T_sensor)


def _flange(robot: RobotModel, group: PlanningGroup, options: CellOptions) -> str:
    flange = options.flange_frame or robot.flange(group)
    if flange not in robot.hand(group):
        advice = f"Choose from: {', '.join(robot.hand(group))}."
        raise InputError(f"{flange!r} is not on the wrist", where="flange_frame", advice=advice)
    return flange


def flange_pose(graph: Graph, tf: TfOrientation, mounting: Mounting) -> Floats:
    """``flange_T_sensor`` as tf has it now. A UR's follows the TCP that is set on the pendant."""
    return _pose(graph, tf, mounting.flange, tf.sensor_frame)


def find_gravity(
    graph: Graph, tf: TfOrientation, robot: RobotModel, frame: str, stated: Floats
) -> Floats:
    """Gravity in the base frame: as ``stated`` if that is not straight down, else by a frame."""
    if stated[0] or stated[1] or stated[2] > 0:
        if frame:
            advice = "Give one of them."
            raise InputError("gravity_frame and gravity_base both say where down is", advice=advice)
        return stated
    if not frame and robot.world and wait_for(lambda: _lookup(tf, robot.root, robot.world), 1.0):
        frame = robot.world
    if not frame:
        return stated
    base_T_frame = _pose(graph, tf, robot.root, frame.lstrip("/"), where="gravity_frame")
    return np.asarray(base_T_frame[:3, :3] @ stated)


def check_stamps(graph: Graph, tf: TfOrientation, wrench: WrenchInput) -> None:
    """Raise InputError unless tf and the wrench keep the same time, so that they can be paired."""
    skews: list[float] = []

    def paired() -> bool:
        stamps = wrench.drain()[1]
        newest = _lookup(tf, tf.base_frame, tf.sensor_frame)
        if len(stamps) and newest:
            skews.append(float(stamps[-1]) - _stamp(newest))
        return bool(skews) and abs(skews[-1]) < MAX_SKEW_S

    if wait_for(paired, min(graph.timeout_s, 5.0)):
        return
    if not skews:
        raise InputError(wrench.why_silent(), advice="Restart the sensor's driver.")
    problem = (
        f"the wrench's stamps are {abs(skews[-1]):.1f} s "
        f"{'ahead of' if skews[-1] > 0 else 'behind'} the newest tf of {tf.sensor_frame!r}"
    )
    advice = _UP_TO_DATE.format("use_sim_time and that every driver stamps with the same clock")
    raise InputError(problem, where=wrench.topic, advice=advice)


def _lookup(tf: TfOrientation, parent: str, child: str) -> Any:
    from tf2_ros import TransformException

    try:
        return tf.buffer.lookup_transform_core(parent, child, Time())
    except TransformException:
        return None


def _stamp(transform: Any) -> float:
    """Zero for a static transform, and for none."""
    stamp = transform.header.stamp if transform else None
    return float(stamp.sec + 1e-9 * stamp.nanosec) if stamp else 0.0


def _pose(
    graph: Graph, tf: TfOrientation, parent: str, child: str, where: str = "sensor_frame"
) -> Floats:
    if parent == child:
        return np.eye(4)
    if (found := graph.wait(lambda: _lookup(tf, parent, child))) is None:
        parents = tf.parents()
        advice = f"tf has: {', '.join(sorted({*parents, *parents.values()}))}."
        raise InputError(f"tf does not join {child!r} to {parent!r}", where=where, advice=advice)
    q, shift = found.transform.rotation, found.transform.translation
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix
