"""`fit()`: from samples, through estimation and diagnosis, to a calibration."""

from ft_payload_estimator.fitting.known_weight import fit_with_weight
from ft_payload_estimator.fitting.pipeline import fit, settle_by_pushes

__all__ = ["fit", "fit_with_weight", "settle_by_pushes"]
