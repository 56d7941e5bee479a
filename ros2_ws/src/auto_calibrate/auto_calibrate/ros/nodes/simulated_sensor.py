"""A simulated force/torque sensor on any arm that publishes its description and joint states.

It publishes ``~/wrench``, serves ``~/tare``, and adds the latest ``geometry_msgs/Wrench`` from
``~/push`` as a contact. The load is the tool's weight: a mock arm has no accelerations to speak of.
"""

import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Wrench, WrenchStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String
from std_srvs.srv import Trigger

from auto_calibrate.planner import Chain
from auto_calibrate.ros.cell import JointStates
from auto_calibrate.ros.graph import Graph, spinning
from auto_calibrate.ros.options import SimulatedSensorOptions
from auto_calibrate.sim.scenario import Scenario, load_scenario
from auto_calibrate.sim.sensor import Sensor, resting_load
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import declare, run_node
from ft_payload_estimator.robot import Urdf

_TICK_S = 0.005
_STOPPED_AFTER_S = 0.05
_LONGEST_BURST = 100


class SimulatedSensor:
    """The embedded cell's sensor model, on wall time."""

    def __init__(self, node: Any, scenario: Scenario, seed: int, frame: str, chain: Chain) -> None:
        self._node, self._scenario, self._chain = node, scenario, chain
        self._sensor = Sensor(scenario.sensor, seed)
        self._lock = threading.Lock()
        self._born, self._sent = time.monotonic(), 0
        self._joints: Floats | None = None
        self._moved_s, self._speed = 0.0, 0.0
        self._load, self._compensation, self._push = np.zeros((3, 6))
        self._message = WrenchStamped()
        self._message.header.frame_id = frame
        self._publisher = node.create_publisher(WrenchStamped, "~/wrench", qos_profile_sensor_data)
        node.create_subscription(Wrench, "~/push", self._pushed, 10)
        node.create_service(Trigger, "~/tare", self._tare)

    def step(self, joints: Floats) -> None:
        """Publish every reading that is due."""
        now, rate = time.monotonic() - self._born, self._sensor.rate_hz
        first, self._sent = self._sent, int(now * rate)
        t = np.arange(max(first, self._sent - _LONGEST_BURST), self._sent) / rate
        if not len(t):
            return
        with self._lock:
            self._follow(now, joints)
            load = np.tile(self._load + self._push, (len(t), 1))
            readings = self._sensor.read(t, load, np.full(len(t), self._speed), self._compensation)
        stamps = self._node.get_clock().now().nanoseconds + ((t - t[-1]) * 1e9).astype(int)
        stamp, wrench = self._message.header.stamp, self._message.wrench
        force, torque = wrench.force, wrench.torque
        for nanoseconds, reading in zip(stamps.tolist(), readings.tolist(), strict=True):
            stamp.sec, stamp.nanosec = divmod(max(nanoseconds, 0), 10**9)
            force.x, force.y, force.z, torque.x, torque.y, torque.z = reading
            self._publisher.publish(self._message)

    def _follow(self, now: float, joints: Floats) -> None:
        step = 0.0 if self._joints is None else float(np.abs(joints - self._joints).max())
        if step:
            if not self._speed:
                self._sensor.depart(now)
            self._speed, self._moved_s = step / (now - self._moved_s), now
        elif self._speed and now - self._moved_s > _STOPPED_AFTER_S:
            self._speed = 0.0
            self._sensor.arrive(now)
        if step or self._joints is None:
            scenario, spec = self._scenario, self._scenario.sensor
            gravity = scenario.arm.gravity_base[None] @ self._chain.base_T_sensor(joints)[:3, :3]
            preset = replace(
                scenario.payload, mass_kg=spec.preset_mass_kg, com_sensor_m=spec.preset_com_m
            )
            self._load = resting_load(scenario.payload, gravity)[0]
            self._compensation, self._joints = resting_load(preset, gravity)[0], joints

    def _pushed(self, message: Any) -> None:
        force, torque = message.force, message.torque
        self._push = np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])

    def _tare(self, _request: Any, response: Any) -> Any:
        with self._lock:
            now = time.monotonic() - self._born
            self._sensor.tare(now, self._load + self._push, self._compensation)
        response.success = True
        return response


def simulate() -> None:
    """Publish until the node is shut down."""
    node = Node("ft_sensor", start_parameter_services=False)
    options = declare(node, SimulatedSensorOptions)
    scenario = load_scenario(Path(options.scenario)) if options.scenario else Scenario()
    if scenario.faults or scenario.obstacles or scenario.arm.start_joints:
        advice = "Use `auto-calibrate sim` for those."
        problem = "faults, obstacles and start_joints are not simulated on ROS"
        raise InputError(problem, where=options.scenario, advice=advice)
    if options.preset:
        scenario = replace(scenario, sensor=replace(scenario.sensor, preset=options.preset))
    with spinning(node):
        graph = Graph(node, timeout_s=120.0)
        states = JointStates(graph, "joint_states", time.monotonic)
        if (urdf := graph.latched(String, "robot_description")) is None:
            raise InputError("nothing publishes robot_description")
        names = Urdf(urdf.data, "robot_description").arm_joints(options.sensor_link)
        chain = Chain(urdf.data, names, options.sensor_link)
        sensor = SimulatedSensor(node, scenario, options.seed, options.sensor_link, chain)
        payload = scenario.payload
        print(f"Simulating {payload.mass_kg:g} kg at {payload.com_sensor_m} m", flush=True)
        while node.context.ok():
            sensor.step(states.require(names).value)
            time.sleep(_TICK_S)


def main() -> None:
    sys.exit(run_node(simulate))
