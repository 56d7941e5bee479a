"""What the service sees of the cell between runs, and what that says of the calibration."""

import math

from auto_calibrate.acceptance import preset_change
from auto_calibrate.routine import Cell, Outcome, RunResult, Settings, finding_for
from auto_calibrate.service.drift import DriftMonitor
from auto_calibrate.service.liveness import Liveness
from auto_calibrate.service.options import ServiceOptions
from ft_payload_estimator import Calibration, Finding, PayloadError

SETUP_PERIOD_S = 1.0


class Monitor:
    """The service's thread calls the methods. Any thread may read."""

    def __init__(self, options: ServiceOptions, has_permit: bool) -> None:
        self._options, self._has_permit = options, has_permit
        self.liveness = Liveness()
        self.drift = DriftMonitor(options.drift_force_N, options.drift_torque_Nm)
        self._calibration: Calibration | None = None
        self._disagreement: Finding | None = None
        self._setup_due = -math.inf
        self.setup_change: Finding | None = None

    def update(
        self, cell: Cell, settings: Settings, calibration: Calibration | None, permitted: bool
    ) -> None:
        """Take what has arrived. ``permitted`` says that a configured permit is live."""
        if calibration is not self._calibration:
            self._calibration, self._disagreement = calibration, None
            self._setup_due = -math.inf
            self.drift.reset()
        now, readings = cell.clock.now(), cell.wrench.drain()
        joints, orientation = cell.arm.joints(), cell.orientation.latest()
        self.liveness.update(now, readings, joints, orientation, settings.guard)
        if now >= self._setup_due:
            self._setup_due = now + SETUP_PERIOD_S
            self.setup_change = _setup_change(cell, settings, calibration)
        compared = self._options.drift_watch and calibration and calibration.bias_valid
        may_touch = self._has_permit and not permitted
        self.drift.update(
            now, readings.wrench, joints, orientation, calibration if compared else None, may_touch
        )

    def ran(self, now: float, result: RunResult, findings: tuple[Finding, ...]) -> None:
        """A goal has ended with ``result``. ``findings`` are those of all its runs."""
        if result.outcome is Outcome.REFUSED:
            return
        if not any(finding.code.startswith("sensor_") for finding in result.findings):
            self.liveness.heard(now)
        if not result.outcome.exit_code and result.calibration:
            self.drift.reset()
        disagreements = (finding for finding in findings if finding.code == "check_disagrees")
        self._disagreement = next(disagreements, self._disagreement)

    def doubt(self, calibration: Calibration | None) -> Finding | None:
        """What speaks against ``calibration``, if it is the one that was last compared.

        Only a permit says that the tool touches nothing, so without one a drift may be a push.
        """
        if calibration is not self._calibration:
            return None
        if self.setup_change:
            return self.setup_change
        if self.drift.zeroed:
            message = "The sensor reads zero where it should not: it has been tared."
            return Finding("sensor_zeroed", message, "Make a check.")
        if self.drift.drifted and self._has_permit:
            return Finding(
                "drift", "The reading at rest has left the calibration.", "Make a check."
            )
        return self._disagreement


def _setup_change(
    cell: Cell, settings: Settings, calibration: Calibration | None
) -> Finding | None:
    """Has someone set another payload on the robot, or moved the sensor's frame with its TCP?"""
    try:
        message = preset_change(calibration, cell.fit_options(settings.fit))
    except PayloadError as error:
        return finding_for(error)
    return Finding("preset_changed", message, "Make a full run.") if message else None
