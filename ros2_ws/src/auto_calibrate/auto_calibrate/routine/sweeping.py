"""What a sweep needs before it starts, and its fit with the check at rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from auto_calibrate.routine.job import Job
from auto_calibrate.routine.settings import Settings
from ft_payload_estimator import Calibration, Finding, FitOptions, InputError, Samples
from ft_payload_estimator.estimation import validate
from ft_payload_estimator.fitting import fit
from ft_payload_estimator.signals import magnitudes

_DRIFT_PER_S = np.array([0.02, 0.0005])  # N and N·m: a little more than a UR's sensor drifts


def for_method(settings: Settings, job: Job) -> Settings:
    """``settings`` with the method and the model of this job. A recorded route keeps its own.

    Raises:
        InputError: The job is to sweep, and cannot.
    """
    options = settings.fit
    if job.route is None:
        sweeps = job.mode == "full" and settings.tour.method == "sweep"
    else:
        sweeps = job.mode in ("full", "check") and job.route.sweep is not None
    if sweeps and job.pose_set and job.route is None:
        advice = "Leave out the pose set, or use method poses."
        raise InputError("a sweep visits no pose set", where="method", advice=advice)
    if sweeps and options.preset_is_unknown:
        raise InputError(
            "the sensor subtracts an unknown payload's weight, but feels its inertia in a sweep",
            where="method",
            advice="State the payload that is set on the robot, or use method poses.",
        )
    static = "auto" if options.model == "dynamic" else options.model
    return replace(
        settings,
        tour=replace(settings.tour, method="sweep" if sweeps else "poses"),
        fit=replace(options, model="dynamic" if sweeps else static),
    )


def fit_sweep(log: Samples, rests: Sequence[Samples], options: FitOptions) -> Calibration:
    """Fit the log, and hold the result as it will be used against the ``rests`` around it.

    Those have their orientation from tf, not from the joints. The stored bias is that of the log's
    end, so the rest before the sweep is allowed a usual drift.
    """
    calibration = fit(log, options)
    if not calibration.accepted:
        return calibration
    assert log.t is not None
    places = "before the sweep", "after the sweep", "back at the start"
    for rest, place, age_s in zip(rests, places, (np.ptp(log.t), 0.0, 0.0), strict=False):
        verdict = validate(calibration, rest)
        error = magnitudes(verdict.residuals).max(axis=0)
        limit = np.array([verdict.force_limit_N, verdict.torque_limit_Nm]) + _DRIFT_PER_S * age_s
        if (error > limit).any():
            message = (
                f"At rest {place} the error is {error[0]:.2f} N and {error[1]:.3f} N·m. The limits "
                f"are {limit[0]:.2f} N and {limit[1]:.3f} N·m."
            )
            advice = "Look for a touch, a cable, a loose part or a bias that has moved."
            finding = Finding("validation_failed", message, advice, blocking=True)
            return replace(calibration, findings=(finding, *calibration.findings))
    return calibration
