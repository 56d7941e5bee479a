"""A table's columns as wrenches and orientations in SI, each row checked."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.io.samples import cells, names, net_ft
from ft_payload_estimator.io.samples.joints import Arm
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.positions import in_metres
from ft_payload_estimator.io.samples.recording import Recording, Stream
from ft_payload_estimator.io.samples.table import Table
from ft_payload_estimator.model import quaternions_of

LARGEST_VALUE = 1e9
# The years 2001 to 2103.
_UNIX_TIMES, _SPREADSHEET_DAYS = (1e9, 4.2e9), (36_900, 74_000)


def add_table(table: Table, options: ReadOptions, arm: Arm | None, recording: Recording) -> None:
    """Move a table's columns into ``recording``. ``arm`` is for a table of joint positions.

    Raises:
        InputError: A cell is empty, or a row holds no possible orientation.
    """
    form = next((f for f in names.ORIENTATIONS if f[0] in table.columns), ())
    form = form or tuple(name for name in names.JOINTS if name in table.columns)
    wrench = names.WRENCH if "fx" in table.columns else ()
    net_ft.apply_title(table, scale=not options.counts_per_N)
    t = _seconds(table, options)
    has_wrench, has_orientation = _filled(table, wrench), _filled(table, form)
    # PlotJuggler and many loggers give each message a row, and leave the other cells empty.
    many_lack_one = (~(has_wrench & has_orientation)).sum() > max(2, 0.05 * len(table.lines))
    sparse = t is not None and has_wrench.any() and has_orientation.any() and many_lack_one
    recording.paired = bool(form and wrench and not sparse)
    if wrench:
        rows = has_wrench if sparse else slice(None)
        _from_counts(table, options)
        part = _take(table, [*wrench, "pose", "role"], rows)
        if "pose" in part.columns:
            _add_poses(part, recording)
        if "role" in part.columns:
            recording.validation = part.columns["role"] > 0
        recording.wrench = Stream(_stacked(part, wrench), None if t is None else t[rows])
        recording.torque_scale = names.UNITS["tx"].get(table.units.get("tx", ""), 1.0)
        if table.sources["fx"] == "actual_tcp_force":
            _note_rtde(table, recording)
    if form:
        rows = has_orientation if sparse else slice(None)
        part = _take(table, form, rows)
        if arm:
            values = _from_joints(part, form, arm, options, recording)
        elif form in names.CONVENTIONS:
            recording.angles = values = _radians(part, form, form, options)
            stated = names.CONVENTIONS[form] if options.angles == "auto" else options.angles
            if stated != "auto":  # or else `read_recording` decides, once it has the forces
                values = quaternions_of(values, stated, by_axis=form != names.LETTERS)
            recording.angles_are_open = stated == "auto"
        else:
            values = _orientations(part, form)
        recording.orientation = Stream(values, None if t is None else t[rows])
        recording.position_fault = recording.position_fault or table.position_fault
        if "x" in table.columns:
            with _for_motion(recording):
                part = _take(table, names.POSITION, rows)
                recording.position = _metres(part, names.POSITION, options, recording)


@contextmanager
def _for_motion(recording: Recording) -> Iterator[None]:
    """Keep a fault of the positions for the one who needs them."""
    try:
        yield
    except InputError as error:
        recording.position_fault = error


def _metres(
    table: Table, form: Sequence[str], options: ReadOptions, recording: Recording
) -> Floats:
    values, notes = np.column_stack([table.columns[name] for name in form]), list[str]()
    with within(table.where):
        units = [table.units.get(name, "") for name in form]
        values = in_metres(values, units, options.position_unit, notes)
    recording.position_notes += [f"{table.where}: {note}" for note in notes]
    return values


def _from_counts(table: Table, options: ReadOptions) -> None:
    for name, counts in zip(names.WRENCH, options.counts, strict=True):
        if options.counts_per_N:
            table.columns[name] /= counts
            table.units.pop(name, None)
        elif table.units.get(name) in names.COUNTS:
            advice = "Give their scale with --counts-per-N and --counts-per-Nm."
            raise InputError(f"{name} is in raw counts", where=table.where, advice=advice)


def _add_poses(table: Table, recording: Recording) -> None:
    """Poses keep their own numbers. If any has a name, all are numbered as they appear."""
    index, labels = table.columns["pose"].astype(int) - 1, np.array(table.labels, object)
    try:
        numbers = np.array([cells.number(label, "," in label) for label in labels])
    except ValueError:
        recording.pose, recording.name = index + 1, labels[index]
        return
    odd = (numbers != numbers.round()) | (np.abs(numbers) > 1e15)
    table.refuse(odd[index], "pose is no whole number", "Number the poses, or name them.")
    recording.pose = numbers.astype(int)[index]
    if any(re.match(r"0\d", label) for label in labels):
        recording.name = labels[index]


def _note_rtde(table: Table, recording: Recording) -> None:
    """RTDE gives the wrench along the axes of UR's ``base``, where its ROS driver has the TCP's."""
    recording.compensated = True
    recording.along_base = table.sources.get("rotvec_x") == "actual_tcp_pose"
    table.notes.append(
        f"{table.where}: UR's actual_TCP_force lies along the axes of the frame 'base', and lacks "
        "the payload that is set on the robot. "
        + (
            "It is read along the TCP's axes, as the ROS driver gives it."
            if recording.along_base
            else "Give --wrench-in-base-frame, and with a URDF also --base-frame base."
        )
    )


def _filled(table: Table, columns: Sequence[str]) -> Bools:
    return np.asarray(~np.all([np.isnan(table.columns[name]) for name in columns], axis=0))


def _take(table: Table, columns: Sequence[str], rows: slice | Bools) -> Table:
    taken = {name: table.columns.pop(name)[rows] for name in columns if name in table.columns}
    part = replace(table, columns=taken, lines=table.lines[rows])
    for name, column in taken.items():
        if not -LARGEST_VALUE <= column.min() <= column.max() <= LARGEST_VALUE:
            part.refuse(np.isnan(column), f"there is no value for {name}")
            advice = "Mend the row, or give the scale of raw counts with --counts-per-N."
            part.refuse(abs(column) > LARGEST_VALUE, f"{name} is beyond ±{LARGEST_VALUE:g}", advice)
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
            f"{table.where}: the time does not advance from row to row, so it is not used to find "
            "the poses. Put the oldest row first, and record stamps that are not zero."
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


def _orientations(table: Table, form: Sequence[str]) -> Floats:
    values = _stacked(table, form)
    if not values.any():
        what = "gravity" if form == names.GRAVITY else "orientation"
        raise InputError(
            f"the source gives no {what} at all: {', '.join(form)} are zero in every row",
            where=table.where,
            advice="Check that what publishes it is running, or record the robot's own pose.",
        )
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


def _radians(
    table: Table, form: Sequence[str], telling: Sequence[str], options: ReadOptions
) -> Floats:
    """The columns of ``form`` in rad. The size of those that are ``telling`` may show the unit."""
    stated = [table.units[name] for name in form if name in table.units]
    unit = stated[0] if stated else options.angle_unit
    if unit == "auto":
        largest = max(float(np.abs(table.columns[name]).max()) for name in telling)
        unit = "deg" if largest > 2 * math.pi + 0.1 else "rad"
        table.notes.append(
            f"{table.where}: the angles reach {largest:.3g}, so they are taken as {unit}. "
            "--angle-unit states it."
        )
    table.units = dict.fromkeys(form, unit) | table.units
    return _stacked(table, form)


def _from_joints(
    table: Table, form: Sequence[str], arm: Arm, options: ReadOptions, recording: Recording
) -> Floats:
    """The quaternions. The positions, which alone depend on sliding joints, go to ``recording``."""
    kinds = dict(zip(form, (joint.kind for joint in arm.joints), strict=True))
    sliding = [name for name in form if kinds[name] == "prismatic"]
    turning = [name for name in form if name not in sliding]
    joints = np.zeros((len(table.lines), len(form)))
    if turning:  # a continuous joint may pass 2π in radians
        limited = [name for name in turning if kinds[name] == "revolute"] or turning
        joints[:, np.isin(form, turning)] = _radians(table, turning, limited, options)
    if sliding:
        with _for_motion(recording):
            joints[:, np.isin(form, sliding)] = _metres(table, sliding, options, recording)
    poses = arm.poses(joints)
    recording.position = None if recording.position_fault else poses[:, 4:]
    return poses[:, :4]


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
