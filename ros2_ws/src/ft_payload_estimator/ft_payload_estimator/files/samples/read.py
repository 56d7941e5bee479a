"""Samples from a file."""

import csv
from pathlib import Path

import numpy as np

from ft_payload_estimator.estimation.samples import Samples
from ft_payload_estimator.files.samples.write import GRAVITY, QUATERNION, WRENCH
from ft_payload_estimator.files.text import PathLike


def read_samples(path: PathLike) -> Samples:
    """Read a CSV file with our own header."""
    with Path(path).open(newline="") as file:
        columns = {c[0]: np.array(c[1:]) for c in zip(*csv.reader(file), strict=True)}
    orientation = QUATERNION if "qx" in columns else GRAVITY
    return Samples(
        np.column_stack([columns[name] for name in WRENCH]),
        np.column_stack([columns[name] for name in orientation]),
        columns.get("t"),
        columns.get("pose"),
        columns["role"] == "validation" if "role" in columns else None,
    )
