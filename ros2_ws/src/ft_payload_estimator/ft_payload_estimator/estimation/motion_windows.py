"""A log in motion as means over overlapping windows: what the dynamic model is fitted to.

Wrench and motion terms pass the same Hann window, at the same instants. So the model holds for the
means as it does for the rows, while the arm's ringing, at 10 Hz and more, is removed from both.
"""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.estimation.readings import preset_load
from ft_payload_estimator.model import Affine, Calibration, Conventions, Samples
from ft_payload_estimator.signals import Trajectory, fresh, track_of, with_noise_doubled

WINDOW_S = 0.3
LONGEST_DELAY_S = 0.25
LONGEST_LOG_S = 600.0
_SHORTEST_LOG_S = 3.0
_CUTOFF_HZ = 12.0
_BIN_S = 0.01  # rows this close are averaged first, which bounds the work at any rate
_EDGE_S = 0.05  # a spline's derivatives are poor this close to its ends
_FEWEST_BINS = 3


@dataclass(frozen=True, eq=False)
class WindowMeans:
    """One row a window, along the sensor's axes.

    Attributes:
        wrench: (n, 6), with the weight that a compensated sensor subtracts added back.
        sensor_R_base: (n, 3, 3) means of rotations.
        terms: (n, 12) motion terms.
    """

    wrench: Floats
    sensor_R_base: Floats
    terms: Floats


class MotionLog:
    """The windows of a log in which both wrench and pose are known.

    Attributes:
        t: (n,) the windows' centres, by the wrench's stamps.
        seconds: (n,) the same, from the log's first row.
        validation: (n,) True for windows with a row whose role is validation.
    """

    def __init__(self, samples: Samples) -> None:
        """Raises InputError if the samples are no log in motion, or too short or too long a one."""
        from scipy import sparse

        track = track_of(samples)
        assert samples.t is not None
        rows = np.argsort(samples.t, kind="stable")
        rows = rows[fresh(samples.t[rows], samples.wrench[rows])]
        start = samples.t[rows[0]]
        t = samples.t[rows] - start
        _, firsts, counts = np.unique(t // _BIN_S, return_index=True, return_counts=True)
        t = np.add.reduceat(t, firsts) / counts
        if (duration := np.minimum(np.diff(t), WINDOW_S).sum()) > LONGEST_LOG_S:
            problem = f"the log has {duration:.0f} s, more than the limit of {LONGEST_LOG_S:.0f} s"
            raise InputError(problem, advice="Cut it to its liveliest minutes.")
        self._t = start + t
        self._wrench = np.add.reduceat(samples.wrench[rows], firsts) / counts[:, None]
        self.trajectory = Trajectory(track, _CUTOFF_HZ)
        self.noisier = Trajectory(with_noise_doubled(track), _CUTOFF_HZ)

        # Each bin lies in two windows, as they overlap by half.
        hops = np.tile(t / (WINDOW_S / 2), 2)
        centre = np.floor(hops) + np.repeat([0, 1], len(t))
        weight = np.cos(np.pi / 2 * (hops - centre)) ** 2 + 1e-12
        centres, window, bins = np.unique(centre, return_inverse=True, return_counts=True)
        total = np.bincount(window, weight)
        weights = sparse.csr_matrix(
            (weight / total[window], (window, np.tile(np.arange(len(t)), 2)))
        )
        seconds = centres * WINDOW_S / 2
        whole = (bins >= _FEWEST_BINS) & (total > 0.6 * np.median(total))
        whole &= self.trajectory.depth_s(start + seconds) > WINDOW_S / 2 + _EDGE_S
        if whole.sum() * WINDOW_S / 2 < _SHORTEST_LOG_S - 2 * WINDOW_S:
            raise InputError(
                f"the log has only {whole.sum() * WINDOW_S / 2:.1f} s in which both the wrench and "
                "the pose change or are logged without gaps",
                advice=f"It takes {_SHORTEST_LOG_S:g} s, and 10 s are better. Check --time-unit.",
            )
        self._weights, self.seconds = weights[whole], seconds[whole]
        self.t = start + self.seconds
        self.validation: Bools = np.zeros(len(self.t), bool)
        if samples.validation is not None:
            self.validation = self._weights @ np.add.reduceat(samples.validation[rows], firsts) > 0

    def __len__(self) -> int:
        return len(self.t)

    def known(self, delay_s: float) -> Bools:
        """(n,) the windows whose poses were logged, at this delay of the wrench."""
        inside = self.trajectory.depth_s(self.t - delay_s) > WINDOW_S / 2
        return np.asarray(inside if inside.mean() > 0.5 else np.ones(len(self), bool))

    def means(
        self,
        delay_s: float,
        conventions: Conventions,
        options: FitOptions,
        *,
        noisier: bool = False,
    ) -> WindowMeans:
        """Pair each wrench with the motion ``delay_s`` before it, and apply ``conventions``."""
        frames = Affine.of(conventions)
        motion = (self.noisier if noisier else self.trajectory).at(self._t - delay_s, frames)
        base_R_sensor = frames.to_sensor(motion.orientation[:, None], np.eye(3))
        sensor_R_base = (
            (self._weights @ base_R_sensor.reshape(-1, 9)).reshape(-1, 3, 3).swapaxes(1, 2)
        )
        wrench = self._weights @ frames.sensor_wrench(self._wrench, motion.orientation)
        wrench += sensor_R_base @ frames.gravity_base @ preset_load(options).T
        return WindowMeans(wrench, sensor_R_base, self._weights @ motion.terms)

    def left_by(self, calibration: Calibration) -> tuple[Floats, Floats, Floats]:
        """Gravity (n, 3), the motion terms (n, 12), and the wrench (n, 6) after compensation."""
        model = calibration.affine()
        means = self.means(calibration.wrench_delay_s or 0.0, calibration.conventions, FitOptions())
        gravity = means.sensor_R_base @ model.gravity_base
        load = gravity @ model.load.T + means.terms @ calibration.inertial_load().T
        return gravity, means.terms, means.wrench - load - model.bias
