"""The arm's trajectory controllers: which are active, whether they are busy, and cancelling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal

from auto_calibrate.ros.cell.configuration import CONTROLLERS, Configuration
from auto_calibrate.ros.cell.speed_scaling import program_topics
from auto_calibrate.ros.graph import LATCHED, Graph, resolve
from ft_payload_estimator.errors import InputError

_ACTION = "follow_joint_trajectory"
_UNFINISHED = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


@dataclass(frozen=True)
class Controller:
    """A FollowJointTrajectory server. ``name`` is absolute, and ``state`` is ros2_control's."""

    name: str
    action_ns: str
    joints: tuple[str, ...]
    state: str = "active"

    @property
    def action(self) -> str:
        return f"{self.name}/{self.action_ns}" if self.action_ns else self.name


def active_controllers(
    graph: Graph, configuration: Configuration, joints: Sequence[str]
) -> tuple[Controller, ...]:
    """Controllers that are ready to move ``joints``, and no others. Empty if there are none."""
    chosen, missing = [], set(joints)
    for controller in _candidates(graph, configuration.namespace, configuration.parameters):
        if controller.state == "active" and set() < set(controller.joints) <= missing:
            chosen.append(controller)
            missing -= set(controller.joints)
    return () if missing else tuple(chosen)


def require_controllers(
    graph: Graph, configuration: Configuration, joints: Sequence[str]
) -> tuple[Controller, ...]:
    """Wait for `active_controllers`, or raise InputError with the cause and its cure."""
    probe = partial(active_controllers, graph, configuration, joints)
    if chosen := graph.wait(probe, "a trajectory controller"):
        return chosen
    seen = _candidates(graph, configuration.namespace, configuration.parameters)
    ours = [controller for controller in seen if set(controller.joints) & set(joints)]
    problem = f"no active trajectory controller has just the joints {', '.join(joints)}"
    problem += "".join(f"; {controller.name} is {controller.state}" for controller in ours)
    namespace, _, name = ours[0].name.rpartition("/") if ours else ("", "", "")
    manager = f"-c {namespace}/controller_manager"
    if not ours or not _listed(graph, configuration.namespace):
        advice = "Start the robot's driver with its trajectory controller."
    elif ours[0].state != "inactive":
        advice = _spawn(f"{name} {manager}")
    else:
        advice = f"Activate it: ros2 control switch_controllers {manager} --activate {name}"
        if program_topics(graph, namespace):
            advice = f"On the pendant, press Play on the External Control program. Else: {advice}"
    raise InputError(problem, advice=advice)


def joint_states_advice(graph: Graph, namespace: str) -> str:
    """What to do when no joint state arrives."""
    for manager, listed in _listed(graph, namespace).items():
        if not any(
            c.type.endswith("/JointStateBroadcaster") and c.state == "active" for c in listed
        ):
            start = _spawn(f"joint_state_broadcaster -c {manager}")
            return f"{manager} has no active joint_state_broadcaster. {start}"
    return "Start the robot's driver, or set joint_states_topic."


def _spawn(arguments: str) -> str:
    return f"Its spawner has died or never ran: ros2 run controller_manager spawner {arguments}"


class Goals:
    """Watches every goal on some controllers, and can cancel them without MoveIt's help."""

    def __init__(self, graph: Graph, controllers: Sequence[Controller]) -> None:
        self._node = node = graph.node
        self._busy: dict[str, bool] = {}
        self._requests: list[tuple[Any, Any]] = []
        actions = [controller.action for controller in controllers]
        self._clients = [
            node.create_client(CancelGoal, f"{a}/_action/cancel_goal") for a in actions
        ]
        self._subscriptions = [
            node.create_subscription(
                GoalStatusArray, f"{a}/_action/status", partial(self._receive, a), LATCHED
            )
            for a in actions
        ]

    def connected(self) -> bool:
        """Would a cancel reach every controller?"""
        return all(client.service_is_ready() for client in self._clients)

    def busy(self) -> str:
        """The action on which a goal is active, anyone's; or empty."""
        return next((action for action, busy in list(self._busy.items()) if busy), "")

    def cancel(self) -> None:
        """Ask for every goal to be cancelled, and return at once."""
        self._requests += [(c, c.call_async(CancelGoal.Request())) for c in self._clients]

    def conclude(self) -> bool:
        """After `cancel`: has a controller answered? If not it has died, and its goal with it."""
        answered = any(future.done() for _, future in self._requests)
        if not answered:
            self._busy.clear()
        for client, future in self._requests:
            client.remove_pending_request(future)
        self._requests.clear()
        return answered

    def close(self) -> None:
        for client in self._clients:
            self._node.destroy_client(client)
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _receive(self, action: str, message: Any) -> None:
        self._busy[action] = any(goal.status in _UNFINISHED for goal in message.status_list)


def _candidates(graph: Graph, namespace: str, parameters: Mapping[str, Any]) -> list[Controller]:
    """MoveIt's controllers, its default first. If it lists none, those of ros2_control."""
    managed = _managed(graph, namespace)
    names = parameters.get(f"{CONTROLLERS}.controller_names", [])
    configured = [
        Controller(
            resolve(namespace, name),
            parameters.get(f"{CONTROLLERS}.{name}.action_ns", _ACTION),
            tuple(parameters.get(f"{CONTROLLERS}.{name}.joints", ())),
        )
        for name in sorted(names, key=lambda n: not parameters.get(f"{CONTROLLERS}.{n}.default"))
        if parameters.get(f"{CONTROLLERS}.{name}.type") == "FollowJointTrajectory"
    ]
    served = graph.services("action_msgs/srv/CancelGoal")
    states = {controller.name: controller.state for controller in managed}
    return [
        replace(c, state=states.get(c.name, c.state))
        if f"{c.action}/_action/cancel_goal" in served or states.get(c.name, "active") != "active"
        else replace(c, state="not running")
        for c in configured or managed
    ]


def _managed(graph: Graph, namespace: str) -> list[Controller]:
    controllers = []
    for manager, listed in _listed(graph, namespace).items():
        for entry in listed:
            # An interface is [chained controller/]joint/kind.
            joints = dict.fromkeys(i.split("/")[-2] for i in entry.required_command_interfaces)
            name = resolve(manager.rpartition("/")[0], entry.name)
            controllers.append(Controller(name, _ACTION, tuple(joints), entry.state))
    return controllers


def _listed(graph: Graph, namespace: str) -> dict[str, list[Any]]:
    """The controllers of each ros2_control manager in the robot's namespace or below it."""
    managers = {}
    for service in graph.services("controller_manager_msgs/srv/ListControllers"):
        if service.startswith(resolve(namespace, "")):
            from controller_manager_msgs.srv import ListControllers

            with graph.client(ListControllers, service) as client:
                response = graph.ask(client, ListControllers.Request())
            managers[service.rpartition("/")[0]] = list(response.controller) if response else []
    return managers
