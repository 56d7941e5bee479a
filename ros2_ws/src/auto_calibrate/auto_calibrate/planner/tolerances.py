"""The accuracy that poses promise, and the accuracy that a run has reached."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.planner.options import TourOptions
from ft_payload_estimator import Calibration, Finding, FitOptions, Samples, fit
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import expected_accuracy
from ft_payload_estimator.model import STANDARD_GRAVITY

_POSE_S = 2.5  # a typical move, with settling and sampling
Widths = tuple[float, float]  # half-widths of 95% intervals: the mass, and the CoM's widest axis


def wanted(options: TourOptions) -> bool:
    """Has the user asked for an accuracy?"""
    return bool(options.mass_tolerance_kg or options.com_tolerance_m)


def excess(widths: Widths, options: TourOptions) -> float:
    """The worse of the two widths as a multiple of its tolerance; 0 if none is set."""
    limits = (options.mass_tolerance_kg, options.com_tolerance_m)
    return max((w / limit for w, limit in zip(widths, limits, strict=True) if limit), default=0.0)


def from_scatter(directions: Floats, options: TourOptions) -> Widths:
    """What the (n, 3) directions give for the expected mass, from the expected scatter alone."""
    accuracy = expected_accuracy(
        directions,
        options.expected_mass_kg,
        options.expected_scatter_N,
        options.expected_scatter_Nm,
    )
    return accuracy.mass_kg, float(accuracy.com_m.max())


def forecast(
    reference_R_sensor: Floats, options: TourOptions, fitting: FitOptions
) -> Widths | None:
    """The intervals that a run will report, with every allowance that its fit makes.

    They are those of a fit to made-up readings at the (n, 3, 3) orientations: the expected tool and
    scatter, on a sensor whose axes' gains are off by two thirds of their tolerance. None if that
    fit gives no intervals.
    """
    count = len(reference_R_sensor)
    gravity_base = STANDARD_GRAVITY * np.array(
        [0.0, 0.0, -1.0 if options.reference == "up" else 1.0]
    )
    force = options.expected_mass_kg * gravity_base @ reference_R_sensor
    load = np.hstack([force, np.cross([0.0, 0.0, options.expected_lever_m], force)])
    gains = 1.0 + fitting.gain_tolerance * np.array([2, -2, 2, -2, 2, 2]) / 3
    scatter = np.random.default_rng(0).standard_normal((count, 6))
    scatter *= np.repeat(
        [options.expected_scatter_N, options.expected_scatter_Nm], 3
    ) / scatter.std(axis=0)
    quaternions = Rotation.from_matrix(reference_R_sensor).as_quat()
    samples = Samples(
        gains * load + scatter, quaternions, _POSE_S * np.arange(count), np.arange(count)
    )
    plain = FitOptions(
        gravity_base=tuple(gravity_base), model=fitting.model, gain_tolerance=fitting.gain_tolerance
    )
    return _widths(fit(samples, plain))


def reached(samples: Samples, options: FitOptions) -> Widths | None:
    """What the samples give, the sensor's gain tolerance aside. None if their fit is rejected."""
    calibration = fit(samples, replace(options, gain_tolerance=0.0))
    return _widths(calibration) if calibration.accepted else None


def describe(widths: Widths) -> str:
    return f"mass ±{widths[0]:.2g} kg and centre of mass ±{widths[1]:.2g} m"


def shortfall(
    calibration: Calibration, scatter: Widths | None, options: TourOptions
) -> list[Finding]:
    """A warning if a result's ci95 is beyond a tolerance. ``scatter`` is its `reached` part."""
    widths = _widths(calibration)
    if widths is None or excess(widths, options) <= 1.0:
        return []
    message = f"The result has {describe(widths)}, which is beyond the tolerance asked for."
    advice = "Raise max_tilt_deg or max_poses, use a larger pose set, or slacken the cables."
    if scatter is not None and excess(scatter, options) <= 1.0:
        message += f" The poses meet it ({describe(scatter)}); the rest is gain_tolerance."
        advice = "No pose can help. Lower gain_tolerance if the sensor's certificate allows it."
    return [Finding("tolerance_not_met", message, advice)]


def _widths(calibration: Calibration) -> Widths | None:
    ci95 = calibration.ci95
    return None if ci95 is None else (ci95.mass_kg, float(ci95.com_sensor_m.max()))
