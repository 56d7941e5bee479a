"""The gain that all axes share, which no pose shows, from a weight of known mass."""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.estimation import GAIN_SIGMA, FitOptions, pose_means
from ft_payload_estimator.fitting.pipeline import fit
from ft_payload_estimator.model import Calibration, Finding, Samples

_FEWEST_POSES = 5
_MOST_ERROR = 0.2
_WIDEST_TOLERANCE = 0.05
_STUDENT = 2.2  # the 95% factor for a scatter that a handful of poses give
_SAME_POSES = "Record the same poses with and without the weight, and change nothing else."


def fit_with_weight(
    samples: Samples, loaded: Samples, weight_kg: float, options: FitOptions | None = None
) -> Calibration:
    """As `fit`, and remove the sensor's gain error from the mass and from every contact wrench.

    The gain is (m_loaded − m) / ``weight_kg``, so a cable and the sensor's own plate cancel. It is
    stored as the convention ``wrench_gain``, and how well it is known as the provenance's
    ``wrench_gain_tolerance``. State both as options to use them in later fits of this sensor.

    Args:
        samples: Poses of the tool alone.
        loaded: Poses, at best the same, with the weight fixed anywhere on the tool. The sensor may
            have been zeroed in between.

    Raises:
        InputError: The two recordings do not give the gain.
    """
    options = options or FitOptions()
    if options.model == "dynamic":
        advice = "Measure wrench_gain with the static model, and state it in the fit in motion."
        raise InputError("a known weight needs poses at rest", advice=advice)
    if not 0.0 < weight_kg < np.inf:
        raise InputError(f"the known weight must be above 0 kg, not {weight_kg}")
    alone = fit(samples, options)
    if not alone.accepted:
        return alone
    with within("the recording with the weight"):
        both = fit(loaded, replace(options, **vars(alone.conventions), fix_conventions=False))
    if not both.accepted:
        causes = [replace(f, message=f"With the weight: {f.message}") for f in both.findings]
        return replace(alone, findings=(*(f for f in causes if f.blocking), *alone.findings))

    read_kg = both.total_mass_kg - alone.total_mass_kg
    if abs(read_kg / weight_kg - 1.0) > _MOST_ERROR:
        raise InputError(
            f"{weight_kg:g} kg of weight reads as {read_kg:.3f} kg, which no gain error explains",
            advice=f"Is its mass in kg, and is it in the second recording? {_SAME_POSES}",
        )
    (sigma, shares), (sigma_loaded, shares_loaded) = _mass(alone, samples), _mass(both, loaded)
    # Where the two pose sets lean on different axes, the axes' own gain errors do not cancel.
    unlike = GAIN_SIGMA * options.gain_tolerance * np.linalg.norm(shares_loaded - shares)
    sigmas_kg = [sigma, sigma_loaded, unlike * both.total_mass_kg]
    tolerance = _STUDENT * float(np.linalg.norm(sigmas_kg)) / weight_kg
    if tolerance > _WIDEST_TOLERANCE:
        raise InputError(
            f"a weight of {weight_kg:g} kg gives the gain only to ±{tolerance:.0%}",
            advice=f"Use a heavier one, or more poses. {_SAME_POSES}",
        )
    gain = round(options.wrench_gain * read_kg / weight_kg, 5)
    tolerance = max(round(tolerance, 5), 1e-5)
    result = fit(samples, replace(options, wrench_gain=gain, wrench_gain_tolerance=tolerance))
    findings = result.findings
    if 0 < options.gain_tolerance < abs(gain - 1.0) - tolerance:
        message = (
            f"By the weight, the sensor's gain is off by {gain - 1.0:+.1%}, which gain_tolerance "
            f"does not allow. If the weight is not {weight_kg:g} kg, every force will be wrong."
        )
        findings += (Finding("gain_error", message, "Weigh it again, with what fastens it."),)
    provenance = result.provenance | {"known_weight_kg": float(weight_kg)}
    return replace(result, findings=findings, provenance=provenance)


def _mass(calibration: Calibration, samples: Samples) -> tuple[float, Floats]:
    """σ = e / √(Σ |g − ḡ|²) of the mass, from the held-out error e; and each axis's share in it."""
    if not calibration.held_out:
        problem = f"a known weight needs {_FEWEST_POSES} poses or more in each recording"
        raise InputError(problem, advice=_SAME_POSES)
    gravity = calibration.affine().gravity(pose_means(samples).orientation)
    variances = gravity.var(axis=0)
    information = calibration.diagnostics["poses"] * variances.sum()
    sigma = calibration.held_out["force_rmse_N"] / np.sqrt(information)
    return float(sigma), variances / variances.sum()
