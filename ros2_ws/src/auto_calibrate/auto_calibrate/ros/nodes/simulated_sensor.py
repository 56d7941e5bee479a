"""A simulated force/torque sensor on any arm that publishes its description and joint states.

It publishes ``~/wrench``, serves ``~/tare``, and adds the latest ``geometry_msgs/Wrench`` from
``~/push`` as a contact. The load is the tool's weight and inertia.
"""

import sys
import threading
import time
from collections.abc import Callable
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
from auto_calibrate.ros.nodes.simulated_motion import ControllerMotion
from auto_calibrate.ros.options import SimulatedSensorOptions
from auto_calibrate.sim.scenario import ArmSpec, Flaws, Scenario, load_scenario
from auto_calibrate.sim.sensor import Dynamics, Sensor, gravity_in_sensor, model_of, resting_load
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import declare, run_node
from ft_payload_estimator.robot import Urdf

_TICK_S = 0.005
_STOPPED_AFTER_S = 0.05
_LONGEST_BURST = 100


class SimulatedSensor:
    """The embedded cell's sensor model, on wall time, at ``link`` of the arm in ``graph``.

    Attributes:
        chain: The joints that move the sensor.
        preset: The payload that the robot subtracts, in the sensor frame.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        graph: Graph,
        link: str,
        link_T_sensor: Floats | None = None,
    ) -> None:
        if (description := graph.latched(String, "robot_description")) is None:
            raise InputError("nothing publishes robot_description")
        urdf = description.data
        names = Urdf(urdf, "robot_description").arm_joints(link)
        self.chain = Chain(urdf, names, link, link_T_sensor)
        self.preset = scenario.sensor.preset_payload
        self._gravity_base, self._delay_s = scenario.arm.gravity_base, scenario.sensor.delay_s
        self._dynamics = Dynamics(
            model_of(urdf, names), link, scenario.payload, self._gravity_base, link_T_sensor
        )
        self._motion = ControllerMotion(graph, names)
        self._sensor = Sensor(scenario.sensor, seed)
        self._lock = threading.Lock()
        self._born, self._sent = time.monotonic(), 0
        self._joints: Floats | None = None
        self._moved_s, self._speed = 0.0, 0.0
        self._push: Floats = np.zeros(6)
        self._loads: Floats = np.zeros((1, 6))
        self._gravity: Floats = np.zeros((1, 3))
        self._resting: Floats | None = None  # the joints, if those two are for an arm at rest

    def due(self, joints: Floats) -> tuple[Floats, Floats]:
        """Every reading that is due: how long ago (n,) to stamp them, and their wrenches (n, 6).

        Without a trajectory controller the load is the tool's weight at ``joints``.
        """
        known, rate = self._motion.known_until(time.monotonic()), self._sensor.rate_hz
        first, self._sent = self._sent, max(int((known - self._born) * rate), self._sent)
        t = np.arange(max(first, self._sent - _LONGEST_BURST), self._sent) / rate
        if not len(t):
            return t, np.zeros((0, 6))
        acted = self._born + t - max(self._delay_s, 0.0)
        with self._lock:
            self._follow(t[-1], joints)
            self._carry(self._motion.at(acted), joints)
            load = np.broadcast_to(self._loads + self._push, (len(t), 6))
            speed = np.full(len(t), self._speed)
            readings = self._sensor.read(t, load, speed, self._compensation())
        return time.monotonic() - acted - self._delay_s, readings

    def push(self, message: Any) -> None:
        """Add a ``geometry_msgs/Wrench`` as a contact, in place of the last."""
        force, torque = message.force, message.torque
        self._push = np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])

    def tare(self) -> None:
        """Make the present reading zero."""
        with self._lock:
            now = time.monotonic() - self._born
            self._sensor.tare(now, self._loads[-1] + self._push, self._compensation()[-1])

    def _compensation(self) -> Floats:
        return resting_load(self.preset, self._gravity)

    def _carry(self, states: Floats | None, joints: Floats) -> None:
        if states is None:
            states = np.array([joints, 0 * joints, 0 * joints])[:, None]
        resting = None
        if not states[1:].any() and not np.ptp(states[0], axis=0).any():
            states, resting = states[:, :1], states[0, 0]
            if self._resting is not None and (resting == self._resting).all():
                return
        self._loads, quaternions = self._dynamics.along(*states)
        self._gravity, self._resting = gravity_in_sensor(quaternions, self._gravity_base), resting

    def _follow(self, now: float, joints: Floats) -> None:
        step = 0.0 if self._joints is None else float(np.abs(joints - self._joints).max())
        if step:
            if not self._speed:
                self._sensor.depart(now)
            self._speed, self._moved_s = step / (now - self._moved_s), now
        elif self._speed and now - self._moved_s > _STOPPED_AFTER_S:
            self._speed = 0.0
            self._sensor.arrive(now)
        self._joints = joints


def _publish(node: Any, sensor: SimulatedSensor, frame: str, joints: Callable[[], Floats]) -> None:
    publisher = node.create_publisher(WrenchStamped, "~/wrench", qos_profile_sensor_data)
    node.create_subscription(Wrench, "~/push", sensor.push, 10)

    def tare(_request: Any, _response: Any) -> Any:
        sensor.tare()
        return Trigger.Response(success=True)

    node.create_service(Trigger, "~/tare", tare)
    message = WrenchStamped()
    message.header.frame_id = frame
    stamp, force, torque = message.header.stamp, message.wrench.force, message.wrench.torque
    while node.context.ok():
        ages, readings = sensor.due(joints())
        stamps = node.get_clock().now().nanoseconds - (ages * 1e9).astype(int)
        for nanoseconds, reading in zip(stamps.tolist(), readings.tolist(), strict=True):
            stamp.sec, stamp.nanosec = divmod(max(nanoseconds, 0), 10**9)
            force.x, force.y, force.z, torque.x, torque.y, torque.z = reading
            publisher.publish(message)
        time.sleep(_TICK_S)


def simulate() -> None:
    """Publish until the node is shut down."""
    node = Node("ft_sensor", start_parameter_services=False)
    options = declare(node, SimulatedSensorOptions)
    scenario = load_scenario(Path(options.scenario)) if options.scenario else Scenario()
    plain = replace(
        scenario, faults=(), obstacles=(), flaws=Flaws(), arm=ArmSpec(scenario.arm.mount)
    )
    if scenario != plain or scenario.sensor.tcp_m:
        advice = "Use `auto-calibrate sim` for those. On ROS, MoveIt's limits give the speeds."
        problem = "faults, obstacles, flaws, tcp_m and the arm's habits are not simulated on ROS"
        raise InputError(problem, where=options.scenario, advice=advice)
    if options.preset:
        scenario = replace(scenario, sensor=replace(scenario.sensor, preset=options.preset))
    with spinning(node):
        graph = Graph(node, timeout_s=120.0)
        states = JointStates(graph, "joint_states", time.monotonic)
        sensor = SimulatedSensor(scenario, options.seed, graph, options.sensor_link)
        names = sensor.chain.joint_names
        payload = scenario.payload
        print(f"Simulating {payload.mass_kg:g} kg at {payload.com_sensor_m} m", flush=True)
        _publish(node, sensor, options.sensor_link, lambda: states.require(names).value)


def main() -> None:
    sys.exit(run_node(simulate))
