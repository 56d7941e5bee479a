"""The rigid model with a real sensor's imperfections, fitted to one run's readings::

    g      = exp(−mounting) · sensor_R_base · exp(tilt) · gravity_base
    wrench = (I + gains and cross-talk) · [m I; h×] · g + bias
             + drift + cable + hysteresis + nonlinearity + scatter

The two rotations, and the products of gains and tool, are linearised anew until they settle.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation import run_errors
from ft_payload_estimator.estimation import sensor_errors as terms
from ft_payload_estimator.estimation.bayesian_regression import (
    Posterior,
    Regression,
    Scales,
    TermGroup,
)
from ft_payload_estimator.estimation.readings import PoseReadings
from ft_payload_estimator.model import RIGID_LOADS, Rigid, fit_rigid, lengths, rms, weights

_SOUND, _SOUND_GAIN = np.array([0.3, 0.02]), 0.02  # N and N·m, and a share of the tool
_MOST_PASSES = 5
_LINEAR_RAD = 0.004  # a rotation this far from where the model was linearised errs by 1e-5


@dataclass(frozen=True, eq=False)
class LinearisationPoint:
    """Where the model is linearised: a tool, and two rotation vectors in rad."""

    rigid: Rigid
    mounting: Floats  # (3,) of the sensor in its frame
    tilt: Floats  # (2,) of gravity about `terms.tilt_axes`


class SensorModel:
    """One linearisation, and once solved its posterior.

    Attributes:
        used: (n,) the poses that it is fitted to. It predicts the others too.
        residuals: (n, 6) what it leaves unexplained.
    """

    posterior: Posterior
    residuals: Floats

    def __init__(
        self,
        readings: PoseReadings,
        used: Bools,
        point: LinearisationPoint,
        extra: Sequence[TermGroup] = (),
    ) -> None:
        self.readings, self.used, self._point = readings, used, point
        self._tilt_axes = terms.tilt_axes(readings.gravity_base)
        self._sensor_R_frame = _matrix(-point.mounting)
        gravity, down = readings.gravity, self._gravity_base(point.tilt)
        if readings.sensor_R_base is not None:
            gravity = readings.sensor_R_base @ down
        gravity = gravity @ self._sensor_R_frame.T
        rigid = point.rigid
        self._loads = {"tool": RIGID_LOADS, **terms.load_terms(rigid.mass, rigid.moment)}
        columns = {name: (loads @ gravity.T).T for name, loads in self._loads.items()}
        columns["bias"] = np.broadcast_to(np.eye(6), (len(readings), 6, 6))
        # Fitting what the point leaves keeps the sums small. The rotations' priors still count
        # from zero, so their share is added back.
        self._left = readings.wrench - rigid.wrench(gravity) + columns["mounting"] @ point.mounting
        if readings.sensor_R_base is not None:
            shifts = np.cross(self._tilt_axes, down).T
            columns["tilt"] = rigid.load @ self._sensor_R_frame @ readings.sensor_R_base @ shifts
            self._left += columns["tilt"] @ point.tilt
            columns |= run_errors.cable_terms(readings.sensor_R_base)
        columns |= run_errors.drift_terms(readings.seconds, used)
        full_load = weights(rigid.mass, rigid.moment, readings.g)
        columns |= run_errors.load_errors(rigid, gravity, full_load)
        groups = [TermGroup(name, part, terms.PRIORS.get(name)) for name, part in columns.items()]
        self.regression = Regression([*extra, *groups], self._left, used)

    def solve(self, start: Scales | None = None, *, adapt: bool = True) -> "SensorModel":
        """Find the posterior, from the scales of a similar model if there is one."""
        wrench = self.readings.wrench[self.used]
        swing = np.ptp(wrench, axis=0).reshape(2, 3).max(axis=1)
        least = np.repeat(1e-5 * swing + [1e-5, 1e-6], 3) ** 2
        if start is None or not start.noise.any():
            noise = np.repeat(rms(self._left[self.used]), 3) ** 2
            start = Scales(noise, start.groups if start else {})
        self.posterior = self.regression.solve(start, least, adapt=adapt)
        self.residuals = self._left - self.regression.design @ self.posterior.mean
        return self

    def effect(self, *names: str) -> Floats:
        """(n, 6) what the groups of these names, if there are any, add to each reading."""
        total = np.zeros(self.residuals.shape)
        for name in names:
            if at := self.posterior.columns.get(name):
                total += self.regression.design[:, :, at] @ self.posterior.mean[at]
        return total

    def matters(self, wrenches: Floats) -> bool:
        """Is any of these errors beyond what a sound sensor's bias and gain do by themselves?"""
        return bool((lengths(wrenches) > _SOUND + _SOUND_GAIN * self.weights).any())

    @cached_property
    def point(self) -> LinearisationPoint:
        """The posterior means."""
        before, tool = self._point.rigid, self.posterior["tool"]
        rigid = Rigid(
            before.mass + float(tool[0]),
            before.moment + tool[1:],
            before.bias + self.posterior["bias"],
        )
        tilt = self.posterior["tilt"] if "tilt" in self.posterior.columns else np.zeros(2)
        return LinearisationPoint(rigid, self.posterior["mounting"], tilt)

    @property
    def converged(self) -> bool:
        """Is the posterior close enough to where the model was linearised?"""
        old, new = self._point, self.point
        angle = np.abs(np.concatenate([new.mounting - old.mounting, new.tilt - old.tilt])).max()
        change = np.abs(new.rigid.load - old.rigid.load).max()
        return bool(angle < _LINEAR_RAD and change < 0.05 * abs(new.rigid.mass) + 0.002)

    @property
    def gravity_base(self) -> Floats:
        """Gravity in the base frame, tilt included."""
        return self._gravity_base(self.point.tilt)

    @property
    def load(self) -> Floats:
        """(6, 3) wrench per m/s² of gravity along the frame's axes, with every gain."""
        load = self._point.rigid.load - np.tensordot(
            self._point.mounting, self._loads["mounting"], 1
        )
        for name, loads in self._loads.items():
            load = load + np.tensordot(self.posterior[name], loads, 1)
        return np.asarray(load @ self._sensor_R_frame)

    @property
    def weights(self) -> Floats:
        """(2,) the scale of the tool's force and torque."""
        rigid = self.point.rigid
        return weights(rigid.mass, rigid.moment, self.readings.g)

    @property
    def scatter(self) -> Floats:
        """(2,) σ between poses of one force axis and of one torque axis."""
        return np.asarray(np.sqrt(self.posterior.scales.noise.reshape(2, 3).mean(axis=1)))

    @property
    def leverage(self) -> Floats:
        """(n, 6, 6) Hᵢᵢ = Xᵢ Σ Xᵢᵀ / noise: how each prediction follows its own reading."""
        design, posterior = self.regression.design, self.posterior
        spread = design @ posterior.covariance @ design.swapaxes(1, 2)
        return np.asarray(spread / posterior.scales.noise)

    @property
    def force_gains(self) -> Floats:
        """(3,) each force axis's gain error, against their mean."""
        return np.tensordot(self.posterior["force_gain"], terms.GAINS, 1).diagonal()

    @property
    def torque_gains(self) -> Floats:
        """(3,) the same for the torque axes."""
        return np.tensordot(self.posterior["torque_gain"], terms.GAINS, 1).diagonal()

    def _gravity_base(self, tilt: Floats) -> Floats:
        return _matrix(tilt @ self._tilt_axes) @ self.readings.gravity_base


def rigid_point(readings: PoseReadings, used: Bools) -> LinearisationPoint:
    """The rigid fit, with no rotation."""
    rigid = fit_rigid(readings.gravity[used], readings.wrench[used])
    return LinearisationPoint(rigid, np.zeros(3), np.zeros(2))


def fit_model(
    readings: PoseReadings,
    used: Bools,
    extra: Sequence[TermGroup] = (),
    like: SensorModel | None = None,
) -> SensorModel:
    """Fit the poses ``used``, with ``extra`` terms. A model ``like`` it gives a quicker start."""
    point = like.point if like else rigid_point(readings, used)
    model = SensorModel(readings, used, point, extra).solve(like.posterior.start if like else None)
    for _ in range(_MOST_PASSES):
        if model.converged:
            break
        model = SensorModel(readings, used, model.point, extra).solve(model.posterior.start)
    return model


def _matrix(rotation_vector: Floats) -> Floats:
    return np.asarray(Rotation.from_rotvec(rotation_vector).as_matrix())
