"""Teach a pose set: jog the arm to each pose and press Enter. This node never moves the arm."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rclpy.node import Node
from std_msgs.msg import String

from auto_calibrate.planner import Chain, Teacher, teach
from auto_calibrate.ros.cell import JointStates
from auto_calibrate.ros.graph import Graph, spinning
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import check_outputs
from ft_payload_estimator.model import STANDARD_GRAVITY
from ft_payload_estimator.nodes import declare, run_node
from ft_payload_estimator.parameters import Parameters, parameter
from ft_payload_estimator.robot import Urdf

_REST_S, _REST_RAD = 0.25, 0.002


@dataclass(frozen=True)
class TeachOptions(Parameters):
    """Where the taught set goes, and how to find the arm."""

    output: str = parameter("taught.yaml", "The pose set to write. It must not exist yet.")
    sensor_frame: str = parameter(
        "", "The URDF's link in which the sensor measures. Empty: the one called tool0 or flange."
    )
    joint_states_topic: str = parameter("joint_states", "The arm's sensor_msgs/JointState topic.")
    gravity_base: tuple[float, ...] = parameter(
        (0.0, 0.0, -STANDARD_GRAVITY), "Gravity along the axes of the URDF's root.", length=3
    )
    startup_timeout_s: float = parameter(
        20.0, "How long to wait for the description and the joints.", low=0.1, high=3600.0
    )


def teach_poses() -> int:
    """Follow the keyboard until q, and return the exit status."""
    node = Node("teach_poses", start_parameter_services=False)
    options = declare(node, TeachOptions)
    path = Path(options.output).expanduser()
    if path.exists():
        raise InputError(
            f"{path} exists", where="output", advice="Name another file, or delete it."
        )
    if not any(options.gravity_base):
        raise InputError("gravity is zero", where="gravity_base", advice="Give it in m/s².")
    check_outputs({"output": path}, [])
    with spinning(node):
        graph = Graph(node, options.startup_timeout_s)
        states = JointStates(graph, options.joint_states_topic, time.monotonic)
        chain = _chain(graph, options.sensor_frame)
        states.require(chain.joint_names)

        def joints_at_rest() -> Floats:
            before = states.require(chain.joint_names).value
            time.sleep(_REST_S)
            latest = states.require(chain.joint_names)
            if latest.age_s > _REST_S:
                raise InputError(f"{states.topic} is silent", advice="Check the robot's driver.")
            if np.abs(latest.value - before).max() > _REST_RAD:
                raise InputError("the arm is moving", advice="Let it come to rest.")
            return latest.value

        return teach(
            Teacher(chain, np.array(options.gravity_base)), joints_at_rest, sys.stdin, path
        )


def _chain(graph: Graph, link: str) -> Chain:
    if (message := graph.latched(String, "robot_description")) is None:
        advice = "Start robot_state_publisher, or give this node the robot's namespace."
        raise InputError("nothing publishes robot_description", advice=advice)
    urdf = Urdf(message.data, "robot_description")
    tools, flanges = ([k for k in urdf.links if k.endswith(end)] for end in ("tool0", "flange"))
    candidates = [link] if link else tools or flanges
    if len(candidates) != 1:
        advice = f"Choose from: {', '.join(candidates or urdf.links)}."
        raise InputError("the sensor's link is not known", where="sensor_frame", advice=advice)
    print(f"Angles are those of the link {candidates[0]!r}.")
    return Chain(message.data, urdf.arm_joints(candidates[0]), candidates[0])


def main() -> None:
    """The console script."""
    sys.exit(run_node(teach_poses, own_signals=True))
