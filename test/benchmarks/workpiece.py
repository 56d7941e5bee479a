"""Weighing a 0.5 kg workpiece with a fitted calibration: errors, intervals and time.

Usage: workpiece.py [RUNS [FIRST_SEED [PRESET ...]]]

One simulated sensor sees a sweep of 10 s, from which the tool is calibrated, and then goes on to
see the pick and the weighing. So its gains, scatter, drift and ringing all act.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ft_payload_estimator import FitOptions, fit
from support.joint_streams import joint_stream
from support.live_motion import LiveArm
from support.motion_logs import PRESETS, Tool, arm, production, record, sweep

MASS_KG, FIT_S, PICK_S, WEIGH_S, END_S = 0.5, 10.0, 30.0, 30.5, 31.5


def weighings(random, preset):
    """For each way: the result or None, the true piece, and the seconds until the answer."""
    tool, piece = Tool.random(random), Tool.random(random, MASS_KG)
    piece = replace(piece, points=0.5 * piece.points + random.normal([0, 0, 0.15], 0.02))
    calibrating, moves, seed = sweep(random), production(random, 5.0), random.integers(2**32)
    pose, lead_s = moves.joints(random.uniform(0.0, 4.0, 1)), random.uniform(0.5, 3.0)
    tolerance, calibration = PRESETS[preset].gain_error[1], None

    class Gripper:
        def wrench(self, motion, t):
            wrench = np.zeros((len(t), 6))
            for body, start, end in (
                (tool, -1, FIT_S),
                (tool, PICK_S - 2, 99),
                (piece, PICK_S, 99),
            ):
                rows = (t > start) & (t < end)
                wrench[rows] += body.wrench(motion, t[rows])
            return wrench

    for way in ("at rest", "at rest, tared before the pick", "on the move"):

        def joints(t, moving=way == "on the move"):
            later = moves.joints(t - WEIGH_S + lead_s) if moving else pose
            return np.where(t[:, None] < FIT_S + 1, calibrating.joints(t), later)

        sensor = np.random.default_rng(seed)
        log = record(sensor, arm(joints), preset, tool=Gripper(), seconds=END_S).samples
        options = FitOptions(model="dynamic", gain_tolerance=tolerance)
        calibration = calibration or fit(log[log.t < FIT_S - 0.1], options)
        t = log.t - (PICK_S - 1.0)
        stream = joint_stream(random, lambda s, f=joints: f(s + PICK_S - 1.0), t[-1])
        live, rows = LiveArm(calibration, stream), (t > 0.0) & (log.t < PICK_S)
        live.run(t[rows], log.wrench[rows])
        if "tared" in way:
            live.compensator.tare(t[rows][-1])
        rows = (log.t >= PICK_S) & (log.t < WEIGH_S)
        live.run(t[rows], log.wrench[rows])
        asked = t[rows][-1]
        weighing = live.compensator.weigh(asked)
        for row in np.flatnonzero(log.t >= WEIGH_S):
            live.run(t[[row]], log.wrench[[row]])
            if weighing.result or weighing.refusal:
                break
        yield way, (weighing.result, piece, t[row] - asked)


def measure(preset, seeds):
    results = defaultdict(list)
    for seed in seeds:
        for way, result in weighings(np.random.default_rng(seed), preset):
            results[way].append(result)
    for way, rows in results.items():
        pairs = [(found, true) for found, true, _ in rows if found]
        errors = np.array([abs(found.mass_kg - MASS_KG) for found, _ in pairs]) / MASS_KG
        widths = np.array([found.mass_ci95_kg for found, _ in pairs]) / MASS_KG
        seen, held = [], []
        for found, true in pairs:
            error, unseen = found.com_m - true.com, found.unseen_axes
            seen.append(np.linalg.norm(error - unseen.T @ unseen @ error))
            held.append(abs(error) < found.com_ci95_m)
        print(
            f"{preset}, {way}: {len(pairs)} of {len(rows)} weighed, within "
            f"{max(row[2] for row in rows):.2f} s (target 1). Mass off by {np.median(errors):.1%} "
            f"in the median and {errors.max():.1%} at worst, {(errors < 0.03).sum()} within 3%; "
            f"interval ±{np.median(widths):.1%}, holds in {np.mean(errors < widths):.0%}. Seen "
            f"centre off by {1e3 * np.median(seen):.1f} mm, intervals hold in {np.mean(held):.0%}",
            flush=True,
        )


if __name__ == "__main__":
    runs, first = map(int, [*sys.argv[1:3], *("50", "1000")[len(sys.argv[1:3]) :]])
    for preset in sys.argv[3:] or ("industrial", "builtin", "coarse"):
        measure(preset, range(first, first + runs))
