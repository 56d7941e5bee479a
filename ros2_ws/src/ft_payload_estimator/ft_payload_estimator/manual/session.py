"""The conversation with the person who moves the arm."""

import os
import select
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import ExitCode, InputError, PayloadError
from ft_payload_estimator.estimation import FitOptions, best_next_direction, validate
from ft_payload_estimator.fitting import fit
from ft_payload_estimator.io import (
    check_outputs,
    load_usable_calibration,
    save_calibration,
    write_atomic,
)
from ft_payload_estimator.io.samples import append_samples
from ft_payload_estimator.manual.options import EstimatorOptions, ValidatorOptions
from ft_payload_estimator.model import (
    STANDARD_GRAVITY,
    Affine,
    Samples,
    angle_deg,
    roll_pitch_deg,
    unit,
)
from ft_payload_estimator.report import print_calibration, print_validation, render_report

SAME_POSE_DEG = 2.0
Record = Callable[[int], Samples]  # from a pose's number


class SpoiledPose(PayloadError):
    """This attempt to record is of no use, but another may be."""


def estimate_by_hand(record: Record, options: EstimatorOptions, fitting: FitOptions) -> ExitCode:
    """Ask for the poses, fit them, and write the calibration if it is accepted.

    The samples, saved pose by pose, and the report go beside it, named after the time.
    """
    fitting.require_static()
    output = Path(options.output_file).expanduser()
    check_outputs({"output_file": output}, [])
    stem = output.with_name(f"{output.stem}_{time.strftime('%Y%m%d_%H%M%S')}")
    samples_file = Path(f"{stem}.csv")
    if options.gravity_magnitude != STANDARD_GRAVITY:
        gravity = options.gravity_magnitude * unit(fitting.gravity_base)
        fitting = replace(fitting, gravity_base=tuple(gravity.tolist()))
    frames, total = Affine.of(fitting), options.number_of_poses
    poses: list[Samples] = []
    directions = np.empty((0, 3))
    _say("Begin with the sensor's z axis vertical. Do not tare the sensor between poses.")
    for pose in _poses(record, total):
        append_samples(pose, samples_file)
        poses.append(pose)
        direction = unit(frames.gravity(pose.orientation[0]))
        if (same := np.flatnonzero(angle_deg(directions, direction) < SAME_POSE_DEG)).size:
            _say(
                f"Gravity points as in pose {same[0] + 1}: turning about the vertical adds nothing."
            )
        directions = np.vstack([directions, direction])
        if len(poses) < total:
            _say(suggestion(directions, options.max_tilt_deg))
    if len(poses) < total:
        problem = f"stopped after {len(poses)} of {total} poses, so {output} was not written"
        raise PayloadError(problem, advice=f"To use them: ft-payload fit {samples_file}")
    samples = Samples.join(poses)
    calibration = fit(samples, fitting)
    provenance = calibration.provenance.copy()
    if options.sensor_frame:
        provenance["sensor_frame"] = options.sensor_frame
    if options.base_frame:
        provenance["base_frame"] = options.base_frame
    provenance["wrench_topic"] = options.wrench_topic
    provenance["samples"] = samples_file.name
    calibration = replace(calibration, provenance=provenance)
    verdict = "accepted" if calibration.accepted else "rejected"
    print_calibration(calibration)
    if calibration.accepted:
        save_calibration(calibration, output)
    write_atomic(f"{stem}.html", render_report(calibration, samples, verdict=verdict))
    _say(f"The samples are in {samples_file}, and the report in {stem}.html.")
    if not calibration.accepted:
        _say(f"Rejected. {output} was not written.")
        return ExitCode.REJECTED
    _say(f"Accepted. Wrote {output}.")
    return ExitCode.ACCEPTED


def validate_by_hand(record: Record, options: ValidatorOptions) -> ExitCode:
    """Report the residual at each pose that the user sets, then judge them all."""
    calibration = load_usable_calibration(Path(options.calibration_file).expanduser())
    if not calibration.bias_valid:
        _say("warning: the calibration's bias is marked invalid, as after a tare.")
    limits = options.force_threshold_N or None, options.torque_threshold_Nm or None
    poses = []
    for pose in _poses(record, options.number_of_poses):
        poses.append(pose)
        result = validate(calibration, pose, *limits)
        force, torque = (", ".join(f"{v:z.4f}" for v in r) for r in result.residuals.reshape(2, 3))
        _say(f"Residual [{force}] N, [{torque}] N·m: {'ok' if result.accepted else 'too large'}.")
    result = validate(calibration, Samples.join(poses), *limits)
    print_validation(result)
    return ExitCode.ACCEPTED if result.accepted else ExitCode.REJECTED


def suggestion(directions: Floats, max_tilt_deg: float) -> str:
    """The pose that would add most to those with these gravity directions, in words."""
    up = bool(directions[0, 2] < -0.5)
    best = best_next_direction(directions, max_tilt_deg, up=up)
    roll, pitch = roll_pitch_deg(best, up=up)
    axis = int(np.abs(best).argmax())
    lowest = ("+" if best[axis] > 0 else "-") + "xyz"[axis]
    return (
        f"Most useful next: roll {roll:z.0f}°, then pitch {pitch:z.0f}°, from the sensor's z axis "
        f"pointing {'up' if up else 'down'}. Its {lowest} axis is then the lowest."
    )


def _poses(record: Record, total: int) -> Iterator[Samples]:
    """At least one pose, and up to ``total`` unless that is 0. A spoiled one is asked for again."""
    for number in range(1, total + 1) if total else count(1):
        label = f"Pose {number} of {total}" if total else f"Pose {number}"
        while _ask(f"{label}: move the arm, let it rest, and press Enter (q to stop)."):
            try:
                pose = record(number)
            except SpoiledPose as error:
                _say(f"Not recorded: {error}. Repeat this pose.")
            else:
                _say(f"Recorded {len(pose)} samples.")
                yield pose
                break
        else:
            if number == 1:
                advice = "Start this node with ros2 run in a terminal: it reads the keyboard."
                raise InputError("no pose was recorded", advice=advice)
            return


def _ask(prompt: str) -> bool:
    _say(prompt)
    answer = _read_line() if sys.stdin else b""
    return bool(answer) and answer.strip().lower() not in (b"q", b"quit")


def _read_line() -> bytes:
    """Polls, because a blocking read sleeps through a Ctrl-C that comes just before it."""
    line = b""
    while not line.endswith(b"\n"):
        if select.select([sys.stdin], [], [], 0.2)[0]:
            if not (byte := os.read(sys.stdin.fileno(), 1)):
                break
            line += byte
    return line


def _say(text: str) -> None:
    print(text, flush=True)
