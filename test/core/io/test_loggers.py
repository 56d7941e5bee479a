"""Files as loggers, robots and spreadsheets write them."""

import json
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import InputError, fit, load_calibration, read_samples
from support.calibrations import COM, MASS, reading
from support.sample_files import HEADER, degrees_apart, poses, swing, table, text_of

TRUE = poses()
Q, W = TRUE.orientation, TRUE.wrench
WRENCH = "fx,fy,fz,tx,ty,tz"


def assert_is_true(samples):
    assert samples.wrench == pytest.approx(W, abs=1e-5)
    assert degrees_apart(samples.orientation, Q).max() < 1e-3


@pytest.mark.parametrize("header", [HEADER, HEADER.replace("fx", "fx [counts]")])
def test_raw_counts(ft_payload, file, header):
    path = file(table(header, Q, W * np.repeat([1e9, 1e6], 3)))
    assert_is_true(read_samples(path, counts_per_N=1e9, counts_per_Nm=1e6))
    assert ft_payload("fit", path, "--counts-per-N", "1e9", "--counts-per-Nm", "1e6")[0] == 0
    assert "go together" in ft_payload("fit", path, "--counts-per-N", "1e9")[1]


def net_ft(wrench, force_unit="N", torque_unit="N-m"):
    title = (
        f"Start Time: 3/5/24 2:20 PM\nRDT Sample Rate: 20\nForce Units: {force_unit}\n"
        f"Counts per Unit Force: 1000000.0\nTorque Units: {torque_unit}\n"
        "Counts per Unit Torque: 2000000.0\n"
        "Status (hex),RDT Sequence,F/T Sequence,Fx,Fy,Fz,Tx,Ty,Tz,Time\n"
    )
    counts = (wrench * np.repeat([1e6, 2e6], 3)).round().astype(int)
    return title + "".join(
        f"0x00000000,{i + 1},{350 * i},{','.join(map(str, row))},Tue Mar 05 14:20:00 CET 2024\n"
        for i, row in enumerate(counts)
    )


@pytest.mark.parametrize(
    ("units", "si"), [(("N", "N-m"), (1, 1)), (("lbf", "lbf-in"), (4.44822162, 0.11298483))]
)
def test_net_ft_logger(file, units, si):
    orientations = file(table("qx,qy,qz,qw", Q), "poses.csv")
    text = net_ft(W / np.repeat(si, 3), *units)
    samples = read_samples(file(text), orientation_file=orientations)
    assert_is_true(samples)
    assert np.diff(samples.t) == pytest.approx(0.05)
    with pytest.raises(InputError, match="title lacks the torque's counts"):
        read_samples(file(text.replace("Unit Torque", "Unit")), orientation_file=orientations)


@pytest.mark.parametrize("flags", [(), ("--wrench-in-base-frame",)])
def test_rtde_recorder(ft_payload, file, flags):
    t = np.arange(0, 13, 0.1)
    tcp = swing(t)
    wrench = np.hstack([tcp.apply(half) for half in np.hsplit(reading(tcp.as_quat()), 2)])
    arrays = ("target_q", "actual_q", "target_TCP_pose", "actual_TCP_pose", "actual_TCP_force")
    header = " ".join(["timestamp", *(f"{name}_{i}" for name in arrays for i in range(6))])
    text = table(header, t, np.ones((len(t), 21)), tcp.as_rotvec(), wrench, separator=" ")
    status, said = ft_payload("fit", file(text), "-o", "cal.yaml", *flags)
    assert status == 0, said
    calibration = load_calibration("cal.yaml")
    assert calibration.mass_kg == pytest.approx(MASS, rel=1e-4)
    assert calibration.com_sensor_m == pytest.approx(COM, abs=1e-5)


TRANSFORMS = np.tile(np.eye(4), (len(Q), 1, 1))
TRANSFORMS[:, :3, :3], TRANSFORMS[:, :3, 3] = Rotation.from_quat(Q).as_matrix(), (0.4, -0.1, 0.5)
MATRICES = {
    "commas": table("", TRANSFORMS.reshape(-1, 4), separator=" ,"),
    "decimal commas": table("", TRANSFORMS.reshape(-1, 4), separator=";").replace(".", ","),
    "numpy": "".join(f"Pose {i}\n{matrix}\n\n" for i, matrix in enumerate(TRANSFORMS)),
    "repr": "".join(f"{matrix!r}\n" for matrix in TRANSFORMS),
    "3×4": table("", TRANSFORMS[:, :3].reshape(-1, 4), separator=" "),
    "3×3": "".join(f"{matrix[:3, :3]}\n" for matrix in TRANSFORMS),
}


@pytest.mark.parametrize("form", MATRICES)
def test_matrices_over_four_lines(file, form):
    wrench = file(table(WRENCH, W))
    assert_is_true(read_samples(wrench, orientation_file=file(MATRICES[form], "poses.txt")))


def test_a_matrix_that_lost_a_line_is_named(file):
    lines = MATRICES["commas"].splitlines(keepends=True)
    with pytest.raises(InputError, match=r"poses\.txt, line 9: the 4×4 matrix"):
        read_samples(
            file(table(WRENCH, W)),
            orientation_file=file("".join(lines[:9] + lines[10:]), "poses.txt"),
        )


def by_axis(values):
    return dict(zip("xyzw", values, strict=False))


RECORDS = {
    "flat": lambda q, w: dict(zip(HEADER.split(","), q + w, strict=True)),
    "as ROS": lambda q, w: {
        "wrench": {"force": by_axis(w[:3]), "torque": by_axis(w[3:])},
        "pose": {"position": by_axis(w[:3]), "orientation": by_axis(q)},
        "remark": 'a, "b"\nc',
    },
    "arrays": lambda q, w: {"force": w[:3], "torque": w[3:], "quat_wxyz": q[3:] + q[:3]},
    "matrix": lambda q, w: {"wrench": w, "rotation": Rotation.from_quat(q).as_matrix().tolist()},
}


def json_lines(form):
    return [json.dumps(RECORDS[form](*row)) for row in zip(Q.tolist(), W.tolist(), strict=True)]


@pytest.mark.parametrize("form", RECORDS)
def test_json_lines(file, form):
    samples = read_samples(file("\n".join(json_lines(form)), "log.jsonl"))
    assert_is_true(samples)
    assert np.array_equal(samples.wrench, W)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}", "", "line 3: is no whole JSON object"),
        ('"fy"', '"fx"', "line 3: a key is repeated"),
        ('"fy"', '"other"', "line 3: there is no value for fy"),
        ('"fy": ', '"fy": NaN, "other": ', "line 3: 'NaN' in the column 'fy'"),
    ],
)
def test_a_bad_json_line_is_named(file, old, new, message):
    lines = json_lines("flat")
    lines[2] = lines[2].replace(old, new)
    with pytest.raises(InputError, match=message):
        read_samples(file("\n".join(lines)))


def test_excel_workbook(file, tmp_path):
    book, path, start = openpyxl.Workbook(), tmp_path / "log.xlsx", datetime(2025, 1, 31)
    book.active.append(["Notes on the run"])
    sheet = book.create_sheet("Run 1")
    for row in (["Tool A"], [], ["Time", *HEADER.split(",")]):
        sheet.append(row)
    for i, row in enumerate(np.hstack([Q, W]).tolist()):
        sheet.append([start + timedelta(seconds=2.5 * i), *row])
    book.save(path)
    assert_is_true(read_samples(path))
    assert np.diff(read_samples(path).t) == pytest.approx(2.5)

    book.copy_worksheet(sheet)["F6"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(InputError, match=r"2 sheets have the columns: Run 1, Run 1 Copy.*--sheet"):
        read_samples(path)
    with pytest.raises(InputError, match="sheet Run 1 Copy, line 6: '#DIV/0!'"):
        read_samples(path, sheet="Run 1 Copy")
    with pytest.raises(InputError, match="cannot be read as an Excel workbook"):
        read_samples(file(text_of(TRUE), "text.xlsx"))


ROTATIONS = Rotation.from_quat(Q)
ZYX, XYZ = ROTATIONS.as_euler("ZYX", degrees=True), ROTATIONS.as_euler("XYZ", degrees=True)
MAKERS = {
    "KUKA": ("A,B,C", ZYX, "kuka"),
    "Mitsubishi": ("A,B,C", ZYX[:, ::-1], "fixed-xyz"),
    "Doosan": ("A,B,C", ROTATIONS.as_euler("ZYZ", degrees=True), "moving-zyz"),
    "UR": ("RX,RY,RZ", ROTATIONS.as_rotvec(), "rotation-vector"),
    "Yaskawa": ("Rx [deg],Ry [deg],Rz [deg]", ZYX[:, ::-1], "fixed-xyz"),
    "Stäubli": ("rot_x,rot_y,rot_z", XYZ, "moving-xyz"),
}
SET_UPS = {
    "plain": W,
    "reaction sign": -W,
    "turned sensor": W[:, [1, 2, 0, 4, 5, 3]],
    "base frame": np.hstack([ROTATIONS.apply(half) for half in np.hsplit(W, 2)]),
}


@pytest.mark.parametrize("set_up", SET_UPS)
@pytest.mark.parametrize("maker", MAKERS)
def test_the_forces_decide_an_ambiguous_header(file, maker, set_up):
    header, angles, _ = MAKERS[maker]
    path = file(table(f"X,Y,Z,{header},{WRENCH}", W[:, :3], angles, SET_UPS[set_up]))
    assert degrees_apart(read_samples(path).orientation, Q).max() < 1e-6


@pytest.mark.parametrize("maker", MAKERS)
def test_the_choice_is_said_and_can_be_stated(ft_payload, file, maker):
    header, angles, convention = MAKERS[maker]
    status, said = ft_payload("fit", file(table(f"{header},{WRENCH}", angles, W)))
    assert (status, f"--angles {convention} states it" in said) == (0, True)
    few = file(table(f"{header},{WRENCH}", angles[:3], W[:3]))
    with pytest.raises(InputError, match=r"too few poses to tell.*--angles"):
        read_samples(few)
    assert degrees_apart(read_samples(few, angles=convention).orientation, Q[:3]).max() < 1e-6


def test_angles_that_do_not_belong_to_the_forces_are_not_guessed(file):
    with pytest.raises(InputError, match="the forces fit none"):
        read_samples(file(table(f"A,B,C,{WRENCH}", ZYX, W[::-1])))


@pytest.mark.parametrize(
    ("header", "angles", "convention"),
    [
        ("W,P,R", ZYX[:, ::-1], "auto"),
        ("roll,pitch,yaw", XYZ, "moving-xyz"),
        ("roll,pitch,yaw", ZYX[:, ::-1], "moving-zyx"),
        ("A,B,C", ZYX, "moving-zyx"),
    ],
)
def test_a_heading_that_names_its_axis_keeps_it(file, header, angles, convention):
    path = file(table(f"X,Y,Z,{header},{WRENCH}", W[:, :3], angles, W))
    assert_is_true(read_samples(path, angles=convention))


def test_ambiguous_angles_in_a_second_file_at_another_rate(file):
    fast, slow = np.arange(0, 13, 0.01), np.arange(0.003, 13, 0.04)
    wrench = file(table(f"t,{WRENCH}", fast, reading(swing(fast).as_quat())))
    angles = file(table("t,A,B,C", slow, swing(slow).as_euler("ZYX", degrees=True)), "robot.csv")
    assert fit(read_samples(wrench, orientation_file=angles)).mass_kg == pytest.approx(MASS, 1e-3)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("U,V,W", ZYX),
        ("O [deg],A [deg],T [deg]", ROTATIONS.as_euler("ZYZ", degrees=True)),
        ("RIst.A,RIst.B,RIst.C", ZYX),
        ("$POS_ACT.A,$POS_ACT.B,$POS_ACT.C", ZYX),
        ("pose_theta_x,pose_theta_y,pose_theta_z", ZYX[:, ::-1]),
        (",".join(f"O_T_EE_{i}" for i in range(16)), TRANSFORMS.swapaxes(1, 2).reshape(-1, 16)),
        (",".join(f"T{i}{j}" for i in "0123" for j in "0123"), TRANSFORMS.reshape(-1, 16)),
    ],
)
def test_other_makers_headings(file, header, values):
    samples = read_samples(file(table(f"X,Y,Z,{header},{WRENCH}", W[:, :3], values, W)))
    assert_is_true(samples)
    assert samples.t is None


def test_rows_that_were_printed_as_lists(file):
    wrench = "".join("( " + " , ".join(map(str, row)) + " )\n" for row in W.tolist())
    tcp = "".join(f"p{[0.4, 0.1, 0.5, *row]}\n" for row in ROTATIONS.as_rotvec().tolist())
    options = {"orientation_file": file(tcp, "tcp.txt"), "orientation_columns": "_,_,_,rx,ry,rz"}
    assert_is_true(read_samples(file(wrench), columns=WRENCH, **options))


def test_settings_that_end_the_header_are_no_columns(file):
    assert_is_true(read_samples(file(table(f'{HEADER},"Frequency = 1000","Serial = FT1"', Q, W))))


def test_tabs_separate_names_that_hold_blanks_and_numbers(file):
    names = np.array([f"Pose {i} of 8" for i in range(8)], object)
    samples = read_samples(file(table(f"pose,{HEADER}", names, Q, W).replace(",", "\t")))
    assert_is_true(samples)
    assert samples.name.tolist() == names.tolist()


@pytest.mark.parametrize(("header", "size"), [("qx,qy,qz,qw", 4), ("gx,gy,gz", 3)])
def test_named_poses_at_right_angles_are_no_matrix(file, header, size):
    second = file(table(header, np.eye(size)), "poses.csv")
    samples = read_samples(file(table(WRENCH, W[:size])), orientation_file=second)
    assert samples.orientation == pytest.approx(np.eye(size))
