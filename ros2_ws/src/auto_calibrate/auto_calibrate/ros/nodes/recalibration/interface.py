"""The service's topics and Trigger services."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger

from auto_calibrate.routine import Progress, RunHooks, Stop
from auto_calibrate.service import Goal, Listener, Recalibrator, Status
from ft_payload_estimator import Calibration, PayloadError
from ft_payload_estimator.io import calibration_to_yaml
from ft_payload_estimator.nodes import LATCHED

LOOK_S = 0.1  # for what other processes do to the store
REPEAT_S = 1.0


class Interface(Listener):
    """Publishes a `Recalibrator`'s status, and passes on what it is told."""

    def __init__(self, node: Any, service: Recalibrator, ending: RunHooks | None = None) -> None:
        """``ending`` stops a run when the process is about to end."""
        self._node, self._service, self._ending = node, service, ending or RunHooks()
        self._lock = threading.Lock()
        self._calibration: Calibration | None = None
        self._reported: object = None
        self._logged = ""
        self._active = node.create_publisher(String, "active_calibration", LATCHED)
        self._trusted = node.create_publisher(DiagnosticStatus, "calibration_trusted", LATCHED)
        self._state = node.create_publisher(String, "~/state", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        for call in (service.stop, service.acknowledge, service.accept_change):
            node.create_service(Trigger, f"~/{call.__name__}", partial(_answer, call))
        # One hears any publisher from now on, and the other what a latched one said before.
        for qos in (QoSProfile(depth=1), LATCHED):
            node.create_subscription(String, "mounted_tool", self._select, qos)
        node.create_subscription(Empty, "sensor_zeroed", lambda _: service.sensor_zeroed(), 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(LOOK_S, self.changed, clock=steady)
        node.create_timer(REPEAT_S, partial(self.changed, repeat=True), clock=steady)
        service.listener = self
        self.changed()

    def changed(self, repeat: bool = False) -> None:
        """Publish what is new. The calibration goes first, so that the rest vouches for it."""
        with self._lock:
            status = self._service.status()
            if self._reported is None or status.calibration is not self._calibration:
                self._calibration = active = status.calibration
                self._active.publish(String(data=calibration_to_yaml(active) if active else ""))
            report = (status.state, status.health(), status.distrust())
            if repeat or report != self._reported:
                self._reported = report
                self._trusted.publish(_trust(status))
                self._state.publish(String(data=status.state))
                self._diagnostics.publish(self._diagnosis(status))

    def interrupt(self) -> Stop | None:
        return self._ending.interrupt()

    def starting(self, goal: Goal, mode: str, why: str) -> None:
        tool, seen = self._service.status().tool, goal.request.supervised
        reasons = "; ".join(dict.fromkeys(filter(None, [goal.reason, why])))
        kind = "a supervised" if seen else "an unattended"
        self._node.get_logger().info(f"Starting {kind} {mode} run with tool {tool}: {reasons}.")

    def progress(self, progress: Progress) -> None:
        if progress.phase == "paused":
            self._node.get_logger().warning(progress.text)

    def ended(self, goal: Goal) -> None:
        status = self._service.status()
        text = f"Tool {status.tool}, mode {goal.mode}: {status.last_run}"
        if not status.last_failed:
            self._node.get_logger().info(text)
        elif text != self._logged:  # a refusal can recur every few seconds
            self._node.get_logger().warning(text)
        self._logged = text

    def _select(self, message: Any) -> None:
        self._service.select_tool(message.data)

    def _diagnosis(self, status: Status) -> Any:
        level, text = status.health()
        entry = DiagnosticStatus(
            level=bytes([level]),
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: payload calibration",
            message=text,
            hardware_id=status.tool,
            values=[KeyValue(key=key, value=value) for key, value in status.values().items()],
        )
        message = DiagnosticArray(status=[entry])
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message


def _trust(status: Status) -> Any:
    why = status.distrust()
    return DiagnosticStatus(
        level=DiagnosticStatus.ERROR if why else DiagnosticStatus.OK,
        name=why.code if why else "trusted",
        message=f"{why.message} {why.advice}".strip() if why else "The calibration can be trusted.",
        hardware_id=status.tool,
    )


def _answer(call: Callable[[], str], _request: Any, response: Any) -> Any:
    try:
        response.message, response.success = call(), True
    except (PayloadError, OSError) as error:
        response.message = str(error)
    return response
