"""A client of one ros2_control controller manager."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from controller_manager_msgs import srv
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.duration import Duration
from rclpy.parameter import Parameter, parameter_value_to_python

from auto_calibrate.acceptance import Refusal
from auto_calibrate.ros.graph import Graph, resolve, wait_for

_LOST_ANSWER_S = 1.0
_NO_ANSWER = "Check the robot's driver and the parameter controller_manager."


class ControllerManager:
    """Every method raises Refusal if the manager does not answer, or does not do as it is asked.

    Attributes:
        name: The manager's absolute name. Its controllers are nodes in its ``namespace``.
    """

    def __init__(self, graph: Graph, name: str) -> None:
        self._graph, self.name = graph, name
        self.namespace = name.rpartition("/")[0] or "/"

    def controllers(self) -> list[Any]:
        """The ``ControllerState`` of each loaded controller."""
        return list(self._ask(srv.ListControllers, "list_controllers").controller)

    def states(self) -> dict[str, str]:
        """Each loaded controller's lifecycle state, by name."""
        return {controller.name: controller.state for controller in self.controllers()}

    def types(self) -> list[str]:
        """The controller plugins that it can load."""
        return list(self._ask(srv.ListControllerTypes, "list_controller_types").types)

    def interfaces(self) -> tuple[set[str], set[str]]:
        """The names of the state interfaces, and of the command interfaces, that are available."""
        answer = self._ask(srv.ListHardwareInterfaces, "list_hardware_interfaces")
        states, commands = (
            {interface.name for interface in listed if interface.is_available}
            for listed in (answer.state_interfaces, answer.command_interfaces)
        )
        return states, commands

    def get_parameters(self, node: str, names: Sequence[str]) -> list[Any]:
        """Parameters of the manager or of a controller. Empty if one of them is not declared."""
        answer = self._ask(GetParameters, "get_parameters", node, names=list(names))
        return [parameter_value_to_python(value) for value in answer.values]

    def set_parameters(self, node: str, values: Mapping[str, Any]) -> None:
        """Set parameters of the manager or of a controller, all at once."""
        messages = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        service = "set_parameters_atomically"
        result = self._ask(SetParametersAtomically, service, node, parameters=messages).result
        if not result.successful:
            raise self._refusal(f"{node} did not take its parameters. {result.reason}")

    def load(self, name: str, plugin: str, params_file: str, fallbacks: Sequence[str]) -> None:
        """Load and configure a controller. If its update fails, ``fallbacks`` are activated."""
        told = {"type": plugin, "params_file": [params_file], "fallback_controllers": [*fallbacks]}
        self.set_parameters(self.name, {f"{name}.{key}": value for key, value in told.items()})
        self._order(srv.LoadController, "load_controller", lambda s: name in s, name=name)
        if name not in self.states():
            raise self._refusal(f"{self.name} could not load {name} ({plugin}).")

        def configured(states: dict[str, str]) -> bool:
            return states.get(name) == "inactive"

        self._order(srv.ConfigureController, "configure_controller", configured, name=name)
        if not configured(self.states()):
            raise self._refusal(f"{self.name} could not configure {name} ({plugin}).")

    def unload(self, name: str) -> None:
        """Unload a controller that is loaded and not active."""
        self._order(srv.UnloadController, "unload_controller", lambda s: name not in s, name=name)
        if name in self.states():
            raise self._refusal(f"{self.name} could not unload {name}.")

    def switch(self, activate: Sequence[str], deactivate: Sequence[str]) -> bool:
        """Switch in one update cycle. False if everything was so already."""

        def switched(states: dict[str, str]) -> bool:
            active = {name for name, state in states.items() if state == "active"}
            return active.issuperset(activate) and active.isdisjoint(deactivate)

        if switched(states := self.states()):
            return False
        answer = self._order(
            srv.SwitchController,
            "switch_controller",
            switched,
            activate_controllers=[name for name in activate if states.get(name) != "active"],
            deactivate_controllers=[name for name in deactivate if states.get(name) == "active"],
            strictness=srv.SwitchController.Request.STRICT,
            timeout=Duration(seconds=self._graph.timeout_s).to_msg(),
        )
        if not switched(self.states()):
            said = getattr(answer, "message", "").strip()  # older releases give no reason
            message = f"{self.name} did not switch {describe_switch(activate, deactivate)}. {said}"
            raise self._refusal(message, "Read its log, and switch by hand.")
        return True

    def _order(
        self, kind: Any, service: str, done: Callable[[dict[str, str]], bool], /, **fields: Any
    ) -> Any:
        """Send a request once. DDS may lose the answer, so wait for that or for the states."""
        deadline = time.monotonic() + self._graph.timeout_s
        with self._graph.client(kind, f"{self.name}/{service}") as client:
            if not wait_for(client.service_is_ready, self._graph.timeout_s):
                raise self._refusal(f"{self.name} does not answer.", _NO_ANSWER)
            answer = client.call_async(kind.Request(**fields))
            while not wait_for(answer.done, _LOST_ANSWER_S):
                if done(self.states()) or time.monotonic() > deadline:
                    return None
            return answer.result()

    def _ask(self, kind: Any, service: str, node: str = "", /, **fields: Any) -> Any:
        node = resolve(self.namespace, node or self.name)
        with self._graph.client(kind, f"{node}/{service}") as client:
            if (answer := self._graph.ask(client, kind.Request(**fields))) is None:
                raise self._refusal(f"{node} does not answer.", _NO_ANSWER)
        return answer

    @staticmethod
    def _refusal(message: str, advice: str = "Read the manager's log.") -> Refusal:
        return Refusal("controller_switch", message.strip(), advice)


def describe_switch(activate: Sequence[str], deactivate: Sequence[str]) -> str:
    """As in "from admittance to arm_controller"."""
    return f"from {', '.join(deactivate) or 'nothing'} to {', '.join(activate) or 'nothing'}"
