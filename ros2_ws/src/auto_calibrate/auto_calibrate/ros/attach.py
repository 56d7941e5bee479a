"""The routine's `Cell` on a running ROS 2 robot."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.parameter import Parameter

from auto_calibrate.ros.cell import (
    SRDF,
    URDF,
    JointStates,
    SensorOrientation,
    Tare,
    TopicWrench,
    check_stamps,
    find_configuration,
    find_gravity,
    find_mounting,
)
from auto_calibrate.ros.clock import PacedClock
from auto_calibrate.ros.graph import Graph, open_graph, resolve
from auto_calibrate.ros.moveit.arm import MoveItArm
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.routine import Cell, Settings
from ft_payload_estimator.model import Provenance
from ft_payload_estimator.nodes import TfOrientation


@dataclass(frozen=True, eq=False)
class MoveItCell(Cell):
    """A `Cell` whose arm must be told to `MoveItArm.prepare` before each run that moves."""

    arm: MoveItArm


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
        joint_states = JointStates(graph, configuration.joint_states_topic, clock.now)
        wrench = TopicWrench(graph, options.wrench_topic, namespace, clock.now)
        mounting = find_mounting(graph, tf, robot, options, wrench.input.frame_id)
        joint_states.require(mounting.group.joints)
        check_stamps(graph, tf, wrench.input)
        stated = np.array(settings.fit.gravity_base)
        gravity = find_gravity(graph, tf, robot, options.gravity_frame, stated)
        tare = (
            Tare(graph, resolve(namespace, options.tare_service)) if options.tare_service else None
        )
        provenance: Provenance = {
            "group": mounting.group.name,
            "wrench_topic": wrench.input.topic,
            "base_frame": robot.root,
            "sensor_frame": mounting.frame,
            "flange_frame": mounting.flange,
            "flange_T_sensor": (mounting.flange_T_sensor.round(12) + 0.0).tolist(),
        }
        if wrench.input.frame_id != mounting.frame:
            provenance["wrench_frame_id"] = wrench.input.frame_id
        with closing(
            MoveItArm(graph, configuration, robot, mounting, joint_states, options)
        ) as arm:
            yield MoveItCell(arm, wrench, SensorOrientation(tf), clock, gravity, tare, provenance)


def _clock(graph: Graph, simulated: bool) -> PacedClock:
    """On simulated time if we were told to be, or if move_group is."""
    node = graph.streams
    if simulated:
        node.set_parameters([Parameter("use_sim_time", value=True)])
    if not node.get_parameter("use_sim_time").value:
        return PacedClock()
    return PacedClock(lambda: 1e-9 * node.get_clock().now().nanoseconds)
