"""A sensor that compensates by itself reads against the payload that is set on the robot.

Its calibration describes the difference, so it holds only while that payload stays as it was.
"""

import numpy as np

from ft_payload_estimator import Calibration, FitOptions

# Smaller differences are rounding: 0.02 N and 0.002 N·m.
SAME_MASS_KG = 0.002
SAME_MOMENT_KGM = 0.0002


def preset_change(calibration: Calibration | None, options: FitOptions) -> str:
    """How the set payload in ``options`` differs from the one in ``calibration``, or ""."""
    if calibration is None or not (options.preset_mass_kg or options.preset_is_zero):
        return ""
    was = calibration.precompensated
    was_kg, was_kgm = (was.mass_kg, was.mass_kg * was.com_sensor_m) if was else (0.0, 0.0)
    mass_kg = options.preset_mass_kg
    moved_kgm = np.linalg.norm(mass_kg * np.array(options.preset_com_m) - was_kgm)
    if abs(mass_kg - was_kg) > SAME_MASS_KG:
        return (
            f"The payload set on the robot is {mass_kg:.3f} kg, and the calibration was made "
            f"with {was_kg:.3f} kg."
        )
    if moved_kgm > SAME_MOMENT_KGM:
        return "The centre of the payload set on the robot has changed since the calibration."
    return ""
