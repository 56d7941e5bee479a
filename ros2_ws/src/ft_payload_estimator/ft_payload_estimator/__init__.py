"""Estimate and remove a tool's weight and a force/torque sensor's bias.

The names in ``__all__`` are the public API. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.version import __version__

if TYPE_CHECKING:
    from ft_payload_estimator.compensator import compensate_in_motion
    from ft_payload_estimator.estimation import FitOptions
    from ft_payload_estimator.fitting import fit, fit_with_weight
    from ft_payload_estimator.io import load_calibration, save_calibration
    from ft_payload_estimator.io.samples import read_samples
    from ft_payload_estimator.model import Calibration, Finding, Samples
else:
    # Imported on first use: SciPy takes a second, which the MoveIt process has no need to wait for.
    _SUBPACKAGES = {
        "compensate_in_motion": "compensator",
        "FitOptions": "estimation",
        **dict.fromkeys(["fit", "fit_with_weight"], "fitting"),
        **dict.fromkeys(["load_calibration", "save_calibration"], "io"),
        "read_samples": "io.samples",
        **dict.fromkeys(["Calibration", "Finding", "Samples"], "model"),
    }

    def __getattr__(name: str) -> object:
        if name not in _SUBPACKAGES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_SUBPACKAGES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
