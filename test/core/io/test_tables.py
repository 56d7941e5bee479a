"""Text tables as people have them: the same samples, or a message that names the cause."""

import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError, read_samples
from ft_payload_estimator.io.samples import ReadOptions, read_recording
from ft_payload_estimator.io.samples import lines as line_reader
from support.sample_files import HEADER, degrees_apart, poses, table, text_of

TRUE = poses()
Q, W = TRUE.orientation, TRUE.wrench
TEXT = text_of(TRUE)
BODY = TEXT.partition("\n")[2]
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")
WRENCH = "fx,fy,fz,tx,ty,tz"


def each_line(change, text=TEXT):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_cell(line, column, cell, text=TEXT, separator=","):
    rows = [row.split(separator) for row in text.splitlines()]
    rows[line - 1][column] = cell
    return "".join(separator.join(row) + "\n" for row in rows)


def headed(turn, force, torque):
    names = [turn.format(a) for a in "xyzw"] + [p.format(a) for p in (force, torque) for a in "xyz"]
    return ",".join(names) + "\n" + BODY


SAME = {
    "semicolons": TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "aligned tabs": TEXT.replace(",", "\t\t"),
    "bars": TEXT.replace(",", " | "),
    "blanks": each_line(lambda line: "  " + line.replace(",", "   ")),
    "blanks and units": TEXT.replace(",", " ").replace("fx", "fx [N]"),
    "decimal commas": EUROPEAN,
    "both decimal marks": with_cell(3, 4, str(W[1, 0]), EUROPEAN, ";"),
    "decimal commas and blanks": EUROPEAN.replace(";", " "),
    "quoted decimal commas": each_line(lambda s: '"' + s.replace(";", '","') + '"', EUROPEAN),
    "bom and crlf": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "utf-16": TEXT.replace(",", "\t").encode("utf-16"),
    "windows": ("Größe\n" + TEXT.replace("tx", "tx [N·m]")).encode("cp1252"),
    "titles": 'sep=,\n"Run 3, "tool A\nRate,1000\nGains,1,2,3\n\n' + TEXT,
    "blank rows": TEXT.replace("\n", "\n\n ,,\n# a remark\n"),
    "savetxt": "# " + HEADER + "\n" + BODY.replace(",", " "),
    "trailing separators": each_line(lambda line: line + ","),
    "trailing separators in rows": HEADER + "\n" + each_line(lambda line: line + ",", BODY),
    "extra columns": "id,"
    + HEADER
    + ",std_fx,remark\n"
    + each_line(lambda line: f'a b,{line},nan,"x, y"', BODY),
    "temperature": "T [°C]," + HEADER + "\n" + each_line(lambda line: "21," + line, BODY),
    "joined files": TEXT.replace(BODY.splitlines()[3], HEADER + "\n" + BODY.splitlines()[3]),
    "typographic minus": TEXT.replace("-", "−"),
    "no last line break": TEXT.rstrip(),
    "capitals": TEXT.replace(HEADER, HEADER.upper()),
    "two header rows": "Quaternion,,,,Force [N],,,Torque,,\nx,y,z,w,x,y,z,x,y,z\n" + BODY,
    "bare quaternion": headed("{}", "F{}", "M{}"),
    "words": headed("Quat {}", "Force {} (N)", "Torque {} (N-m)"),
    "camel case": headed("toolQ{}", "ftForce_{}", "ftTorque_{}"),
    "qualified": headed("q_{}", "f{}_raw", "t{}_raw_Nm"),
    "ros2 topic echo": headed("pose.orientation.{}", "wrench.force.{}", "wrench.torque.{}"),
    "rostopic": headed("field.transform.rotation.{}", "field.force.{}", "field.torque.{}"),
    "plotjuggler": headed("/tf/a/b/rotation/{}", "/ft/wrench/force/{}", "/ft/wrench/torque/{}"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_samples_in_another_form(file, form):
    samples = read_samples(file(SAME[form]))
    assert np.array_equal(samples.wrench, W)
    assert np.array_equal(samples.orientation, Q)


@pytest.mark.parametrize(
    ("force", "torque", "newtons", "newton_metres"),
    [
        ("F{} [N]", "M{}_Nmm", 1.0, 1e-3),
        ("F{} (kN)", "M{} [mN·m]", 1e3, 1e-3),
        ("f{}_lbf", "T{} (lbf-in)", 4.448222, 0.1129848),
        ("F{}/N", "M{} in Ncm", 1.0, 0.01),
    ],
)
def test_units_in_headings(file, force, torque, newtons, newton_metres):
    path = file(headed("q{}", force, torque))
    expected = pytest.approx(W * np.repeat([newtons, newton_metres], 3), rel=1e-6)
    assert read_samples(path).wrench == expected
    assert read_samples(path, columns=HEADER).wrench == expected


@pytest.mark.parametrize("options", [{}, {"columns": HEADER}])
def test_a_row_of_units(file, options):
    samples = read_samples(file(f"{HEADER}\n-,-,-,-,N,N,N,[Nmm],[Nmm],[Nmm]\n{BODY}"), **options)
    assert samples.wrench == pytest.approx(W * np.repeat([1, 1e-3], 3))


MANY = Rotation.from_quat(np.vstack([poses(200).orientation, np.eye(4)]))
MATRICES = MANY.as_matrix().reshape(-1, 9).round(6)


@pytest.mark.parametrize(
    ("header", "values", "options"),
    [
        ("r11,r12,r13,r21,r22,r23,r31,r32,r33", MATRICES, {}),
        ("R00,R01,R02,R10,R11,R12,R20,R21,R22", MATRICES, {}),
        ("roll,pitch,yaw", MANY.as_euler("xyz"), {}),
        ("roll,pitch,yaw", MANY.as_euler("xyz", degrees=True), {}),
        ("Roll [°],Pitch [°],yaw_deg", MANY.as_euler("xyz", degrees=True), {"angle_unit": "rad"}),
        ("a,b,c", MANY.as_euler("xyz")[:, ::-1], {"columns": "yaw=a,pitch=b,roll=c"}),
        ("rotvec_x,rotvec_y,rotvec_z", MANY.as_rotvec(), {}),
        ("qw,qx,qy,qz", 2 * MANY.as_quat()[:, [3, 0, 1, 2]], {}),
    ],
)
def test_forms_of_orientation(file, header, values, options):
    path = file(table(f"{header},{WRENCH}", values, np.ones((len(values), 6))))
    assert degrees_apart(read_samples(path, **options).orientation, MANY.as_quat()).max() < 1e-3


def test_gravity_is_kept_as_given(file):
    gravity = Rotation.from_quat(Q).inv().apply([0, 0, -9.8])
    samples = read_samples(file(table(f"gx [m/s²],gy,gz,{WRENCH}", gravity, W)))
    assert np.array_equal(samples.orientation, gravity)


@pytest.mark.parametrize(
    ("header", "times", "options"),
    [
        ("Time [ms]", [str(500 * i) for i in range(8)], {}),
        ("t", [str(500 * i) for i in range(8)], {"time_unit": "ms"}),
        ("timestamp", [str(1708857503000000 + 500000 * i) for i in range(8)], {}),
        ("%time", [str(1708857503 * 10**9 + 5 * 10**8 * i) for i in range(8)], {}),
        (
            "header.stamp.sec,header.stamp.nanosec",
            [f"{i // 2},{i % 2 * 5e8}" for i in range(8)],
            {},
        ),
        ("time", [f"2025-01-31 14:05:0{i / 2}" for i in range(8)], {}),
        (
            "time",
            [f"23:59:{58 + i / 2}" for i in range(4)] + [f"0:00:0{i / 2}" for i in range(4)],
            {},
        ),
        ("time", [str(45688.5 + i / 172800) for i in range(8)], {"time_unit": "days"}),
        ("time", [f"01/02/2025 14:05:0{i / 2}" for i in range(8)], {}),
    ],
)
def test_forms_of_time(file, header, times, options):
    rows = zip([header, *times], TEXT.splitlines(), strict=True)
    t = read_samples(file("".join(f"{a},{b}\n" for a, b in rows)), **options).t
    assert np.diff(t) == pytest.approx(0.5, abs=1e-6)


def test_named_poses_and_roles(file):
    labels = ["Pose,Role"] + [
        f"{name},{role}"
        for name, role in zip("aabbccdd", ["FIT"] * 6 + ["Validation"] * 2, strict=True)
    ]
    samples = read_samples(
        file("".join(f"{a},{b}\n" for a, b in zip(labels, TEXT.split(), strict=True)))
    )
    assert samples.pose.tolist() == [1, 1, 2, 2, 3, 3, 4, 4]
    assert samples.name.tolist() == list("aabbccdd")
    assert samples.validation.tolist() == [False] * 6 + [True] * 2


@pytest.mark.parametrize("above", ["", "My data\n", "0,1,2,3,4,5,6,7,8,9,10\n"])
def test_no_header(file, above):
    path = file(above + table("", np.full(8, 0.5), W, Q))
    samples = read_samples(path, columns=["_", *WRENCH.split(","), "qx", "qy", "qz", "qw"])
    assert np.array_equal(samples.wrench, W)
    with pytest.raises(InputError, match=r"11 columns but no header.*--columns"):
        read_samples(path)
    with pytest.raises(InputError, match="11 columns, but --columns names 10"):
        read_samples(path, columns=HEADER)


def test_a_spreadsheets_error_is_no_comment(file):
    with pytest.raises(InputError, match="line 1: '#DIV/0!'"):
        read_samples(file(with_cell(1, 0, "#DIV/0!", BODY)), columns=HEADER)


def test_two_sensors_are_ambiguous_until_one_is_chosen(file):
    names = [
        f"/{s}/wrench/{q}/{a}" for s in ("ft", "ft_b") for q in ("force", "torque") for a in "xyz"
    ]
    path = file(table(",".join(["qx,qy,qz,qw", *names]), Q, W, 2 * W))
    with pytest.raises(InputError, match="--wrench-topic"):
        read_samples(path)
    assert np.array_equal(read_samples(path, wrench_topic="/ft").wrench, W)
    assert np.array_equal(read_samples(path, wrench_topic="/ft_b").wrench, 2 * W)


ZERO = TEXT.replace(",".join(map(str, Q[2].tolist())), "0,0,0,0")
FAULTS = {
    "line 4: 'NaN' in the column 'fx' is not a finite": with_cell(4, 4, "NaN"),
    "line 2: 'inf' in the column 'qx'": with_cell(2, 0, "inf"),
    "line 3: '#N/A' in the column 'qx'": with_cell(3, 0, "#N/A"),
    "line 5: '1_0' in the column 'tz' is not a number": with_cell(5, 9, "1_0"),
    "line 5: there is no value for fy": with_cell(5, 5, ""),
    "line 6: fz is beyond": with_cell(6, 6, "1e200"),
    "line 4: the quaternion is zero": ZERO,
    "line 9: the quaternion is zero": "Title\n\n" + ZERO.replace("\n", "\n\n"),
    "line 7: the quaternion has the length": with_cell(7, 1, "5"),
    "line 9: the row has 7 cells, not 10: it is cut off": TEXT.rsplit(",", 3)[0],
    "line 2: the row has 2 cells": f"{HEADER}\n0.5,0\n{BODY}",
    "line 2: 'x' in the column 'fx'": f"{HEADER}\n{'x,' * 9}x2\n{BODY}".replace("x,x", "x,1"),
    "line 2: the row has 20 cells, not 10. With decimal commas": TEXT.replace(".", ","),
    "line 3: '1.234' in the column 'fx' is ambiguous": with_cell(3, 4, "1.234", EUROPEAN, ";"),
    "line 3: '1,234' in the column 'fx' is ambiguous": with_cell(3, 4, '"1,234"'),
    "line 1: there is no column for tz": TEXT.replace("tz", "other"),
    "line 1: there is no column for qw": TEXT.replace("qw", "other"),
    "the columns 'fx', 'FX' could each be fx": each_line(lambda s: s + ",1").replace("z,1", "z,FX"),
    "the unit 'v' of the column 'fx [V]'": TEXT.replace("fx", "fx [V]"),
    "fx is in raw counts": TEXT.replace("fx", "fx [counts]"),
    "the source gives no gravity at all": table(f"gx,gy,gz,{WRENCH}", np.zeros((8, 3)), W),
    "the source gives no orientation at all": table(HEADER, 0 * Q, W),
    "has joint positions, but no orientation": table(f"q1,q2,q3,q4,q5,q6,{WRENCH}", W, W),
    "do not say which is w": TEXT.replace("qx,qy,qz,qw", "q0,q1,q2,q3"),
    "may be angles or a rotation vector": TEXT.replace("qx,qy,qz,qw", "rx,ry,rz,other"),
    "--orientation-file": table(WRENCH, W),
    "line 2: the matrix is no rotation": table(
        f"r11,r12,r13,r21,r22,r23,r31,r32,r33,{WRENCH}", -MATRICES[:8], W
    ),
    "line 2: 'test' in the column 'role'": "role," + TEXT.replace("\n", "\ntest,")[:-5],
    "line 2: pose is no whole number": table("pose," + HEADER, np.full(8, 0.5), Q, W),
    "has a header but no rows": HEADER + "\n",
    "is empty": "\n\n",
    "no table of numbers": "Dear reader,\nhello.\n",
    "an archive": b"PK\x03\x04" + bytes(100),
    "UTF-16 without a byte-order mark": TEXT.encode("utf-16-le"),
    "line 3: a quoted cell does not end": with_cell(3, 4, '"1'),
    "line 4: the row has 11 cells": with_cell(4, 4, "1,5"),
    "is a binary file": bytes(range(256)),
    "limit of 2000 columns": "1," * 3000,
    "line 10: is longer than the limit": TEXT + "1" * 200_000,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(file, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        read_samples(file(FAULTS[message]))
    assert "samples.csv" in caught.value.where
    assert caught.value.advice


def test_a_number_cut_short_at_the_end_is_noted(file):
    (note,) = read_recording(file(TEXT[:-12]), ReadOptions()).notes
    assert "line 9" in note
    assert not read_recording(file(TEXT[:-1]), ReadOptions()).notes


def test_a_long_file_keeps_every_digit_and_line_number(file):
    text = text_of(poses(45_000))
    assert len(text) > 2 * line_reader.BLOCK_LENGTH
    assert np.array_equal(read_samples(file(text)).wrench, poses(45_000).wrench)
    with pytest.raises(InputError, match="line 44003: 'nan'"):
        read_samples(file("\n\n\n" + with_cell(44_000, 5, "nan", text)))


def test_files_beyond_the_limits_are_refused(file):
    path = file(TEXT + "\n" * line_reader.MAX_LINES)
    with pytest.raises(InputError, match="limit of 10,000,000 lines"):
        read_samples(path)
    with path.open("r+b") as sparse:
        sparse.truncate(line_reader.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 2000 MB"):
        read_samples(path)


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.sampled_from([text for text in SAME.values() if isinstance(text, str)]),
    st.floats(0, 1),
    st.integers(0, 60),
    st.text('",;\t \n\r\0#-.e:[]09é', max_size=6),
)
def test_damage_gives_samples_or_an_input_error(file, text, place, length, insert):
    start = int(place**2 * len(text))
    try:
        assert 0 < len(read_samples(file(text[:start] + insert + text[start + length :]))) <= len(W)
    except InputError as error:
        assert "samples.csv" in error.where


@pytest.mark.parametrize("cell", ["", "inf", "NA", "True", "1_0", "0x1", "1d2", "1e", "1\0", "1 2"])
@pytest.mark.parametrize("separator", [",", " "])
def test_no_other_cells_are_taken_for_numbers(file, cell, separator):
    with pytest.raises(InputError, match="line 4"):
        read_samples(file(with_cell(4, 9, cell).replace(",", separator)))
