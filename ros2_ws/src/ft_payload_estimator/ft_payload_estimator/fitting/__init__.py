"""`fit()`: from samples, through estimation and diagnosis, to a calibration."""

from ft_payload_estimator.fitting.pipeline import fit

__all__ = ["fit"]
