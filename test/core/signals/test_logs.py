"""Logs of every rate and quality give their holds, and lists of poses stay lists."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError, Samples, fit
from ft_payload_estimator.estimation import motion_findings, pose_means
from support.calibrations import MASS, reading, rigid
from support.sample_files import poses

CORNERS = np.radians([(0, 0), (60, 0), (0, 60), (-60, 0), (0, -60), (40, 40), (-40, 40)])


def measured(t, angles, jitter_deg=0.001, smoothing_s=0.0):
    rng, true = np.random.default_rng(0), Rotation.from_euler("XY", angles + np.array([np.pi, 0]))
    wrench = reading(true.as_quat()) + rng.normal(0, np.repeat([0.05, 0.0015], 3), (len(t), 6))
    if smoothing_s:
        keep = np.exp(-t[1] / smoothing_s)
        wrench = wrench[0] + lfilter([1 - keep], [1, -keep], wrench - wrench[0], axis=0)
    jitter = Rotation.from_rotvec(rng.normal(0, jitter_deg, (len(t), 3)), degrees=True)
    return Samples(wrench, (true * jitter).as_quat() * rng.choice([-1, 1], (len(t), 1)), t)


def holds(rate_hz, hold_s=3.0, move_s=2.0, **flaws):
    t = np.arange(0, 7 * hold_s + 6 * move_s, 1 / rate_hz)
    index, within = np.divmod(t, hold_s + move_s)
    way = index + (1 - np.cos(np.pi * np.clip((within - hold_s) / move_s, 0, 1))) / 2
    return measured(t, np.column_stack([np.interp(way, range(7), c) for c in CORNERS.T]), **flaws)


def stale(samples, rows):
    """The orientation arrives once in so many rows, and is repeated in between."""
    latest = np.arange(len(samples)) // rows * rows
    return Samples(samples.wrench, samples.orientation[latest], samples.t)


LOGS = {
    "1 Hz": lambda: holds(1, hold_s=4, move_s=4),
    "2 Hz": lambda: holds(2),
    "5 Hz, fast moves": lambda: holds(5, hold_s=1.5, move_s=1),
    "10 Hz, smoothed": lambda: holds(10, smoothing_s=0.1),
    "15 Hz, long moves": lambda: holds(15, hold_s=1, move_s=8),
    "100 Hz, a slow tail": lambda: holds(100, smoothing_s=0.5),
    "100 Hz, jitter": lambda: holds(100, jitter_deg=0.3),
    "10 Hz, jitter": lambda: holds(10, jitter_deg=0.1),
    "500 Hz": lambda: holds(500, hold_s=1),
    "500 Hz, orientation at 20 Hz": lambda: stale(holds(500), 25),
    "200 Hz, orientation at 5 Hz": lambda: stale(holds(200), 40),
}
CLOCKS = {
    "seconds": lambda t: t,
    "no time": lambda t: None,
    "whole seconds": np.floor,
    "stamps of zero": np.zeros_like,
}


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("log", LOGS)
def test_the_holds_are_found(log, clock):
    samples = LOGS[log]()
    means = pose_means(Samples(samples.wrench, samples.orientation, CLOCKS[clock](samples.t)))
    assert (len(means), motion_findings(means)) == (7, [])
    limit_N = 0.15 if len(samples) < 200 else 0.08
    assert np.abs(rigid().compensate(means.wrench, means.orientation)[:, :3]).max() < limit_N


def unbroken(rate_hz, speed=1.0):
    t = np.arange(0, 60 / speed, 1 / rate_hz)
    return measured(t, np.sin(speed * np.outer(t, [0.21, 0.33])))


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(("rate_hz", "speed"), [(10, 1), (200, 1), (5, 2), (10, 0.03)])
def test_slow_unbroken_motion_is_fitted_with_a_warning(rate_hz, speed, timed):
    log = unbroken(rate_hz, speed)
    samples = log if timed else Samples(log.wrench, log.orientation)
    calibration = fit(samples)
    assert calibration.accepted
    assert calibration.mass_kg == pytest.approx(MASS, rel=0.005)
    if timed:
        assert [finding.code for finding in motion_findings(pose_means(log))] == ["never_still"]


def test_fast_unbroken_motion_is_refused():
    with pytest.raises(InputError, match="no stretch in which the sensor is still"):
        pose_means(unbroken(200, speed=10))


@pytest.mark.parametrize("period_s", [None, 0.01, 1.0, 5.0])
@pytest.mark.parametrize("repeats", [1, 2, 3, 20, 200])
def test_a_list_of_poses_stays_a_list(repeats, period_s):
    rows = poses(40)[np.repeat(np.arange(40), repeats)]
    t = None if period_s is None else period_s * np.arange(len(rows))
    means = pose_means(Samples(rows.wrench, rows.orientation, t))
    assert means.wrench == pytest.approx(poses(40).wrench)
    assert pose_means(means).wrench == pytest.approx(means.wrench)


def test_a_sweep_in_even_steps_stays_a_list():
    angles = np.radians([(roll, pitch) for pitch in (-40, 0, 40) for roll in range(-60, 61, 10)])
    assert len(pose_means(measured(5.0 * np.arange(39), angles))) == 39
