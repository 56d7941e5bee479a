"""The diagnosis of a run: its set-up first, then its disturbances."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis.disturbance_messages import disturbance_findings
from ft_payload_estimator.diagnosis.disturbances import (
    Disturbances,
    find_disturbances,
    fit_disturbed,
    spoiled,
)
from ft_payload_estimator.diagnosis.model_checks import poor_fit
from ft_payload_estimator.diagnosis.poses import pose_findings
from ft_payload_estimator.diagnosis.setup_messages import setup_findings
from ft_payload_estimator.diagnosis.setup_search import (
    ranked_setups,
    refined_setup,
    with_torque_unit,
)
from ft_payload_estimator.estimation import (
    DRIFTS,
    REQUIRED_RANK,
    FitOptions,
    PoseReadings,
    SensorModel,
    rank,
)
from ft_payload_estimator.model import Conventions, Finding, Samples

_LEAST_NOISE = 1e-10


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The likeliest set-up, and the disturbances and the model of all poses under it.

    Attributes:
        findings: The set-up that was corrected, and the disturbances.
        refusal: If not empty, why no values can be given: a wrong set-up, or poor poses.
        leaves_out: Whether the poses of a brief disturbance are left out.
    """

    conventions: Conventions
    disturbances: Disturbances
    model: SensorModel
    findings: tuple[Finding, ...]
    refusal: tuple[Finding, ...]
    leaves_out: bool

    def usable(self, offered: Bools) -> Bools:
        """The poses ``offered``, less those to leave out."""
        return offered & ~spoiled(self.disturbances, len(offered)) if self.leaves_out else offered

    def refit(self, offered: Bools) -> tuple[SensorModel, Floats]:
        """The model of the usable poses, and the part (n, 6) of each reading that does not last."""
        used, model = self.usable(offered), self.model
        kept = tuple(d for d in self.disturbances if not (d.is_brief and self.leaves_out))
        if not used.all():
            model = fit_disturbed(model.readings, used, kept)
        return model, model.effect(*DRIFTS, *(name for d in kept for name in d.names))


def input_findings(poses: Samples, fitted: Bools, options: FitOptions) -> list[Finding]:
    """Why no model can be fitted to the poses ``fitted``, if that is so."""
    if not fitted.any():
        message, advice = "Every row has the role validation.", "Give most poses the role fit."
        return [Finding("poor_poses", message, advice, blocking=True)]
    directions = PoseReadings.of(poses, options, options).directions[fitted]
    if rank(directions) < REQUIRED_RANK:
        return pose_findings(directions)
    if not np.ptp(poses.wrench, axis=0).max() > _LEAST_NOISE:
        message = "The wrench is exactly the same at every pose. Even a bare sensor has noise."
        return [Finding("sensor_frozen", message, "Check the sensor and its driver.", True)]
    return []


def diagnose(poses: Samples, fitted: Bools, options: FitOptions) -> Diagnosis:
    """Choose the set-up from the poses ``fitted``, and look for disturbances among all of them."""
    setups, disturbances, model = _search(poses, fitted, options)
    auto = options.model == "auto"
    setup = setup_findings(setups, model.point.rigid.mass, options)
    disturbed = disturbance_findings(disturbances, model, poses, left_out=auto)
    poor = _blocking(pose_findings(PoseReadings.of(poses, options, options).directions[fitted]))
    refusal = []
    # Poses that are too much alike name no cause, unless a wrong one made them look alike.
    if poor and _blocking(pose_findings(model.readings.directions[fitted])):
        refusal = poor
    elif _blocking(setup):
        refusal = setup + _blocking(disturbed + poor_fit(model))
    return Diagnosis(setups[0], disturbances, model, (*setup, *disturbed), tuple(refusal), auto)


def _search(
    poses: Samples, fitted: Bools, options: FitOptions
) -> tuple[list[Conventions], Disturbances, SensorModel]:
    """The set-ups that fit, likeliest first, and the disturbances and the model under the first."""
    stated = with_torque_unit(poses[fitted], options.conventions)
    best, *rivals = ranked_setups(poses[fitted], stated, options)
    disturbances, model = find_disturbances(PoseReadings.of(poses, best, options))
    # Disturbances may have swayed the choice: make it again without them, on a step's longer side.
    clean = fitted.copy()
    for d in disturbances:
        clean &= d.poses if d.kind in ("step", "load") and d.poses.mean() > 0.5 else ~d.poses
    if disturbances and clean.sum() >= 4:
        first = best
        best, *rivals = ranked_setups(poses[clean], stated, options)
        if best != first:
            disturbances, model = find_disturbances(PoseReadings.of(poses, best, options))
    if (refined := refined_setup(best, model, stated)) != best:
        model = fit_disturbed(PoseReadings.of(poses, refined, options), model.used, disturbances)
    return [refined, *rivals], disturbances, model


def _blocking(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.blocking]
