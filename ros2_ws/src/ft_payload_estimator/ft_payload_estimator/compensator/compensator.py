"""What is published, and when a calibration takes over from another."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator.kernel import Kernel
from ft_payload_estimator.compensator.options import CompensatorOptions
from ft_payload_estimator.compensator.rest import RecentReadings
from ft_payload_estimator.compensator.weighing import Weighing
from ft_payload_estimator.compensator.zeroing import ZeroingDetector
from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.estimation import Workpiece
from ft_payload_estimator.model import Calibration, Corrections
from ft_payload_estimator.robot import for_tf, preset_is_unknown, recorded_frame, require_accepted
from ft_payload_estimator.signals import ContactDetector

CONTACT_PERIOD_S = 0.01
NO_CALIBRATION = "there is no calibration: set calibration_file, or run a calibration"
NO_BIAS = "the bias is invalid after a tare or a rollback: measure it again, or call ~/tare"
NO_WRENCH = "no wrench arrives"
NOT_FINITE = "the wrench holds NaN or infinity"
STALE = "the orientation is stale"
TOO_OLD = "the wrenches are too old"
ZEROED = f"the sensor has been zeroed, so {NO_BIAS}"
RESUMING = "the calibration is trusted again, and the output resumes"
RESUME_S = 0.3  # for the calibration that restored the trust to arrive too
_CURED_BY_TARE = ("bias_invalid", "sensor_zeroed", "drift")


class Compensator:
    """Compensates readings with the active calibration. Times are monotonic seconds.

    Attributes:
        active: The calibration in use.
        waiting: A newer one, until the arm is at rest and out of contact.
        in_contact: The verdict of the guard's detector on the output.
        workpiece: What has been weighed, and is compensated with the tool until it is released.
    """

    def __init__(self, options: CompensatorOptions) -> None:
        self.active: Calibration | None = None
        self.waiting: Calibration | None = None
        self.in_contact = False
        self.workpiece: Workpiece | None = None
        self._weighing: Weighing | None = None
        self._options, self._from_tf = options, not options.orientation_topic
        self._kernel: Kernel | None = None
        self._has_published = False
        self._recent = RecentReadings(options.rest_force_N, options.rest_torque_Nm)
        self._detector = ContactDetector(options)
        self._unjudged_t: list[float] = []
        self._unjudged: list[Floats] = []
        self._fault, self._last_arrival, self._last_judged = NO_WRENCH, -math.inf, -math.inf
        self._fade: Floats = np.zeros(6)
        self._fade_end = -math.inf
        self._zeroing: ZeroingDetector | None = None
        self._no_bias = NO_BIAS
        self._offered_bias: tuple[float, ...] = ()
        self._ended_biases: set[tuple[float, ...]] = set()
        self._doubt_code = self._doubt = ""
        self._resume_at: float | None = -math.inf

    @property
    def needs_motion(self) -> bool:
        """Is the inertial load to be removed, so that `process` should be given the motion?"""
        active, motion = self.active, self._options.motion
        if active is None or motion != "auto":
            return motion == "always"
        return self._from_tf and active.is_dynamic and not preset_is_unknown(active)

    @property
    def output_R_sensor(self) -> Floats:
        """The sensor's axes in the frame of the output before any move."""
        active = self.active
        return active.conventions.frame_R_sensor if active and self._from_tf else np.eye(3)

    def offer(self, calibration: Calibration | None) -> None:
        """Take a new calibration, or None if the mounted tool has none.

        Whatever ends the output acts at once, and so does a calibration while there is no output.

        Raises:
            InputError: It was rejected, is for other frames, or lacks what ``motion`` needs. The
                active one stays.
        """
        if calibration is not None:
            require_accepted(calibration)
            if self._options.motion == "always" and preset_is_unknown(calibration):
                raise InputError(
                    "the inertial load is that of the whole tool, whose mass is not known",
                    advice="Calibrate with the robot's set payload as preset_mass_kg, or leave "
                    "motion at auto.",
                )
            calibration = for_tf(calibration) if self._from_tf else calibration
            self._offered_bias = (*calibration.force_bias_N, *calibration.torque_bias_Nm)
            if self._offered_bias in self._ended_biases:
                calibration = replace(calibration, bias_valid=False)
        if calibration is None or not self._can_pass_over(calibration):
            self._activate(calibration)
            self._recent.clear()
            return
        if self._from_tf and self.active is not None:
            frames = zip(
                self._named_frames(self.active), self._named_frames(calibration), strict=True
            )
            for old, new in frames:
                if old and new and new != old:
                    raise InputError(
                        f"it is for the frame {new!r}, not {old!r}",
                        advice="Restart the compensator, or set sensor_frame and base_frame.",
                    )
        self.waiting = calibration

    def distrust(self, code: str, reason: str) -> None:
        """Stop the output for ``reason``, or with an empty ``code`` let it resume.

        A repeated code changes nothing but the words, so that it undoes no tare.
        """
        if code == self._doubt_code:
            self._doubt = self._doubt and reason
            return
        if self._doubt and not code:
            self._resume_at = None
        self._doubt_code, self._doubt = code, code and (reason or code)
        if code:
            self._activate(self.waiting or self.active)

    def sensor_zeroed(self) -> None:
        """End the bias. Offering a calibration with the same one does not bring it back."""
        self._ended_biases.add(self._offered_bias)
        if calibration := self.waiting or self.active:
            self._activate(replace(calibration, bias_valid=False))
        self._no_bias = ZEROED
        self._recent.clear()

    def drop(self, arrival: float) -> None:
        """In place of `process`, for a wrench that is too old to act on."""
        self._last_arrival, self._fault = arrival, TOO_OLD
        self._interrupt(TOO_OLD)

    def frames(self, wrench_frame: str) -> tuple[str, str]:
        """The frame of the output before any move, and the base frame. Either may be empty.

        The wrench's own ``frame_id`` serves where the conventions do not speak against it.
        """
        if self.active is None:
            return "", ""
        sensor, base = self._named_frames(self.active)
        conventions = self.active.conventions
        if conventions.wrench_in_base_frame:
            return sensor, base
        if not self._from_tf:
            return wrench_frame or sensor, base
        return sensor or ("" if any(conventions.mounting_rpy_deg) else wrench_frame), base

    def process(
        self,
        arrival: float,
        wrench: Sequence[float],
        quaternion: Sequence[float] | None,
        terms: Sequence[float] | None = None,
    ) -> Floats | None:
        """The external wrench to publish, or None.

        Args:
            quaternion: The orientation of the sensor's frame, or None when it is stale.
            terms: The twelve `motion_terms` of that frame. Without them it counts as at rest.
        """
        if arrival - self._last_arrival > self._options.wrench_timeout_s:
            self._interrupt(NO_WRENCH)
        self._last_arrival = arrival
        if quaternion is None or not math.isfinite(sum(wrench) + sum(quaternion)):
            self._fault = NOT_FINITE if not math.isfinite(sum(wrench)) else STALE
            self._interrupt(self._fault)
            return None
        self._fault = ""
        self._recent.add(arrival, wrench, quaternion)
        if self._kernel is None or self._doubt or self._resume_at != -math.inf:
            return None
        if self._zeroing:
            self._zeroing.add(wrench, quaternion)
        external = self._kernel(wrench, quaternion, terms)
        if self._weighing:
            self._weighing.add(arrival, wrench, quaternion, terms)
        if arrival < self._fade_end:
            external += self._fading(arrival)
        self._has_published = True
        self._unjudged_t.append(arrival)
        self._unjudged.append(external)
        if arrival - self._last_judged >= CONTACT_PERIOD_S:
            self._judge_contact()
        return external

    def tick(self, now: float) -> None:
        """Call ten times a second. Passes over to a waiting calibration when that is safe.

        Contact is judged by the waiting calibration: after a tool change or a power cycle, the
        active one sees a contact that never ends.
        """
        self._judge_contact()
        if self._resume_at is None:
            self._resume_at = now + RESUME_S
        elif now >= self._resume_at:
            self._resume_at = -math.inf
        if self._zeroing and self._zeroing.zeroed() and self.waiting is None:
            self.sensor_zeroed()
        if self._weighing:
            self._go_on_weighing(self._weighing, now)
        waiting, old = self.waiting, self._kernel
        if waiting is None or old is None or self._weighing or self.why_invalid(now):
            return
        laden = self._laden(waiting)
        if (samples := self._recent.at_rest(laden)) is None:
            return
        external = laden.compensate(samples.wrench, samples.orientation)
        if ContactDetector(self._options).judge(external.mean(axis=0)):
            return
        last = samples.wrench[-1].tolist(), samples.orientation[-1].tolist()
        before = old(*last) + self._fading(self._last_arrival)
        self._activate(waiting)
        assert self._kernel is not None
        self._has_published = True
        self._fade = before - self._kernel(*last)
        self._fade_end = self._last_arrival + self._options.fade_s

    def tare(self, now: float) -> Floats:
        """Take what the weight of tool and workpiece does not explain as bias, and return it, (6,).

        The caller vouches that nothing touches the tool, so a waiting calibration takes over too.

        Raises:
            PayloadError: The arm is not at rest, or there is nothing to tare. Nothing changes.
        """
        if (calibration := self.waiting or self.active) is None:
            raise PayloadError(NO_CALIBRATION)
        if self._doubt and self._doubt_code not in _CURED_BY_TARE:
            raise PayloadError(f"a tare does not mend this: {self._doubt}")
        if fault := self._input_fault(now):
            raise PayloadError(fault)
        laden = self._laden(calibration)
        if (samples := self._recent.at_rest(laden)) is None:
            raise PayloadError("the arm has not been at rest for half a second")
        self._activate(replace(laden.rebiased(samples), corrections=calibration.corrections))
        self._has_published, self._doubt = True, ""
        removed: Floats = laden.compensate(samples.wrench, samples.orientation).mean(axis=0)
        return removed

    def weigh(self, now: float) -> Weighing:
        """Begin to weigh all that the tool holds. A later `tick` ends that, and takes it on.

        Raises:
            PayloadError: There is no output, or a weighing is under way.
        """
        if fault := self.why_invalid(now):
            raise PayloadError(fault)
        if self._weighing:
            raise PayloadError("a weighing is under way")
        self._weighing = Weighing(self._options)
        return self._weighing

    def release(self) -> None:
        """Compensate the tool alone from now on."""
        self._refuse_weighing("the workpiece was released meanwhile")
        self._carry(None)

    def why_invalid(self, now: float) -> str:
        """Why no wrench is being published, or an empty string."""
        if self.active is None:
            return NO_CALIBRATION
        if not self.active.bias_valid:
            return self._no_bias
        if self._doubt:
            return f"the calibration cannot be trusted: {self._doubt}"
        return self._input_fault(now) or (RESUMING if self._resume_at != -math.inf else "")

    def _can_pass_over(self, new: Calibration) -> bool:
        """Is there an output that stays right while ``new`` waits for its moment?"""
        if self.active is None or not self._has_published or not new.bias_valid:
            return False
        return _same_tool(self.active, new)

    def _go_on_weighing(self, weighing: Weighing, now: float) -> None:
        if fault := self.why_invalid(now):
            self._refuse_weighing(fault)
        elif weighing.has_enough and self.active is not None:
            try:
                weighing.result = weighing.weigh(self.active).joined(self.workpiece)
            except PayloadError as error:
                self._refuse_weighing(str(error))
            else:
                self._weighing = None
                self._carry(weighing.result)

    def _refuse_weighing(self, reason: str) -> None:
        if self._weighing:
            self._weighing.refusal, self._weighing = reason, None

    def _interrupt(self, fault: str) -> None:
        self._recent.clear()
        self._refuse_weighing(fault)

    def _held_with(self, calibration: Calibration | None) -> Workpiece | None:
        """The workpiece, unless ``calibration`` is of another tool, or has weighed it in."""
        piece, active = self.workpiece, self.active
        if not (piece and active and calibration and _same_tool(active, calibration)):
            return None
        gained_kg = calibration.total_mass_kg - active.total_mass_kg
        return piece if abs(gained_kg) < piece.mass_kg / 2 else None

    def _laden(self, calibration: Calibration) -> Calibration:
        """With the workpiece's weight, for use at rest."""
        if (piece := self._held_with(calibration)) is None:
            return calibration
        more = calibration.corrections or Corrections()
        return replace(calibration, corrections=replace(more, load=more.load + piece.load))

    def _named_frames(self, calibration: Calibration) -> tuple[str, str]:
        sensor = self._options.sensor_frame or recorded_frame(calibration, "sensor_frame")
        base = self._options.base_frame or recorded_frame(calibration, "base_frame")
        return sensor.lstrip("/"), base.lstrip("/")

    def _input_fault(self, now: float) -> str:
        held_s = self._options.orientation_timeout_s if self._from_tf else 0.0
        silent = now - self._last_arrival > self._options.wrench_timeout_s + held_s
        return NO_WRENCH if silent else self._fault

    def _activate(self, calibration: Calibration | None) -> None:
        self._refuse_weighing("the calibration or its bias changed meanwhile")
        piece = self._held_with(calibration)
        self.active, self.waiting = calibration, None
        self._has_published, self._fade_end = False, -math.inf
        self._carry(piece)

    def _carry(self, piece: Workpiece | None) -> None:
        self.workpiece, self._kernel, self._zeroing = piece, None, None
        if (tool := self.active) is None or not tool.bias_valid:
            return
        self._no_bias, laden, inertial = NO_BIAS, self._laden(tool), None
        if self.needs_motion:
            inertial = tool.inertial_load() + (piece.inertial_load() if piece else 0.0)
        self._zeroing = ZeroingDetector(laden) if self._options.detect_zeroing else None
        self._kernel = Kernel(laden.affine(), inertial, frame_axes=self._from_tf)

    def _fading(self, arrival: float) -> Floats:
        left = self._fade_end - arrival
        return self._fade * (left / self._options.fade_s if left > 0 else 0.0)

    def _judge_contact(self) -> None:
        if times := self._unjudged_t:
            self.in_contact = self._detector.update(np.array(times), np.array(self._unjudged))
            self._last_judged, self._unjudged_t, self._unjudged = times[-1], [], []


def _same_tool(old: Calibration, new: Calibration) -> bool:
    pairs = ((old.provenance.get(key), new.provenance.get(key)) for key in ("tool", "wrench_topic"))
    return all(before == after or None in (before, after) for before, after in pairs)
