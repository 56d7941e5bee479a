from types import SimpleNamespace

import numpy as np
import pytest

from auto_calibrate.ros import clock


def readings(monkeypatch, simulated):
    """The clock at every 0.1 s of 20 s, with the simulator's time a function of the wall's."""
    wall = SimpleNamespace(s=0.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: wall.s))
    paced, times = clock.PacedClock(lambda: simulated(wall.s)), []
    for wall.s in np.arange(200) * 0.1:
        times.append(paced.now())
    return np.array(times)


@pytest.mark.parametrize("pace", [0.25, 1.0, 3.0])
def test_it_keeps_the_simulators_pace(monkeypatch, pace):
    times = readings(monkeypatch, lambda s: 100 + pace * s)
    assert times[-1] - times[-101] == pytest.approx(10 * pace)


@pytest.mark.parametrize(
    "simulated", [lambda s: 5.0, lambda s: 1 + s % 7, lambda s: 1 + s + 1e6 * (s > 9)]
)
def test_it_neither_stands_nor_leaps_when_the_simulator_does(monkeypatch, simulated):
    steps = np.diff(readings(monkeypatch, simulated))
    assert steps.min() > 0.004
    assert steps.max() < 2.1
