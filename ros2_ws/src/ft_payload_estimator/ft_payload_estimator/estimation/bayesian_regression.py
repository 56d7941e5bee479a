"""Linear regression in which the data decides how far each group of terms is shrunk to zero.

    y = Σₖ Xₖ βₖ + ε,    βₖ ~ N(0, sₖ² I),    ε ~ N(0, one variance for each channel)

This is automatic relevance determination (MacKay's evidence framework), by groups. Given the other
groups, the marginal likelihood of a scale sₖ has a closed form, so its posterior is summed on a
grid, and the group gets the one scale that shrinks it as the posterior does on average. Groups and
noise are updated in turn. Averaging, unlike maximising, stays sound with a handful of poses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dpotrf, dsyev, dtrtri

from ft_payload_estimator.arrays import Bools, Floats

_STEPS = np.linspace(-4.5, 4.5, 37)  # the grid, in logarithms of the typical scale
_NOTHING = 1e-4  # of the typical scale: too little to matter, and enough to compute with
_POOLING = 8.0  # poses' worth of belief that a sensor's three axes scatter alike
_FOR_BARE = -1.5  # log odds that a run needs none of the optional groups
_MOST_SWEEPS = 25
_SETTLED = 0.15
_CAUTION = 0.65  # the quantile of each scale that intervals assume


@dataclass(frozen=True)
class Prior:
    """What is known about a group's scale before the data is seen.

    Attributes:
        typical: Its median, in the unit of the coefficients.
        spread: Of its logarithm, which has heavy tails.
        absent: The chance that the group is exactly zero, by itself.
        optional: Whether it is one of the groups that may all be absent together.
    """

    typical: float
    spread: float
    absent: float = 0.0
    optional: bool = False

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Variances, the first of which stands for zero, and the chance of each."""
        variances = (self.typical * np.concatenate([[_NOTHING], np.exp(_STEPS)])) ** 2
        density = (1.0 + (_STEPS / self.spread) ** 2 / 6.0) ** -3.5  # Student's t, ν = 6
        return variances, np.concatenate(
            [[self.absent], density * (1 - self.absent) / density.sum()]
        )


@dataclass(frozen=True, eq=False)
class TermGroup:
    """Terms (n, 6, k) that share a `Prior`. Without one they are not shrunk."""

    name: str
    terms: Floats
    prior: Prior | None


@dataclass(frozen=True, eq=False)
class Scales:
    """The noise variance of each channel (6,), and the prior variance of each group by name."""

    noise: Floats
    groups: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Posterior:
    """A solved regression.

    Attributes:
        columns: Where each group's coefficients are in ``mean`` and ``covariance``.
        start: The scales from which to solve a similar regression.
        freedom: (6,) the degrees of freedom left in each channel's residuals.
        evidence: The logarithm of the marginal likelihood, up to a constant.
        share: The chance that the optional groups are there at all.
    """

    columns: Mapping[str, slice]
    mean: Floats
    covariance: Floats
    scales: Scales
    start: Scales
    freedom: Floats
    evidence: float
    share: float = 1.0

    def __getitem__(self, name: str) -> Floats:
        return self.mean[self.columns[name]]


class Regression:
    """(n, 6) readings as a sum of groups, of which only the rows ``used`` are fitted."""

    def __init__(self, groups: Sequence[TermGroup], readings: Floats, used: Bools) -> None:
        ends = np.cumsum([group.terms.shape[2] for group in groups])
        self.columns = {
            g.name: slice(int(end) - g.terms.shape[2], int(end))
            for g, end in zip(groups, ends, strict=True)
        }
        self.design = np.concatenate([group.terms for group in groups], axis=2)
        self._groups, self._readings, self._used = groups, readings, used
        self._priors = {group.name: group.prior for group in groups if group.prior}
        self._x = np.ascontiguousarray(self.design[used].swapaxes(0, 1))
        self._y = readings[used].T
        self._gram = self._x.swapaxes(1, 2) @ self._x
        self._moment = np.einsum("cnp,cn->cp", self._x, self._y)

    def solve(self, start: Scales, least_noise: Floats, *, adapt: bool = True) -> Posterior:
        """Find the noise and, with ``adapt``, the groups' scales. New groups start as typical.

        The coefficients are averaged over two worlds: one with the optional groups, and one with
        none of them. The rest of the posterior is that of the likelier world.
        """
        variances = {k: start.groups.get(k, p.typical**2) for k, p in self._priors.items()}
        if not adapt:
            return self._settled(Scales(start.noise, variances), least_noise, [])
        rich = self._settled(Scales(start.noise, variances), least_noise, list(self._priors))
        bare = self._bare(rich.scales, least_noise)
        evidence = float(np.logaddexp(rich.evidence, bare.evidence + _FOR_BARE))
        share = np.exp(rich.evidence - evidence)
        mean = share * rich.mean + (1.0 - share) * bare.mean
        likelier = rich if share > 0.5 else bare
        return replace(likelier, mean=mean, evidence=evidence, start=rich.scales, share=share)

    def _bare(self, start: Scales, least_noise: Floats) -> Posterior:
        """The posterior without the optional groups, from a regression on the few other terms."""
        absent = {name: prior.grid[0][0] for name, prior in self._priors.items() if prior.optional}
        kept = [group for group in self._groups if group.name not in absent]
        needed = [group.name for group in kept if group.prior]
        small = Regression(kept, self._readings, self._used)._settled(start, least_noise, needed)
        scales = Scales(small.scales.noise, {**small.scales.groups, **absent})
        at = np.r_[tuple(self.columns[group.name] for group in kept)]
        mean = np.zeros(self.design.shape[2])
        covariance = np.diag(1.0 / np.maximum(self._precision(scales.groups), 1e-300))
        mean[at], covariance[np.ix_(at, at)] = small.mean, small.covariance
        return Posterior(
            self.columns, mean, covariance, scales, scales, small.freedom, small.evidence
        )

    def _settled(self, start: Scales, least_noise: Floats, adapted: list[str]) -> Posterior:
        variances = dict(start.groups)
        posterior = self.given(Scales(np.maximum(start.noise, least_noise), start.groups))
        for _ in range(_MOST_SWEEPS):
            noise = self._noise(posterior, least_noise)
            averaging = self._sweep(posterior, variances, adapted)
            before, posterior = posterior, self.given(Scales(noise, dict(variances)))
            if abs(posterior.evidence - before.evidence) < _SETTLED:
                break
        return replace(posterior, evidence=posterior.evidence + averaging)

    def given(self, scales: Scales) -> Posterior:
        """The posterior for known scales: Σ = (Xᵀ W X + diag s⁻²)⁻¹, and the mean Σ Xᵀ W y."""
        information, pull = self._weighted(scales.noise)
        precision = self._precision(scales.groups)
        root = _covariance_root(information, precision)
        covariance, mean = root @ root.T, root @ (pull @ root)
        count = self._y.shape[1]
        freedom = count - self._gram.reshape(6, -1) @ covariance.ravel() / scales.noise
        misfit = self._squares(mean) @ (1.0 / scales.noise) + precision @ mean**2
        volume = -2 * np.log(root.diagonal()).sum() - np.log(precision[precision > 0]).sum()
        ratio = scales.noise.reshape(2, 3)
        ratio = 1.0 / (ratio * (1.0 / ratio).mean(axis=1, keepdims=True))
        unlike = -_POOLING * np.log(ratio).sum()
        evidence = -0.5 * (misfit + volume + count * np.log(scales.noise).sum() + unlike)
        return Posterior(self.columns, mean, covariance, scales, scales, freedom, evidence)

    def uncertainty(self, posterior: Posterior) -> Floats:
        """The expected square of the error of ``posterior``'s mean, for intervals.

        The scales that predict best are too small for that: an effect that the poses can hardly
        tell from the tool is shrunk away, and its doubt with it. So each group is taken to be
        there, with a scale from the upper part of what the data allows.
        """
        rich = self.given(posterior.start)
        variances = dict(posterior.start.groups)
        for name, prior in self._priors.items():
            at = self.columns[name]
            _, _, sharpness, lean = _data_on(
                rich.mean[at], rich.covariance[at, at], variances[name]
            )
            chance = _chances(prior, sharpness, lean**2)[0][1:].cumsum()
            upper = prior.grid[0][1 + np.searchsorted(chance, _CAUTION * chance[-1])]
            variances[name] = max(variances[name], upper)
        cautious = self.given(Scales(rich.scales.noise, variances))
        apart = cautious.mean - posterior.mean
        wide = cautious.covariance + np.outer(apart, apart)
        return posterior.share * wide + (1.0 - posterior.share) * posterior.covariance

    def _weighted(self, noise: Floats) -> tuple[Floats, Floats]:
        information = (1.0 / noise) @ self._gram.reshape(6, -1)
        return information.reshape(self._gram.shape[1:]), (1.0 / noise) @ self._moment

    def _precision(self, variances: Mapping[str, float]) -> Floats:
        precision = np.zeros(self.design.shape[2])
        for name in self._priors:
            precision[self.columns[name]] = 1.0 / variances[name]
        return precision

    def _squares(self, mean: Floats) -> Floats:
        return np.asarray(np.square(self._y - self._x @ mean).sum(axis=1))

    def _noise(self, posterior: Posterior, least: Floats) -> Floats:
        squares = self._squares(posterior.mean).reshape(2, 3)
        freedom = np.maximum(posterior.freedom, 0.05).reshape(2, 3)
        pooled = squares.sum(axis=1, keepdims=True) / freedom.sum(axis=1, keepdims=True)
        noise = (squares + _POOLING * pooled) / (freedom + _POOLING)
        return np.asarray(np.maximum(noise.ravel(), least))

    def _sweep(self, posterior: Posterior, variances: dict[str, float], names: list[str]) -> float:
        """Update each group. Returns what averaging over the scales adds to the evidence."""
        mean, total = posterior.mean.copy(), 0.0
        # The covariance so far is that of ``posterior``, less Σ w b bᵀ over the rows that are done.
        bases, weights, done = np.empty(posterior.covariance.shape), np.empty(len(mean)), 0
        for name in names:
            at, before = self.columns[name], variances[name]
            rows = posterior.covariance[at] - (bases[:done, at].T * weights[:done]) @ bases[:done]
            left, axes, sharpness, lean = _data_on(mean[at], rows[:, at], before)
            after, averaging = _scale(self._priors[name], sharpness, lean**2)
            variances[name], total = after, total + averaging
            # Woodbury's identity gives the posterior under the new scale.
            new = slice(done, done := done + len(left))
            change = (1.0 / after - 1.0 / before) / (sharpness + 1.0 / after)
            bases[new], weights[new] = axes.T @ rows, change / left
            mean -= (change * lean) @ bases[new]
        return total


def _data_on(mean: Floats, covariance: Floats, variance: float) -> tuple[Floats, ...]:
    """Take a group's own prior ``variance`` out of its posterior, which leaves the data's say.

    Returns:
        The posterior's variances and principal axes, and along those the data's precision and
        its precision-weighted estimate.
    """
    left, axes, _ = dsyev(covariance)
    left = np.minimum(np.maximum(left, 1e-14 * variance), variance)
    return left, axes, 1.0 / left - 1.0 / variance, mean @ axes / left


def _chances(prior: Prior, sharpness: Floats, lean2: Floats) -> tuple[Floats, Floats, float]:
    """For each variance of the grid its posterior and the χ² that it explains; and the evidence."""
    grid, weights = prior.grid
    stretch = 1.0 + grid[:, None] * sharpness
    explained = grid * ((1.0 / stretch) @ lean2)
    likelihood = 0.5 * (explained - np.log(stretch).sum(axis=1))
    top = float(likelihood.max())
    chance = weights * np.exp(likelihood - top)
    total = chance.sum() + 1e-300
    return chance / total, explained, top + float(np.log(total))


def _scale(prior: Prior, sharpness: Floats, lean2: Floats) -> tuple[float, float]:
    """The variance to use, and by how much the averaged log likelihood exceeds that one's."""
    grid = prior.grid[0]
    chance, explained, support = _chances(prior, sharpness, lean2)
    levels = np.log(explained + 1e-300)
    variance = float(np.exp(np.interp(np.log(chance @ explained + 1e-300), levels, np.log(grid))))
    stretch = 1.0 + variance * sharpness
    gain = 0.5 * float((variance * lean2 / stretch - np.log(stretch)).sum())
    return variance, support - gain


def _covariance_root(information: Floats, precision: Floats) -> Floats:
    """The inverse of the Cholesky factor.

    Solving with the factor instead would wake OpenBLAS's threads however small the matrix is, and
    on a busy computer they make a fit ten times as slow.
    """
    matrix = information.copy()
    matrix.reshape(-1)[:: len(matrix) + 1] += precision
    factor, failed = dpotrf(matrix.T)
    if failed:  # terms that the poses cannot tell apart have left it singular in floating point
        factor, _ = dpotrf(matrix + np.diag(1e-10 * matrix.diagonal() + 1e-30))
    return np.asarray(dtrtri(factor)[0])
