"""The most informative sweep that keeps to every bound."""

import numpy as np

from auto_calibrate.planner.bounded_ik import PATH_SLACK_DEG, BoundedIK
from auto_calibrate.planner.directions import within_limits
from auto_calibrate.planner.options import LONGEST_SWEEP_S, TourOptions
from auto_calibrate.planner.state_graph import IsFree
from auto_calibrate.planner.sweep.problem import Problem
from auto_calibrate.planner.sweep.series import CosineSeries
from auto_calibrate.planner.sweep.walls import walls_before
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis import pose_findings
from ft_payload_estimator.errors import InputError

# Times (n,) in s, then positions, velocities and accelerations (n, dof).
Knots = tuple[Floats, Floats, Floats, Floats]

CHECK_STEP_RAD = 0.01
_KNOT_S = 0.02
_ARM_HZ = 0.5  # the joints before the wrist only swing: shaking them would shake the whole arm
_BASE_S, _SWING_RAD = 9.4, 2.2
_STAGES = (3.0, 120), (30.0, 100), (300.0, 100)  # the penalties' stiffness, and iterations
_MENDING = (100.0, 50)
_MOST_MENDINGS = 6
_SHRINKING = 0.99 ** np.r_[0:5, 5:30:4, 35:200:15]
_ROOM_RAD = 0.02
_WIDEN = "Start with more room, or widen max_tilt_deg, max_joint_travel_deg or max_sensor_shift_m."


def duration_s(options: TourOptions, velocity: Floats, acceleration: Floats) -> float:
    """As the user says, or time to average the sensor's wander and to swing at these limits."""
    speed = min(velocity.min(), np.sqrt(acceleration.min()))
    enough_s = round(_BASE_S + _SWING_RAD / float(speed), 1)
    return options.sweep_time_s or min(enough_s, LONGEST_SWEEP_S)


def design_sweep(
    ik: BoundedIK, reference: Floats, limits: tuple[Floats, Floats], is_free: IsFree
) -> Knots:
    """A sweep from the ``reference`` joints back to them, from rest to rest.

    The optimiser only approaches the bounds, and knows the scene only by walls at the collisions
    that it has had. So its result is checked in full, and scaled down until it passes.

    Args:
        limits: (dof,) the greatest speeds and accelerations.

    Raises:
        InputError: The bounds or the scene leave too little room.
    """
    if not is_free(np.nextafter(reference, np.inf)[None])[0]:  # the start itself may be exempt
        raise InputError("the sweep would begin too close to the scene", advice=_WIDEN)
    series = _series(ik, reference, limits)
    problem = Problem(ik, reference, series, limits)
    weights = 0.1 * np.random.default_rng(ik.options.pose_seed).standard_normal(series.shape)
    for stage in _STAGES:
        weights = _improved(problem, weights, *stage)
    coarse = series.basis(series.times(4 * CHECK_STEP_RAD / limits[0].max()))
    for _ in range(_MOST_MENDINGS):
        offsets = coarse @ series.coefficients(weights)
        if (free := is_free(reference + offsets)).all():
            break
        walls = walls_before(reference, offsets, free, is_free)
        problem.walls = np.vstack([problem.walls, walls])
        weights = _improved(problem, weights, *_MENDING)
    coefficients = _checked(ik, reference, series, series.coefficients(weights), limits, is_free)
    times = series.times(_KNOT_S)
    offsets, velocities, accelerations = (series.basis(times, k) @ coefficients for k in range(3))
    for rows in (offsets, velocities, accelerations):
        rows[[0, -1]] = 0.0  # not rounding errors: a controller refuses a path that ends in motion
    return times, reference + offsets, velocities, accelerations


def _series(ik: BoundedIK, reference: Floats, limits: tuple[Floats, Floats]) -> CosineSeries:
    wrist = ik.chain.wrist
    highest_hz = np.full(len(reference), min(_ARM_HZ, ik.options.sweep_frequency_hz))
    highest_hz[wrist] = ik.options.sweep_frequency_hz
    highest_hz[np.minimum(ik.high - reference, reference - ik.low) < _ROOM_RAD] = 0.0
    if not len(wrist) or not highest_hz.any():
        raise InputError("no joint has room to turn the sensor", advice=_WIDEN)
    seconds = duration_s(ik.options, *(limit[wrist] for limit in limits))
    return CosineSeries(seconds, highest_hz, *limits)


def _improved(problem: Problem, weights: Floats, stiffness: float, iterations: int) -> Floats:
    from scipy.optimize import minimize  # slow to import, and poses do not need it

    options = {"maxiter": iterations, "maxfun": 2 * iterations}
    best = minimize(problem, weights.ravel(), (stiffness,), "L-BFGS-B", True, options=options)
    return np.asarray(best.x.reshape(weights.shape))


def _checked(
    ik: BoundedIK,
    reference: Floats,
    series: CosineSeries,
    coefficients: Floats,
    limits: tuple[Floats, Floats],
    is_free: IsFree,
) -> Floats:
    """The largest share of the coefficients with which the sweep keeps to every bound."""
    times = series.times(_KNOT_S / 4)
    velocities, accelerations = (np.abs(series.basis(times, k) @ coefficients) for k in (1, 2))
    excess = max((velocities / limits[0]).max(), (accelerations / limits[1]).max()) / 0.999
    coefficients = coefficients / max(1.0, excess)
    step_s = CHECK_STEP_RAD / max(velocities.max(), 1e-3)
    offsets = series.basis(series.times(min(step_s, _KNOT_S))) @ coefficients
    for share in _SHRINKING:
        path = reference + share * offsets
        directions = ik.rotations(path)[:, 2]
        if poor := [finding for finding in pose_findings(directions) if finding.blocking]:
            spread = poor[0].message.partition(": ")[2].rstrip(".") or "it turns about one axis"
            raise InputError(f"the bounds leave a sweep too little tilt: {spread}", advice=_WIDEN)
        if not within_limits(directions, ik.options, PATH_SLACK_DEG).all() or ik.allows(path):
            continue
        if is_free(path[::8]).all() and is_free(path).all():
            return np.asarray(share * coefficients)
    raise InputError("no sweep is clear of the scene and within the bounds", advice=_WIDEN)
