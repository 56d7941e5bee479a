"""The poses as the report shows them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ft_payload_estimator.arrays import Floats, Ints
from ft_payload_estimator.estimation import pose_means, pose_names
from ft_payload_estimator.model import Affine, Calibration, Conventions, Samples, unit

MOST_POSES = 300
MOST_TRACES = 12  # of the waits for the arm to settle


@dataclass(frozen=True, eq=False)
class Poses:
    """Up to `MOST_POSES` of ``total`` poses, and those that the fit left out.

    Attributes:
        kinds: "fitted", "validation" or "left out".
        directions: (n, 3) unit vectors of gravity in the sensor frame.
        residuals: (n, 6) in N and mN·m, if there is a calibration.
    """

    total: int
    numbers: Ints
    names: NDArray[np.object_]
    kinds: NDArray[np.str_]
    directions: Floats
    residuals: Floats | None

    @classmethod
    def of(cls, samples: Samples, calibration: Calibration | None) -> "Poses":
        """Raises InputError if the samples hold no pose."""
        means = pose_means(samples)
        assert means.pose is not None
        listed = calibration.diagnostics.get("left_out") if calibration else None
        left_out = np.isin(means.pose, listed or [])
        rows = np.union1d(
            np.linspace(0, len(means) - 1, MOST_POSES).round().astype(int),
            np.flatnonzero(left_out)[:MOST_POSES],
        )
        shown = means[rows]
        held_out = False if shown.validation is None else shown.validation
        kinds = np.where(left_out[rows], "left out", np.where(held_out, "validation", "fitted"))
        frames = Affine.of(calibration.conventions if calibration else Conventions())
        residuals = None
        if calibration:
            external = calibration.compensate(shown.wrench, shown.orientation)
            residuals = np.nan_to_num(external * np.repeat([1.0, 1e3], 3))
        directions = unit(frames.gravity(shown.orientation))
        return cls(len(means), means.pose[rows], pose_names(shown), kinds, directions, residuals)

    @property
    def up(self) -> bool:
        """Do the poses lie around a reference with the sensor's z axis up?"""
        return bool(self.directions[:, 2].mean() < -0.1)
