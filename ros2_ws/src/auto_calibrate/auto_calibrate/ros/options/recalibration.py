"""Which parameters the recalibration node has. Imports no ROS."""

from dataclasses import dataclass

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.ros.options.declarations import CellOptions
from auto_calibrate.routine import Settings
from auto_calibrate.service import PermitOptions, ServiceOptions
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class SwitchOptions(Parameters):
    """Which controllers the service swaps for a run that moves."""

    force_controller: str = parameter(
        "",
        "Controllers, separated by commas, that are deactivated for a run and activated again "
        "after it, unless the calibration cannot be trusted. Empty: the service switches none.",
    )
    trajectory_controller: str = parameter("", "The controller that takes over from them.")
    controller_manager: str = parameter("controller_manager", "The node that has loaded them.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.force_controller) != bool(self.trajectory_controller):
            problem = "force_controller and trajectory_controller go together"
            raise InputError(problem, advice="Set both, or neither.")


SERVICE_GROUPS: tuple[type[Parameters], ...] = (
    ServiceOptions,
    CellOptions,
    PermitOptions,
    SwitchOptions,
    *Settings.GROUPS.values(),
    GateOptions,
)
