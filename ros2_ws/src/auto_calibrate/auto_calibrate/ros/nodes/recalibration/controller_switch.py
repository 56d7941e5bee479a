"""Takes the arm from a force controller for a run, and gives it back."""

from collections.abc import Sequence
from typing import Any

from auto_calibrate.acceptance import Refusal
from auto_calibrate.ros.cell.controller_manager import ControllerManager, describe_switch
from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.ros.options.recalibration import SwitchOptions
from ft_payload_estimator import Finding

_PATIENCE_S = 10.0


class ControllerSwitch:
    """Switches within one ros2_control manager, in one update cycle. ``node`` must be spinning."""

    def __init__(self, node: Any, options: SwitchOptions) -> None:
        name = resolve(node.get_namespace(), options.controller_manager)
        self._manager, self._log = (
            ControllerManager(Graph(node, _PATIENCE_S), name),
            node.get_logger(),
        )
        self._force = options.force_controller.replace(",", " ").split()
        self._trajectory = options.trajectory_controller
        self._undo: tuple[list[str], list[str]] | None = None

    def take(self) -> None:
        """Swap the force controllers that are active for the trajectory controller.

        Raises:
            Refusal: One is not loaded, or the manager refuses. `give_back` is due all the same.
        """
        states = self._manager.states()
        for name in (*self._force, self._trajectory):
            if name not in states:
                advice = f"Load it, or name one of: {', '.join(states)}."
                problem = f"{self._manager.name} has no {name!r}."
                raise Refusal("controller_switch", problem, advice)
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
        if self._manager.switch(activate, deactivate):
            self._log.info(f"Switched {describe_switch(activate, deactivate)}.")
