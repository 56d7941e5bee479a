"""Sample files: ours, and the tables and bags that people already have."""

from ft_payload_estimator.files.samples.read import read_samples
from ft_payload_estimator.files.samples.write import append_samples, write_samples

__all__ = ["append_samples", "read_samples", "write_samples"]
