"""Publishes the wrench without the tool's weight and inertial load, and the sensor's bias."""

import signal
import time
from contextlib import suppress
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import WrenchStamped
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from ft_payload_estimator.compensator import (
    NODE_NAME,
    TOO_OLD,
    Compensator,
    CompensatorOptions,
)
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.nodes.calibration_sources import CalibrationSources
from ft_payload_estimator.nodes.wiring import declare, run_node
from ft_payload_estimator.nodes.workpiece import WorkpieceServices
from ft_payload_estimator.nodes.wrench_stream import WrenchStream
from ft_payload_estimator.report import rounded
from ft_payload_estimator.robot import (
    preset_is_unknown,
)
from ft_payload_estimator.signals import magnitudes

HEARTBEAT_S = 0.1
DIAGNOSTICS_S = 1.0


class CompensatorNode:
    """``~/wrench``, ``~/contact``, ``~/valid``, ``/diagnostics`` and the services."""

    def __init__(self, node: Any) -> None:
        self._node = node
        options = declare(node, CompensatorOptions)
        self._compensator = Compensator(options)
        self._contact_sent = False
        self._reported: tuple[object, ...] = ()
        self._reported_at = 0.0

        self._wrench = node.create_publisher(WrenchStamped, "~/wrench", 1000)
        self._contact = node.create_publisher(Bool, "~/contact", 10)
        self._valid = node.create_publisher(Bool, "~/valid", 10)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._stream = WrenchStream(node, options, self._compensator, self._publish)
        topic = self._stream.chosen_topic
        self._sources = CalibrationSources(node, options, self._compensator, topic)
        node.create_service(Trigger, "~/tare", self._tare)
        self._workpiece = WorkpieceServices(node, self._compensator, self._stream)
        node.create_timer(HEARTBEAT_S, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._stream.follow_calibration()

    def _publish(self, message: Any) -> None:
        self._wrench.publish(message)
        if self._compensator.in_contact != self._contact_sent:
            self._send_contact()

    def _send_contact(self) -> None:
        self._contact_sent = self._compensator.in_contact
        self._contact.publish(Bool(data=self._contact_sent))

    def _tare(self, _request: Any, response: Any) -> Any:
        try:
            force, torque = magnitudes(self._compensator.tare(time.monotonic()))
        except PayloadError as error:
            response.message = f"not tared: {error}"
        else:
            response.success = True
            response.message = f"the bias changed by {force:.3f} N and {torque:.4f} N·m"
        self._node.get_logger().info(response.message)
        return response

    def _beat(self) -> None:
        self._sources.poll()
        self._stream.follow_calibration()
        self._stream.release()
        now = time.monotonic()
        self._compensator.tick(now)
        self._workpiece.poll()
        fault = self._compensator.why_invalid(now)
        self._valid.publish(Bool(data=not fault))
        if not fault:
            self._send_contact()
        calibrations = self._compensator.active, self._compensator.waiting
        state = (fault, self._sources.problem, *calibrations, self._stream.removes_inertia)
        if state != self._reported or now - self._reported_at >= DIAGNOSTICS_S:
            self._diagnose(fault, is_news=state != self._reported)
            self._reported, self._reported_at = state, now

    def _diagnose(self, fault: str, *, is_news: bool) -> None:
        active = self._compensator.active
        status = DiagnosticStatus(
            name=self._node.get_fully_qualified_name(), hardware_id=self._stream.topic
        )
        if fault:
            status.level, status.message = DiagnosticStatus.ERROR, self._stream.explained(fault)
            status.message += f" ({self._sources.problem})" if self._sources.problem else ""
        elif self._sources.problem:
            status.level = DiagnosticStatus.WARN
            status.message = f"a new calibration was ignored: {self._sources.problem}"
        elif self._compensator.waiting:
            status.level = DiagnosticStatus.WARN
            status.message = "a new calibration waits until the arm is at rest and out of contact"
        elif self._stream.dropped:
            status.level = DiagnosticStatus.WARN
            status.message = f"{self._stream.explained(TOO_OLD)} ({self._stream.dropped} dropped)"
        elif reason := self._stream.why_inertia_stays:
            status.level = DiagnosticStatus.WARN
            status.message = f"the inertial load is not removed: {reason}"
        else:
            status.level = DiagnosticStatus.OK
            status.message = "compensating" + " in motion" * self._stream.removes_inertia
        self._stream.dropped = 0
        if active is not None:
            facts = {key: active.provenance.get(key, "") for key in ("tool", "time")}
            mass = "mass_difference_kg" if preset_is_unknown(active) else "mass_kg"
            facts[mass] = rounded(
                active.total_mass_kg, active.ci95.mass_kg if active.ci95 else 0, 4
            )
            if piece := self._compensator.workpiece:
                facts["workpiece_kg"] = rounded(piece.mass_kg, piece.mass_ci95_kg, 4)
            status.values = [KeyValue(key=key, value=str(value)) for key, value in facts.items()]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        if is_news and status.level == DiagnosticStatus.OK:
            self._node.get_logger().info(status.message)
        elif is_news:
            self._node.get_logger().warning(status.message)


def main() -> int:
    def spin() -> None:
        # rclpy's own handlers would end the context in the middle of a callback.
        received: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _frame: received.append(number))
        node = rclpy.create_node(NODE_NAME)
        CompensatorNode(node)
        executor = _executor()
        executor.add_node(node)
        with suppress(ExternalShutdownException):
            while rclpy.ok() and not received:
                # With no timeout, some builds of the events executor never wake.
                executor.spin_once(HEARTBEAT_S)
        executor.shutdown()

    return run_node(spin, own_signals=True)


def _executor() -> Any:
    """The usual one rebuilds its wait set for each message, which costs more than all our work."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:  # before rclpy 7.1.4
        return SingleThreadedExecutor()
    return EventsExecutor()
