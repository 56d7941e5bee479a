"""Estimate and remove a tool's weight and a force/torque sensor's bias.

The names in ``__all__`` are the public API. Everything else may change between releases.
"""

from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding
from ft_payload_estimator.estimation.fit import fit
from ft_payload_estimator.estimation.options import FitOptions
from ft_payload_estimator.estimation.samples import Samples
from ft_payload_estimator.files.calibration import load_calibration, save_calibration
from ft_payload_estimator.files.samples import read_samples
from ft_payload_estimator.version import __version__

__all__ = [
    "Calibration",
    "Finding",
    "FitOptions",
    "InputError",
    "PayloadError",
    "Samples",
    "__version__",
    "fit",
    "load_calibration",
    "read_samples",
    "save_calibration",
]
