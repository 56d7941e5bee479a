"""Which poses a run visits: the user's, or a design over what the arm can reach."""

from dataclasses import dataclass

import numpy as np

from auto_calibrate.planner import placing, tolerances
from auto_calibrate.planner.named_joints import for_arm
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.pose_selector import PoseSelector
from auto_calibrate.planner.state_graph import StateGraph
from auto_calibrate.poses import Pose, PoseSet, directions
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import pose_findings
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import REQUIRED_RANK, rank
from ft_payload_estimator.model import tilt_deg

QUICK_POSES = 3  # the reference and two more; it is measured twice
_MORE_ROOM = (
    "Start with more room around the tool, or raise max_tilt_deg, max_sensor_shift_m or "
    "max_joint_travel_deg."
)


@dataclass(frozen=True)
class Selection:
    """Poses by their numbers in a `StateGraph`. Each has a free state.

    Attributes:
        home: The state of the reference, which is also the first of ``fitted``.
        written: Those of the poses that the user wrote.
        selector: Where the others came from, and more can be had.
        to_spare: Whether they tell enough that some may give way to poses that are nearer.
    """

    home: int
    fitted: list[int]
    held_out: list[int]
    written: dict[int, Pose]
    selector: PoseSelector | None
    to_spare: bool


def select(
    graph: StateGraph, pose_set: PoseSet | None, tilt_limit_deg: float, *, quick: bool
) -> Selection:
    """Place a set's poses, and generate what it lacks within ``tilt_limit_deg``.

    Raises:
        InputError: A pose of the set cannot be had, or the poses cannot give the accuracy.
    """
    ik = graph.ik
    options, given = ik.options, for_arm(pose_set or PoseSet("", ()), ik.chain, ik.start)
    at_reference = next((p for p in given.poses if placing.is_reference(graph, p)), None)
    home = placing.place_reference(graph, at_reference)
    poses = [pose for pose in given.poses if pose is not at_reference]
    numbers = placing.place_poses(graph, [*poses, *given.validation], home).tolist()
    written = dict(zip(numbers, [*poses, *given.validation], strict=True))
    fitted, held_out = [0, *numbers[: len(poses)]], numbers[len(poses) :]

    selector = None
    if pose_set is None:
        count = max(options.poses, options.max_poses if tolerances.wanted(options) else 0)
        selector = PoseSelector(graph, placing.offer_poses(graph, home, count, tilt_limit_deg))
        fitted = selector.design(QUICK_POSES) if quick else _enough(selector, options)
    if quick:
        fitted, held_out = _widest(directions(graph.angles), fitted), []
    unit = directions(graph.angles[[0, *fitted]])
    _require_accuracy(unit, options, pose_set, quick)
    if not held_out and not quick:
        widest_deg = float(tilt_deg(unit).max())
        selector = selector or PoseSelector(
            graph, placing.offer_poses(graph, home, 0, 0.85 * widest_deg)
        )
        held_out = _validation(selector, fitted, options)
    # A check wants its widest triangle as it is.
    return Selection(home, fitted, held_out, written, selector, not (quick or pose_findings(unit)))


def _enough(selector: PoseSelector, options: TourOptions) -> list[int]:
    """The usual number of poses, or as many more as the tolerances are expected to need."""
    count = options.poses
    while True:
        chosen = selector.design(count)
        widths = tolerances.from_scatter(selector.directions[[0, *chosen]], options)
        excess = tolerances.excess(widths, options)
        if excess <= 1.0 or count >= options.max_poses or len(chosen) < count:
            return chosen
        count = int(min(options.max_poses, np.ceil((count + 1) * min(excess, 10.0) ** 2)))


def _widest(unit: Floats, poses: list[int]) -> list[int]:
    """The reference and the two poses that make the largest triangle with it."""
    if len(poses) <= QUICK_POSES:
        return poses
    sides = unit[poses] - unit[0]
    areas = np.linalg.norm(np.cross(sides[:, None], sides[None]), axis=-1)
    return [0, *(poses[i] for i in sorted(divmod(int(areas.argmax()), len(poses))))]


def _validation(selector: PoseSelector, fitted: list[int], options: TourOptions) -> list[int]:
    chosen: list[int] = []
    while len(chosen) < options.validation_poses:
        if (pose := selector.another("validation", fitted, chosen)) is None:
            break
        chosen.append(pose)
    if not chosen:
        raise InputError("no validation pose is within reach", advice=_MORE_ROOM)
    return chosen


def _require_accuracy(
    fitted: Floats, options: TourOptions, pose_set: PoseSet | None, quick: bool
) -> None:
    subject = f"the pose set {pose_set.name!r}" if pose_set else "what this arm can reach"
    extent = f"{len(fitted) - 1} poses, tilting up to {tilt_deg(fitted).max():.0f}°"
    advice = "Add poses that tilt further in other directions." if pose_set else _MORE_ROOM
    if rank(fitted) < REQUIRED_RANK:
        problem = f"{subject} ({extent}) gives rank {rank(fitted)} of the {REQUIRED_RANK} needed"
        raise InputError(problem, advice=advice)
    widths = tolerances.from_scatter(fitted, options)
    if quick:
        return
    # A fit may leave out a pose as spoiled. A design must bear that; a user's set may be minimal.
    subsets = [fitted] if pose_set else [np.delete(fitted, k, axis=0) for k in range(len(fitted))]
    if any(finding.blocking for subset in subsets for finding in pose_findings(subset)):
        problem = f"{subject} ({extent}) varies too little for a fit to be accepted"
        raise InputError(f"{problem}: it gives {tolerances.describe(widths)}", advice=advice)
    if tolerances.excess(widths, options) > 1.0:
        raise InputError(
            f"{subject} ({extent}) gives at best {tolerances.describe(widths)} for a "
            f"{options.expected_mass_kg:g} kg tool, short of mass_tolerance_kg or com_tolerance_m",
            advice=f"{advice} Or ask for less, raise max_poses, or correct expected_mass_kg, "
            "expected_scatter_N and expected_scatter_Nm.",
        )
