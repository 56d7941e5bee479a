"""Automatic payload calibration. Its interface is its command, launch files and parameters."""

from ft_payload_estimator import __version__

__all__ = ["__version__"]
