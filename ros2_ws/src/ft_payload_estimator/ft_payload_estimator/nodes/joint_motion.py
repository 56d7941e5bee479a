"""Joint states for a stream of wrenches: how far they have come, and the motion at a stamp."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ft_payload_estimator.compensator import CompensatorOptions, SensorChain, SensorState
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import read_text
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.nodes.wiring import LATCHED, any_publisher, silence, subscribe
from ft_payload_estimator.robot import MAX_URDF_BYTES, Urdf
from ft_payload_estimator.signals import JointSmoother

QUEUE_DEPTH = 250


class JointMotion:
    """Calls ``on_update`` after each joint state. It hears them only while it is told to follow."""

    def __init__(
        self, node: Any, options: CompensatorOptions, on_update: Callable[[], None]
    ) -> None:
        """Raises InputError if ``urdf_file`` is unusable, or the topic's name."""
        self._node, self._options, self._on_update = node, options, on_update
        self._urdf: Urdf | None = None
        self._chain: SensorChain | None = None
        self._smoother = JointSmoother(0)
        self._followed: tuple[object, ...] = ()
        self._names: list[str] = []
        self._columns: list[int] = []
        self._lacking: list[str] = []
        self._problem = ""
        self._description: Any = None
        if options.urdf_file:
            self._urdf = Urdf(read_text(options.urdf_file, MAX_URDF_BYTES), options.urdf_file)
        self._states = self._subscribe()
        self._topic: str = self._states.topic_name

    @property
    def newest(self) -> float | None:
        """The stamp up to which the motion is known, or None."""
        return self._smoother.newest

    def follow(self, calibration: Calibration, sensor: str, base: str) -> None:
        """Use these frames from now on. Call it often: it also takes in a new description."""
        self._states = self._states or self._subscribe()
        if not (self._description or self._options.urdf_file):
            topic = "robot_description"
            self._description = subscribe(self._node, String, topic, self._describe, LATCHED)
        if self._urdf is None or self._followed == (self._urdf, calibration, sensor, base):
            return
        self._followed, old = (self._urdf, calibration, sensor, base), self._chain
        output = "" if self._options.output_pose else self._options.output_frame.lstrip("/")
        try:
            if not sensor:
                raise InputError("the sensor's frame is not known; set sensor_frame")
            self._chain = SensorChain(self._urdf, calibration, sensor, base, output)
        except InputError as error:
            self._forget(str(error))
            return
        if old is None or old.joints != self._chain.joints:
            self._smoother = JointSmoother(len(self._chain.joints))
            self._names, self._lacking = [], []
        self._problem = ""

    def pause(self) -> None:
        """Until `follow` is called again."""
        if self._states:
            self._node.destroy_subscription(self._states)
            self._states, self._followed = None, ()
            self._forget(self._problem)

    def state(self, stamp: float) -> SensorState | None:
        state = self._smoother.at(stamp)
        return None if state is None or self._chain is None else self._chain.at(state)

    def why_silent(self) -> str:
        if self._problem:
            return self._problem
        if self._chain is None:
            topic = self._node.resolve_topic_name("robot_description")
            return f"{silence(self._node, topic, 'std_msgs/msg/String')}; or set urdf_file"
        if self._names:
            return f"the positions on {self._topic} are missing, or jump, or have stamps that stand"
        if self._lacking:
            return f"{self._topic} lacks {', '.join(self._lacking)}"
        return silence(self._node, self._topic, "sensor_msgs/msg/JointState")

    def _subscribe(self) -> Any:
        topic, qos = self._options.joint_states_topic, any_publisher(QUEUE_DEPTH)
        return subscribe(self._node, JointState, topic, self._receive, qos)

    def _describe(self, message: Any) -> None:
        try:
            self._urdf = Urdf(message.data, "robot_description")
        except InputError as error:
            self._urdf = None
            self._forget(str(error))

    def _forget(self, problem: str) -> None:
        self._chain, self._smoother, self._problem = None, JointSmoother(0), problem

    def _receive(self, message: Any) -> None:
        if self._chain is None:
            return
        names, positions, velocities = message.name, message.position, message.velocity
        if names != self._names:  # a gripper's states may come in between, and in any order
            if lacking := [name for name in self._chain.joints if name not in names]:
                self._lacking = min(self._lacking or lacking, lacking, key=len)
                return
            self._names, self._columns = names, [names.index(n) for n in self._chain.joints]
        if len(positions) != len(names):
            return
        stamp = message.header.stamp
        seconds = stamp.sec + 1e-9 * stamp.nanosec
        self._smoother.update(
            seconds if seconds > 0 else 1e-9 * self._node.get_clock().now().nanoseconds,
            [positions[i] for i in self._columns],
            [velocities[i] for i in self._columns] if len(velocities) == len(names) else None,
        )
        self._on_update()
