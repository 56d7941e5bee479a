"""The diagnosis of a run: its set-up first, then its disturbances."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.diagnosis.angle_conventions import angle_findings
from ft_payload_estimator.diagnosis.channels import constant_channels
from ft_payload_estimator.diagnosis.disturbance_messages import disturbance_findings
from ft_payload_estimator.diagnosis.disturbances import (
    Disturbances,
    find_disturbances,
    fit_disturbed,
    spoiled,
)
from ft_payload_estimator.diagnosis.explanations import pushes_alike, with_equivalents
from ft_payload_estimator.diagnosis.model_checks import cable_findings, model_findings, poor_fit
from ft_payload_estimator.diagnosis.payload import BEHIND_M, NEAR_ZERO_KG, lever_m, scale_findings
from ft_payload_estimator.diagnosis.poses import frozen_orientation, pose_findings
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
    fit_model,
    rank,
)
from ft_payload_estimator.model import Conventions, Finding, Samples, angle_deg, fit_rigid, rms

Extent = Literal["values", "findings", "none"]

_LEAST_NOISE = 1e-10
_ROTATIONS = ("mounting_rpy_deg", "gravity_base", "wrench_base_rpy_deg")
_REVERSING = ("mirrored_axis", "wrench_base_rpy_deg")  # a wrong fix of these reverses the centre
_STIFFEST_CABLE_N = 4.0  # RMS
_FEWEST_FOR_A_FIX, _SAME_DEG = 4, 5.0  # directions of gravity, and how far apart they are
_UNEXPLAINED = 0.2
_RIVAL = 7.0  # log odds against the likeliest mistake


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The likeliest set-up, and the disturbances and the model of all poses under it.

    Attributes:
        setups: All that fit the data, the likeliest first.
        findings: On the set-up and the disturbances.
        extent: What the model is good for: "values"; only further "findings", as its set-up is
            not the stated one and may not be applied; or "none".
        leaves_out: Whether the poses of a brief disturbance are left out.
    """

    setups: tuple[Conventions, ...]
    disturbances: Disturbances
    model: SensorModel
    findings: tuple[Finding, ...]
    extent: Extent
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


def input_findings(
    samples: Samples, poses: Samples, fitted: Bools, options: FitOptions
) -> list[Finding]:
    """Why no model can be fitted to the ``poses`` of ``samples`` that are ``fitted``, if so."""
    if not fitted.any():
        message, advice = "Every row has the role validation.", "Give most poses the role fit."
        return [Finding("poor_poses", message, advice, blocking=True)]
    readings, frozen = PoseReadings.of(poses, options, options), frozen_orientation(samples, poses)
    if rank(readings.directions[fitted]) < REQUIRED_RANK:
        return frozen + pose_findings(readings.directions[fitted])
    if not np.ptp(poses.wrench, axis=0).max() > _LEAST_NOISE:
        message = "The wrench is exactly the same at every pose. Even a bare sensor has noise."
        return [Finding("sensor_frozen", message, "Check the sensor and its driver.", True)]
    return frozen + scale_findings(readings, options, whole=not (samples.wrench % 1).any())


def diagnose(poses: Samples, fitted: Bools, options: FitOptions) -> Diagnosis:
    """Choose the set-up from the poses ``fitted``, and look for disturbances among all of them."""
    stated, auto = options.conventions, options.model == "auto"
    setups, disturbances, model = _search(poses, fitted, options)
    as_stated = PoseReadings.of(poses, stated, options)
    # Poses that are too much alike name no cause, unless a wrong one made them look alike.
    alike = all(_blocks(pose_findings(r.directions[fitted])) for r in (as_stated, model.readings))
    if alike and setups[0] != stated:
        setups, (disturbances, model) = [stated], find_disturbances(as_stated)
    rigid = model.point.rigid
    setups = with_equivalents(setups, stated, poses, lever_m(rigid))
    angles: list[Finding] = []
    only_angles = False
    if setups[0] != stated or disturbances or model_findings(model, stated, options):
        angles, only_angles = angle_findings(poses[fitted], options)
    doubt = "The angles' convention may be the cause instead." if angles else ""
    findings = angles + setup_findings(
        setups, rigid, doubt or _doubt(setups, model, poses, options), options
    )
    # Where the likeliest set-up fits badly too, it and its disturbances are only guesses.
    unexplained = [f for f in poor_fit(model, options) if f.blocking and f.code == "poor_fit"]
    if only_angles or (unexplained and findings):
        return Diagnosis((stated,), (), model, tuple(angles or unexplained), "none", auto)
    extent: Extent = "findings" if _blocks(findings) else "values"
    findings += constant_channels(poses, model)
    findings += disturbance_findings(disturbances, model, poses, left_out=auto)
    return Diagnosis(tuple(setups), disturbances, model, tuple(findings), extent, auto)


def _doubt(
    setups: list[Conventions], model: SensorModel, poses: Samples, options: FitOptions
) -> str:
    """Why the first of ``setups`` may not be applied, if it may not."""
    best, stated = setups[0], options.conventions
    if best == stated:
        return ""
    if model.point.rigid.mass < NEAR_ZERO_KG:
        return "With so little weight that is uncertain, so it is not applied."
    if not pushes_alike(setups, poses):
        return (
            "The data fits more than one explanation, and a push would read differently under "
            "each, so none is applied. State the true one, or let two pushes decide: see "
            "ft-payload fit --push-test and --push-point-m."
        )
    rigid = model.point.rigid
    reversing = any(getattr(best, name) != getattr(stated, name) for name in _REVERSING)
    if reversing and rigid.moment[2] < BEHIND_M * rigid.mass:
        return (
            "The centre of mass would then not lie in front of the sensor, so the torques may be "
            "reversed too. It is not applied."
        )
    if replace(best, torque_unit=stated.torque_unit) == stated:
        return ""
    # Each fitted rotation can absorb about what one pose tells.
    needed = _FEWEST_FOR_A_FIX + sum(getattr(best, n) != getattr(stated, n) for n in _ROTATIONS)
    directions = model.readings.directions
    distinct = (~np.triu(angle_deg(directions[:, None], directions) < _SAME_DEG, 1).any(0)).sum()
    if distinct < needed:
        return (
            f"{distinct} poses are too few to show that, so it is not applied. It takes {needed}."
        )
    spread = rigid.mass * np.sqrt(model.readings.gravity.var(axis=0).mean())
    if model.scatter[0] > _UNEXPLAINED * spread:
        return "Even that leaves much of the force unexplained, so it is not applied."
    return ""


def _search(
    poses: Samples, fitted: Bools, options: FitOptions
) -> tuple[list[Conventions], Disturbances, SensorModel]:
    """The set-ups that fit, likeliest first, and the disturbances and the model under the first."""
    stated = with_torque_unit(poses[fitted], options.conventions)
    best, *rivals = ranked_setups(poses[fitted], stated, options)
    disturbances, model = find_disturbances(PoseReadings.of(poses, best, options))
    # Disturbances may have swayed the choice: make it again without them, on a step's longer side.
    clean = fitted.copy()
    for d in (d for d in disturbances if d.kind != "loose"):
        clean &= d.poses if d.kind in ("step", "load") and d.poses.mean() > 0.5 else ~d.poses
    if disturbances and clean.sum() >= 4:
        first = best
        best, *rivals = ranked_setups(poses[clean], stated, options)
        if best != first:
            disturbances, model = find_disturbances(PoseReadings.of(poses, best, options))
    as_stated = PoseReadings.of(poses, stated, options)
    gravity, wrench = as_stated.gravity, as_stated.wrench
    misfit_N = rms(wrench - fit_rigid(gravity, wrench).wrench(gravity))[0]
    if best != stated and misfit_N < _STIFFEST_CABLE_N:  # a cable can look like a wrong set-up
        plain = fit_model(as_stated, model.used)
        if cable_findings(plain) and plain.posterior.evidence > model.posterior.evidence - _RIVAL:
            return [stated], *find_disturbances(plain.readings)
    if best == stated and _blocks(cable_findings(model)):
        return [stated], disturbances, model
    if (refined := refined_setup(best, model, stated)) != best:
        model = fit_disturbed(PoseReadings.of(poses, refined, options), model.used, disturbances)
    return [refined, *rivals], disturbances, model


def _blocks(findings: list[Finding]) -> bool:
    return any(finding.blocking for finding in findings)
