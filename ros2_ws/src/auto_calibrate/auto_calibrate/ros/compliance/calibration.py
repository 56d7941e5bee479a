"""The mounted tool's active calibration, for as long as it can be trusted."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from auto_calibrate.compliance import ComplianceOptions
from auto_calibrate.ros.graph import wait_for
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.compensator import NO_WRENCH, Compensator, CompensatorOptions
from ft_payload_estimator.nodes import CalibrationSources

_POLL_S = 0.05
_SETTLED_POLLS = 70  # a service has been discovered and heard by then, or the store has been read
_TRUST_SILENCE_S = 5.0  # the service repeats its word every second


class ActiveCalibration:
    """Follows a file, the service or the store, as the Python compensator does. ``node`` must spin.

    Attributes:
        newest: The calibration, or else the reason for which there is none to trust.
    """

    def __init__(self, node: Any, options: ComplianceOptions) -> None:
        named = CompensatorOptions(store=options.store, calibration_file=options.calibration_file)
        self.newest: Calibration | str = "no calibration has been read"
        self._node, self._polls = node, 0
        self._trust_heard: float | None = None
        self._judge = Compensator(named)
        self._sources = CalibrationSources(node, named, self._judge, "")
        node.create_timer(_POLL_S, self._poll)

    def require(self, timeout_s: float) -> Calibration:
        """Wait for a trusted calibration, or raise InputError."""
        wait_for(
            lambda: not isinstance(self.newest, str) or self._polls > _SETTLED_POLLS,
            timeout_s + _POLL_S * _SETTLED_POLLS,
        )
        if isinstance(newest := self.newest, str):
            advice = "Calibrate with auto_calibrate.launch.py, or check store."
            raise InputError(newest, advice=advice)
        return newest

    def expect_trust_in(self, topic: str) -> None:
        """Once the service has spoken on ``topic``, take its silence for distrust."""
        self._node.create_subscription(DiagnosticStatus, topic, self._hear_trust, 1)

    def _hear_trust(self, _status: Any) -> None:
        self._trust_heard = time.monotonic()

    def _poll(self) -> None:
        self._sources.poll()
        self.newest = self._verdict(time.monotonic())
        self._polls += 1

    def _verdict(self, now: float) -> Calibration | str:
        if (active := self._judge.active) is None:
            return self._sources.problem or "the mounted tool has no calibration"
        if self._sources.problem:
            return f"the newest calibration cannot be used: {self._sources.problem}"
        if not active.bias_valid:
            return "the calibration's bias is invalid, as after a tare or a rollback"
        if self._trust_heard is not None and now - self._trust_heard > _TRUST_SILENCE_S:
            return "the recalibration service no longer says that the calibration can be trusted"
        doubt = self._judge.why_invalid(now)
        return active if doubt == NO_WRENCH else doubt  # it is given no wrench
