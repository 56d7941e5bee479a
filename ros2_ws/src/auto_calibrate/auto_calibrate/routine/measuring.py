"""The baseline, the tare, and one pose's samples."""

import numpy as np

from auto_calibrate.routine.guard import GuardedLoop
from auto_calibrate.routine.protocols import Readings
from auto_calibrate.routine.settings import Settings
from auto_calibrate.routine.stops import RunError, Stopped
from ft_payload_estimator import Finding, Samples
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.signals import (
    MIN_SAMPLES,
    NoiseFloor,
    Settling,
    SettlingTrace,
    is_quiet,
    magnitudes,
    rotation_deg,
)

ORIENTATION_WAIT_S = 0.2
SAME_ORIENTATION_DEG = 0.5
TARE_S = 0.5  # a tare shows in the readings within this time
OPENING_S = 0.1


def learn_noise(loop: GuardedLoop, settings: Settings) -> NoiseFloor:
    """Wait until the arm rests and the wrench is steady, and return its noise floor."""
    options = settings.run
    loop.contact_model.allow_for_any_noise()
    deadline = loop.now + options.settle_timeout_s + 10
    while not len(loop.at_rest()) or loop.cell.orientation.latest() is None:
        loop.tick("waiting")
        if loop.now > deadline:
            break
    needed_s = 2 * options.sample_time_s
    deadline = loop.now + options.settle_timeout_s + needed_s
    while loop.now < deadline:
        loop.tick("settling")
        rest = loop.at_rest(needed_s * 1.25)
        if len(rest) < 2 * MIN_SAMPLES and loop.now - loop.still_since < 3 * needed_s:
            continue
        if len(rest) < 2 * MIN_SAMPLES:
            needed_s *= 1.5
        elif rest.t[-1] - rest.t[0] >= needed_s:
            noise = NoiseFloor.measure(rest.t, rest.wrench, options.sample_time_s)
            if 1.5 * noise.window_s > needed_s:
                needed_s = 2 * noise.window_s
            elif is_quiet(rest.wrench, settings.guard.contact_limits):
                _take_baseline(loop, rest, noise)
                return noise
    advice = (
        "Stop whatever moves or shakes the arm. A sensor needs a rate of 10 Hz or more, and noise "
        "well below contact_force_N."
    )
    message = "The joints or the wrench did not come to rest before the run."
    raise RunError(Finding("not_at_rest", message, advice))


def _take_baseline(loop: GuardedLoop, rest: Readings, noise: NoiseFloor) -> None:
    orientation = loop.cell.orientation.latest()
    assert orientation is not None
    loop.contact_model.allow_for(noise)
    loop.contact_model.learn(loop.now, rest.wrench, orientation.value)


def opening(loop: GuardedLoop, since: float) -> Samples | None:
    """The first readings after ``since``, if the arm has rested all that time."""
    rest, orientation = loop.at_rest(), loop.cell.orientation.latest()
    if orientation is None or not len(rest) or loop.still_since > since + OPENING_S:
        return None
    first = rest[: max(int(np.searchsorted(rest.t, rest.t[0] + OPENING_S)), MIN_SAMPLES)]
    quaternions = np.tile(orientation.value, (len(first), 1))
    return Samples(first.wrench, quaternions, t=first.t - loop.started)


def tare(loop: GuardedLoop) -> None:
    assert loop.cell.tare is not None
    loop.hooks.taring()
    loop.cell.tare()
    loop.account("settling")
    await_new_bias(loop)


def tared_away(loop: GuardedLoop, before: Samples, noise: NoiseFloor, settings: Settings) -> Floats:
    """(6,) what a tare took off the reading ``before`` it: all, or nothing if it had no effect.

    Raises:
        Stopped: The reading is now neither, so a contact began while the guard had to look away.
    """
    rest = loop.at_rest(noise.window_s)
    if not len(rest):
        raise Stopped("controller_fault", "Something else moved the arm during the tare.")
    was: Floats = before.wrench.mean(axis=0)
    now, limits = rest.wrench.mean(axis=0), settings.guard.contact_limits
    taken = min(was, 0.0 * was, key=lambda taken: (magnitudes(now - was + taken) / limits).max())
    if (magnitudes(now - was + taken) > limits).any():
        force, torque = magnitudes(now)
        message = f"After its tare the sensor reads {force:.1f} N and {torque:.2f} N·m, not zero."
        raise Stopped("contact", message)
    return taken


def await_new_bias(loop: GuardedLoop) -> None:
    """The sensor has just been zeroed, which is no contact."""
    until = loop.now + TARE_S
    loop.contact_model.rebase(until)
    while loop.now < until:
        loop.tick("settling")
    loop.forget()


def sample(
    loop: GuardedLoop, noise: NoiseFloor, settings: Settings, label: str
) -> tuple[Samples | None, SettlingTrace]:
    """Wait for stillness. The window that proves it is the samples; None if it never comes."""
    options = settings.run
    settling = Settling(noise, options.settle_force_std_N, options.settle_torque_std_Nm)
    began = loop.now
    deadline = began + options.settle_timeout_s + noise.window_s
    samples, unmatched = None, False
    readings = loop.at_rest(2 * noise.window_s)  # not empty if the arm did not have to move
    while samples is None and loop.now < deadline:
        if (
            len(readings)
            and settling.update(readings.t, readings.wrench)
            and settling.t[0] >= loop.still_since
        ):
            samples = _with_orientation(loop, loop.at_rest(settling.t[-1] - settling.t[0]))
            unmatched = samples is None
        if samples is None:
            readings = loop.tick("settling")
    if samples is None and unmatched:
        raise Stopped(
            "stale_orientation",
            "tf has no orientation for the wrench's stamps, or one from while the arm moved: the "
            "sensor's clock and the robot's differ.",
        )
    if samples is not None:
        sampling_s = min(noise.window_s, loop.times_s["settling"])
        loop.times_s["settling"] -= sampling_s
        loop.times_s["sampling"] += sampling_s
    rest = loop.at_rest(loop.now - began + noise.window_s)
    zero = min(began, rest.t[0]) if len(rest) else began
    settled_s = None if samples is None else max(float(settling.t[0] - zero), 0.0)
    return samples, SettlingTrace(label, rest.t - zero, rest.wrench, settled_s)


def _with_orientation(loop: GuardedLoop, window: Readings) -> Samples | None:
    """Pair readings with the orientation at their own stamps, which may arrive a little later."""
    orientation = loop.cell.orientation
    deadline = loop.now + ORIENTATION_WAIT_S
    while len(window):
        quaternions, latest = orientation.at(window.stamp), orientation.latest()
        assert latest is not None
        known = rotation_deg(quaternions, latest.value) < SAME_ORIENTATION_DEG
        if known.mean() >= 0.5:
            t = window.t[known] - loop.started
            return Samples(window.wrench[known], quaternions[known], t=t)
        if loop.now >= deadline:
            break
        loop.tick("settling")
    return None
