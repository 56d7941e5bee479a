"""The compensator's data path: subscribe, pair with an orientation, compensate, pass on."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import (
    NO_WRENCH,
    STALE,
    TOO_OLD,
    USUAL_WRENCH_TOPIC,
    Backlog,
    Compensator,
    CompensatorOptions,
    SensorState,
    wrench_transform,
)
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.nodes.joint_motion import JointMotion
from ft_payload_estimator.nodes.orientation import TopicOrientation
from ft_payload_estimator.nodes.stamped_tf import StampedTf
from ft_payload_estimator.nodes.wrench import Wrench, WrenchInput
from ft_payload_estimator.robot import (
    pose_matrix,
)

OTHER_CLOCK_S = 3600.0  # a stamp this far from now says nothing about a wrench's age
QUEUE_DEPTH = 250  # bounds the age of those, and of wrenches with no stamp


class WrenchStream:
    """Calls ``publish`` with each compensated ``WrenchStamped``.

    The orientation comes from its topic or from tf. Where the inertial load is to be removed, the
    joint states take tf's place: from the start with ``motion:=always``, or else once they serve.

    Attributes:
        chosen_topic: The resolved topic that the user has set, or empty to follow the calibration.
        dropped: A count of the wrenches that were too old, which the caller may reset.
        sensor_frame: The frame of the output before any move.
    """

    def __init__(
        self,
        node: Any,
        options: CompensatorOptions,
        compensator: Compensator,
        publish: Callable[[Any], None],
    ) -> None:
        self._node, self._options, self._compensator = node, options, compensator
        self._publish, self._clock = publish, node.get_clock()
        self._move: Floats | None = None
        if options.output_pose:
            self._move = wrench_transform(np.linalg.inv(pose_matrix(options.output_pose)))
        self.sensor_frame = self._frame_id = self._input_frame = ""
        self.dropped, self._age_s, self._delay_s = 0, 0.0, 0.0
        self._max_age_s = options.max_age_s
        if options.wait_for_tf and not options.orientation_topic:
            self._max_age_s = max(options.max_age_s, options.orientation_timeout_s)
        self._followed: Calibration | None = None
        self._backlog: Backlog[tuple[float, Any, Wrench]] = Backlog(
            options.orientation_timeout_s, wait=options.wait_for_tf
        )
        self._orientation: TopicOrientation | StampedTf | JointMotion
        self._joints: JointMotion | None = None
        if options.orientation_topic:
            self._orientation = TopicOrientation(node, options.orientation_topic)
        else:
            if options.motion != "never":
                self._joints = JointMotion(node, options, self.release)
            always = self._joints if options.motion == "always" else None
            self._orientation = always or self._tf()
        self._input = self._subscribe(options.wrench_topic or USUAL_WRENCH_TOPIC)
        self._usual_topic = self._asked_topic = self._input.topic
        unmapped = node.resolve_topic_name(USUAL_WRENCH_TOPIC, only_expand=True)
        is_set = options.wrench_topic or self._input.topic != unmapped
        self.chosen_topic = self._input.topic if is_set else ""

    @property
    def topic(self) -> str:
        return self._input.topic

    @property
    def removes_inertia(self) -> bool:
        return self._orientation is self._joints

    @property
    def why_inertia_stays(self) -> str:
        """Why the joint states do not serve although they should, or an empty string."""
        if self._joints and self._compensator.needs_motion and not self.removes_inertia:
            return self._joints.why_silent()
        return ""

    def follow_calibration(self) -> None:
        """The topic and the frames may come with a calibration, or with the first wrench."""
        if (active := self._compensator.active) is not None:
            self._choose_topic(active)
        self._input_frame = self._input.frame_id
        sensor, base = self._compensator.frames(self._input_frame)
        if self._joints:
            self._choose_source(self._joints, sensor, base)
        if isinstance(tf := self._orientation, StampedTf):
            if active is not None and active is not self._followed:
                tf.add_sensor_frame(active)
            tf.follow(sensor, base)
        self._followed = active
        self._backlog.source = self._options.joint_states_topic if self.removes_inertia else "tf"
        self._delay_s = (active.wrench_delay_s or 0.0) if active and self.removes_inertia else 0.0
        self.sensor_frame, self._frame_id = sensor, self._options.output_frame or sensor

    def release(self) -> None:
        """Pass on the wrenches for which tf or the joint states have arrived, or are overdue."""
        if not isinstance(source := self._orientation, TopicOrientation):
            now = time.monotonic()
            for arrival, when, (made, message, wrench) in self._backlog.due(now, source.newest):
                if when is None:
                    self._compensate(arrival, message, wrench, None)
                elif not self._too_old(time.monotonic(), made):
                    self._compensate(arrival, message, wrench, source.state(when))

    def explained(self, fault: str) -> str:
        """A fault, with its cause if that is in the inputs."""
        if fault == NO_WRENCH:
            return f"{fault}: {self._input.why_silent()}"
        if fault == TOO_OLD:
            return (
                f"{fault}: one was stamped {self._age_s:.2f} s ago. This computer is overloaded, "
                "or the sensor's clock is behind it; max_age_s is the limit"
            )
        if fault == STALE:
            return f"{fault}: {self._backlog.mismatch or self._orientation.why_silent()}"
        return fault

    def _tf(self) -> StampedTf:
        looked_up = "" if self._options.output_pose else self._options.output_frame
        return StampedTf(self._node, looked_up, self.release)

    def _choose_source(self, joints: JointMotion, sensor: str, base: str) -> None:
        """Joints that have served and then fail stop the output. It does not go back to tf."""
        active, source = self._compensator.active, self._orientation
        if not self._compensator.needs_motion:
            joints.pause()
            if source is joints:
                self._orientation, self._followed = self._tf(), None
        elif active is not None:
            joints.follow(active, sensor, base)
            if isinstance(source, StampedTf) and joints.newest is not None:
                source.close()
                self._orientation = joints

    def _choose_topic(self, calibration: Calibration) -> None:
        topic = calibration.provenance.get("wrench_topic")
        if self.chosen_topic or not topic or not isinstance(topic, str):
            return
        with suppress(InputError, RuntimeError, ValueError):  # the record is no topic's name
            count = self._node.count_publishers
            if topic.endswith(USUAL_WRENCH_TOPIC) and not count(topic) and count(self._usual_topic):
                topic = self._usual_topic  # the same broadcaster, in the node's namespace
            if topic != self._asked_topic:
                old, self._input = self._input, self._subscribe(topic)
                self._asked_topic = topic
                old.close()

    def _subscribe(self, topic: str) -> WrenchInput:
        return WrenchInput(self._node, topic, on_wrench=self._receive, depth=QUEUE_DEPTH)

    def _receive(self, message: Any, stamp: float, wrench: Wrench) -> None:
        now = time.monotonic()
        if (
            self._compensator.active is not self._followed
            or self._input.frame_id != self._input_frame
        ):
            topic = self._input.topic
            self.follow_calibration()
            if self._input.topic != topic:
                return
        age_s = 1e-9 * self._clock.now().nanoseconds - stamp
        made = now - age_s if 0 < age_s < OTHER_CLOCK_S else now
        if self._too_old(now, made):
            return
        if not isinstance(source := self._orientation, TopicOrientation):
            self._backlog.add(now, stamp - self._delay_s, (made, message, wrench))
            self.release()
        elif (latest := source.latest()) and latest[1] <= self._options.orientation_timeout_s:
            self._compensate(now, message, wrench, SensorState(latest[0].tolist()))
        else:
            self._compensate(now, message, wrench, None)

    def _too_old(self, now: float, made: float) -> bool:
        if now - made <= self._max_age_s:
            return False
        self._age_s, self.dropped = now - made, self.dropped + 1
        self._compensator.drop(now)
        return True

    def _compensate(
        self, arrival: float, message: Any, wrench: Wrench, state: SensorState | None
    ) -> None:
        quaternion, move, terms = state or (None, None, None)
        if (external := self._compensator.process(arrival, wrench, quaternion, terms)) is None:
            return
        if (move := self._move if move is None else move) is not None:
            external = move.dot(external)
        force, torque = message.wrench.force, message.wrench.torque
        force.x, force.y, force.z, torque.x, torque.y, torque.z = external.tolist()
        message.header.frame_id = self._frame_id
        self._publish(message)
