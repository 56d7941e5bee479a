"""The one set of test vectors on which the Python compensator and the C++ plugin must agree.

Each is a calibration, a stream of joint states with a reading at each of their stamps, and what the
Python compensator makes of them.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ft_payload_estimator import Calibration
from support import motion_logs
from support.calibrations import BIAS, random_calibration
from support.joint_streams import JointStream, joint_stream
from support.live_motion import LiveArm

FRAMES = {"sensor_frame": "sensor", "base_frame": "l0"}
# How each differs from a rigid tool on revolute joints with velocities, at 500 Hz and no delay.
VECTORS = {
    "rigid": {},
    "late_wrench": {"delay_s": 0.0073},
    "early_wrench": {"delay_s": -0.003, "velocities": False},
    "conventions": {"seed": 1, "delay_s": 0.004},
    "other_conventions": {"seed": 4, "velocities": False},
    "sliding_joint": {"seed": 2, "slides": True},
    "wrapping_angles": {"wraps": True},
}


@dataclass(frozen=True)
class Vector:
    """``expected`` is along the axes of the link ``sensor``, and NaN while there is no output."""

    calibration: Calibration
    urdf: str
    stream: JointStream
    raw: np.ndarray
    expected: np.ndarray

    def check(self, valid, external):
        known = ~np.isnan(self.expected[:, 0])
        assert known.mean() > 0.8
        assert np.count_nonzero(valid != known) <= 1  # the settling time is a whole count of cycles
        assert np.abs(external - self.expected)[known & valid].max() < 1e-6
        assert not external[~valid].any()


@cache
def vector(name):
    return _made(**VECTORS[name])


def _made(seed=0, delay_s=0.0, velocities=True, slides=False, wraps=False):
    random = np.random.default_rng(seed)
    tool, motion = motion_logs.Tool.random(random), motion_logs.production(random, 1.0)
    calibration = motion_logs.calibration_of(tool, BIAS)
    if seed:
        calibration = replace(random_calibration(random), inertia_com_kgm2=tool.inertia)
    calibration = replace(calibration, wrench_delay_s=delay_s, provenance=FRAMES)
    urdf = motion_logs.urdf()
    if slides:
        urdf = urdf.replace('"joint3" type="revolute"', '"joint3" type="prismatic"')
    stream = joint_stream(random, lambda t: motion.joints(t + 0.3), 0.4, velocities=velocities)
    if wraps:  # halfway through, every angle passes ±π
        angles = stream.positions - stream.positions[len(stream.t) // 2] + np.pi
        stream = replace(stream, positions=np.angle(np.exp(1j * angles)))
    raw = random.normal(0.0, 20.0, (len(stream.t), 6)) / calibration.affine().wrench_scale
    expected, _ = LiveArm(calibration, stream, urdf).run(stream.t, raw)
    return Vector(calibration, urdf, stream, raw, expected)
