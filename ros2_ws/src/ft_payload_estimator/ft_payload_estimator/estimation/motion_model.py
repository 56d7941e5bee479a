"""The sensor model in motion, fitted to a log's window means::

    s      = g − a − α × p − ω × (ω × p)        at p = centre of mass + origin, at t − delay
    wrench = (I + gains and cross-talk) · [m I; h×] · s − [0; I_c α + ω × (I_c ω)] + bias
             + drift + cable + hysteresis + nonlinearity + response + felt + coloured noise

It is the static model with s in place of gravity, and has its priors. I_c is the inertia about the
centre of mass, and ``origin`` is the sensor's origin as seen from the logged position. ``response``
is a multiple of the load's second derivative, as a driver's filter or a springy arm adds. ``felt``
is a small share of the inertial load, which keeps the mass that of the weight. What is not linear
is linearised anew until it settles (Gauss–Newton).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation import run_errors
from ft_payload_estimator.estimation import sensor_errors as terms
from ft_payload_estimator.estimation.bayesian_regression import (
    Posterior,
    Prior,
    Regression,
    Scales,
    TermGroup,
)
from ft_payload_estimator.estimation.coloured_noise import likeliest_ratios, whitened
from ft_payload_estimator.estimation.motion_windows import MotionLog, WindowMeans
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.model import (
    RIGID_LOADS,
    Conventions,
    Rigid,
    body_loads,
    rigid_load,
    rms,
    rotated_terms,
    specific_force,
    weights,
)


class _Fixed(Prior):
    """A prior whose scale the data does not change."""

    def __init__(self, sigma: float) -> None:
        super().__init__(sigma, 0.0)

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        return np.array([0.99, 1.0]) * self.typical**2, np.array([0.0, 1.0])


_PRIORS = terms.PRIORS | {
    "delay": _Fixed(0.1),  # s
    "origin": Prior(0.002, 1.5, 0.5),  # m
    "felt": _Fixed(0.01),
    "response": Prior(1e-4, 1.0, 0.5),  # s²
}
_GYRATION_M = 0.15  # with the centre's distance, a radius of gyration that few tools exceed
_LIGHTEST_KG, _FARTHEST_M = 0.02, 1.0
_STEP_S = 0.01  # of the differences in time


@dataclass(frozen=True, eq=False)
class MotionPoint:
    """Where the model is linearised. The rotations are as in the static model, in rad."""

    rigid: Rigid
    delay_s: float
    inertia: Floats = field(default_factory=lambda: np.zeros(6))
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    mounting: Floats = field(default_factory=lambda: np.zeros(3))
    tilt: Floats = field(default_factory=lambda: np.zeros(2))

    @property
    def centre(self) -> Floats:
        """The centre of mass, or the origin for a tool too light to have one."""
        mass, moment = self.rigid.mass, self.rigid.moment
        far = np.linalg.norm(moment) > _FARTHEST_M * abs(mass)
        return np.zeros(3) if abs(mass) < _LIGHTEST_KG or far else moment / mass

    @property
    def largest_inertia(self) -> float:
        """The σ of each entry before the data is seen, in kg·m²."""
        radius = _GYRATION_M + float(np.linalg.norm(self.centre))
        return max(abs(self.rigid.mass), _LIGHTEST_KG) * radius**2


class MotionModel:
    """One linearisation, and once solved its posterior.

    Attributes:
        used: (n,) the windows that it is fitted to. It predicts the others too.
        means: The windows' means at the delay of the linearisation.
        specific: (n, 3) s, in m/s².
        design, left: (n, 6, k) and (n, 6), before they are whitened.
        ratios: (2,) of the coloured noise.
        vertical_pull: (n, 6, 4) the terms of a cable that the model leaves out.
    """

    posterior: Posterior
    regression: Regression
    ratios: Floats

    def __init__(
        self,
        log: MotionLog,
        used: Bools,
        point: MotionPoint,
        conventions: Conventions,
        options: FitOptions,
        *,
        noisier: bool = False,
    ) -> None:
        self.log, self.used, self._point = log, used, point
        self.conventions, self.options = conventions, options
        self._tilt_axes = terms.tilt_axes(np.array(conventions.gravity_base))
        self._sensor_R_frame, self._down = _matrix(-point.mounting), self._gravity(point.tilt)
        self._loads = {
            "tool": RIGID_LOADS,
            **terms.load_terms(point.rigid.mass, point.rigid.moment),
        }
        earlier, self.means, later = (
            log.means(point.delay_s + step, conventions, options, noisier=noisier)
            for step in (_STEP_S, 0.0, -_STEP_S)
        )
        columns = self._columns()
        before, now, after = (self._wrench(means) for means in (earlier, self.means, later))
        slope = (before - earlier.wrench) - (after - later.wrench)
        columns["delay"] = slope[:, :, None] / (2 * _STEP_S)
        columns["response"] = (before - 2 * now + after)[:, :, None] / _STEP_S**2
        # The tool's own terms are the whole load. The others' priors count from zero too.
        self.left = self.means.wrench + columns["delay"][:, :, 0] * point.delay_s
        for name in ("origin", "mounting", "tilt"):
            self.left += columns[name] @ getattr(point, name)
        self._priors = _PRIORS | {"inertia": _Fixed(point.largest_inertia)}
        self._sizes = {name: part.shape[2] for name, part in columns.items()}
        self.design = np.concatenate(list(columns.values()), axis=2)

    def _columns(self) -> dict[str, Floats]:
        point, rigid = self._point, self._point.rigid
        self.specific, motion = self._felt(self.means)
        columns = {name: (loads @ self.specific.T).T for name, loads in self._loads.items()}
        # Moving the centre also moves the point whose acceleration counts.
        moved = (rigid_load(1.0, point.centre) @ body_loads()[1:4, :3] @ motion.T).T
        columns["tool"] += moved @ np.column_stack([-point.centre, np.eye(3)])
        columns["origin"] = rigid.mass * moved
        columns["felt"] = (motion @ (rigid.load @ specific_force(point.centre + point.origin)).T)[
            :, :, None
        ]
        columns["inertia"] = (body_loads()[4:] @ motion.T).T
        columns["bias"] = np.broadcast_to(np.eye(6), (len(motion), 6, 6))
        sensor_R_base, shifts = self.means.sensor_R_base, np.cross(self._tilt_axes, self._down).T
        columns["tilt"] = rigid.load @ self._sensor_R_frame @ sensor_R_base @ shifts
        full_load = weights(rigid.mass, rigid.moment, self.conventions.gravity)
        left, _, right = np.linalg.svd(sensor_R_base)  # the nearest rotations
        cable = run_errors.cable_terms(left @ right)
        # A cable's vertical pull counts as mass, as it does at rest.
        pull = cable["cable_pull"].reshape(len(motion), 6, -1, 3)
        level, self.vertical_pull = pull @ self._tilt_axes.T, pull @ np.cross(*self._tilt_axes)
        return (
            columns
            | cable
            | {"cable_pull": level.reshape(len(motion), 6, -1)}
            | run_errors.drift_terms(self.log.seconds, self.used)
            | run_errors.load_errors(rigid, self.specific, full_load)
        )

    def _felt(self, means: WindowMeans) -> tuple[Floats, Floats]:
        """s (n, 3) and the motion terms (n, 12), along the axes that the mounting gives."""
        motion = rotated_terms(means.terms, self._sensor_R_frame)
        gravity = means.sensor_R_base @ self._down @ self._sensor_R_frame.T
        return gravity + motion @ specific_force(self._point.centre + self._point.origin).T, motion

    def _wrench(self, means: WindowMeans) -> Floats:
        specific, motion = self._felt(means)
        spin = np.tensordot(self._point.inertia, body_loads()[4:], 1)
        return np.asarray(self._point.rigid.wrench(specific) + motion @ spin.T)

    def regression_of(self, rows: Bools, ratios: Floats, *extra: TermGroup) -> Regression:
        """The whitened regression of the windows ``rows``, with ``extra`` terms at its end."""
        parts = [self.design, *(group.terms for group in extra), self.left[:, :, None]]
        white = whitened(self.log.seconds[rows], np.concatenate(parts, axis=2)[rows], ratios)
        sizes = self._sizes | {group.name: group.terms.shape[2] for group in extra}
        priors = self._priors | {group.name: group.prior for group in extra}
        blocks = np.split(white, np.cumsum(list(sizes.values())), axis=2)
        groups = [TermGroup(n, b, priors.get(n)) for n, b in zip(sizes, blocks, strict=False)]
        return Regression(groups, white[:, :, -1], np.ones(len(white), bool))

    def solve(self, ratios: Floats, start: Scales | None, pose_errors: Floats) -> "MotionModel":
        """Find the posterior, from the scales of a similar model if there is one.

        The noise is taken to be at least twice the `pose_errors`. Otherwise it would pay to explain
        the load by anything but the tool, whose mass carries the poses' noise into the residual.
        """
        swing = np.ptp(self.means.wrench[self.used], axis=0).reshape(2, 3).max(axis=1)
        least = np.repeat(1e-5 * swing + [1e-5, 1e-6], 3) ** 2
        white = whitened(self.log.seconds[self.used], pose_errors[self.used], ratios)
        least += np.square(2.0 * white).mean(axis=0)
        if start is None:
            misfit = (self.means.wrench - self._wrench(self.means))[self.used]
            start = Scales(np.repeat(np.square(rms(misfit)) / (1.0 + ratios), 3), {})
        self.ratios, self.regression = ratios, self.regression_of(self.used, ratios)
        self.posterior = self.regression.solve(start, least)
        return self

    def pose_errors(self) -> Floats:
        """(n, 6) a sample of what the poses' noise adds to the modelled wrench."""
        noisier = self.log.means(self._point.delay_s, self.conventions, self.options, noisier=True)
        return self._wrench(noisier) - self._wrench(self.means)

    def relinearised(self, used: Bools, *, noisier: bool = False) -> "MotionModel":
        """The unsolved model at this one's posterior."""
        return MotionModel(
            self.log, used, self.point, self.conventions, self.options, noisier=noisier
        )

    @cached_property
    def residuals(self) -> Floats:
        """(n, 6) what the model leaves unexplained."""
        return np.asarray(self.left - self.design @ self.posterior.mean)

    @property
    def next_ratios(self) -> Floats:
        """Those of the residuals and of what the fit has taken from them: one step of EM."""
        values, axes = np.linalg.eigh(self.posterior.covariance)
        doubt = self.design[self.used] @ (axes * np.sqrt(np.maximum(values, 0.0)))
        errors = np.concatenate([self.residuals[self.used, :, None], doubt], axis=2)
        return likeliest_ratios(self.log.seconds[self.used], errors)

    def effect(self, *names: str) -> Floats:
        """(n, 6) what the groups of these names, if there are any, add to each window."""
        total = np.zeros(self.left.shape)
        for name in names:
            if at := self.posterior.columns.get(name):
                total += self.design[:, :, at] @ self.posterior.mean[at]
        return total

    @cached_property
    def point(self) -> MotionPoint:
        """The posterior means."""
        posterior, tool = self.posterior, self.posterior["tool"]
        return replace(
            self._point,
            rigid=Rigid(float(tool[0]), tool[1:], posterior["bias"]),
            delay_s=float(posterior["delay"][0]),
            **{name: posterior[name] for name in ("inertia", "origin", "mounting", "tilt")},
        )

    @property
    def converged(self) -> bool:
        """Is the posterior close enough to where the model was linearised?"""
        old, new = self._point, self.point
        angle = np.abs(np.r_[new.mounting - old.mounting, new.tilt - old.tilt]).max()
        shift = np.abs(np.r_[new.centre - old.centre, new.origin - old.origin]).max()
        return bool(angle < 0.004 and shift < 0.001 and abs(new.delay_s - old.delay_s) < 5e-4)

    @property
    def gravity_base(self) -> Floats:
        """Gravity in the base frame, tilt included."""
        return self._gravity(self.point.tilt)

    @property
    def load(self) -> Floats:
        """(6, 3) wrench per m/s² along the stated sensor axes, with every gain."""
        load = -np.tensordot(self._point.mounting, self._loads["mounting"], 1)
        for name, loads in self._loads.items():
            load = load + np.tensordot(self.posterior[name], loads, 1)
        return np.asarray(load @ self._sensor_R_frame)

    def _gravity(self, tilt: Floats) -> Floats:
        return _matrix(tilt @ self._tilt_axes) @ self.conventions.gravity_base


def _matrix(rotation_vector: Floats) -> Floats:
    return np.asarray(Rotation.from_rotvec(rotation_vector).as_matrix())
