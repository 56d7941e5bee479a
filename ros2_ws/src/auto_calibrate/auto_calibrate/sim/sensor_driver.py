"""The wrench and the orientation as a driver and tf deliver them."""

import math

import numpy as np

from auto_calibrate.routine import Latest, Readings
from auto_calibrate.sim.track import MEMORY_S
from auto_calibrate.sim.world import LATENCY_S, World
from ft_payload_estimator.arrays import Floats

_BLOCK_S = 1.0
_NOTHING = Readings(np.zeros(0), np.zeros(0), np.zeros((0, 6)))
_TF_OUTAGES = ("stale_tf", "controller_death")


class SimulatedOrientation:
    """Implements the routine's `Orientation`."""

    def __init__(self, world: World) -> None:
        self._world = world

    def latest(self) -> Latest:
        latest = self._world.published(self._world.quaternion, *_TF_OUTAGES)
        return Latest(latest.value / math.hypot(*latest.value.tolist()), latest.age_s)

    def at(self, stamps: Floats) -> Floats:
        now, since = self._world.clock.now(), self._world.since(*_TF_OUTAGES)
        newest = (now if since is None else since) - LATENCY_S
        t = stamps - self._world.stamp_offset_s
        quaternions = self._world.quaternion.at(t)
        quaternions /= np.sqrt(np.einsum("ij,ij->i", quaternions, quaternions))[:, None]
        quaternions[(t > newest) | (t < max(now - MEMORY_S, self._world.jumped_s))] = np.nan
        return quaternions


class SimulatedWrench:
    """Implements the routine's `WrenchStream`. Its queue holds the last MEMORY_S seconds."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._rate_hz = world.sensor.rate_hz
        self._queue: list[Readings] = []
        self._ahead = _NOTHING
        self._first_ahead = self._next = 1
        self._last = world.read(np.zeros(1))[0]
        world.before_change = self._drop_future

    def drain(self) -> Readings:
        self._receive()
        parts, self._queue = self._queue, []
        return parts[0] if len(parts) == 1 else Readings.join([_NOTHING, *parts])

    def _drop_future(self) -> None:
        self._receive()
        self._ahead = _NOTHING
        oldest = self._world.clock.now() - MEMORY_S
        self._queue = [part for part in self._queue if part.t[-1] > oldest]

    def _receive(self) -> None:
        end = int(self._world.clock.now() * self._rate_hz + 1e-6) + 1
        first, self._next = max(self._next, end - int(MEMORY_S * self._rate_hz)), end
        if first >= end or self._world.since("sensor_dropout", "power_cycle") is not None:
            return
        if end > self._first_ahead + len(self._ahead):
            self._first_ahead = first
            self._ahead = self._make(first, end + int(_BLOCK_S * self._rate_hz))
        self._queue.append(self._ahead[first - self._first_ahead : end - self._first_ahead])
        if self._world.since("sensor_non_finite") is None:
            self._last = self._queue[-1].wrench[-1]

    def _make(self, first: int, end: int) -> Readings:
        t = np.arange(first, end) / self._rate_hz
        wrench = self._world.read(t)
        if self._world.since("sensor_frozen") is not None:
            wrench[:] = self._last
        if self._world.since("sensor_non_finite") is not None:
            wrench[:, 2], wrench[:, 3] = np.nan, np.inf
        early_s = max(-self._world.delay_s, 0.0)
        return Readings(t, t - early_s + self._world.stamp_offset_s, wrench)
