"""A log in motion as the report shows it."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.estimation import FitOptions, MotionLog
from ft_payload_estimator.model import Calibration, Conventions, Samples, unit


@dataclass(frozen=True, eq=False)
class Windows:
    """The means that a fit in motion sees.

    Attributes:
        seconds: (n,) from the log's first row.
        directions: (n, 3) unit vectors of gravity in the sensor frame.
        wrench: (n, 6) in N and mN·m: what a calibration leaves, or without one the readings.
    """

    seconds: Floats
    directions: Floats
    wrench: Floats

    @classmethod
    def of(cls, samples: Samples, calibration: Calibration | None) -> "Windows":
        """Raises InputError if the samples are no log in motion, or too short a one."""
        log = MotionLog(samples)
        if calibration:
            gravity, _, wrench = log.left_by(calibration)
            known = log.known(calibration.wrench_delay_s or 0.0)
        else:
            means = log.means(0.0, Conventions(), FitOptions())
            gravity, wrench = means.sensor_R_base @ Conventions().gravity_base, means.wrench
            known = log.known(0.0)
        scale = np.repeat([1.0, 1e3], 3)
        return cls(log.seconds[known], unit(gravity[known]), scale * wrench[known])
