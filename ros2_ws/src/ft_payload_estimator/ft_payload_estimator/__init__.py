"""Estimate and remove a tool's weight and a force/torque sensor's bias.

The names in ``__all__`` are the public API. Everything else may change between releases.
"""

from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding
from ft_payload_estimator.estimation.samples import Samples
from ft_payload_estimator.version import __version__

__all__ = ["Calibration", "Finding", "InputError", "PayloadError", "Samples", "__version__"]
