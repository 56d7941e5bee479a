"""Whether three angles fit the wrenches in another convention than the one they were read in."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.setup_hypotheses import hypotheses
from ft_payload_estimator.diagnosis.setup_search import harmless_misfit, rough_score
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.model import ANGLE_CONVENTIONS, Finding, Samples, quaternions_of

_AGAINST = 14.0  # in `rough_score`: as unlikely as the reaction sign
_MARGIN = 3.0
# No maker's default, so a little less likely. With these, every order of three rotations is tried.
_RARE = {
    f"moving-{order}": f"angles about the moving {order[0]}, {order[1]} and {order[2]} axes"
    for order in ("xzy", "yxz", "yzx", "zxy", "zxz")
}
_CONVENTIONS = ANGLE_CONVENTIONS | _RARE
_SAME = np.cos(np.radians(2.0) / 2)  # the product of two quaternions 2° apart


def angle_findings(poses: Samples, options: FitOptions) -> tuple[list[Finding], bool]:
    """`angle_convention` for each that fits, and whether no other set-up fits as well.

    Each convention is scored with the best of its own further mistakes. None is ever applied, as a
    calibration does not record how its samples were read.
    """
    if poses.angles is None:
        return [], False
    harmless = harmless_misfit(poses, options)

    def score(orientation: Floats) -> tuple[float, bool]:
        tried = hypotheses(replace(poses, orientation=orientation), options.conventions, options)
        scored = [(rough_score(h, harmless, len(poses)), h) for h in tried if h.is_possible]
        top, best = max(scored, key=lambda pair: pair[0], default=(-np.inf, None))
        return top, best is not None and bool((best.misfit < 3 * harmless).all())

    scores: dict[str, float] = {}
    for name in _CONVENTIONS:
        orientation = quaternions_of(poses.angles, name)
        if np.abs((orientation * poses.orientation).sum(axis=1)).min() < _SAME:
            top, fits = score(orientation)
            scores |= {name: top - _AGAINST - _MARGIN * (name in _RARE)} if fits else {}
    as_read, top = score(poses.orientation)[0], max(scores.values(), default=-np.inf)
    findings = []
    for name in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[name] > max(as_read, top) - _MARGIN:
            message = f"The three angles fit the wrenches as {_CONVENTIONS[name]}."
            advice = f"Read them so, with --angles {name}."
            if name == "kuka":
                advice += " A is the yaw and C the roll, as in --columns roll=C,pitch=B,yaw=A."
            findings.append(Finding("angle_convention", message, advice, blocking=True))
    return findings, top > as_read + _MARGIN
