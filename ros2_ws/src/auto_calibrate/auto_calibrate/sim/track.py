"""A vector that changes over time."""

from bisect import bisect_right

import numpy as np

from ft_payload_estimator.arrays import Floats

MEMORY_S = 10.0


class Track:
    """Knots joined by straight lines and held beyond both ends. The distant past is forgotten."""

    def __init__(self, value: Floats) -> None:
        self._set(np.zeros(1), value[None])

    def at(self, t: Floats) -> Floats:
        knot = self._times[1:].searchsorted(t, "right")
        elapsed = np.maximum(t - self._times[knot], 0.0)
        return np.asarray(self._values[knot] + elapsed[:, None] * self._slopes[knot])

    def value(self, t: float) -> Floats:
        """The value at one time; faster than `at`."""
        knot = bisect_right(self._listed, t, 1) - 1
        elapsed = max(t - self._listed[knot], 0.0)
        value: Floats = self._values[knot] + elapsed * self._slopes[knot]
        return value

    def replace_future(self, times: Floats, values: Floats) -> None:
        """Keep what was before ``times[0]``, and go on from there with new knots."""
        just_before = times[0] - 1e-6
        kept = (self._times < just_before) & (self._times > just_before - MEMORY_S)
        self._set(
            np.concatenate([self._times[kept], [just_before], times]),
            np.vstack([self._values[kept], self.value(just_before), values]),
        )

    def _set(self, times: Floats, values: Floats) -> None:
        self._times, self._values = times, values
        self._listed: list[float] = times.tolist()
        slopes = np.diff(values, axis=0) / np.maximum(np.diff(times), 1e-12)[:, None]
        self._slopes = np.vstack([slopes, np.zeros_like(values[:1])])
