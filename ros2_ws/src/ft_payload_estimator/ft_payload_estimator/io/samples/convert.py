"""A table's columns as wrenches and orientations in SI, each row checked."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.io.samples import names
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.recording import Recording, Stream
from ft_payload_estimator.io.samples.table import Table

LARGEST_VALUE = 1e9
# The years 2001 to 2103.
_UNIX_TIMES, _SPREADSHEET_DAYS = (1e9, 4.2e9), (36_900, 74_000)


def add_table(table: Table, options: ReadOptions, recording: Recording) -> None:
    """Move a table's columns into ``recording``.

    Raises:
        InputError: A cell is empty, or a row holds no possible orientation.
    """
    form = next((f for f in names.ORIENTATIONS if f[0] in table.columns), ())
    wrench = names.WRENCH if "fx" in table.columns else ()
    t = _seconds(table, options)
    has_wrench, has_orientation = _filled(table, wrench), _filled(table, form)
    # PlotJuggler and many loggers give each message a row, and leave the other cells empty.
    many_lack_one = (~(has_wrench & has_orientation)).sum() > max(2, 0.05 * len(table.lines))
    sparse = t is not None and has_wrench.any() and has_orientation.any() and many_lack_one
    recording.paired = bool(form and wrench and not sparse)
    if wrench:
        rows = has_wrench if sparse else slice(None)
        part = _take(table, [*wrench, "pose", "role"], rows)
        if (pose := part.columns.get("pose")) is not None:
            part.refuse(pose != np.round(pose), "pose is no whole number")
            recording.pose = pose.astype(int)
        if "role" in part.columns:
            recording.validation = part.columns["role"] > 0
        recording.wrench = Stream(_stacked(part, wrench), None if t is None else t[rows])
        recording.torque_scale = names.UNITS["tx"].get(table.units.get("tx", ""), 1.0)
    if form:
        rows = has_orientation if sparse else slice(None)
        values = _orientations(_take(table, form, rows), form, options)
        recording.orientation = Stream(values, None if t is None else t[rows])


def _filled(table: Table, columns: Sequence[str]) -> Bools:
    return np.asarray(~np.all([np.isnan(table.columns[name]) for name in columns], axis=0))


def _take(table: Table, columns: Sequence[str], rows: slice | Bools) -> Table:
    taken = {name: table.columns.pop(name)[rows] for name in columns if name in table.columns}
    part = replace(table, columns=taken, lines=table.lines[rows])
    for name, column in taken.items():
        limit = 1e15 if name == "pose" else LARGEST_VALUE
        if not -limit <= column.min() <= column.max() <= limit:
            part.refuse(np.isnan(column), f"there is no value for {name}")
            part.refuse(np.abs(column) > limit, f"{name} is beyond ±{limit:g}")
    return part


def _stacked(table: Table, columns: Sequence[str]) -> Floats:
    """Side by side, in SI where the heading gave a unit."""
    values = np.array([table.columns.pop(name) for name in columns]).T
    values *= [names.UNITS.get(name, {}).get(table.units.get(name, ""), 1.0) for name in columns]
    return values


def _seconds(table: Table, options: ReadOptions) -> Floats | None:
    part = {n: table.columns.pop(n) for n in ("t", "sec", "nanosec") if n in table.columns}
    if not part:
        return None
    t = part["t"] if "t" in part else part["sec"] + 1e-9 * part.get("nanosec", 0.0)
    table.refuse(~(np.abs(t) < 1e20), "there is no usable time")
    if len(t) > 500 and (t[-1] == t[0] or np.median(np.diff(t[:10000])) < 0):
        table.notes.append(
            f"{table.where}: the time does not advance from row to row. A continuous log needs "
            "its oldest row first, and stamps that are not zero."
        )
    unit = table.units.get("t", "") if "t" in part else "s"
    if unit not in names.TIMES:
        unit = _time_unit(t, table) if options.time_unit == "auto" else options.time_unit
    return t if unit == "s" else t * names.TIMES[unit]


def _time_unit(t: Floats, table: Table) -> str:
    for unit in ("ms", "us", "ns"):
        if _UNIX_TIMES[0] < t[0] * names.TIMES[unit] < _UNIX_TIMES[1]:
            return unit
    if _SPREADSHEET_DAYS[0] < t[0] < _SPREADSHEET_DAYS[1] and 0 < np.ptp(t) < 0.2:
        table.notes.append(
            f"{table.where}: the time is taken as seconds, and spans only {np.ptp(t):.2g} s. "
            "If it is a spreadsheet's date, give --time-unit days."
        )
    if len(t) > 500 and (step := float(np.median(np.diff(t[:10000])))) >= 0.9:
        table.notes.append(
            f"{table.where}: the time is taken as seconds, which puts rows {step:g} s apart. "
            "If it is not, give --time-unit."
        )
    return "s"


def _orientations(table: Table, form: Sequence[str], options: ReadOptions) -> Floats:
    if form in (names.ANGLES, names.ROTATION_VECTOR):
        angles = _radians(table, form, options)
        if form == names.ANGLES:
            return np.asarray(Rotation.from_euler("xyz", angles).as_quat())
        return np.asarray(Rotation.from_rotvec(angles).as_quat())
    values = _stacked(table, form)
    if form == names.MATRIX:
        return _from_matrices(table, values.reshape(-1, 3, 3))
    what = "the quaternion" if form == names.QUATERNION else "the gravity vector"
    length = np.sqrt(np.einsum("ij,ij->i", values, values))
    table.refuse(length < 1e-6, f"{what} is zero")
    usual = float(np.median(length[:: 1 + len(length) // 1000]))
    odd = np.abs(length / usual - 1) > 0.25
    advice = "Check that these columns hold an orientation, then mend or delete the row."
    table.refuse(odd, f"{what} has the length {length[odd.argmax()]:.3g}, not {usual:.3g}", advice)
    return values


def _radians(table: Table, form: Sequence[str], options: ReadOptions) -> Floats:
    stated = [table.units[name] for name in form if name in table.units]
    unit = stated[0] if stated else options.angle_unit
    if unit == "auto":
        largest = max(float(np.abs(table.columns[name]).max()) for name in form)
        unit = "deg" if largest > 2 * math.pi + 0.01 else "rad"
        table.notes.append(
            f"{table.where}: the angles reach {largest:.3g}, so they are taken as {unit}. "
            "--angle-unit states it."
        )
    table.units = dict.fromkeys(form, unit) | table.units
    return _stacked(table, form)


def _from_matrices(table: Table, matrices: Floats) -> Floats:
    """SciPy's conversion takes an SVD of each rounded matrix, which a long log cannot afford."""
    x, y, z = (matrices[:, i] for i in range(3))
    error = np.abs(np.cross(x, y) - z).max(axis=1)
    for a, b, product in ((x, x, 1), (y, y, 1), (x, y, 0)):
        error = np.maximum(error, np.abs(np.einsum("ij,ij->i", a, b) - product))
    advice = "It must be orthonormal and right-handed. Check the columns, or mend the row."
    table.refuse(error > 0.05, "the matrix is no rotation", advice)
    # Each row of 4·q·qᵀ is a multiple of q. The one with the largest diagonal is the most exact.
    trace = np.trace(matrices, axis1=1, axis2=2)
    largest = np.argmax([x[:, 0], y[:, 1], z[:, 2], trace], axis=0)
    axial = np.column_stack([z[:, 1] - y[:, 2], x[:, 2] - z[:, 0], y[:, 0] - x[:, 1]])
    quaternions = np.column_stack([axial, 1 + trace])
    for i in range(3):
        rows = largest == i
        quaternions[rows, :3] = matrices[rows, i] + matrices[rows, :, i]
        quaternions[rows, i] += 1 - trace[rows]
        quaternions[rows, 3] = axial[rows, i]
    return np.asarray(quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True))
