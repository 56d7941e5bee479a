"""How good a pose set is, whatever the arm."""

import numpy as np

from auto_calibrate.planner.design import best_addition, best_information
from auto_calibrate.planner.directions import require_within
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.poses import SAME_DEG, Pose, PoseSet, angles_of, directions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import pose_findings
from ft_payload_estimator.estimation import (
    REQUIRED_RANK,
    condition_number,
    d_criterion,
    expected_accuracy,
    rank,
    weakest_direction,
)
from ft_payload_estimator.model import tilt_deg


def widest_tilt_deg(pose_set: PoseSet) -> float:
    """The largest tilt of the poses that state their angles, to a tenth of a degree."""
    unit = directions(angles_of(pose_set.poses + pose_set.validation))
    return round(float(tilt_deg(unit).max(initial=0.0)), 1)


def assess(pose_set: PoseSet, options: TourOptions) -> tuple[str, str]:
    """A set's figures within the limits of ``options``, and why no fit could accept it, or "".

    A pose beyond the limits is an InputError.
    """
    for pose in pose_set.poses + pose_set.validation:
        if pose.roll_deg is not None:
            require_within(pose, angles_of([pose])[0], options)
    angles = angles_of(pose_set.poses)
    notes = _notes(pose_set, angles)
    taught = len(pose_set.poses) - len(angles)
    if not (tilt_deg(directions(angles)) < SAME_DEG).any():
        angles = np.vstack([np.zeros(2), angles])
    unit = directions(angles)
    found = rank(unit)
    figures = {
        "pose set": pose_set.name,
        "poses": f"{len(pose_set.poses)} to fit, {len(pose_set.validation)} to validate",
        "largest tilt": f"{widest_tilt_deg(pose_set):g}°",
        "rank": f"{found} of {REQUIRED_RANK}",
    }
    if found < REQUIRED_RANK:
        if taught:
            figures["rank"] = "not known without the arm"
        return _text(figures, notes), "" if taught else f"the poses give only rank {found}"
    best = best_information(len(unit), options)
    efficiency = min(1.0, float(d_criterion(unit)) / best)
    accuracy = expected_accuracy(
        unit, options.expected_mass_kg, options.expected_scatter_N, options.expected_scatter_Nm
    )
    weakest = ", ".join(f"{x + 0.0:.2f}" for x in weakest_direction(unit).round(2))
    figures |= {
        "condition number": f"{condition_number(unit):.1f}",
        "D-efficiency": f"{efficiency:.2f} of the best {len(unit)} poses within the limits "
        f"(tilt {options.max_tilt_deg:g}°)",
        "expected accuracy": f"mass ±{1e3 * accuracy.mass_kg:.1f} g, centre of mass "
        f"±{', ±'.join(f'{1e3 * x:.2f}' for x in accuracy.com_m)} mm (95%)",
        "assuming": f"a {options.expected_mass_kg:g} kg tool, {options.expected_scatter_N:g} N and "
        f"{1e3 * options.expected_scatter_Nm:g} mN·m between poses, and exact gains",
        "weakest direction": f"the centre of mass along ({weakest}) in the sensor frame",
    }
    if addition := best_addition(unit, options):
        figures["best pose to add"] = addition.label
    poor = [] if taught else pose_findings(np.vstack([directions([0, 0]), unit]))
    notes += [finding.message for finding in poor if not finding.blocking]
    return _text(figures, notes), "".join(f.message for f in poor if f.blocking)


def _text(figures: dict[str, str], notes: list[str]) -> str:
    lines = [f"{name + ':':<19}{value}" for name, value in figures.items()]
    return "\n".join([*lines, *(f"note: {note}" for note in notes)])


def _notes(pose_set: PoseSet, angles: Floats) -> list[str]:
    notes = []
    everything: tuple[Pose, ...] = pose_set.poses + pose_set.validation
    if taught := sum(pose.roll_deg is None for pose in everything):
        notes.append(
            f"The figures leave out the {taught} pose(s) given by joints or a state alone. "
            "A dry run on the arm counts them."
        )
    elif not (tilt_deg(directions(angles)) < SAME_DEG).any():
        notes.append("The set lacks the reference pose. Every run measures it, so it is counted.")
    if not taught and not (np.abs(directions(angles)[:, :2]).min(axis=1) > 0.05).any():
        notes.append(
            "No pose both rolls and pitches, so a fit cannot tell an inverted orientation from a "
            "mirrored axis. Add one or two that do."
        )
    if not pose_set.validation:
        notes.append("The set has no validation poses, so a run generates its own.")
    if (tilt := widest_tilt_deg(pose_set)) > TourOptions().max_tilt_deg + 0.1:
        notes.append(f"A run refuses this set unless its max_tilt_deg is {tilt:g} or more.")
    return notes
