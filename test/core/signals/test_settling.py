import numpy as np
import pytest
from scipy.signal import lfilter

from ft_payload_estimator import InputError
from ft_payload_estimator.signals import NoiseFloor, Settling, spread_and_change
from support.motion_recordings import GAMMA_RUNS, gamma_motion, table, ticks

SIGMA = np.repeat([0.05, 0.0015], 3)


def settled_times(noise, t, wrench, **thresholds):
    settling = Settling(noise, **thresholds)
    return np.array([t[r][-1] for r in ticks(t) if settling.update(t[r], wrench[r])])


def noisy(seed, seconds, rate_hz, correlation=0.0):
    t = np.arange(round(seconds * rate_hz)) / rate_hz
    white = np.random.default_rng(seed).normal(size=(len(t) + 500, 6))
    shaped = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], white, axis=0)
    return t, shaped[500:] * SIGMA


@pytest.mark.parametrize("run", GAMMA_RUNS)
def test_a_real_arm_is_settled_soon_after_its_turn_and_never_during_it(recordings, run):
    steady = table(recordings / "gamma-motion" / "steady_wrench.csv")
    noise = NoiseFloor.measure(np.arange(len(steady)) / 698, steady)
    t, wrench, _ = gamma_motion(recordings, run)
    times = settled_times(noise, t, wrench)
    assert 5.2 < times[times >= 0.4][0] <= 5.8


def test_a_tapped_arm_is_not_settled_while_it_rings(recordings):
    rows = table(recordings / "ur10e-taps" / "wrench.csv")
    t, wrench = rows[:, 0], rows[:, 1:]
    times = settled_times(NoiseFloor.measure(t[:500], wrench[:500]), t, wrench)
    taps = t[1:][np.abs(np.diff(wrench[:, :3], axis=0)).max(axis=1) > 5]
    last_of_each_group = taps[np.append(np.diff(taps) > 1.0, True)]
    assert len(last_of_each_group) == 7
    for tap in last_of_each_group:
        assert 0.5 < times[times > tap + 0.02][0] - tap < 2.0


@pytest.mark.parametrize("rate_hz", [10, 30, 100, 500, 1000])
@pytest.mark.parametrize("correlation", [0.0, 0.6])
@pytest.mark.parametrize("step", [None, 2.0, 8.0], ids=["smooth", "steps", "coarse steps"])
def test_ringing_is_waited_out_at_any_rate(rate_hz, correlation, step):
    def read(wrench):
        return wrench if step is None else np.round(wrench / (step * SIGMA)) * step * SIGMA

    for seed in range(5):
        t, rest = noisy(seed, 2.0, rate_hz, correlation)
        noise = NoiseFloor.measure(t, read(rest))
        t, wrench = noisy(100 + seed, 8.0, rate_hz, correlation)
        wrench[:, 0] += 3.0 * np.exp(-t / 0.55) * np.cos(2 * np.pi * 12 * t)
        assert 1.2 < settled_times(noise, t, read(wrench))[0] < 5.0


@pytest.mark.parametrize("filter_s", [0.02, 0.1, 0.6])
def test_a_smoothed_tail_is_waited_out_although_its_variance_is_small(filter_s):
    correlation = np.exp(-1 / (500 * filter_s))
    reduced = np.sqrt((1 - correlation) / (1 + correlation)) * 2  # what is left of 0.1 N of noise
    errors = []
    for seed in range(20):
        t, rest = noisy(seed, 2.0, 500, correlation)
        noise = NoiseFloor.measure(t, rest * reduced)
        t, wrench = noisy(100 + seed, 8.0, 500, correlation)
        wrench *= reduced
        tail = 0.2 * np.exp(-t / 0.6)
        wrench[:, 2] += tail
        assert spread_and_change(wrench[:150])[0][2] < 0.04
        end = settled_times(noise, t, wrench)[0]
        errors.append(tail[(t <= end) & (t > end - noise.window_s)].mean())
    # Variance alone would accept the first window, which holds 0.16 N of the tail.
    assert np.median(errors) < 0.05
    assert max(errors) < 0.08


def test_a_quantised_axis_may_flicker_but_not_step():
    t = np.arange(200) / 100
    noise = NoiseFloor.measure(t, np.zeros((200, 6)))
    flicker = np.zeros((200, 6))
    flicker[::3, 0] = 0.1
    assert len(settled_times(noise, t, flicker))
    assert not len(settled_times(noise, t, flicker * 20))


def test_fixed_thresholds_replace_the_learnt_ones():
    t, rest = noisy(0, 2.0, 500)
    noise = NoiseFloor.measure(t, rest)
    assert not len(settled_times(noise, t, rest * 5))
    assert len(settled_times(noise, t, rest * 5, force_std_N=0.5, torque_std_Nm=0.02))
    assert not len(settled_times(noise, t, rest, force_std_N=0.01))


def test_too_few_readings_give_no_floor():
    with pytest.raises(InputError, match="at least 8"):
        NoiseFloor.measure(*noisy(0, 0.5, 10))


@pytest.mark.parametrize("frequency_hz", [0.7, 1.0, 1.5, 2.5])
def test_the_crest_of_a_slow_swing_is_not_settled(frequency_hz):
    for seed in range(5):
        noise = NoiseFloor.measure(*noisy(seed, 2.0, 500))
        t, wrench = noisy(100 + seed, 12.0, 500)
        swing = np.exp(-t / 2.0) * np.sin(2 * np.pi * frequency_hz * t)
        wrench[:, 1] += swing
        end = settled_times(noise, t, wrench)[0]
        assert abs(swing[(t <= end) & (t > end - noise.window_s)].mean()) < 0.45 / frequency_hz**2


@pytest.mark.parametrize("axes", [(1, 0, 0), (1, 1, 0), (1, 1, 1)])
def test_ringing_is_waited_out_in_whichever_direction_it_acts(axes):
    for seed in range(10):
        noise = NoiseFloor.measure(*noisy(seed, 2.0, 700))
        t, wrench = noisy(100 + seed, 3.0, 700)
        ringing = 0.5 * np.exp(-t / 0.55) * np.sin(2 * np.pi * 12 * t + seed)
        wrench[:, :3] += np.outer(ringing, axes / np.linalg.norm(axes))
        began = settled_times(noise, t, wrench)[0] - noise.window_s
        assert 0.2 < began < 1.0


@pytest.mark.parametrize("rate_hz", [100, 500])
def test_a_reading_that_the_driver_repeats_for_a_while_is_not_a_settled_one(rate_hz):
    noise = NoiseFloor.measure(*noisy(0, 2.0, rate_hz))
    t, wrench = noisy(1, 2.0, rate_hz)
    wrench[t < 0.45] = [0.1, 0.0, 0.0, 0.0, 0.002, 0.0]
    assert 0.6 <= settled_times(noise, t, wrench)[0] < 0.85


def test_a_coarse_sensor_that_repeats_itself_at_rest_still_settles():
    t, wrench = noisy(0, 2.0, 500)
    noise = NoiseFloor.measure(t, np.round(wrench / (7 * SIGMA)) * 7 * SIGMA)
    assert settled_times(noise, t, np.zeros_like(wrench))[0] < 2 * noise.window_s
