"""Why a run ends early."""

from dataclasses import dataclass, replace

from auto_calibrate.routine.protocols import CellError
from ft_payload_estimator import Finding, PayloadError

ADVICE = {
    "contact": "Clear the tool's path and slacken its cables. If nothing touched it, check "
    "whether the tool has changed or weighs more than max_tool_mass_kg (a zeroed sensor hides its "
    "weight), and check gravity_base and sensor_frame.",
    "overload": "Free the tool, or raise max_force_N and max_torque_Nm within the sensor's rating.",
    "controller_fault": "Read the controller's log and the robot's pendant, then reactivate it.",
    "paused": "Press Play on the pendant, raise the speed slider above 0 or clear a protective "
    "stop. Then start a new run.",
    "sensor_silent": "Check the sensor's cable, its driver and wrench_topic.",
    "sensor_frozen": "The driver repeats its last value. Check the sensor's power and cable.",
    "sensor_invalid": "The driver publishes NaN or infinity. Restart it and the sensor.",
    "stale_joints": "Check the robot's driver and joint_state_broadcaster.",
    "stale_orientation": "Check robot_state_publisher, sensor_frame and the computers' clocks.",
    "permit_withdrawn": "Keep the permit's heartbeat true for the whole run.",
    "cancelled": "Start a new run when the cell is ready.",
    "signal": "Start a new run when the cell is ready.",
}
# Joint states that stop are how a dead controller first shows.
LATCHING = frozenset({"contact", "overload", "controller_fault", "stale_joints"})


@dataclass(frozen=True)
class Stop:
    """A cause, one of the keys of ADVICE, and what was seen."""

    cause: str
    message: str

    @property
    def latches(self) -> bool:
        """Must someone look at the cell before anything moves again?"""
        return self.cause in LATCHING

    def finding(self) -> Finding:
        return Finding(self.cause, self.message, ADVICE[self.cause], blocking=True)


class Stopped(Exception):
    """Unwinds the routine to the place where the arm is stopped."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.stop = Stop(cause, message)


class RunError(PayloadError):
    """The run cannot go on, for a reason that is no fault of the cell."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message, advice=finding.advice)
        self.finding = replace(finding, blocking=True)


def finding_for(error: PayloadError | OSError) -> Finding:
    if isinstance(error, RunError):
        return error.finding
    if isinstance(error, OSError):
        advice = "Free some space, or choose a folder that can be written."
        return Finding("storage_failed", f"Could not write: {error}.", advice, blocking=True)
    message = f"{error.where}: {error.problem}" if error.where else error.problem
    code = "cell_failed" if isinstance(error, CellError) else "check_failed"
    return Finding(code, message, error.advice, blocking=True)
