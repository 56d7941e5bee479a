"""Each wrong set-up that the estimator names, put into a random run. Keys are finding codes."""

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Payload
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import FitOptions, Samples, fit
from ft_payload_estimator.model import lengths
from support.pose_runs import DOWN, random_setup, random_tool, record, scattered, tilted, tour

TOOL = Payload(1.2, (0.01, -0.02, 0.06))


def codes(calibration):
    return [finding.code for finding in calibration.findings]


def errors(calibration):
    return [finding.code for finding in calibration.findings if finding.blocking]


def simple(poses=tour, count=14, preset="industrial"):
    """A sound run with TOOL."""
    random = np.random.default_rng(0)
    return record(random, poses(random, count), TOOL, preset)


def direction(random):
    vector = random.standard_normal(3)
    return vector / np.linalg.norm(vector)


def push(random, least_N, most_N):
    """The wrench of a force in any direction, somewhere on the tool."""
    force = direction(random) * random.uniform(least_N, most_N)
    return np.r_[force, np.cross(random.uniform([-0.03, -0.03, 0.0], [0.03, 0.03, 0.12]), force)]


def _midway(run, random):
    """(n, 1) true from some pose on, with two or more on each side."""
    count = len(run.samples)
    return np.arange(count)[:, None] >= random.integers(2, count - 1)


def _reaction_sign(run, random):
    return run.changed(wrench=-run.samples.wrench)


def _inverted_orientation(run, random):
    return run.changed(orientation=run.turns.inv().as_quat())


def _quaternion_order(run, random):
    return run.changed(orientation=np.roll(run.samples.orientation, 1, axis=1))


def _mounting_rotation(run, random):
    turn = Rotation.from_rotvec(direction(random) * np.radians(random.uniform(12.0, 180.0)))
    return run.changed(orientation=(run.turns * turn).as_quat())


def _base_tilt(run, random):
    heading = random.uniform(0, 2 * np.pi)
    angle = np.radians(random.uniform(12.0, 180.0))
    turn = Rotation.from_rotvec(angle * np.array([np.cos(heading), np.sin(heading), 0.0]))
    return run.changed(orientation=(turn * run.turns).as_quat())


def _mirrored_axis(run, random):
    signs = np.where(np.arange(6) % 3 == random.integers(3), -1.0, 1.0)
    return run.changed(wrench=run.samples.wrench * signs)


def _wrench_in_base_frame(run, random):
    halves = np.split(run.samples.wrench, 2, axis=1)
    return run.changed(wrench=np.hstack([run.turns.apply(half) for half in halves]))


def _torque_units(run, random):
    return run.changed(wrench=run.samples.wrench * np.repeat([1.0, 1000.0], 3))


def _bias_step(run, random):
    after, wrench = _midway(run, random), run.samples.wrench
    return run.changed(wrench=wrench - after * wrench[np.argmax(after) - 1])


def _saturation(run, random):
    """One force axis loses the last 20 to 40% of its range, or more if two poses need that."""
    wrench, axis, side = run.samples.wrench.copy(), random.integers(3), random.choice([-1, 1])
    values = np.sort(side * wrench[:, axis])
    limit = min(values[-1] - random.uniform(0.2, 0.4) * np.ptp(values), values[-2])
    wrench[:, axis] = side * np.minimum(side * wrench[:, axis], limit)
    return run.changed(wrench=wrench)


def _poor_poses(run, random):
    """Yaw only, two directions, or a narrow cone."""
    count, kind = len(run.samples), random.integers(3)
    if kind == 2:
        turns = scattered(random, count, random.uniform(2.0, 8.0))
    else:
        turns = tilted(random, 60.0 * kind * (np.arange(count) % 2), np.zeros(count), 180.0)
    return record(random, turns, random_tool(random, 0.3, 5.0)).samples


def _drift(run, random):
    ramp = np.linspace(0.0, 1.0, len(run.samples))[:, None]
    drift = np.r_[direction(random) * random.uniform(1.5, 3.0), np.zeros(3)]
    return run.changed(wrench=run.samples.wrench + ramp * drift)


def _outlier_pose(run, random):
    wrench = run.samples.wrench.copy()
    wrench[random.integers(1, len(wrench) - 1)] += push(random, 1.5, 10.0)
    return run.changed(wrench=wrench)


def _payload_changed(run, random):
    part = Payload(run.tool.mass_kg * random.uniform(0.2, 0.5), random_tool(random).com_sensor_m)
    load = resting_load(part, run.turns.apply(DOWN, inverse=True))
    return run.changed(wrench=run.samples.wrench - _midway(run, random) * load)


def _cable_drag(run, random):
    heading = random.uniform(0, 2 * np.pi)
    pull = random.uniform(2.0, 6.0) * np.array([np.cos(heading), np.sin(heading), 0.0])
    force = run.turns.apply(pull, inverse=True)
    load = np.hstack([force, np.cross([0.04, 0.0, 0.03], force)])
    return run.changed(wrench=run.samples.wrench + _midway(run, random) * load)


MISTAKES = {
    mistake.__name__[1:]: mistake
    for mistake in (
        *(_reaction_sign, _inverted_orientation, _quaternion_order, _mounting_rotation),
        *(_base_tilt, _mirrored_axis, _wrench_in_base_frame, _torque_units),
        *(_bias_step, _saturation, _poor_poses, _payload_changed, _cable_drag),
        *(_drift, _outlier_pose),
    )
}
CONVENTIONS = tuple(MISTAKES)[:8]
# Each of these has a rival that reads the same at rest, and not under a push.
NEVER_FIXED = ("reaction_sign", "mirrored_axis")
WARNINGS = ("drift", "outlier_pose")


def mistaken(code, seed, load=0.0) -> Samples:
    """`random_setup(seed)` with ``load`` on its tool, and the mistake that ``code`` names."""
    random, run = np.random.default_rng([seed, list(MISTAKES).index(code)]), random_setup(seed)
    run.samples = run.changed(wrench=run.samples.wrench + load)
    return MISTAKES[code](run, random)


def fixed(code, seed):
    """Does fix_conventions accept the mistake? And does a push then read wrongly?"""
    load = np.array([6.0, -5.0, 7.0, 0.5, 0.4, -0.3])
    free, pushed = mistaken(code, seed), mistaken(code, seed, load)
    calibration = fit(free, FitOptions(fix_conventions=True))
    before, after = (calibration.compensate(s.wrench, s.orientation) for s in (free, pushed))
    wrong = (lengths(after - before - load) > 0.2 * lengths(load)).any()
    return calibration.accepted, calibration.accepted and wrong
