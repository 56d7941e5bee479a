"""Samples from one or two files, whatever their form."""

from dataclasses import replace
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.bag import add_bag, is_bag
from ft_payload_estimator.io.samples.columns import ColumnRequest
from ft_payload_estimator.io.samples.convert import add_table
from ft_payload_estimator.io.samples.interpolation import orientation_at
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.recording import Recording, Stream
from ft_payload_estimator.io.samples.table import read_table
from ft_payload_estimator.io.text import PathLike
from ft_payload_estimator.model import Samples


def read_samples(path: PathLike, **options: Any) -> Samples:
    """Read samples from a text table or a ROS bag.

    The keywords are the reading options of ``ft-payload fit``, such as ``columns`` and
    ``orientation_file``. Wrenches at times for which no orientation was logged are left out.

    Raises:
        InputError: The file is unreadable, faulty or ambiguous, or an option is wrong.
    """
    for name, value in options.items():
        if name.endswith("columns") and isinstance(value, list | tuple):
            options[name] = ",".join(value)
        elif name == "orientation_file":
            options[name] = str(value or "")
    return read_recording(path, ReadOptions.from_mapping(options)).samples


def read_recording(path: PathLike, options: ReadOptions) -> Recording:
    """As `read_samples`, with what a command needs to tell the user."""
    second = options.orientation_file
    if options.orientation_columns and not second:
        advice = "Give that too, or name the columns of a single file with --columns."
        raise InputError("needs --orientation-file", where="--orientation-columns", advice=advice)
    request = ColumnRequest(
        orientation=not second,
        columns=options.columns,
        wrench_source=options.wrench_topic,
        orientation_source=options.orientation_topic or options.sensor_frame,
    )
    recording = Recording(str(path))
    _read(str(path), request, options, recording)
    if second:
        columns, option = options.orientation_columns, "--orientation-columns"
        request = replace(request, wrench=False, orientation=True, columns=columns, option=option)
        _read(second, request, options, recording)
    if not recording.paired:
        where, how = (f"{path} and {second}", options.pair_by) if second else (str(path), "time")
        wrench, orientation = recording.wrench, recording.orientation
        t = orientation.t if wrench.t is None else wrench.t
        recording.wrench = Stream(wrench.values, t)
        recording.orientation = Stream(_paired(wrench, orientation, how, where), t)
        if left_out := (~recording.kept).sum():
            recording.notes.append(
                f"{where}: {left_out} of {len(wrench.values)} wrenches are left out, "
                "because no orientation was logged near their time."
            )
    for key in ("sensor_frame", "base_frame"):
        if name := getattr(options, key):
            recording.frames[key] = name
    return recording


def _read(path: str, request: ColumnRequest, options: ReadOptions, recording: Recording) -> None:
    if is_bag(path):
        add_bag(path, request, options, recording)
    else:
        add_table(read_table(path, request, recording.notes), options, recording)


def _paired(wrenches: Stream, orientations: Stream, how: str, where: str) -> Floats:
    """The orientation for each wrench, or NaN."""
    counts = len(wrenches.values), len(orientations.values)
    frozen = any(
        t is not None and len(t) > 1 and not np.ptp(t) for t in (wrenches.t, orientations.t)
    )
    if how == "row" or frozen or wrenches.t is None or orientations.t is None:
        if how == "time":
            advice = "Name its column t, or use --pair-by row."
            raise InputError("both need a time that advances", where=where, advice=advice)
        if counts[0] != counts[1]:
            raise InputError(
                f"{counts[0]} wrenches cannot be paired by row with {counts[1]} orientations",
                where=where,
                advice="Give both files the same rows, or a column t that advances.",
            )
        return orientations.values
    orientation = orientation_at(wrenches.t, orientations.t, orientations.values)
    if (~np.isnan(orientation[:, 0])).sum() < min(counts) / 2:
        spans = [f"{t.min():.3f} to {t.max():.3f} s" for t in (wrenches.t, orientations.t)]
        raise InputError(
            f"few times match: the wrenches span {spans[0]}, and the orientations {spans[1]}",
            where=where,
            advice="Both need one clock and one --time-unit."
            + (" If their rows belong together, use --pair-by row." * (counts[0] == counts[1])),
        )
    return orientation
