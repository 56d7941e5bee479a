"""Our controllers in the robot's manager, from their loading until the arm is given back."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from controller_manager_msgs.msg import ControllerManagerActivity
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger

from auto_calibrate.compliance import COMPENSATOR, NAMES, Arm, ControllerSpec, parameter_file
from auto_calibrate.ros.cell.controller_manager import ControllerManager
from auto_calibrate.ros.graph import LATCHED, Graph, resolve, wait_for
from ft_payload_estimator import InputError
from ft_payload_estimator.arrays import Floats

_HEARTBEAT_S = 0.025
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_FROM_LAST_COMMAND = "set_last_command_interface_value_as_state_on_activation"
_CONSEQUENCE = "interlock"  # what impedance reports for any fault of the compensator
_GIVE_BACK_S = 5.0  # then the heartbeat ends, and the manager does it by itself


class Controllers:
    """Each has the arm's own trajectory controllers as its fallback.

    After a fault, or without our heartbeat, the manager therefore gives the arm back within the
    update cycle, whatever has become of this process.

    Attributes:
        wrenches: The newest external wrenches, (6,) each, 100 a second.
        wrench_arrival: The monotonic time of the last.
        on_wrench: Is called with each one, in another thread.
        active: The names of the manager's active controllers.
    """

    def __init__(self, graph: Graph, manager: ControllerManager, arm: Arm, folder: Path) -> None:
        self.wrenches: deque[Floats] = deque(maxlen=100)
        self.wrench_arrival = -np.inf
        self.on_wrench: Callable[[Floats], None] = lambda _: None
        self.active: set[str] = set()
        self._graph, self._manager, self._arm, self._folder = graph, manager, arm, folder
        self._faults: dict[str, str] = {}
        self._hearts: list[Any] = []
        self._retuned: list[str] = []
        node, wrench = graph.node, self._topic(COMPENSATOR, "wrench")
        graph.streams.create_subscription(WrenchStamped, wrench, self._note_wrench, _NEWEST)
        activity = f"{manager.name}/activity"
        node.create_subscription(ControllerManagerActivity, activity, self._note_active, LATCHED)
        node.create_timer(_HEARTBEAT_S, self._beat)

    def fault(self) -> str:
        """The code that a controller of ours reports, or empty."""
        return next(filter(None, list(self._faults.values())), "")

    def cause(self, within_s: float) -> str:
        """The fault that began it all, or empty. Its consequence may arrive first."""

        def original() -> str:
            codes = list(self._faults.values())
            return next((code for code in codes if code and code != _CONSEQUENCE), "")

        return wait_for(original, within_s) or self.fault()

    def unload(self) -> None:
        """Unload all that a launch may have loaded, as a killed one cannot."""
        loaded = self._manager.states()
        for name in reversed(NAMES):
            if name in loaded:
                self._manager.unload(name)

    def load(self, spec: ControllerSpec) -> None:
        """Load a controller, and wait until it hears our heartbeat."""
        file = self._folder / f"{spec.name}.yaml"
        file.write_text(parameter_file({spec.name: spec.parameters}), encoding="utf-8")
        self._manager.load(spec.name, spec.plugin, str(file), self._arm.holders)
        if "heartbeat_timeout_s" in spec.parameters:
            node, note = self._graph.node, partial(self._note_fault, spec.name)
            fault = node.create_subscription(String, self._topic(spec.name, "fault"), note, LATCHED)
            heart = node.create_publisher(Empty, self._topic(spec.name, "heartbeat"), 1)
            self._hearts.append(heart)
            if not self._graph.wait(
                lambda: heart.get_subscription_count() and fault.get_publisher_count()
            ):
                raise InputError(f"{spec.name} does not hear this node", advice="Check DDS.")

    def tare(self) -> None:
        """Have the compensator take the wrench at rest as its bias. Raises InputError."""
        with self._graph.client(Trigger, self._topic(COMPENSATOR, "tare")) as client:
            answer = self._graph.ask(client, Trigger.Request())
        if answer is None or not answer.success:
            raise InputError(answer.message if answer else "no answer came", where="tare")

    def take(self, mover: str) -> None:
        """Give the joints to ``mover``. Raises Refusal.

        A trajectory controller resumes from the last value of its command interfaces. Unless
        ``mover`` writes those too, the arm would leap back to where the mode began.
        """
        manager, ours = self._manager, f"/{self._arm.command_interface}"
        for holder in (c for c in manager.controllers() if c.name in self._arm.holders):
            stale = not all(name.endswith(ours) for name in holder.claimed_interfaces)
            if stale and manager.get_parameters(holder.name, [_FROM_LAST_COMMAND]) == [True]:
                self._retuned.append(holder.name)
                manager.set_parameters(holder.name, {_FROM_LAST_COMMAND: False})
        manager.switch([mover], self._arm.holders)

    def give_back(self) -> None:
        """Stop our controllers and unload them. The arm stays with whoever else has taken it.

        Raises:
            Refusal: The manager refuses, or does not answer.
        """
        self._manager = ControllerManager(Graph(self._graph.node, _GIVE_BACK_S), self._manager.name)
        listed = self._manager.controllers()
        others = (i for c in listed if c.name not in NAMES for i in c.claimed_interfaces)
        held = {interface.rpartition("/")[0] for interface in others}.issuperset(self._arm.joints)
        moving = any(c.name in NAMES and c.claimed_interfaces for c in listed)
        self._manager.switch(self._arm.holders if moving or not held else (), NAMES)
        for name in self._retuned:
            self._manager.set_parameters(name, {_FROM_LAST_COMMAND: True})
        self.unload()

    def _topic(self, controller: str, name: str) -> str:
        return resolve(self._manager.namespace, f"{controller}/{name}")

    def _beat(self) -> None:
        for heart in self._hearts:
            heart.publish(Empty())

    def _note_wrench(self, message: Any) -> None:
        force, torque = message.wrench.force, message.wrench.torque
        wrench = np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])
        self.wrenches.append(wrench)
        self.wrench_arrival = time.monotonic()
        self.on_wrench(wrench)

    def _note_active(self, message: Any) -> None:
        self.active = {c.name for c in message.controllers if c.state.label == "active"}

    def _note_fault(self, name: str, message: Any) -> None:
        self._faults[name] = message.data
