"""Samples from one or two files, whatever their form."""

from dataclasses import replace
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats, Ints
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.angles import MOST_ROWS, decide_convention
from ft_payload_estimator.io.samples.bag import add_bag, is_bag
from ft_payload_estimator.io.samples.columns import ColumnRequest
from ft_payload_estimator.io.samples.convert import add_table
from ft_payload_estimator.io.samples.interpolation import NEAR_S, nearest, orientation_at
from ft_payload_estimator.io.samples.joints import Arm
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.recording import Recording, Stream
from ft_payload_estimator.io.samples.table import read_table
from ft_payload_estimator.io.samples.workbook import is_workbook
from ft_payload_estimator.io.text import PathLike
from ft_payload_estimator.model import Conventions, Samples, Track, quaternions_of

_Times = tuple[Floats, Floats]  # of the wrenches, and of the orientations


def read_samples(path: PathLike, *, motion: bool | None = None, **options: Any) -> Samples:
    """Read samples from a text table, an Excel workbook or a ROS bag.

    The keywords are the reading options of ``ft-payload fit``, such as ``columns`` and
    ``orientation_file``. Wrenches at times for which no orientation was logged are left out.

    Args:
        motion: By default the sensor's positions are read if they are there and usable. With True
            a fault in them is an error, and with False they are skipped.

    Raises:
        InputError: The file is unreadable, faulty or ambiguous, or an option is wrong.
    """
    for name, value in options.items():
        if name.endswith("columns") and isinstance(value, list | tuple):
            options[name] = ",".join(value)
        elif name in ("orientation_file", "urdf"):
            options[name] = str(value or "")
    recording = read_recording(path, ReadOptions.from_mapping(options), motion=motion is not False)
    if motion and recording.position_fault:
        raise recording.position_fault
    return recording.raw(Conventions())


def read_recording(path: PathLike, options: ReadOptions, *, motion: bool = False) -> Recording:
    """As `read_samples`, with what a command needs to tell the user."""
    second, recording = options.orientation_file, Recording(str(path))
    request = ColumnRequest(
        orientation=not second,
        columns=options.columns,
        wrench_source=options.wrench_topic,
        orientation_source=options.orientation_topic or options.sensor_frame,
        position=motion,
    )
    _read(str(path), request, options, recording)
    if second:
        columns, option = options.orientation_columns, "--orientation-columns"
        request = replace(request, wrench=False, orientation=True, columns=columns, option=option)
        sheet = "" if is_workbook(str(path)) else options.sheet
        _read(second, request, replace(options, sheet=sheet), recording)
    where, how = (f"{path} and {second}", options.pair_by) if second else (str(path), "time")
    if not motion:
        recording.position = None
    _pair(recording, how, where)
    for key in ("sensor_frame", "base_frame"):
        if name := getattr(options, key):
            recording.frames[key] = name
    return recording


def _read(path: str, request: ColumnRequest, options: ReadOptions, recording: Recording) -> None:
    if is_bag(path):
        add_bag(path, request, options, recording)
        return
    arm = None
    if options.urdf and request.orientation:
        sensor = options.sensor_frame or recording.frames.get("sensor_frame", "")
        arm = Arm(options.urdf, sensor, options.base_frame)
        joints = tuple(joint.name for joint in arm.joints)
        request = replace(request, joints=joints, orientation_source=options.orientation_topic)
        recording.frames |= arm.frames
    add_table(read_table(path, request, options.sheet, recording.notes), options, arm, recording)


def _pair(recording: Recording, how: str, where: str) -> None:
    """Give each wrench its orientation, or NaN."""
    wrench, (orientation, t) = recording.wrench, recording.orientation
    times = None if recording.paired else _times(wrench, recording.orientation, how, where)
    if (angles := recording.angles) is not None:
        recording.angles = angles if times is None else angles[nearest(*times)]
    if recording.angles is not None and recording.angles_are_open:
        rows: Ints = np.arange(len(wrench.values))
        if times is not None:
            rows = _matched(np.abs(times[1][nearest(*times)] - times[0]) <= NEAR_S, times, where)
        rows = rows[:: 1 + len(rows) // MOST_ROWS]
        convention, note = decide_convention(recording.angles[rows], wrench.values[rows, :3], where)
        orientation = quaternions_of(orientation, convention)
        recording.notes.append(note)
    if times is not None:
        if recording.position is not None:
            recording.track = Track(times[1], recording.position, orientation)
            recording.position = None
        orientation = orientation_at(*times, orientation)
        if left_out := len(orientation) - len(_matched(~np.isnan(orientation[:, 0]), times, where)):
            recording.notes.append(
                f"{where}: {left_out} of {len(orientation)} wrenches are left out, "
                "because no orientation was logged near their time."
            )
    t = t if wrench.t is None else wrench.t
    recording.wrench, recording.orientation = Stream(wrench.values, t), Stream(orientation, t)


def _times(wrench: Stream, orientation: Stream, how: str, where: str) -> _Times | None:
    """The times of both, or None if they are to be paired by row."""
    frozen = any(t is not None and len(t) > 1 and not np.ptp(t) for t in (wrench.t, orientation.t))
    if not (how == "row" or frozen or wrench.t is None or orientation.t is None):
        return wrench.t, orientation.t
    if how == "time":
        advice = "Name its column t, or use --pair-by row."
        raise InputError("both need a time that advances", where=where, advice=advice)
    if len(wrench.values) != len(orientation.values):
        raise InputError(
            f"{len(wrench.values)} wrenches cannot be paired by row with "
            f"{len(orientation.values)} orientations",
            where=where,
            advice="Give both files the same rows, or a column t that advances.",
        )
    return None


def _matched(matches: Bools, times: _Times, where: str) -> Ints:
    """The rows that match. Raises InputError if they are few."""
    if matches.sum() < min(map(len, times)) / 2:
        spans = [f"{t.min():.3f} to {t.max():.3f} s" for t in times]
        by_row = " If their rows belong together, use --pair-by row."
        raise InputError(
            f"few times match: the wrenches span {spans[0]}, and the orientations {spans[1]}",
            where=where,
            advice="Both need one clock and one --time-unit."
            + by_row * (len(times[0]) == len(times[1])),
        )
    return np.flatnonzero(matches)
