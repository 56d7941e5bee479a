"""MoveIt Servo in a process of its own, and the commands that we pass on to it."""

import itertools
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import TwistStamped
from moveit_msgs.msg import ServoStatus
from moveit_msgs.srv import ServoCommandType
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from auto_calibrate.compliance import (
    COMMAND_TIMEOUT_S,
    SERVO,
    Arm,
    CommandFrames,
    ComplianceOptions,
    TwistGate,
    parameter_file,
    servo_parameters,
    velocity_profile,
)
from auto_calibrate.ros.cell import SRDF, URDF, JointStates, find_configuration
from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import RobotModel
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.arrays import Floats

NODE = "compliance_servo_node"
_KDL = "kdl_kinematics_plugin/KDLKinematicsPlugin"
_RELAY_S = 0.02
_MUTE = (ServoStatus.INVALID, ServoStatus.HALT_FOR_COLLISION)  # it then publishes no velocity


@dataclass(frozen=True)
class ServoSetup:
    """Servo's parameters, its namespace, and the link that it moves."""

    parameters: dict[str, Any]
    namespace: str
    tip: str


def find_servo_setup(
    graph: Graph, options: ComplianceOptions, calibration: Calibration, arm: Arm, namespace: str
) -> ServoSetup:
    """With the user's MoveIt configuration, and move_group's scene if it runs."""
    if "moveit_servo" not in get_packages_with_prefixes():
        raise InputError("moveit_servo is not installed", advice="Install it with rosdep.")
    found = find_configuration(
        graph, CellOptions(moveit_config_package=options.moveit_config_package)
    )
    robot = RobotModel(found.parameters[URDF], found.parameters[SRDF])
    group = robot.group(str(calibration.provenance.get("group", "")), arm.link)
    if group.joints != arm.joints:
        raise InputError(f"the group {group.name!r} lacks some of {', '.join(arm.joints)}")
    velocities, joints = (
        resolve(namespace, f"{NODE}/{name}") for name in ("velocities", "joint_states")
    )
    scene = resolve(found.namespace, "monitored_planning_scene")
    parameters = {
        f"{URDF}_kinematics.{group.name}.kinematics_solver": _KDL,
        **{name: value for name, value in found.parameters.items() if name.startswith(URDF)},
        **servo_parameters(group.name, velocities, joints),
        "moveit_servo.is_primary_planning_scene_monitor": not found.attached,
        "moveit_servo.monitored_planning_scene_topic": scene,
        "use_sim_time": graph.streams.get_parameter("use_sim_time").value,
    }
    return ServoSetup(parameters, namespace, group.tip)


class Servo(ExitStack):
    """Passes ``topic`` on to Servo, as far as `TwistGate` lets it.

    Servo commands only a controller of ours, so the arm is out of its reach once that has stopped.
    """

    def __init__(
        self,
        graph: Graph,
        options: ComplianceOptions,
        arm: Arm,
        joint_states: JointStates,
        setup: ServoSetup,
    ) -> None:
        super().__init__()
        self.topic = resolve(setup.namespace, "compliance/twist")
        self._graph, self._arm, self._joint_states, self._setup = graph, arm, joint_states, setup
        self._node, self._clock = resolve(setup.namespace, NODE), graph.streams.get_clock()
        self._gate, self._frames = TwistGate(options, arm), CommandFrames(arm, setup.tip)
        self._command: tuple[float, str, Floats] = -np.inf, "", np.zeros(6)
        self._velocities: tuple[float, Floats] = -np.inf, np.zeros(0)
        self._status: Any = None
        self._unusable = ""
        self._efforts = itertools.cycle([0.0, 1e-9])
        self._twists = graph.node.create_publisher(
            TwistStamped, f"{self._node}/delta_twist_cmds", 1
        )
        self._states = graph.node.create_publisher(JointState, f"{self._node}/joint_states", 1)
        self._targets = graph.node.create_publisher(
            JointTrajectory, resolve(setup.namespace, f"{SERVO}/joint_trajectory"), 1
        )

    def start(self, folder: Path) -> None:
        """Start Servo, and wait until it takes twists. Raises InputError."""
        file, self._log = folder / "servo.yaml", folder / "servo.log"
        file.write_text(parameter_file({NODE: self._setup.parameters}), encoding="utf-8")
        self.callback(self._graph.node.create_timer(_RELAY_S, self._relay_joints).cancel)
        program = Path(get_package_prefix("moveit_servo")) / "lib" / "moveit_servo" / "servo_node"
        # Only the node of that name is renamed. MoveIt makes more.
        remapped = ("-r", f"servo_node:__node:={NODE}", "-r", f"__ns:={self._setup.namespace}")
        command = ["setpriv", "--pdeathsig", "KILL", str(program), "--ros-args", *remapped]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, "--params-file", str(file)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.callback(self._process.wait)
        self.callback(self._process.kill)
        self._subscribe(ServoStatus, f"{self._node}/status", self._note_status)
        self._graph.wait(lambda: self._status or self.failure(), "MoveIt Servo")
        request = ServoCommandType.Request(command_type=ServoCommandType.Request.TWIST)
        with self._graph.client(ServoCommandType, f"{self._node}/switch_command_type") as client:
            if not self._status or not self._graph.ask(client, request):
                raise InputError(self.failure() or f"MoveIt Servo is silent. Read {self._log}")

    def listen(self) -> None:
        """Take commands from now on."""
        self._subscribe(TwistStamped, self.topic, self._note_command)
        self._subscribe(Float64MultiArray, f"{self._node}/velocities", self._note_velocities)

    def failure(self) -> str:
        """Words for a Servo that has ended, or empty."""
        return "" if self._process.poll() is None else f"MoveIt Servo has ended. Read {self._log}"

    @property
    def news(self) -> str:
        """Why the arm does not follow the command, or empty."""
        if self._gate.in_contact:
            return "Halted on contact. The tool may only back away."
        return self._unusable or (f"Servo: {self._status.message}" if self._status.code else "")

    def follow(self, wrench: Floats) -> None:
        """Send the newest command, or a halt. Call it with each external wrench, (6,)."""
        arrival, frame, twist = self._command
        joints = self._joint_states.require(self._arm.joints).value
        if self._unusable or time.monotonic() - arrival > COMMAND_TIMEOUT_S:
            twist = np.zeros(6)
        else:
            twist = self._frames.in_tool(twist, frame, joints)
        twist = self._frames.at_tip(self._gate.passed(twist, wrench, joints))
        message = TwistStamped()
        message.header.stamp = self._clock.now().to_msg()
        message.header.frame_id = self._arm.tool_frame
        v, w = message.twist.linear, message.twist.angular
        v.x, v.y, v.z, w.x, w.y, w.z = twist.tolist()
        self._twists.publish(message)
        self._drive(bool(twist.any()))

    def _relay_joints(self) -> None:
        """Servo starts only when a joint's state changes, which it never does on a still arm."""
        positions = self._joint_states.positions()
        message = JointState(name=list(positions), position=list(positions.values()))
        message.effort = [next(self._efforts)] * len(positions)
        message.header.stamp = self._clock.now().to_msg()
        self._states.publish(message)

    def _drive(self, wanted: bool) -> None:
        """Servo's own trajectories jump whenever it is late, and a jump feels like a contact."""
        arrival, velocities = self._velocities
        fresh = time.monotonic() - arrival < COMMAND_TIMEOUT_S and self._status.code not in _MUTE
        if not (wanted and fresh):
            velocities = np.zeros(len(self._arm.joints))
        points = [
            JointTrajectoryPoint(velocities=v.tolist(), time_from_start=Duration(nanosec=ns))
            for ns, v in velocity_profile(velocities, self._arm.update_rate_hz)
        ]
        self._targets.publish(JointTrajectory(joint_names=self._arm.joints, points=points))

    def _note_velocities(self, message: Any) -> None:
        self._velocities = time.monotonic(), np.array(message.data)

    def _subscribe(self, kind: Any, topic: str, callback: Any) -> None:
        self._graph.streams.create_subscription(kind, topic, callback, qos_profile_sensor_data)

    def _note_status(self, status: Any) -> None:
        self._status = status

    def _note_command(self, message: Any) -> None:
        v, w, frame = message.twist.linear, message.twist.angular, message.header.frame_id
        twist, frame = np.array([v.x, v.y, v.z, w.x, w.y, w.z]), frame.lstrip("/")
        self._command = time.monotonic(), frame, twist
        if frame not in self._frames.names:
            names = ", ".join(self._frames.names)
            self._unusable = f"Halted: frame_id {frame!r} is none of {names}."
        else:
            finite = np.isfinite(twist).all()
            self._unusable = "" if finite else "Halted: the command holds NaN or infinity."
