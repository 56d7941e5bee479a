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
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import (
    NO_WRENCH,
    NODE_NAME,
    STALE,
    TOO_OLD,
    USUAL_WRENCH_TOPIC,
    Backlog,
    Compensator,
    CompensatorOptions,
    wrench_transform,
)
from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.nodes.calibration_sources import CalibrationSources
from ft_payload_estimator.nodes.orientation import TopicOrientation
from ft_payload_estimator.nodes.stamped_tf import StampedTf
from ft_payload_estimator.nodes.wiring import declare, run_node
from ft_payload_estimator.nodes.wrench import Wrench, WrenchInput
from ft_payload_estimator.report import rounded
from ft_payload_estimator.robot import (
    pose_matrix,
    preset_is_unknown,
)
from ft_payload_estimator.signals import magnitudes

HEARTBEAT_S = 0.1
DIAGNOSTICS_S = 1.0
OTHER_CLOCK_S = 3600.0  # a stamp this far from now says nothing about a wrench's age
QUEUE_DEPTH = 250  # bounds the age of those, and of wrenches with no stamp


class CompensatorNode:
    """``~/wrench``, ``~/contact``, ``~/valid``, ``/diagnostics`` and the service ``~/tare``."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = options = declare(node, CompensatorOptions)
        self._compensator = Compensator(options)
        self._move: Floats | None = None
        if options.output_pose:
            self._move = wrench_transform(np.linalg.inv(pose_matrix(options.output_pose)))
        self._frame_id = self._input_frame = ""
        self._contact_sent = False
        self._reported: tuple[object, ...] = ()
        self._reported_at = self._age_s = 0.0
        self._dropped, self._clock = 0, node.get_clock()
        self._max_age_s = options.max_age_s
        if options.wait_for_tf and not options.orientation_topic:
            self._max_age_s = max(options.max_age_s, options.orientation_timeout_s)
        self._followed: Calibration | None = None

        self._wrench = node.create_publisher(WrenchStamped, "~/wrench", 1000)
        self._contact = node.create_publisher(Bool, "~/contact", 10)
        self._valid = node.create_publisher(Bool, "~/valid", 10)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._backlog: Backlog[tuple[float, Any, Wrench]] = Backlog(
            options.orientation_timeout_s, wait=options.wait_for_tf
        )
        self._orientation: TopicOrientation | StampedTf
        if options.orientation_topic:
            self._orientation = TopicOrientation(node, options.orientation_topic)
        else:
            looked_up = "" if options.output_pose else options.output_frame
            self._orientation = StampedTf(node, looked_up, self._release)
        self._input = self._subscribe(options.wrench_topic or USUAL_WRENCH_TOPIC)
        self._usual_topic = self._asked_topic = self._input.topic
        unmapped = node.resolve_topic_name(USUAL_WRENCH_TOPIC, only_expand=True)
        self._topic_is_set = bool(options.wrench_topic) or self._input.topic != unmapped
        chosen = self._input.topic if self._topic_is_set else ""
        self._sources = CalibrationSources(node, options, self._compensator, chosen)
        node.create_service(Trigger, "~/tare", self._tare)
        node.create_timer(HEARTBEAT_S, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._follow_calibration()

    def _subscribe(self, topic: str) -> WrenchInput:
        return WrenchInput(self._node, topic, on_wrench=self._receive, depth=QUEUE_DEPTH)

    def _receive(self, message: Any, stamp: float, wrench: Wrench) -> None:
        now, source = time.monotonic(), self._orientation
        if (
            self._compensator.active is not self._followed
            or self._input.frame_id != self._input_frame
        ):
            topic = self._input.topic
            self._follow_calibration()
            if self._input.topic != topic:
                return
        age_s = 1e-9 * self._clock.now().nanoseconds - stamp
        made = now - age_s if 0 < age_s < OTHER_CLOCK_S else now
        if self._too_old(now, made):
            return
        if isinstance(source, StampedTf):
            self._backlog.add(now, stamp, (made, message, wrench))
            self._release()
        elif (latest := source.latest()) and latest[1] <= self._options.orientation_timeout_s:
            self._publish(now, message, wrench, latest[0].tolist(), None)
        else:
            self._publish(now, message, wrench, None, None)

    def _release(self) -> None:
        if isinstance(tf := self._orientation, StampedTf):
            now = time.monotonic()
            for arrival, when, (made, message, wrench) in self._backlog.due(now, tf.newest):
                if when is None:
                    self._publish(arrival, message, wrench, None, None)
                elif not self._too_old(time.monotonic(), made):
                    self._publish(arrival, message, wrench, *tf.transforms(when))

    def _too_old(self, now: float, made: float) -> bool:
        if now - made <= self._max_age_s:
            return False
        self._age_s, self._dropped = now - made, self._dropped + 1
        self._compensator.drop(now)
        return True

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

    def _follow_calibration(self) -> None:
        """The topic and the frames may come with a calibration, or with the first wrench."""
        if (active := self._compensator.active) is not None:
            self._choose_topic(active)
            if active is not self._followed and isinstance(self._orientation, StampedTf):
                self._orientation.add_sensor_frame(active)
        self._followed = active
        self._input_frame = self._input.frame_id
        sensor, base = self._compensator.frames(self._input_frame)
        if isinstance(tf := self._orientation, StampedTf):
            tf.follow(sensor, base)
        self._frame_id = self._options.output_frame or sensor

    def _choose_topic(self, calibration: Calibration) -> None:
        topic = calibration.provenance.get("wrench_topic")
        if self._topic_is_set or not topic or not isinstance(topic, str):
            return
        with suppress(InputError, RuntimeError, ValueError):  # the record is no topic's name
            count = self._node.count_publishers
            if topic.endswith(USUAL_WRENCH_TOPIC) and not count(topic) and count(self._usual_topic):
                topic = self._usual_topic  # the same broadcaster, in the node's namespace
            if topic != self._asked_topic:
                old, self._input = self._input, self._subscribe(topic)
                self._asked_topic = topic
                old.close()

    def _beat(self) -> None:
        self._sources.poll()
        self._follow_calibration()
        self._release()
        now = time.monotonic()
        self._compensator.tick(now)
        fault = self._compensator.why_invalid(now)
        self._valid.publish(Bool(data=not fault))
        if not fault:
            self._send_contact()
        state = (fault, self._sources.problem, self._compensator.active, self._compensator.waiting)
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
        elif self._sources.problem:
            status.level = DiagnosticStatus.WARN
            status.message = f"a new calibration was ignored: {self._sources.problem}"
        elif self._compensator.waiting:
            status.level = DiagnosticStatus.WARN
            status.message = "a new calibration waits until the arm is at rest and out of contact"
        elif self._dropped:
            status.level = DiagnosticStatus.WARN
            status.message = f"{self._dropped} wrenches were dropped: {self._explained(TOO_OLD)}"
        else:
            status.level, status.message = DiagnosticStatus.OK, "compensating"
        self._dropped = 0
        if active is not None:
            facts = {key: active.provenance.get(key, "") for key in ("tool", "time")}
            mass = "mass_difference_kg" if preset_is_unknown(active) else "mass_kg"
            facts[mass] = rounded(
                active.total_mass_kg, active.ci95.mass_kg if active.ci95 else 0, 4
            )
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
        if fault == TOO_OLD:
            return (
                f"{fault}: one was stamped {self._age_s:.2f} s ago. This computer is overloaded, "
                "or the sensor's clock is behind it; max_age_s is the limit"
            )
        if fault == STALE:
            return f"{fault}: {self._backlog.mismatch or self._orientation.why_silent()}"
        return f"{fault} ({self._sources.problem})" if self._sources.problem else fault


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
