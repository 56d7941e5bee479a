"""A sweep's design as an optimisation: its information, with a penalty for each bound."""

import numpy as np

from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.sweep.information import Information
from auto_calibrate.planner.sweep.series import CosineSeries
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import roll_pitch_deg

_AIM = 0.97  # of each bound: a penalty gives a little, and the samples miss some peaks
_POSES_PER_CYCLE, _RATES_PER_CYCLE = 5, 14  # of the highest frequency
_LONGEST_STEP_S = 0.15
_ECONOMY = 0.05  # per rad²: no joint goes farther than is of use
_STRICT = 5.0  # how much more an excess of position counts than one of speed
_SMALLEST_RAD = 0.3  # of a bound, by which an excess is divided


class Problem:
    """The cost of a sweep about the ``reference`` joints, and its gradient.

    Attributes:
        walls: (m, dof) rows w, each of which keeps the joints' offsets to w · Δq ≤ 1.
    """

    def __init__(
        self, ik: BoundedIK, reference: Floats, series: CosineSeries, limits: tuple[Floats, Floats]
    ) -> None:
        self._ik, self._reference, self._series, self._limits = ik, reference, series, limits
        cycle_s = 1.0 / ik.options.sweep_frequency_hz
        times = series.times(min(cycle_s / _POSES_PER_CYCLE, _LONGEST_STEP_S))
        self._information = Information(times, ik.options)
        self._offsets, self._accelerations = series.basis(times), series.basis(times, 2)
        self._rates = [series.basis(series.times(cycle_s / _RATES_PER_CYCLE), k) for k in (1, 2)]
        self._vertical = ik.base_R_reference[:, 2]
        self._across = np.cross(np.eye(3), self._vertical)  # v @ this = v × vertical
        self._order = ik.chain.root_first
        away_m = np.linalg.norm(ik.chain.base_T_sensor(reference)[:3, 3] - ik.origin)
        self._shift_m = max(_AIM * ik.options.max_sensor_shift_m, float(away_m))
        self.walls: Floats = np.zeros((0, len(reference)))

    def __call__(self, flat: Floats, stiffness: float) -> tuple[float, Floats]:
        """For flattened weights. Each excess e over a bound costs ``stiffness`` · mean(e²)."""
        coefficients = self._series.coefficients(flat.reshape(self._series.shape))
        offsets, accelerations = self._offsets @ coefficients, self._accelerations @ coefficients
        cost, by_offsets, by_accelerations = self._at_sensor(offsets, accelerations, stiffness)
        penalty, by_penalty = self._in_joints(offsets, stiffness)
        cost += penalty
        gradient = self._offsets.T @ (by_offsets + by_penalty)
        gradient += self._accelerations.T @ by_accelerations
        for basis, limit in zip(self._rates, self._limits, strict=True):
            penalty, slope = _outside(basis @ coefficients / limit, -_AIM, _AIM, stiffness)
            cost += penalty
            gradient += basis.T @ slope / limit
        return cost, self._series.by_weights(gradient).ravel()

    def _in_joints(self, offsets: Floats, stiffness: float) -> tuple[float, Floats]:
        low, high = (_AIM * (end - self._reference) for end in (self._ik.low, self._ik.high))
        stiffness *= _STRICT
        travel, by_travel = _outside(offsets, low, high, stiffness / _SMALLEST_RAD**2)
        walls, by_walls = _outside(offsets @ self.walls.T, -np.inf, 1.0, stiffness)
        economy, by_economy = _outside(offsets, 0.0, 0.0, _ECONOMY)
        return travel + walls + economy, by_travel + by_walls @ self.walls + by_economy

    def _at_sensor(
        self, offsets: Floats, accelerations: Floats, stiffness: float
    ) -> tuple[float, Floats, Floats]:
        """The information, the tilt and the shift, with gradients by the offsets and accelerations.

        With aⱼ the joints' axes, α = Rᵀ Σ aⱼ q̈ⱼ, which leaves out the small terms in q̇². Turning
        joint j changes Rᵀ v by Rᵀ (v × aⱼ), for any v that is fixed before that joint.
        """
        poses, jacobians = self._ik.chain.pose_and_jacobian(self._reference + offsets)
        base_R_sensor, axes = poses[:, :3, :3], jacobians[:, 3:].swapaxes(1, 2)
        before = np.empty(axes.shape)
        before[:, self._order] = (axes * accelerations[:, :, None])[:, self._order].cumsum(axis=1)
        alpha = (before[:, self._order[-1], None] @ base_R_sensor)[:, 0]
        direction = self._vertical @ base_R_sensor
        cost, by_direction, by_alpha = self._information(direction, alpha)
        angles, by_angles = self._angles(direction, _STRICT * stiffness)
        by_direction, by_alpha = (
            (base_R_sensor @ slope[:, :, None]).swapaxes(1, 2)
            for slope in (by_direction + by_angles, by_alpha)
        )
        turning = by_direction @ self._across + np.cross(by_alpha, before)

        shifts = (poses[:, :3, 3] - self._ik.origin) / self._shift_m
        lengths = np.linalg.norm(shifts, axis=1, keepdims=True).clip(1e-9)
        shift, slope = _outside(lengths, 0.0, 1.0, _STRICT * stiffness)
        by_position = (slope * shifts / (lengths * self._shift_m))[:, None]
        by_offsets = (axes * turning).sum(axis=2) + (by_position @ jacobians[:, :3])[:, 0]
        return cost + angles + shift, by_offsets, (axes * by_alpha).sum(axis=2)

    def _angles(self, direction: Floats, stiffness: float) -> tuple[float, Floats]:
        """The penalty on tilt, roll and pitch, and its gradient along the sphere of directions."""
        options, (x, y, z) = self._ik.options, direction.T
        angles = np.column_stack([np.arccos(z.clip(-1, 1)), *np.radians(roll_pitch_deg(direction))])
        bounds = (0.0, options.max_tilt_deg), options.roll_limits_deg, options.pitch_limits_deg
        low, high = _AIM * np.radians(bounds).T
        size = max(high[0], 0.1) if high[0] < 1.0 else 1.0
        penalty, slope = _outside(angles / size, low / size, high / size, stiffness)
        by_tilt, by_roll, by_pitch = slope.T / size
        sine, cosine = np.hypot(x, y).clip(1e-6), np.hypot(x, z).clip(1e-6)
        by_pitch = by_pitch / cosine**2
        return penalty, np.column_stack(
            [-z * by_pitch, by_roll / cosine, x * by_pitch - by_tilt / sine]
        )


def _outside(
    values: Floats, low: Floats | float, high: Floats | float, stiffness: float
) -> tuple[float, Floats]:
    """stiffness · Σ e² / n for the excess e of (n, k) values over their bounds; its gradient."""
    excess = values - np.clip(values, low, high)
    slope = excess * (2.0 * stiffness / len(values))
    return 0.5 * float(np.vdot(excess, slope)), slope
