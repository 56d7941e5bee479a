"""Estimate and remove a tool's weight and a force/torque sensor's bias.

The names in ``__all__`` are the public API. Everything else may change between releases.
"""

from ft_payload_estimator.compensator import compensate_in_motion
from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.fitting import fit, fit_with_weight
from ft_payload_estimator.io import load_calibration, save_calibration
from ft_payload_estimator.io.samples import read_samples
from ft_payload_estimator.model import Calibration, Finding, Samples
from ft_payload_estimator.version import __version__

__all__ = [
    "Calibration",
    "Finding",
    "FitOptions",
    "InputError",
    "PayloadError",
    "Samples",
    "__version__",
    "compensate_in_motion",
    "fit",
    "fit_with_weight",
    "load_calibration",
    "read_samples",
    "save_calibration",
]
