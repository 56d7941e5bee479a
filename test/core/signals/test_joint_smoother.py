from dataclasses import replace

import numpy as np
import pytest

from ft_payload_estimator.signals import JointSmoother
from support.joint_streams import joint_stream

OMEGA, REACH, LAG_S = np.array([2.0, 7.0]), np.array([0.8, 0.06]), 0.008


def swing(t):
    return REACH * np.sin(np.outer(t, OMEGA))


def stream(seconds=1.5, **habits):
    return joint_stream(np.random.default_rng(0), swing, seconds, **habits)


def followed(states):
    """The smoother, and the share of the acceleration that it misses after the first 0.3 s."""
    smoother, errors, truths = JointSmoother(2), [], []
    for t, *reading in states:
        smoother.update(t, *reading)
        if t > 0.1:
            truths.append(-(OMEGA**2) * swing([t - LAG_S])[0])
            errors.append(smoother.at(t - LAG_S)[2] - truths[-1])
    return smoother, np.linalg.norm(errors) / np.linalg.norm(truths)


@pytest.mark.parametrize(
    ("habits", "missed"),
    [
        ({}, 0.04),
        ({"velocities": False}, 0.15),
        ({"rate_hz": 100}, 0.05),
        ({"dropped": 0.2, "jitter_s": 0.001}, 0.08),
    ],
)
def test_it_finds_the_acceleration(habits, missed):
    smoother, error = followed(stream(**habits))
    assert error < missed
    assert smoother.uses_velocities == habits.get("velocities", True)


@pytest.mark.parametrize("factor", [0.0, -1.0, 57.3, np.nan])
def test_velocities_that_the_positions_contradict_are_not_used(factor):
    states = stream()
    smoother, error = followed(replace(states, velocities=factor * states.velocities))
    assert not smoother.uses_velocities
    assert error < 0.15


def test_an_angle_that_wraps_and_readings_that_repeat_are_no_motion():
    states = stream(velocities=False)
    wrapped = (states.positions + 3.0 + np.pi) % (2 * np.pi) - np.pi
    assert followed(replace(states, positions=wrapped))[1] < 0.15
    held = states.positions[np.arange(len(states.t)) // 4 * 4]
    assert followed(replace(states, positions=held))[1] < 0.2


def test_an_exact_arm_that_stops_is_at_rest_at_once():
    smoother = JointSmoother(1)
    for t in np.arange(-0.4, 0.02, 0.002):
        smoother.update(t, [2.5 * min(t, 0.0) ** 2], [5.0 * min(t, 0.0)])
    assert abs(smoother.at(0.01)[2, 0]) < 0.5


@pytest.mark.parametrize(("later_s", "jump"), [(1.0, 0.0), (-5.0, 0.0), (0.002, 0.5)])
def test_the_motion_is_unknown_for_a_moment_after_a_gap_or_a_jump(later_s, jump):
    smoother = JointSmoother(1)
    for t in np.arange(100) * 0.002:
        smoother.update(t, [0.1 * t])
    known = []
    for now in t + later_s + np.arange(100) * 0.002:
        smoother.update(now, [0.1 * now + jump])
        known.append(smoother.at(now))
    assert known[5] is None
    assert max(abs(state[2, 0]) for state in known if state is not None) < 0.5
    assert known[-1][:, 0] == pytest.approx([0.1 * now + jump, 0.1, 0.0], abs=1e-3)


def test_a_dead_driver_and_bad_readings_bring_no_news():
    states = stream(0.3)
    smoother = followed(states)[0]
    last, *reading = list(states)[-1]
    smoother.update(last - 0.1, [1.0, 1.0])
    smoother.update(last + 0.001, [np.nan, 0.0])
    assert smoother.newest == last
    for t in last + np.arange(1, 200) * 0.002:
        smoother.update(t, *reading)
    assert smoother.newest < last + 0.03


def test_it_runs_on_in_bounded_memory():
    smoother, error = followed(stream(5.0))
    assert error < 0.04
    assert smoother.at(4.2)[0] == pytest.approx(swing([4.2])[0], abs=1e-4)
    assert smoother.at(1.0) is None
