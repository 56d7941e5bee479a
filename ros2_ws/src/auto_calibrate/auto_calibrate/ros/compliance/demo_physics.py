"""Just enough physics for mock hardware to show a mode: a tool, a push, a surface and joints.

The latest ``geometry_msgs/Wrench`` on ``~/push`` acts at the sensor, along its axes.
"""

import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import Wrench
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from auto_calibrate.planner import Chain
from auto_calibrate.ros.graph import spinning
from auto_calibrate.sim import SENSOR_FRAME, urdf_path
from auto_calibrate.sim.demo import JOINT_NAMES, START_JOINTS
from auto_calibrate.sim.scenario import Payload, Scenario, SensorSpec
from auto_calibrate.sim.sensor import Sensor, resting_load
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.nodes import declare, run_node
from ft_payload_estimator.parameters import Parameters, parameter

SCENARIO = Scenario(Payload(mass_kg=1.5), SensorSpec(preset="ideal"))
SURFACE_BELOW_M = 0.03
_SURFACE_N_M = 2000.0
_STEP_S = 0.01
# Heavy, viscous joints stay stable although their effort comes late, over a topic. They report
# no velocity: a pause of this node would then look like a dead driver.
_INERTIA_KGM2, _FRICTION_NM_S = 2.0, 20.0


@dataclass(frozen=True)
class PhysicsOptions(Parameters):
    """What the demo of a mode needs."""

    surface: bool = parameter(False, "A level surface lies just below the tool.")
    effort: bool = parameter(False, "The joints follow their effort, and hold their own links.")


class DemoPhysics:
    """Feeds the mock hardware through forward command controllers."""

    def __init__(self, node: Any, options: PhysicsOptions) -> None:
        self._options = options
        self._chain = Chain(urdf_path().read_text(), JOINT_NAMES, SENSOR_FRAME)
        self._sensor, self._samples = Sensor(SCENARIO.sensor, seed=0), 0
        self._joints = np.array(START_JOINTS["floor"])
        self._velocity, self._effort, self._push = np.zeros((3, 6))
        self._surface_m = self._chain.base_T_sensor(self._joints)[2, 3] - SURFACE_BELOW_M
        self._feeds = {
            name: node.create_publisher(Float64MultiArray, f"{name}_feed/commands", 1)
            for name in ("wrench", "position")
        }
        node.create_subscription(Wrench, "~/push", self._note_push, 1)
        node.create_subscription(JointState, "joint_states", self._note_joints, 1)

    def step(self) -> None:
        """Publish the sensor's reading, and advance the joints: I q̈ + b q̇ = τ + Jᵀ w."""
        pose, jacobian = self._chain.pose_and_jacobian(self._joints)
        base_R_sensor = pose[:3, :3]
        gravity = SCENARIO.arm.gravity_base @ base_R_sensor
        load = resting_load(SCENARIO.payload, gravity[None])[0] + self._push
        if self._options.surface:
            load[:3] += _SURFACE_N_M * max(self._surface_m - pose[2, 3], 0.0) * base_R_sensor[2]
        self._samples += 1
        t = np.array([self._samples / self._sensor.rate_hz])
        self._feed("wrench", self._sensor.read(t, load[None], np.zeros(1))[0])
        if self._options.effort:
            torque = self._effort + jacobian.T @ (load.reshape(2, 3) @ base_R_sensor.T).ravel()
            change = (torque - _FRICTION_NM_S * self._velocity) / _INERTIA_KGM2 * _STEP_S
            self._velocity = self._velocity + change if self._effort.any() else np.zeros(6)
            self._joints = self._joints + self._velocity * _STEP_S
            self._feed("position", self._joints)

    def _feed(self, name: str, values: Floats) -> None:
        self._feeds[name].publish(Float64MultiArray(data=values.tolist()))

    def _note_push(self, message: Any) -> None:
        force, torque = message.force, message.torque
        self._push = np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])

    def _note_joints(self, message: Any) -> None:
        order = [message.name.index(name) for name in JOINT_NAMES]
        if self._options.effort:
            self._effort = np.nan_to_num(np.array(message.effort)[order])
        else:
            self._joints = np.array(message.position)[order]


def simulate() -> None:
    """Run until the node is shut down."""
    node = Node("ft_sensor", start_parameter_services=False)
    physics = DemoPhysics(node, declare(node, PhysicsOptions))
    with spinning(node):
        while node.context.ok():
            physics.step()
            time.sleep(_STEP_S - time.monotonic() % _STEP_S)


def main() -> None:
    sys.exit(run_node(simulate))
