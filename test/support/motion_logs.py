"""Logs of a moving arm. The tool is a cloud of point masses, each of which obeys f = m (g − p̈).

Accelerations are differences of the points' own positions, so no formula is the estimator's.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import butter, lfilter, sosfiltfilt
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario.presets import PRESETS
from ft_payload_estimator import Calibration, Samples

GRAVITY = np.array([0.0, 0.0, -9.80665])
# Each joint's offset from the one before, and its axis. At zero the sensor's z axis points down.
JOINTS = [
    ((0, 0, 0.2), "z"),
    ((0, 0.1, 0), "y"),
    ((0.2, 0, 0.4), "y"),
    ((0.4, 0, 0), "y"),
    ((0, 0, -0.1), "x"),
    ((0, 0, -0.1), "z"),
]
SENSOR_M = (0.0, 0.0, -0.04)
SPEEDS = {"fast": (2.0, 5.0), "slow": (0.5, 1.0)}  # rad/s and rad/s²


def urdf():
    parts = ['<robot name="arm"><link name="l0"/><link name="sensor"/>']
    for i, (offset, axis) in enumerate(JOINTS, 1):
        parts.append(
            f'<link name="l{i}"/><joint name="joint{i}" type="revolute"><parent link="l{i - 1}"/>'
            f'<child link="l{i}"/><origin xyz="{" ".join(map(str, offset))}"/>'
            f'<axis xyz="{" ".join(str(int(axis == a)) for a in "xyz")}"/>'
            '<limit lower="-6" upper="6" effort="100" velocity="3"/></joint>'
        )
    parts.append(
        '<joint name="mount" type="fixed"><parent link="l6"/><child link="sensor"/>'
        f'<origin xyz="{" ".join(map(str, SENSOR_M))}" rpy="{np.pi} 0 0"/></joint></robot>'
    )
    return "".join(parts)


def arm(joints):
    """A motion t → (positions, rotations) of the sensor, from one t → (n, 6) of the joints."""

    def pose(t):
        position, rotation = np.zeros((len(t), 3)), np.tile(np.eye(3), (len(t), 1, 1))
        for (offset, axis), angle in zip(JOINTS, joints(t).T, strict=True):
            position = position + rotation @ np.array(offset, float)
            vector = np.outer(angle, [axis == a for a in "xyz"])
            rotation = rotation @ Rotation.from_rotvec(vector).as_matrix()
        return position + rotation @ SENSOR_M, rotation * [1, -1, -1]

    pose.joints = joints
    return pose


def sweep(random, speed="fast"):
    """A slow swing and a quick wiggle of each wrist joint, within the speed's limits."""
    velocity, acceleration = SPEEDS[speed]
    swing = 2 * np.pi * random.permutation([0.1, 0.14, 0.19]) * min(velocity, 1.0) ** 0.7
    wiggle = 2 * np.pi * (random.permutation([0.8, 1.2, 1.6]) + random.uniform(-0.1, 0.1, 3))
    reach = np.minimum(1.0, 0.65 * velocity / swing)
    shake = (acceleration - reach * swing**2) / wiggle**2
    phases = random.uniform(0, 2 * np.pi, (2, 3))

    def joints(t):
        q = reach * np.sin(np.outer(t, swing) + phases[0])
        q += shake * np.sin(np.outer(t, wiggle) + phases[1])
        return np.hstack([0 * q, q])

    return arm(joints)


def production(random, seconds=30.0, speed="fast"):
    """Point-to-point moves of all joints at constant accelerations, with a pause after each."""
    velocity, acceleration = SPEEDS[speed]
    moves, start, here = [], 0.3, np.zeros(6)
    while start < seconds:
        step = random.uniform(-1, 1, 6) * [0.6, 0.3, 0.3, 0.9, 0.9, 1.2] - here
        longest = np.abs(step).max()
        ramp = min(velocity / acceleration, np.sqrt(longest / acceleration))
        cruise = longest / (acceleration * ramp)
        moves.append((start + np.array([0, ramp, cruise, cruise + ramp]), step / (ramp * cruise)))
        start, here = start + cruise + ramp + 0.3, here + step

    def joints(t):
        return sum(
            np.outer(np.maximum(np.minimum(t, at[3])[:, None] - at, 0) ** 2 @ [1, -1, -1, 1] / 2, a)
            for at, a in moves
        )

    return arm(joints)


def shuttle(t):
    """Translation alone, with the tool pointing down."""
    position = [0.5, 0.0, 0.4] + 0.15 * np.sin(np.outer(t, [4.1, 5.3, 3.2]))
    return position, np.tile(np.diag([1.0, -1.0, -1.0]), (len(t), 1, 1))


@dataclass(frozen=True)
class Tool:
    masses: np.ndarray
    points: np.ndarray

    @classmethod
    def random(cls, random, mass=1.2):
        points = random.normal(size=(12, 3)) * [0.035, 0.025, 0.05] + [0.01, -0.005, 0.07]
        return cls(mass * random.dirichlet(np.full(12, 5.0)), points)

    @property
    def mass(self):
        return self.masses.sum()

    @property
    def com(self):
        return self.masses @ self.points / self.mass

    @property
    def inertia(self):
        x, y, z = (self.points - self.com).T
        return (
            np.array([y * y + z * z, x * x + z * z, x * x + y * y, -x * y, -x * z, -y * z])
            @ self.masses
        )

    def wrench(self, motion, t, step=5e-4):
        poses = [motion(t + shift) for shift in (-step, 0.0, step)]
        before, now, after = (p[:, None] + self.points @ r.swapaxes(1, 2) for p, r in poses)
        forces = self.masses[:, None] * (GRAVITY - (before - 2 * now + after) / step**2)
        forces = forces @ poses[1][1]
        return np.hstack([forces.sum(axis=1), np.cross(self.points, forces).sum(axis=1)])


@dataclass(frozen=True)
class Log:
    """``bias`` is that of the log's end, and ``gain`` the (6, 6) matrix that the sensor applies."""

    samples: Samples
    tool: Tool
    bias: np.ndarray
    gain: np.ndarray
    delay_s: float

    def changed(self, **columns):
        return replace(self.samples, **columns)


def record(
    random,
    motion,
    preset="industrial",
    *,
    tool=None,
    seconds=10.0,
    delay_s=0.008,
    dropped=0.0,
    jitter_s=0.0,
    pose_noise=1e-5,
):
    """Rows at uneven times, whose stamps err by ``jitter_s``. ``pose_noise`` is in m and rad."""
    sensor, tool = PRESETS[preset], tool or Tool.random(random)
    count = int(seconds * sensor.rate_hz)
    t = (np.arange(count) + random.uniform(-0.3, 0.3, count)) / sensor.rate_hz

    def correlated(kept, sigma):
        white = random.normal(size=(count, 6)) * np.sqrt(1 - kept**2)
        white[0] = random.normal(size=6)
        return lfilter([1], [1, -kept], white, axis=0) * np.repeat(sigma, 3)

    gain = np.diag(1 + random.uniform(*sensor.gain_error, 6) * random.choice([-1, 1], 6))
    gain += np.kron(np.eye(2), 1 - np.eye(3)) * random.uniform(-1, 1, (6, 6)) * sensor.cross_talk
    bias = random.normal(size=6) * np.repeat([3.0, 0.1], 3)
    wrench = tool.wrench(motion, t - delay_s) @ gain.T + bias
    wrench += correlated(sensor.correlation, sensor.noise)
    position, rotation = motion(t)
    # The scatter between poses is a smooth function of the orientation, and a wander in time.
    waves = rotation.reshape(-1, 9) @ random.normal(size=(9, 6)) + random.uniform(0, 7, 6)
    wrench += np.sin(waves) * np.repeat(sensor.scatter, 3)
    wrench += correlated(np.exp(-1 / (3.0 * sensor.rate_hz)), np.array(sensor.scatter) / 2**0.5)
    drift = random.normal(size=3)
    drift *= random.uniform(*sensor.drift_N_per_min) / 60 / np.linalg.norm(drift)
    wrench[:, :3] += np.outer(t - t[-1], drift)
    if sensor.vibrates:
        ringing = np.sin(2 * np.pi * random.uniform(10, 16) * t)
        wrench += np.outer(ringing, random.normal(size=6) * np.repeat([0.3, 0.02], 3))
    if sensor.steps:
        wrench = np.round(wrench / np.repeat(sensor.steps, 3)) * np.repeat(sensor.steps, 3)

    noise = random.normal(size=(2, count, 3)) * pose_noise
    quaternions = (Rotation.from_matrix(rotation) * Rotation.from_rotvec(noise[0])).as_quat()
    stamps = t + random.normal(size=count) * jitter_s
    samples = Samples(wrench, quaternions, stamps, position=position + noise[1])
    return Log(samples[random.random(count) >= dropped], tool, bias, gain, delay_s)


def calibration_of(tool, bias, **fields):
    return Calibration(
        tool.mass, tool.com, bias[:3], bias[3:], inertia_com_kgm2=tool.inertia, **fields
    )


def inertia_error(entries, truth):
    """Relative, in the Frobenius norm of the tensor."""
    twice = np.sqrt([1, 1, 1, 2, 2, 2])
    return np.linalg.norm((entries - truth) * twice) / np.linalg.norm(truth * twice)


def force_in_band(t, wrench):
    """RMS per axis between 0.5 and 5 Hz, for evenly stamped rows."""
    known = ~np.isnan(wrench[:, 0])
    band = butter(2, [0.5, 5.0], "bandpass", fs=1 / np.median(np.diff(t)), output="sos")
    return np.sqrt(np.square(sosfiltfilt(band, wrench[known, :3], axis=0)).mean())


def as_table(samples):
    header = "t,x,y,z,qx,qy,qz,qw,fx,fy,fz,tx,ty,tz"
    rows = np.column_stack([samples.t, samples.position, samples.orientation, samples.wrench])
    return "\n".join([header, *(",".join(map(repr, row)) for row in rows.tolist()), ""])
