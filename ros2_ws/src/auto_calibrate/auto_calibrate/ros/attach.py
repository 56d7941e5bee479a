"""The routine's `Cell` on a running ROS 2 robot."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from rclpy.parameter import Parameter

from auto_calibrate.ros.cell import (
    SRDF,
    URDF,
    JointStates,
    Mounting,
    RobotPayload,
    SensorOrientation,
    Tare,
    TopicWrench,
    check_stamps,
    find_configuration,
    find_gravity,
    find_mounting,
    flange_pose,
)
from auto_calibrate.ros.clock import PacedClock
from auto_calibrate.ros.graph import Graph, open_graph, resolve
from auto_calibrate.ros.moveit.arm import MoveItArm
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.routine import Cell, Settings
from ft_payload_estimator import FitOptions, InputError
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Provenance
from ft_payload_estimator.nodes import TfOrientation

_SAME_MOUNTING = 0.03  # in metres and radians: more than a URDF without calibration is off


@dataclass(frozen=True, eq=False, kw_only=True)
class MoveItCell(Cell):
    """A `Cell` whose arm must be told to `MoveItArm.prepare` before each run that moves."""

    arm: MoveItArm
    payload: RobotPayload
    flange_T_sensor: Callable[[], Floats]


@contextmanager
def open_cell(node: Any, options: CellOptions, settings: Settings) -> Iterator[MoveItCell]:
    """Find the robot and its sensor, and start MoveIt. On leaving, the arm is stopped.

    The cell spins a node of its own, so ``node`` need not be spinning. It may stay open for days.

    Raises:
        InputError: A part is missing or ambiguous. Nothing has moved.
    """
    with open_graph(node, options.startup_timeout_s) as graph:
        configuration = find_configuration(graph, options)
        namespace, parameters = configuration.namespace, configuration.parameters
        robot = RobotModel(parameters[URDF], parameters[SRDF])
        clock = _clock(graph, simulated=parameters.get("use_sim_time", False))
        tf = TfOrientation(graph.streams, robot.root, robot.root, clock=clock.now)
        joint_states = JointStates(
            graph, configuration.joint_states_topic, clock.now, with_samples=True
        )
        joint_states.require_any()
        wrench = TopicWrench(graph, options.wrench_topic, namespace, clock.now)
        mounting = find_mounting(graph, tf, robot, options, wrench.input.frame_id)
        joint_states.require(mounting.group.joints)
        check_stamps(graph, tf, wrench.input)
        stated = np.array(settings.fit.gravity_base)
        gravity = find_gravity(graph, tf, robot, options.gravity_frame, stated)
        tare = None
        if options.tare_service:
            tare = Tare(graph, resolve(namespace, options.tare_service), options.tare_request)
        provenance = _provenance(robot, mounting, wrench, stated=bool(options.flange_to_sensor))
        flange_T_sensor = partial(flange_pose, graph, tf, mounting)
        payload = RobotPayload(
            graph, namespace, robot, wrench, options.preset_com_flange_m, flange_T_sensor
        )

        def fit_options(stated: FitOptions) -> FitOptions:
            now = flange_T_sensor()
            if np.abs(now - mounting.flange_T_sensor).max() > _SAME_MOUNTING:
                problem = f"{mounting.frame} has moved on the flange since this node started"
                raise InputError(problem, advice="If the TCP was changed, start the node again.")
            provenance["flange_T_sensor"] = (now.round(12) + 0.0).tolist()
            return payload.fit_options(stated)

        arm = MoveItArm(graph, configuration, robot, mounting, joint_states, options)
        with closing(arm):
            yield MoveItCell(
                arm=arm,
                wrench=wrench,
                orientation=SensorOrientation(tf),
                clock=clock,
                gravity_base=gravity,
                tare=tare,
                provenance=provenance,
                fit_options=fit_options,
                payload=payload,
                flange_T_sensor=flange_T_sensor,
            )


def _provenance(
    robot: RobotModel, mounting: Mounting, wrench: TopicWrench, stated: bool
) -> Provenance:
    provenance: Provenance = {
        "group": mounting.group.name,
        "wrench_topic": wrench.input.topic,
        "base_frame": robot.root,
        "sensor_frame": mounting.frame,
        "flange_frame": mounting.flange,
    }
    if wrench.input.frame_id != mounting.frame:
        provenance["wrench_frame_id"] = wrench.input.frame_id
    if stated:
        provenance["sensor_frame_on_tf"] = False
    return provenance


def _clock(graph: Graph, simulated: bool) -> PacedClock:
    """On simulated time if we were told to be, or if move_group is."""
    node = graph.streams
    if simulated:
        node.set_parameters([Parameter("use_sim_time", value=True)])
    if not node.get_parameter("use_sim_time").value:
        return PacedClock()
    return PacedClock(lambda: 1e-9 * node.get_clock().now().nanoseconds)
