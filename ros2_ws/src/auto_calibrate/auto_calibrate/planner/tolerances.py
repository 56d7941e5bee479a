"""The accuracy that poses promise, and the accuracy that a run has reached."""

from dataclasses import replace

from auto_calibrate.planner.options import TourOptions
from ft_payload_estimator import Calibration, Finding, FitOptions, Samples, fit
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import expected_accuracy

Widths = tuple[float, float]  # half-widths of 95% intervals: the mass, and the CoM's widest axis


def wanted(options: TourOptions) -> bool:
    """Has the user asked for an accuracy?"""
    return bool(options.mass_tolerance_kg or options.com_tolerance_m)


def excess(widths: Widths, options: TourOptions) -> float:
    """The worse of the two widths as a multiple of its tolerance; 0 if none is set."""
    limits = (options.mass_tolerance_kg, options.com_tolerance_m)
    return max((w / limit for w, limit in zip(widths, limits, strict=True) if limit), default=0.0)


def forecast(directions: Floats, options: TourOptions) -> Widths:
    """What the (n, 3) directions give with the scatter and the mass that are expected."""
    accuracy = expected_accuracy(
        directions,
        options.expected_mass_kg,
        options.expected_scatter_N,
        options.expected_scatter_Nm,
    )
    return accuracy.mass_kg, float(accuracy.com_m.max())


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
