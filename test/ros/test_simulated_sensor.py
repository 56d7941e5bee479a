"""The simulated sensor of the ROS cell, beside a trajectory controller's state."""

import time

import numpy as np
import pytest
from std_msgs.msg import String

from auto_calibrate.ros.graph import LATCHED, open_graph, spinning
from auto_calibrate.sim import demo
from auto_calibrate.sim.scenario import Payload, Scenario, SensorSpec
from support.ros import ros_node

State = pytest.importorskip("control_msgs.msg").JointTrajectoryControllerState

JOINTS = np.array(demo.START_JOINTS["floor"])
DELAY_S = 0.3


def test_the_load_follows_the_controllers_acceleration_and_comes_late():
    from auto_calibrate.ros.nodes.simulated_sensor import SimulatedSensor

    tool = Payload(2.0, (0.0, 0.0, 0.0), (0.1, 0.1, 0.1, 0.0, 0.0, 0.0))
    spec = SensorSpec("ideal", torque_bias_Nm=(0.0, 0.0, 0.0), delay_s=DELAY_S)
    with ros_node("controller") as node, spinning(node), open_graph(node, 30.0) as graph:
        description = node.create_publisher(String, "robot_description", LATCHED)
        description.publish(String(data=demo.urdf_path().read_text()))
        sensor = SimulatedSensor(Scenario(tool, spec), 0, graph, "ft_sensor")
        publisher = node.create_publisher(State, "arm/controller_state", 10)
        state = State(joint_names=sensor.chain.joint_names, speed_scaling_factor=0.5)
        state.feedback.positions = JOINTS.tolist()
        state.reference.accelerations = [0.0] * 5 + [8.0]

        def stamp_of(torque_Nm):
            state.header.stamp = node.get_clock().now().to_msg()
            publisher.publish(state)
            ages, wrench = sensor.due(JOINTS)
            shown = np.abs(wrench[:, 5] - torque_Nm) < 0.005
            return shown.any() and time.monotonic() - ages[shown][-1]

        for speed, torque_Nm in [(0.1, -0.1 * 8.0 * 0.5**2), (0.0, 0.0)]:
            changed, state.reference.velocities = time.monotonic(), [0.0] * 5 + [speed]
            stamp = graph.wait(lambda torque_Nm=torque_Nm: stamp_of(torque_Nm))
            assert stamp
        assert stamp > changed + DELAY_S / 2
