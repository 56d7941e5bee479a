"""What the recalibration service does by itself, and what it can be asked."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters, parameter

MODES = ("auto", "bias", "check", "full", "return")


@dataclass(frozen=True)
class ServiceOptions(Parameters):
    """The parameters of recalibration.launch.py, besides those of every run."""

    tool: str = parameter("", "The tool that is mounted at the start. Empty: the last one.")
    tools_file: str = parameter("", "A YAML file with each tool's shape, poses and limits.")
    pose_set: str = parameter("", "Name or path of a pose set. Empty: design poses for this arm.")
    store: str = parameter(
        "", "Folder with the history and the latch. Empty: auto_calibrate in the ROS home."
    )
    rehearsal: bool = parameter(
        False, "The cell is simulated: keep a history that no robot will accept. Needs store."
    )
    schedule_interval_s: float = parameter(
        0.0, "Start a run this often, as soon as the permit allows. 0 is off.", low=0.0
    )
    schedule_mode: str = parameter(
        "auto", "The mode of those runs.", choices=("auto", "check", "full")
    )
    min_interval_s: float = parameter(
        300.0, "After a run that moved, the service starts none by itself for this long.", low=0.0
    )
    check_interval_s: float = parameter(
        86400.0,
        "Mode auto trusts one pose for this long after a check or a full run. 0 is for ever.",
        low=0.0,
    )
    auto_bias: bool = parameter(
        False, "Mode auto may update the bias at rest, where a touch would look the same."
    )
    drift_watch: bool = parameter(
        True,
        "Compare the wrench with the calibration while the arm rests. Under a live permit, a "
        "drift or an invalid bias starts a run in mode auto.",
    )
    drift_force_N: float = parameter(1.0, "Force at rest that counts as drift.", low=0.01)
    drift_torque_Nm: float = parameter(0.05, "Torque at rest that counts as drift.", low=0.0001)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rehearsal and not self.store:
            advice = "Name a folder: a rehearsal never touches the robot's store."
            raise InputError("is needed for a rehearsal", where="store", advice=advice)

    def require_permit(self, configured: bool) -> None:
        """Raise InputError for a schedule that could never start a run."""
        if self.schedule_interval_s and not configured:
            advice = "Set permit_topic: the service starts no run by itself without a permit."
            raise InputError("needs a permit", where="schedule_interval_s", advice=advice)


@dataclass(frozen=True)
class Request(Parameters):
    """One goal of the Calibrate action."""

    mode: str = parameter(
        "auto", "What to measure, or return to go back to the start.", choices=MODES
    )
    tool: str = parameter("", "The tool that the caller expects to be mounted. Empty: any.")
    supervised: bool = parameter(False, "Someone watches the arm, so it may take new paths.")
    accept_change: bool = parameter(False, "The caller knows that the tool has changed.")
