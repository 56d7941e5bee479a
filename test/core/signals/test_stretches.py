import numpy as np
import pytest

from ft_payload_estimator.signals import still_stretches
from support.motion_recordings import GAMMA_RUNS, gamma_motion


def log(t, angle):
    gravity = np.column_stack([np.sin(angle), np.zeros_like(t), np.cos(angle)])
    wrench = np.hstack([10 * gravity, gravity]) + np.random.default_rng(0).normal(
        0, [0.05] * 3 + [0.002] * 3, (len(t), 6)
    )
    return t, wrench, gravity


def spans(t, wrench, orientation):
    return [(t[s][0], t[s][-1]) for s in still_stretches(t, wrench, orientation)]


@pytest.mark.parametrize("rate_hz", [10, 100, 1000])
def test_the_rests_between_moves_are_found(rate_hz):
    t = np.arange(10 * rate_hz) / rate_hz
    found = spans(*log(t, np.interp(t, [2, 4, 6, 8], [0, 1, 1, -1])))
    np.testing.assert_allclose(found, [(0, 2), (4, 6), (8, 10)], atol=0.45)


def test_a_knock_is_left_out():
    t, wrench, gravity = log(np.arange(2000) / 500, np.zeros(2000))
    wrench[1010:1030, 0] += 5
    np.testing.assert_allclose(spans(t, wrench, gravity), [(0, 2), (2.1, 4)], atol=0.11)


def test_short_bursts_between_gaps_count_whole():
    t = np.concatenate([start + np.arange(100) / 650 for start in (0, 5, 10)])
    found = still_stretches(*log(t, np.repeat([0.0, 1.0, -1.0], 100)))
    assert found == [slice(0, 100), slice(100, 200), slice(200, 300)]


@pytest.mark.parametrize("run", GAMMA_RUNS)
def test_a_real_turn_is_still_only_at_its_end(recordings, run):
    [(first, last)] = spans(*gamma_motion(recordings, run))
    assert 5.2 < first < 5.6 < 6.1 < last
