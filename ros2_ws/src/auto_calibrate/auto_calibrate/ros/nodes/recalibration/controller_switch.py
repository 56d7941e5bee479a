"""Takes the arm from a force controller for a run, and gives it back."""

from collections.abc import Sequence
from typing import Any

from controller_manager_msgs.srv import ListControllers, SwitchController

from auto_calibrate.acceptance import Refusal
from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.ros.options.recalibration import SwitchOptions
from ft_payload_estimator import Finding

_PATIENCE_S = 10.0


class ControllerSwitch:
    """Switches within one ros2_control manager, in one update cycle. ``node`` must be spinning."""

    def __init__(self, node: Any, options: SwitchOptions) -> None:
        self._graph, self._log = Graph(node, _PATIENCE_S), node.get_logger()
        self._manager = resolve(node.get_namespace(), options.controller_manager)
        self._force = options.force_controller.replace(",", " ").split()
        self._trajectory = options.trajectory_controller
        self._undo: tuple[list[str], list[str]] | None = None

    def take(self) -> None:
        """Swap the force controllers that are active for the trajectory controller.

        Raises:
            Refusal: One is not loaded, or the manager refuses. `give_back` is due all the same.
        """
        states = self._states()
        for name in (*self._force, self._trajectory):
            if name not in states:
                advice = f"Load it, or name one of: {', '.join(states)}."
                raise Refusal("controller_switch", f"{self._manager} has no {name!r}.", advice)
        if stopped := [name for name in self._force if states[name] == "active"]:
            started = [] if states[self._trajectory] == "active" else [self._trajectory]
            self._undo = stopped, started
            self._switch(activate=started, deactivate=stopped)

    def give_back(self, distrust: Finding | None) -> None:
        """Undo what `take` did, if anything.

        Raises:
            Refusal: The manager refuses. Or there is ``distrust``: a force controller would take
                the calibration's error for a push, so the arm stays held until a later call.
        """
        if self._undo and distrust:
            raise Refusal(
                "controller_switch",
                f"The arm stays with {self._trajectory}. {distrust.message}",
                "The next run that leaves a trusted calibration switches back.",
            )
        undo, self._undo = self._undo, None
        if undo:
            self._switch(*undo)

    def _switch(self, activate: Sequence[str], deactivate: Sequence[str]) -> None:
        """The states decide, not the answer: a request that is sent twice fails the second time."""
        states = self._states()
        request = SwitchController.Request(
            activate_controllers=[name for name in activate if states.get(name) != "active"],
            deactivate_controllers=[name for name in deactivate if states.get(name) == "active"],
            strictness=SwitchController.Request.STRICT,
        )
        if not request.activate_controllers and not request.deactivate_controllers:
            return
        answer = self._ask(SwitchController, "switch_controller", request)
        active = {name for name, state in self._states().items() if state == "active"}
        what = f"from {', '.join(deactivate) or 'nothing'} to {', '.join(activate) or 'nothing'}"
        if not active.issuperset(activate) or not active.isdisjoint(deactivate):
            said = getattr(answer, "message", "").strip()  # older releases give no reason
            message = f"{self._manager} did not switch {what}. {said}".strip()
            raise Refusal("controller_switch", message, "Read its log, and switch by hand.")
        self._log.info(f"Switched {what}.")

    def _states(self) -> dict[str, str]:
        answer = self._ask(ListControllers, "list_controllers", ListControllers.Request())
        return {controller.name: controller.state for controller in answer.controller}

    def _ask(self, kind: Any, service: str, request: Any) -> Any:
        with self._graph.client(kind, f"{self._manager}/{service}") as client:
            if (answer := self._graph.ask(client, request)) is None:
                advice = "Check the robot's driver and the parameter controller_manager."
                raise Refusal("controller_switch", f"{self._manager} does not answer.", advice)
        return answer
