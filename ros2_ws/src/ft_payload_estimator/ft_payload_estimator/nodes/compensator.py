"""Publishes the wrench without the tool's weight and the sensor's bias."""

import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import WrenchStamped
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import (
    NO_WRENCH,
    NODE_NAME,
    STALE,
    Backlog,
    Compensator,
    CompensatorOptions,
    Updates,
    wrench_transform,
)
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.nodes.orientation import TopicOrientation
from ft_payload_estimator.nodes.stamped_tf import StampedTf
from ft_payload_estimator.nodes.wiring import LATCHED, declare, run_node, subscribe
from ft_payload_estimator.nodes.wrench import Wrench, WrenchInput
from ft_payload_estimator.robot import pose_matrix
from ft_payload_estimator.signals import magnitudes

HEARTBEAT_S = 0.1
DIAGNOSTICS_S = 1.0


class CompensatorNode:
    """``~/wrench``, ``~/contact``, ``~/valid``, ``/diagnostics`` and the service ``~/tare``."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = options = declare(node, CompensatorOptions)
        self._compensator = Compensator(options)
        self._updates = Updates(self._compensator, options.calibration_file)
        self._move: Floats | None = None
        if options.output_pose:
            self._move = wrench_transform(np.linalg.inv(pose_matrix(options.output_pose)))
        self._frame_id = self._input_frame = ""
        self._contact_sent = False
        self._reported: tuple[object, ...] = ()
        self._reported_at = 0.0

        self._wrench = node.create_publisher(WrenchStamped, "~/wrench", 1000)
        self._contact = node.create_publisher(Bool, "~/contact", 10)
        self._valid = node.create_publisher(Bool, "~/valid", 10)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._backlog: Backlog[tuple[Any, Wrench]] = Backlog(
            options.orientation_timeout_s, wait=options.wait_for_tf
        )
        self._orientation: TopicOrientation | StampedTf
        if options.orientation_topic:
            self._orientation = TopicOrientation(node, options.orientation_topic)
        else:
            looked_up = "" if options.output_pose else options.output_frame
            self._orientation = StampedTf(node, looked_up, self._release)
        self._input = WrenchInput(node, options.wrench_topic, on_wrench=self._receive)
        if options.calibration_topic:
            subscribe(node, String, options.calibration_topic, self._update, LATCHED)
        node.create_service(Trigger, "~/tare", self._tare)
        node.create_timer(HEARTBEAT_S, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._choose_frames()

    def _receive(self, message: Any, stamp: float, wrench: Wrench) -> None:
        now, source = time.monotonic(), self._orientation
        if self._input.frame_id != self._input_frame:
            self._choose_frames()
        if isinstance(source, StampedTf):
            self._backlog.add(now, stamp, (message, wrench))
            self._release()
        elif (latest := source.latest()) and latest[1] <= self._options.orientation_timeout_s:
            self._publish(now, message, wrench, latest[0].tolist(), None)
        else:
            self._publish(now, message, wrench, None, None)

    def _release(self) -> None:
        if isinstance(tf := self._orientation, StampedTf):
            for arrival, when, item in self._backlog.due(time.monotonic(), tf.newest):
                quaternion, move = (None, None) if when is None else tf.transforms(when)
                self._publish(arrival, *item, quaternion, move)

    def _publish(
        self,
        arrival: float,
        message: Any,
        wrench: Wrench,
        quaternion: Sequence[float] | None,
        move: Floats | None,
    ) -> None:
        if (external := self._compensator.process(arrival, wrench, quaternion)) is None:
            return
        if (move := self._move if move is None else move) is not None:
            external = move.dot(external)
        force, torque = message.wrench.force, message.wrench.torque
        force.x, force.y, force.z, torque.x, torque.y, torque.z = external.tolist()
        message.header.frame_id = self._frame_id
        self._wrench.publish(message)
        if self._compensator.in_contact != self._contact_sent:
            self._send_contact()

    def _send_contact(self) -> None:
        self._contact_sent = self._compensator.in_contact
        self._contact.publish(Bool(data=self._contact_sent))

    def _update(self, message: Any) -> None:
        self._updates.receive(message.data, self._options.calibration_topic)
        self._beat()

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

    def _choose_frames(self) -> None:
        """They may come with the first calibration, or with the first wrench."""
        self._input_frame = self._input.frame_id
        sensor, base = self._compensator.frames(self._input_frame)
        if isinstance(tf := self._orientation, StampedTf):
            tf.follow(sensor, base)
        self._frame_id = self._options.output_frame or sensor

    def _beat(self) -> None:
        self._updates.poll()
        self._choose_frames()
        self._release()
        now = time.monotonic()
        self._compensator.tick(now)
        fault = self._compensator.why_invalid(now)
        self._valid.publish(Bool(data=not fault))
        if not fault:
            self._send_contact()
        state = (fault, self._updates.problem, self._compensator.active, self._compensator.waiting)
        if state != self._reported or now - self._reported_at >= DIAGNOSTICS_S:
            self._diagnose(fault, is_news=state != self._reported)
            self._reported, self._reported_at = state, now

    def _diagnose(self, fault: str, *, is_news: bool) -> None:
        active = self._compensator.active
        status = DiagnosticStatus(
            name=self._node.get_fully_qualified_name(), hardware_id=self._input.topic
        )
        if fault:
            status.level, status.message = DiagnosticStatus.ERROR, self._explained(fault)
        elif self._updates.problem:
            status.level = DiagnosticStatus.WARN
            status.message = f"a new calibration was ignored: {self._updates.problem}"
        elif self._compensator.waiting:
            status.level = DiagnosticStatus.WARN
            status.message = "a new calibration waits until the arm is at rest and out of contact"
        else:
            status.level, status.message = DiagnosticStatus.OK, "compensating"
        if active is not None:
            facts = {key: active.provenance.get(key, "") for key in ("tool", "time")}
            facts["mass_kg"] = f"{active.total_mass_kg:.4f}"
            status.values = [KeyValue(key=key, value=str(value)) for key, value in facts.items()]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        if is_news and status.level == DiagnosticStatus.OK:
            self._node.get_logger().info(status.message)
        elif is_news:
            self._node.get_logger().warning(status.message)

    def _explained(self, fault: str) -> str:
        if fault == NO_WRENCH:
            return f"{fault}: {self._input.why_silent()}"
        if fault == STALE:
            return f"{fault}: {self._backlog.mismatch or self._orientation.why_silent()}"
        return f"{fault} ({self._updates.problem})" if self._updates.problem else fault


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
