"""Real launch files on real MoveIt and ros2_control, as a user starts them, and a node to watch.

with Stack(tmp_path) as stack:
    stack.demo_robot("preset:=ideal")
    run = stack.calibrate()
    stack.wait_until_moving()
    stack.push(25.0)
    assert run.wait() == 1
"""

import itertools
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import rclpy
import yaml
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Point, Pose, Wrench
from moveit_msgs.msg import CollisionObject, DisplayTrajectory
from moveit_msgs.srv import ApplyPlanningScene
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from shape_msgs.msg import SolidPrimitive

from auto_calibrate.ros.graph import LATCHED, Graph, spinning, wait_for
from auto_calibrate.ros.launch import demo_config
from auto_calibrate.ros.moveit.messages import from_message, to_message
from auto_calibrate.routine import Trajectory
from auto_calibrate.sim import demo
from support.launches import PATIENCE_S, Launch
from support.waiting import wait_until

# For tests about something else: a quick arm, and a guard that forgives a starved machine.
FAST = ("velocity_scaling:=0.5", "acceleration_scaling:=0.5")
LENIENT = ("sensor_timeout_s:=3.0", "state_timeout_s:=3.0", "stall_timeout_s:=10.0")
HERE = Path(__file__).resolve().parent
_domains = itertools.count(os.getpid())


def next_domain():
    """DDS remembers a killed process for a while, so each robot gets a domain of its own."""
    return 60 + next(_domains) % 40


class Stack(ExitStack):
    """A DDS domain and a ROS home of its own, so that nothing is left of an earlier test.

    Attributes:
        node: Spins in the background, in ``namespace``.
        states: (stamp, positions by name) of every joint state so far.
    """

    def __init__(self, folder, namespace="", follow_joints=True):
        super().__init__()
        self.folder, self.namespace = Path(folder), namespace
        self.domain = next_domain()
        self.environment = os.environ | {
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_HOME": str(self.folder / "ros_home"),
            "PYTHONUNBUFFERED": "1",
        }
        self.states, self._launches, self._previews = [], [], []
        self._arm, self._follow_joints = None, follow_joints

    def __enter__(self):
        context = rclpy.Context()
        context.init(args=[], domain_id=self.domain)
        self.callback(context.try_shutdown)
        self.node = Node("watcher", namespace=self.namespace, context=context)
        self.callback(self.node.destroy_node)
        self.graph = Graph(self.node, PATIENCE_S)
        if self._follow_joints:  # at a UR's 500 Hz that takes much of a core
            self.node.create_subscription(
                JointState, "joint_states", self._record, qos_profile_sensor_data
            )
        self.node.create_subscription(
            DisplayTrajectory, "auto_calibrate/trajectories", self._previews.append, LATCHED
        )
        self._push = self.node.create_publisher(Wrench, "ft_sensor/push", 10)
        self.enter_context(spinning(self.node))
        return self

    def launch(self, *arguments):
        return self.start("ros2", "launch", *arguments)

    def start(self, *command):
        """Start a process. It is ended when the stack closes."""
        log = self.folder / f"launch-{len(self._launches)}.log"
        self._launches.append(Launch(command, log, self.environment))
        self.callback(self._launches[-1].close)
        return self._launches[-1]

    def robot(self, file, *arguments):
        """Bring up a robot, and return when its controllers are active and its sensor is there."""
        namespace = [f"namespace:={self.namespace}"] if self.namespace else []
        robot = self.launch(file, *namespace, *arguments)
        robot.wait_for_output("process has finished cleanly")  # the spawner
        self.wait(lambda: self.states and self._push.get_subscription_count())
        return robot

    def demo_robot(self, *arguments):
        """The demo arm. Takes the simulated sensor's arguments and ``move_group:=true``."""
        return self.robot(HERE / "demo_robot.launch.py", *arguments)

    def calibrate(self, *arguments, attach=False):
        """Start auto_calibrate.launch.py. The run's files go to its ``.folder``."""
        self._previews.clear()
        name = f"run-{len(self._launches)}"
        given = [f"output_dir:={name}", f"store:={name}-store", f"startup_timeout_s:={PATIENCE_S}"]
        given += [] if attach else [f"moveit_config_package:={demo_config()}"]
        run = self.launch(
            "auto_calibrate", "auto_calibrate.launch.py", *given, *LENIENT, *arguments
        )
        run.folder, run.store = self.folder / name, self.folder / f"{name}-store"
        return run

    def call(self, kind, name, request=None):
        """Call a service once."""
        with self.graph.client(kind, name) as client:
            self.wait(client.service_is_ready)
            return client.call(request or kind.Request(), timeout_sec=PATIENCE_S)

    def push(self, force_N):
        """Press on the tool along the sensor's z axis until told otherwise."""
        message = Wrench()
        message.force.z = float(force_N)
        self._push.publish(message)

    def joints(self, names=None):
        """The newest positions of ``names``, or of all joints in the order of their names."""
        positions = self.states[-1][1]
        return np.array([positions[name] for name in names or sorted(positions)])

    def planned_moves(self):
        """The joint names and the trajectories that the last `calibrate` has shown to RViz."""
        self.wait(lambda: self._previews or self._launches[-1].process.poll() is not None)
        assert self._previews, self._launches[-1].output
        messages = self._previews[-1].trajectory
        names = messages[0].joint_trajectory.joint_names
        return names, [Trajectory(*from_message(names, message)) for message in messages]

    def drive(self, goal=demo.START_JOINTS["floor"], seconds=0.5, wait=True):
        """Send the demo arm's controller a goal, as another program would."""
        # Through the action's own services: rclpy's ActionClient can lose a quick answer to a
        # goal that is sent from outside its executor's thread.
        kinds = (
            FollowJointTrajectory.Impl.SendGoalService,
            FollowJointTrajectory.Impl.GetResultService,
        )
        if self._arm is None:
            action = "arm_controller/follow_joint_trajectory/_action"
            names = f"{action}/send_goal", f"{action}/get_result"
            self._arm = list(map(self.node.create_client, kinds, names))
        send, collect = self._arm
        self.wait(lambda: send.service_is_ready() and collect.service_is_ready())
        request = kinds[0].Request()
        request.goal_id.uuid = list(os.urandom(16))
        path = [seconds], np.array([goal]), np.zeros((1, len(goal)))
        request.goal.trajectory = to_message(demo.JOINT_NAMES, path).joint_trajectory
        sent = send.call_async(request)
        self.wait(sent.done)
        assert sent.result().accepted
        result = collect.call_async(kinds[1].Request(goal_id=request.goal_id))
        if wait:
            self.wait(result.done)
            self.wait_until_still(0.1)
        return result

    def obstacle(self, centre=None, radius_m=0.03, frame="world"):
        """Put a ball into move_group's scene. Without ``centre``, take it out again."""
        ball = CollisionObject(id="ball", operation=CollisionObject.REMOVE)
        ball.header.frame_id = frame
        if centre is not None:
            x, y, z = map(float, centre)
            ball.operation = CollisionObject.ADD
            ball.primitives = [SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[radius_m])]
            ball.primitive_poses = [Pose(position=Point(x=x, y=y, z=z))]
        request = ApplyPlanningScene.Request()
        request.scene.is_diff = request.scene.robot_state.is_diff = True
        request.scene.world.collision_objects = [ball]
        response = self.call(ApplyPlanningScene, "apply_planning_scene", request)
        assert response.success or centre is None  # it may have gone already

    def wait(self, probe):
        return wait_until(
            probe, timeout_s=PATIENCE_S, explain=lambda: "\n".join(x.output for x in self._launches)
        )

    def wait_until_moving(self, distance_rad=0.05):
        """Return once a joint has gone that far from where it is now."""
        start, run = self.joints(), self._launches[-1]

        def moved():
            return np.abs(self.joints() - start).max() > distance_rad

        self.wait(lambda: moved() or run.process.poll() is not None)
        assert moved(), run.output

    def wait_until_still(self, seconds=1.0):
        """The joints, once their states have shown no change for that long."""

        def still():
            stamp, positions = self.states[-1]
            changed = (t for t, earlier in reversed(self.states) if earlier != positions)
            return stamp - next(changed, self.states[0][0]) > seconds

        self.wait(still)
        return self.joints()

    def _record(self, message):
        stamp = message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec
        self.states.append((stamp, dict(zip(message.name, message.position, strict=True))))


def read_run(run):
    """The run.yaml of a launch from `Stack.calibrate`."""
    record = run.folder / "run.yaml"
    assert wait_for(record.exists, 60.0), run.output
    return yaml.safe_load(record.read_text())
