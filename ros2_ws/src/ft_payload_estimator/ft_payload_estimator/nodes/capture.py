"""Recording the poses and pushes of a person, and noticing if the arm did not hold still."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.manual import CaptureOptions, InputOptions, SpoiledPose
from ft_payload_estimator.model import Samples
from ft_payload_estimator.nodes.orientation import TfOrientation, TopicOrientation
from ft_payload_estimator.nodes.wrench import WrenchInput
from ft_payload_estimator.signals import disturbance, rotation_deg

TICK_S = 0.01
PAUSE_S = 0.2  # lets messages from before the key press pass


class Capture:
    """Subscribes ``node`` to the two inputs. Another thread must spin it."""

    def __init__(self, node: Any, options: InputOptions) -> None:
        self.orientation = (
            TfOrientation(node, options.sensor_frame, options.base_frame)
            if options.sensor_frame
            else TopicOrientation(node, options.orientation_topic)
        )
        self.wrench, self.options = WrenchInput(node, options.wrench_topic), options
        self._began: float | None = None

    def pose(self, options: CaptureOptions, number: int) -> Samples:
        """Record ``samples_per_pose`` wrenches. Times count from the first pose.

        Raises:
            SpoiledPose: The arm moved, the tool was touched, or an input failed on the way.
            InputError: An input has never worked.
        """
        self._wait_for_inputs()
        time.sleep(PAUSE_S)
        self.wrench.drain()
        heard = time.monotonic()
        self._began = self._began or heard
        first, rows, count = self._quaternion(), [], 0
        while count < options.samples_per_pose:
            time.sleep(TICK_S)
            arrival, _, wrench = self.wrench.drain()
            quaternion = self._quaternion(first, options.max_motion_deg)
            if not np.isfinite(wrench).all():
                raise SpoiledPose("the wrench held NaN or infinity")
            if len(arrival):
                heard, count = time.monotonic(), count + len(arrival)
                held, pose = np.tile(quaternion, (len(arrival), 1)), np.full(len(arrival), number)
                rows.append(Samples(wrench, held, arrival - self._began, pose))
            elif time.monotonic() > heard + self.options.timeout_s:
                raise SpoiledPose(f"no wrench: {self.wrench.why_silent()}")
        samples = Samples.join(rows)[: options.samples_per_pose]
        # Only a message from after the last wrench shows that the arm stayed where it was.
        while (latest := self.orientation.latest()) and time.monotonic() - latest[1] < heard:
            self._quaternion()
            time.sleep(TICK_S)
        self._quaternion(first, options.max_motion_deg)
        if (stray := disturbance(samples.wrench)) is not None:
            change = f"the wrench changed by {stray[0]:.2f} N and {stray[1]:.3f} N·m"
            raise SpoiledPose(f"the arm moved or the tool was touched: {change}")
        return samples

    def stream(self) -> Iterator[Samples]:
        """What arrives, a tenth of a second at a time. Raises as `pose` does."""
        self._wait_for_inputs()
        heard = self._began = time.monotonic()
        while True:
            time.sleep(10 * TICK_S)
            arrival, _, wrench = self.wrench.drain()
            if (usable := np.isfinite(wrench).all(axis=1)).any():
                heard, held = time.monotonic(), np.tile(self._quaternion(), (usable.sum(), 1))
                yield Samples(wrench[usable], held, arrival[usable] - self._began)
            elif time.monotonic() > heard + self.options.timeout_s:
                raise SpoiledPose(f"no wrench: {self.wrench.why_silent()}")

    def _quaternion(self, held: Floats | None = None, limit_deg: float = 0.0) -> Floats:
        """The fresh orientation, which must not have left the ``held`` one."""
        latest = self.orientation.latest()
        if latest is None or latest[1] > self.options.timeout_s:
            raise SpoiledPose(f"no orientation: {self.orientation.why_silent()}")
        angle = 0.0 if held is None else rotation_deg(latest[0], held)
        if angle > limit_deg:
            raise SpoiledPose(f"the arm moved: the sensor turned by {angle:.1f}°")
        return latest[0]

    def _wait_for_inputs(self) -> None:
        """Until both have sent something new, so that no pose gets the last one's orientation."""
        start, heard = time.monotonic(), False
        self.wrench.drain()
        while True:
            time.sleep(TICK_S)
            heard = heard or len(self.wrench.drain()[0]) > 0
            latest, waited = self.orientation.latest(), time.monotonic() - start
            fresh = latest is not None and latest[1] < waited
            if heard and fresh:
                return
            if waited > self.options.timeout_s:
                break
        causes = [] if heard else [f"no wrench: {self.wrench.why_silent()}"]
        causes += [] if fresh else [f"no orientation: {self.orientation.why_silent()}"]
        if self._began is not None:
            raise SpoiledPose("; ".join(causes))
        advice = "Start the driver, or set wrench_topic, and orientation_topic or sensor_frame."
        raise InputError("; ".join(causes), advice=advice)
