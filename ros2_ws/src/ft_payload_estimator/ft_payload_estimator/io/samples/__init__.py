"""Sample files: ours, and the tables and bags that people already have."""

from ft_payload_estimator.io.samples.names import WRENCH
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.read import read_recording, read_samples
from ft_payload_estimator.io.samples.recording import Recording
from ft_payload_estimator.io.samples.write import append_samples, write_table

__all__ = [
    "WRENCH",
    "ReadOptions",
    "Recording",
    "append_samples",
    "read_recording",
    "read_samples",
    "write_table",
]
