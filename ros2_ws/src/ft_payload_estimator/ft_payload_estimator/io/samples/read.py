"""Samples from one or two files, whatever their form."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.bag import is_bag, read_bag
from ft_payload_estimator.io.samples.columns import ColumnRequest
from ft_payload_estimator.io.samples.convert import streams_of
from ft_payload_estimator.io.samples.interpolation import orientation_at
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.streams import Orientations, Streams, Wrenches
from ft_payload_estimator.io.samples.table import read_table
from ft_payload_estimator.io.text import PathLike
from ft_payload_estimator.model import TORQUE_UNITS, Conventions, Provenance, Samples


@dataclass(frozen=True, eq=False)
class Recording:
    """Samples, with how they were read.

    Attributes:
        wrenches: Every wrench of the file.
        kept: For each of those, whether it has an orientation and so is in ``samples``.
        notes: What the user should know, such as an assumed unit or rows left out.
        frames: ``sensor_frame`` and ``base_frame``, if known.
    """

    where: str
    samples: Samples
    wrenches: Wrenches
    kept: Bools
    notes: list[str]
    frames: Provenance

    def raw(self, conventions: Conventions) -> Samples:
        """The samples as ``conventions`` expect them: a unit in both is not applied twice."""
        scale, stated = self.wrenches.torque_scale, TORQUE_UNITS.get(conventions.torque_unit, 1.0)
        if scale == 1.0 or stated == 1.0:
            return self.samples
        if not np.isclose(scale, stated):
            problem = f"its header gives the torques another unit than {conventions.torque_unit}"
            raise InputError(problem, where=self.where, advice="Correct one of the two.")
        return replace(self.samples, wrench=self.samples.wrench / np.repeat([1.0, stated], 3))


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
    streams = _read(path, request, options)
    where = f"{path} and {second}" if second else str(path)
    assert streams.wrenches is not None
    if second:
        request = replace(request, wrench=False, orientation=True, option="--orientation-columns")
        other = _read(
            second,
            replace(request, columns=options.orientation_columns),
            replace(options, sensor_frame=options.sensor_frame or streams.wrenches.frame),
        )
        streams.orientations, streams.aligned = other.orientations, False
        streams.notes += other.notes
        streams.frames |= other.frames
    wrenches, orientations = streams.wrenches, streams.orientations
    assert orientations is not None
    orientation = orientations.values
    if not streams.aligned:
        orientation = _paired(wrenches, orientations, options.pair_by if second else "time", where)
    kept = ~np.isnan(orientation[:, 0])
    t = wrenches.t if wrenches.t is not None else orientations.t
    columns: list[Any] = [wrenches.values, orientation, t, wrenches.pose, wrenches.validation]
    if not kept.all():
        columns = [None if column is None else column[kept] for column in columns]
        streams.notes.append(
            f"{where}: {len(kept) - kept.sum()} of {len(kept)} wrenches are left out, "
            "because no orientation was logged near their time."
        )
    for key in ("sensor_frame", "base_frame"):
        if name := getattr(options, key):
            streams.frames[key] = name
    return Recording(str(path), Samples(*columns), wrenches, kept, streams.notes, streams.frames)


def _read(path: PathLike, request: ColumnRequest, options: ReadOptions) -> Streams:
    if is_bag(path):
        return read_bag(path, request, options)
    return streams_of(read_table(str(path), request), options)


def _paired(wrenches: Wrenches, orientations: Orientations, how: str, where: str) -> Floats:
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
