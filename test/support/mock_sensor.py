"""Feeds the simulated sensor's wrench to mock hardware, from which a real broadcaster reads it.

`python mock_sensor.py LINK SCENARIO [TCP_M]`. With a TCP it also plays the part of a UR's control
box: it reports the TCP's pose, and obeys the driver's set_payload and zero_ftsensor.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import Wrench
from pal_statistics_msgs.msg import Statistics
from rcl_interfaces.msg import Log
from rclpy.qos import qos_profile_sensor_data
from rclpy.utilities import remove_ros_args
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64MultiArray

from auto_calibrate.ros.cell import JointStates
from auto_calibrate.ros.graph import open_graph, spinning, wait_for
from auto_calibrate.ros.nodes.simulated_sensor import SimulatedSensor
from auto_calibrate.sim.scenario import load_scenario
from ft_payload_estimator.robot import pose_matrix

BASE_T_BASE_LINK = pose_matrix([0, 0, 0, 0, 0, np.pi])  # a UR reports in `base`


def obey_the_driver(node, streams, sensor, tcp_m):
    """Mock hardware only keeps a command, so the driver's log tells when one was given."""

    def set_payload():
        heard, topic = [], "controller_manager/introspection_data/full"
        subscription = streams.create_subscription(
            Statistics, topic, heard.append, qos_profile_sensor_data
        )
        wait_for(lambda: heard, 30.0)
        streams.destroy_subscription(subscription)
        values = {entry.name: entry.value for entry in heard[0].statistics}
        mass, x, y, z = (
            values[f"command_interface.payload/{name}"]
            for name in ("mass", "cog.x", "cog.y", "cog.z")
        )
        sensor.preset = replace(sensor.preset, mass_kg=mass, com_sensor_m=(x, y, z - tcp_m))
        print(f"pendant: {mass} {x} {y} {z}", flush=True)

    def logged(entry):
        if entry.msg.startswith("Payload has been set"):
            set_payload()
        elif entry.msg.startswith("Successfully zeroed"):
            sensor.tare()
            print("zeroed", flush=True)

    node.create_subscription(Log, "/rosout", logged, 100)


def main(link, scenario, tcp_m=None):
    rclpy.init()
    node = rclpy.create_node("mock_sensor")
    wrench, tcp = (
        node.create_publisher(Float64MultiArray, f"{name}_feed/commands", 1)
        for name in ("wrench", "tcp")
    )
    with spinning(node), open_graph(node, 180.0) as graph:
        states = JointStates(graph, "joint_states", time.monotonic)
        link_T_sensor = pose_matrix([0, 0, float(tcp_m or 0), 0, 0, 0])
        sensor = SimulatedSensor(load_scenario(Path(scenario)), 0, graph, link, link_T_sensor)
        chain = sensor.chain
        node.create_subscription(Wrench, "ft_sensor/push", sensor.push, 10)
        if tcp_m:
            obey_the_driver(node, graph.streams, sensor, float(tcp_m))
        while rclpy.ok():
            joints = states.require(chain.joint_names).value
            for reading in sensor.due(joints)[1][-1:]:
                wrench.publish(Float64MultiArray(data=reading.tolist()))
            if tcp_m:
                pose = BASE_T_BASE_LINK @ chain.base_T_sensor(joints)
                values = [*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()]
                tcp.publish(Float64MultiArray(data=values))
            time.sleep(0.008)


if __name__ == "__main__":
    main(*remove_ros_args(sys.argv)[1:])
