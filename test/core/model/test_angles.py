"""Roll, pitch and the direction of gravity."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator.model import (
    Affine,
    Conventions,
    direction,
    roll_pitch_deg,
    tilt_deg,
    unit,
)


@pytest.mark.parametrize("up", [False, True])
def test_a_pose_is_the_reference_rolled_then_pitched(up):
    roll, pitch = np.random.default_rng(0).uniform([-89, -179], [89, 179], (50, 2)).T
    reference = Rotation.from_euler("x", 0 if up else 180, degrees=True)
    rotations = reference * Rotation.from_euler("XY", np.column_stack([roll, pitch]), degrees=True)
    down = direction(roll, pitch, up=up)
    assert down == pytest.approx(rotations.apply([0.0, 0.0, -1.0], inverse=True))
    assert down == pytest.approx(unit(Affine.of(Conventions()).gravity(-3.0 * rotations.as_quat())))
    assert np.array(roll_pitch_deg(down, up=up)) == pytest.approx(np.array([roll, pitch]))
    tilt = np.degrees(np.arccos(np.cos(np.radians(roll)) * np.cos(np.radians(pitch))))
    assert tilt_deg(down, up=up) == pytest.approx(tilt)
