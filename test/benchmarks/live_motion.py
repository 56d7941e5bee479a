"""The live compensator in motion, without ROS: what it leaves, and its verdicts on contact.

Usage: live_motion.py [RUNS [FIRST_SEED [shares] [panda] [contacts]]]

Each wrench sees only the joint states that are stamped before it.
"""

import os
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import FitOptions, fit, read_samples
from support.joint_streams import joint_stream
from support.live_motion import LiveArm, as_gantry, force_rms
from support.motion_logs import Tool, arm, calibration_of, force_in_band, production, record, sweep

DYNAMIC, DELAY_S = FitOptions(model="dynamic"), 0.008
UNEVEN = {"dropped": 0.2, "jitter_s": 0.001}
STREAMS = {
    "500 Hz with velocities (target 93%)": {},
    "500 Hz without (target 78%)": {"velocities": False},
    "100 Hz with velocities": {"rate_hz": 100},
    "100 Hz without": {"rate_hz": 100, "velocities": False},
    "uneven with velocities": UNEVEN,
    "uneven without": UNEVEN | {"velocities": False},
}
MOTIONS = {"sweep": sweep, "moves": lambda random: production(random, 6.0)}


def share_removed(seeds):
    """With an exact sensor and calibration, so that all that is left is the motion's."""
    t = np.arange(0.0, 6.0, 0.0101)
    for name, habits in STREAMS.items():
        shares = {motion: [] for motion in MOTIONS}
        for seed in seeds:
            for kind, found in shares.items():
                random = np.random.default_rng(seed)
                motion, tool = MOTIONS[kind](random), Tool.random(random)
                calibration = calibration_of(tool, np.zeros(6), wrench_delay_s=DELAY_S)
                wrench, rotations = tool.wrench(motion, t - DELAY_S), motion(t - DELAY_S)[1]
                inertial = calibration.compensate(wrench, Rotation.from_matrix(rotations).as_quat())
                stream = joint_stream(random, motion.joints, t[-1], **habits)
                left = LiveArm(calibration, stream).run(t, wrench)[0]
                found.append(1 - force_rms(left) / force_rms(inertial))
        figures = ", ".join(f"{kind} {np.median(found):.1%}" for kind, found in shares.items())
        print(f"Inertial load removed, {name}: {figures}", flush=True)


def fast_moves(seed, seconds=26.0):
    """The sensor that a sweep has calibrated goes on to make ordinary moves."""
    random = np.random.default_rng(seed)
    tool, calibrating, moves = Tool.random(random, 1.5), sweep(random), production(random, seconds)
    motion = arm(lambda t: np.where(t[:, None] < 11, calibrating.joints(t), moves.joints(t - 12)))
    log = record(random, motion, tool=tool, seconds=12 + seconds).samples
    calibration, log = fit(log[log.t < 10], DYNAMIC), log[log.t > 12]
    t, stream = log.t - 12, joint_stream(random, moves.joints, seconds)
    speed = np.linalg.norm(moves(t + 1e-3)[0] - moves(t)[0], axis=1) * 1e3
    ends = np.flatnonzero((speed[:-1] > 0) & (speed[1:] == 0))
    peaks = [part.max() for part in np.split(speed, ends)[:-1]]
    (static, alarms), (left, contact) = (
        LiveArm(calibration, stream, motion=way).run(t, log.wrench) for way in ("never", "auto")
    )

    direction = random.normal(size=3)
    pushed = (t % 2 > 1.0) & (t % 2 < 1.3)
    push = np.outer(pushed, np.r_[10 * direction / np.linalg.norm(direction), 0, 0, 0])
    noticed = LiveArm(calibration, stream).run(t, log.wrench + push)[1] & pushed
    after_s = [min(t[noticed & (t // 2 == k)] % 2 - 1, default=np.inf) for k in np.unique(t // 2)]
    onsets = [int((np.diff(flags.astype(int)) > 0).sum()) for flags in (alarms, contact)]
    return peaks, force_rms(static), force_rms(left), onsets, after_s


def contacts(seeds):
    peaks, static, left, onsets, after_s = zip(*map(fast_moves, seeds), strict=True)
    peaks, after_s, (before, now) = (
        np.concatenate(peaks),
        np.concatenate(after_s),
        np.sum(onsets, 0),
    )
    print(
        f"{len(peaks)} moves of a 1.5 kg tool, with peaks of {np.median(peaks):.2f} m/s in the "
        f"median and {peaks.max():.2f} at most. Left: {np.median(left):.2f} N RMS in the median "
        f"and {max(left):.2f} at worst (target 0.5), against {np.median(static):.2f} N at rest. "
        f"False contacts: {now} (target 0), against {before}. Of {len(after_s)} pushes of 10 N, "
        f"{np.isfinite(after_s).sum()} noticed, within {1e3 * after_s.max():.0f} ms",
        flush=True,
    )


def panda(folder):
    """The logs hold poses and no joints, so those are the joints of a gantry with a gimbal."""
    for names in ("ab", "ba"):
        seen, other = (read_samples(folder / f"panda-motion/samples_{n}.csv") for n in names)
        result, (description, stream) = fit(seen, DYNAMIC), as_gantry(other)
        left = LiveArm(result, stream, description).run(other.t, other.wrench)[0]
        at_rest = min(
            force_in_band(other.t, c.compensate(other.wrench, other.orientation))
            for c in (fit(seen), result)
        )
        ratio = force_in_band(other.t, left) / at_rest
        print(f"panda-motion {names[0]} on {names[1]}: {ratio:.2f} (target 0.5)", flush=True)


if __name__ == "__main__":
    runs, first = map(int, [*sys.argv[1:3], *("7", "1000")[len(sys.argv[1:3]) :]])
    parts = sys.argv[3:] or ("shares", "panda", "contacts")
    if "shares" in parts:
        share_removed(range(first, first + runs))
    if "panda" in parts and (folder := os.environ.get("FT_RECORDINGS")):
        panda(Path(folder))
    if "contacts" in parts:
        contacts(range(first, first + runs))
