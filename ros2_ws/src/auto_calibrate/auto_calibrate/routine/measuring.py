"""The baseline, and one pose's samples."""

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
    spread_and_change,
)

ORIENTATION_WAIT_S = 0.2
SAME_ORIENTATION = np.cos(np.radians(0.5) / 2)  # the dot product of two such quaternions
TARE_S = 0.5  # a tare shows in the readings within this time


def learn_noise(watch: GuardedLoop, settings: Settings) -> NoiseFloor:
    """Wait until the arm rests and the wrench is steady, and return its noise floor."""
    options = settings.run
    while not len(watch.at_rest().t) or watch.cell.orientation.latest() is None:
        watch.tick("waiting")
        if watch.now - watch.started > options.settle_timeout_s + 10:
            break
    needed_s = 2 * options.sample_time_s
    deadline = watch.now + options.settle_timeout_s + needed_s
    while watch.now < deadline:
        watch.tick("settling")
        rest = watch.at_rest(needed_s * 1.25)
        if len(rest.t) < 2 * MIN_SAMPLES and watch.now - watch.still_since < 3 * needed_s:
            continue
        if len(rest.t) < 2 * MIN_SAMPLES:
            needed_s *= 1.5
        elif rest.t[-1] - rest.t[0] >= needed_s:
            noise = NoiseFloor.measure(rest.t, rest.wrench, options.sample_time_s)
            if 1.5 * noise.window_s > needed_s:
                needed_s = 2 * noise.window_s
            elif _is_steady(rest, settings):
                return noise
    raise RunError(
        Finding(
            "not_at_rest",
            "The joints or the wrench did not come to rest before the run.",
            "Stop whatever moves or shakes the arm. A sensor needs a rate of 10 Hz or more, and "
            "noise well below contact_force_N.",
        )
    )


def _is_steady(rest: Readings, settings: Settings) -> bool:
    """With no floor to go by: is nothing dying away, and is all far below a contact?"""
    early, late = (spread_and_change(half)[0] for half in np.array_split(rest.wrench, 2))
    spread, change = spread_and_change(rest.wrench)
    contact = np.repeat([settings.guard.contact_force_N, settings.guard.contact_torque_Nm], 3)
    fading = early[:3].sum() > 1.4 * late[:3].sum()
    return not fading and bool((spread < contact / 3).all() and (abs(change) < contact / 4).all())


def tare(watch: GuardedLoop) -> None:
    """Zero the sensor, and let the guard take a new baseline."""
    assert watch.cell.tare is not None
    watch.supervisor.taring()
    watch.cell.tare()
    watch.account("settling")
    until = watch.now + TARE_S
    watch.guard.explanation.rebase(until)
    while watch.now < until:
        watch.tick("settling")
    watch.forget()


def sample(
    watch: GuardedLoop, noise: NoiseFloor, settings: Settings, label: str
) -> tuple[Samples | None, SettlingTrace]:
    """Wait for stillness. The window that proves it is the samples; None if it never comes."""
    options = settings.run
    settling = Settling(noise, options.settle_force_std_N, options.settle_torque_std_Nm)
    began = watch.now
    deadline = began + options.settle_timeout_s + noise.window_s
    samples, unmatched = None, False
    readings = watch.at_rest(2 * noise.window_s)  # not empty if the arm did not have to move
    while samples is None and watch.now < deadline:
        if (
            len(readings.t)
            and settling.update(readings.t, readings.wrench)
            and settling.t[0] >= watch.still_since
        ):
            samples = _with_orientation(watch, watch.at_rest(settling.t[-1] - settling.t[0]))
            unmatched = samples is None
        if samples is None:
            readings = watch.tick("settling")
    if samples is None and unmatched:
        raise Stopped(
            "stale_orientation",
            "tf has no orientation for the wrench's stamps, or one from while the arm moved: the "
            "sensor's clock and the robot's differ.",
        )
    if samples is not None:
        sampling_s = min(noise.window_s, watch.times_s["settling"])
        watch.times_s["settling"] -= sampling_s
        watch.times_s["sampling"] += sampling_s
    rest = watch.at_rest(watch.now - began + noise.window_s)
    zero = min(began, rest.t[0]) if len(rest.t) else began
    settled_s = None if samples is None else max(float(settling.t[0] - zero), 0.0)
    return samples, SettlingTrace(label, rest.t - zero, rest.wrench, settled_s)


def _with_orientation(watch: GuardedLoop, window: Readings) -> Samples | None:
    """Pair readings with the orientation at their own stamps, which may arrive a little later."""
    orientation = watch.cell.orientation
    deadline = watch.now + ORIENTATION_WAIT_S
    while len(window.t):
        quaternions, latest = orientation.at(window.stamp), orientation.latest()
        assert latest is not None
        known = np.abs(_unit(quaternions) @ _unit(latest.value)) > SAME_ORIENTATION
        if known.mean() >= 0.5:
            t = window.t[known] - watch.started
            return Samples(window.wrench[known], quaternions[known], t=t)
        if watch.now >= deadline:
            break
        watch.tick("settling")
    return None


def _unit(quaternions: Floats) -> Floats:
    unit: Floats = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    return unit
