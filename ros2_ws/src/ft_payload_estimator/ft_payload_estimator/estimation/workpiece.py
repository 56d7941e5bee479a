"""The mass and the centre of a workpiece, from a moment of the wrench that the tool leaves::

    external = G · body(m, h, I) · (motion − gravity) + bias error + missed inertial load + noise

G holds the gains that the tool's calibration has shown. One moment cannot tell a bias along gravity
from weight, so the bias error has a prior, and that prior is much of the mass's interval. The live
estimate of the motion may miss a share of the inertial load, lag behind it, and scatter about it.
Allowing for all three keeps the mass that of the weight.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, polar

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.estimation.intervals import GAIN_SIGMA, UNKNOWN_COM_M
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.model import (
    Calibration,
    body_loads,
    inertial_load,
    lengths,
    parallel_axis,
    rigid_load,
    rms,
    stated_error,
    tensor_entries,
)

FEWEST_READINGS = 12
_WINDOWS = 5
_QUANTILE = 2.0
_REACH_M = 0.15  # σ of the centre about the tool's, and the radius of gyration
_SEEN_M = 0.05  # the σ up to which a direction of the centre counts as seen
_BIAS_LEVER_M = 0.03  # a sensor's errors of torque over those of force
_LEAST_ERROR_N = 0.01
_MISSED, _SCATTER = (0.05, 0.05), 0.05  # σ: a share and a lag in window steps; a share
_SHOWS_GAINS_KG, _WORST_GAIN = 0.25, 0.25
_UNEXPLAINED_SHARE, _UNEXPLAINED_IN_MOTION = 0.05, 0.3
_STEADY = 0.3  # of those limits, for the change from window to window
_SAME_CHI2 = 14.0  # 99.7% with three degrees of freedom


@dataclass(frozen=True, eq=False)
class Workpiece:
    """A point mass along the sensor's axes.

    Attributes:
        com_m: Along an unseen axis, it is put level with the tool's centre.
        com_covariance: (3, 3) in m².
        gain: (6, 6) what the sensor reads of a true wrench.
    """

    mass_kg: float
    mass_ci95_kg: float
    com_m: Floats
    com_covariance: Floats
    gain: Floats

    @property
    def unseen_axes(self) -> Floats:
        """(k, 3) unit vectors along which the centre is not known. At rest, gravity is one."""
        variances, axes = np.linalg.eigh(self.com_covariance)
        return np.asarray(axes.T[variances > _SEEN_M**2])

    @property
    def com_ci95_m(self) -> Floats:
        """(3,) half-widths. That of an unseen axis is `UNKNOWN_COM_M`."""
        unseen = UNKNOWN_COM_M**2 * np.square(self.unseen_axes).sum(axis=0)
        widths = np.sqrt(_QUANTILE**2 * self.com_covariance.diagonal() + unseen)
        return np.asarray(np.minimum(widths, UNKNOWN_COM_M))

    @property
    def load(self) -> Floats:
        """(6, 3) wrench per m/s² of gravity."""
        return self.gain @ rigid_load(self.mass_kg, self.mass_kg * self.com_m)

    def inertial_load(self) -> Floats:
        """(6, 12) wrench per motion term."""
        return inertial_load(self.load, self.com_m, np.zeros(6))

    def rotated(self, new_R_old: Floats) -> "Workpiece":
        """Along other axes."""
        both = block_diag(new_R_old, new_R_old)
        return replace(
            self,
            com_m=new_R_old @ self.com_m,
            com_covariance=new_R_old @ self.com_covariance @ new_R_old.T,
            gain=both @ self.gain @ both.T,
        )

    def joined(self, earlier: "Workpiece | None") -> "Workpiece":
        """With what an earlier weighing saw of the centre, if that was of the same piece.

        The two share errors, so they are joined by covariance intersection (Julier and Uhlmann).
        """
        if earlier is None:
            return self
        apart = self.com_m - earlier.com_m
        chi2 = apart @ np.linalg.solve(self.com_covariance + earlier.com_covariance, apart)
        widths_kg = self.mass_ci95_kg + earlier.mass_ci95_kg
        if chi2 > _SAME_CHI2 or abs(self.mass_kg - earlier.mass_kg) > widths_kg:
            return self
        new, old = np.linalg.inv([self.com_covariance, earlier.com_covariance])
        shares = np.linspace(0.0, 0.9, 10)[:, None, None]
        covariances = np.linalg.inv((1.0 - shares) * new + shares * old)
        best = np.trace(covariances, axis1=1, axis2=2).argmin()
        centre = self.com_m - covariances[best] @ (shares[best] * old) @ apart
        return replace(self, com_m=centre, com_covariance=covariances[best])


def weigh_workpiece(
    tool: Calibration,
    external: Floats,
    gravity: Floats,
    terms: Floats,
    bias_tolerance_N: float,
    limits: Floats,
) -> Workpiece:
    """Bayesian least squares on five overlapping Hann windows, which remove the arm's ringing.

    Args:
        external: (n, 6) evenly spaced readings, less the bias and all of the tool's load.
        gravity: (n, 3) in m/s². All is along the sensor's axes.
        terms: (n, 12) `motion_terms`, which are zero at rest.
        bias_tolerance_N: How far the bias may have drifted along an axis, at 95%.
        limits: (N, N·m) that may stay unexplained, besides a share of the load.

    Raises:
        PayloadError: The wrench is not that of a body which hangs freely on the tool.
    """
    phase = (np.arange(len(external)) + 0.5) * (_WINDOWS + 1) / len(external)
    hann = np.sin(np.pi / 2 * np.clip(phase - np.arange(_WINDOWS)[:, None], 0.0, 2.0)) ** 2
    hann /= hann.sum(axis=1, keepdims=True)
    slopes = np.gradient(hann, phase, axis=1) @ terms
    wrench, gravity, terms = hann @ external, hann @ gravity, hann @ terms

    gain, gain_sigma = _gain(tool)
    near = tool.total_com_m
    body = gain @ (body_loads() @ (terms - np.pad(gravity, ((0, 0), (0, 9)))).T).T
    body[:, :, 0] = body @ np.r_[1.0, near, tensor_entries(parallel_axis(1.0, near))]
    rough_kg = max(float(lengths(wrench)[:, 0].mean()) / tool.conventions.gravity, 0.01)
    whole_kg = abs(tool.total_mass_kg) + rough_kg
    inertial = whole_kg * inertial_load(rigid_load(1.0, near), near, np.zeros(6))
    moved, offsets = terms @ inertial.T, np.broadcast_to(np.eye(6), (_WINDOWS, 6, 6))
    design = np.dstack([body, moved, slopes @ inertial.T, offsets])
    prior = np.r_[np.inf, rough_kg * np.repeat([_REACH_M, _REACH_M**2], [3, 6]), _MISSED]
    per_newton = np.array([1.0, _BIAS_LEVER_M])
    noise = np.maximum(stated_error(tool), _LEAST_ERROR_N * per_newton)
    bias = np.hypot(noise, bias_tolerance_N / _QUANTILE * per_newton)
    # The gains err across the load too, which says nothing about the mass.
    bias = np.hypot(bias, gain_sigma * lengths(wrench).mean(axis=0) / 2)
    noise = np.hypot(noise, bias * np.ptp(gravity, axis=0).max() / tool.conventions.gravity)
    noise = np.hypot(noise, _SCATTER * lengths(moved).max(axis=0))

    values, _ = _solved(design, wrench, noise, np.r_[prior, np.repeat(bias, 3)])
    change, offset = wrench - design @ values, lengths(values[-6:])[0]
    allowed = limits + _UNEXPLAINED_SHARE * lengths(wrench).mean(axis=0)
    in_motion = _UNEXPLAINED_IN_MOTION * lengths(moved).max(axis=0)
    if ((most := lengths(change).max(axis=0)) > _STEADY * allowed + in_motion).any():
        raise PayloadError(f"the load is not steady: it strays by {_size(most)}")
    if ((left := lengths(change + values[-6:]).mean(axis=0)) > allowed + in_motion).any():
        raise PayloadError(
            f"{_size(left)} are no weight: something touches the tool, or the bias has changed"
        )

    # What the bias errs by across gravity, it may err by along it.
    noise, bias = np.maximum(noise, rms(change)), np.maximum(bias, offset)
    values, covariance = _solved(design, wrench, noise, np.r_[prior, np.repeat(bias, 3)])
    mass, width = float(values[0]), _QUANTILE * float(np.sqrt(covariance[0, 0]))
    if mass <= width:
        found = "the tool is lighter than it was" if mass < -width else "nothing is held"
        raise PayloadError(f"{found}: the mass comes to {mass:z.3f} ± {width:.3f} kg")
    shift = values[1:4] / mass
    if np.linalg.norm(shift) > UNKNOWN_COM_M:
        raise PayloadError(f"the torque is too large for {mass:.3f} kg: something touches the tool")
    to_centre = np.column_stack([-shift, np.eye(3)]) / mass
    spread = to_centre @ covariance[:4, :4] @ to_centre.T
    spread += 2.0 * gain_sigma**2 * np.outer(near + shift, near + shift)
    width = float(np.hypot(width, _QUANTILE * gain_sigma * mass))
    return Workpiece(mass, width, near + shift, spread, gain)


def _solved(design: Floats, wrench: Floats, noise: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The posterior's mean and covariance, for the σ of force and torque and those of the prior."""
    sigma = np.repeat(noise, 3)
    x, y = (design / sigma[:, None]).reshape(-1, len(prior)), (wrench / sigma).ravel()
    covariance = np.linalg.inv(x.T @ x + np.diag(prior**-2.0))
    return covariance @ x.T @ y, covariance


def _gain(tool: Calibration) -> tuple[Floats, float]:
    """The sensor's (6, 6) gain as far as the tool's weight has shown it, and an axis's σ."""
    mass = tool.total_mass_kg
    if tool.corrections and tool.ci95 and mass >= _SHOWS_GAINS_KG:
        force = -tool.inertial_load()[:3, :3] / mass
        if np.linalg.norm(force - np.eye(3), 2) < _WORST_GAIN:
            return block_diag(force, polar(force)[0]), tool.ci95.mass_kg / mass / _QUANTILE
    tolerance = _number(tool.provenance.get("gain_tolerance"), FitOptions().gain_tolerance)
    return np.eye(6), GAIN_SIGMA * tolerance


def _number(value: object, default: float) -> float:
    """A file's plain values are not checked when it is read."""
    return float(value) if isinstance(value, int | float) and 0 <= value < np.inf else default


def _size(sizes: Floats) -> str:
    return f"{sizes[0]:.2f} N and {sizes[1]:.3f} N·m"
