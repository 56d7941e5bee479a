"""Files shaped like those that people record, each with a known truth and its right answer."""

import re
from pathlib import Path

import pytest

from ft_payload_estimator import load_calibration

CASES = Path(__file__).parent / "cases"
TOOL = (1.24, (12, -8, 64))  # kg and mm
FIX = "--fix-conventions"
MATRICES = "matrices-wrench.txt --columns fx,fy,fz,tx,ty,tz --orientation-file matrices-poses.txt"


@pytest.fixture
def fit_case(ft_payload):
    """Runs `fit`, and returns its status, its output, and the codes of its errors and warnings."""

    def run(command):
        words = [CASES / word if (CASES / word).is_file() else word for word in command.split()]
        status, text = ft_payload("fit", *words, "-o", "cal.yaml")
        found = (re.findall(rf"^{kind} \[(\w+)\]", text, re.M) for kind in ("error", "warning"))
        return status, text, *found

    return run


@pytest.mark.parametrize(
    ("command", "tool", "named"),
    [
        ("counts.csv --counts-per-N 1e6 --counts-per-Nm 1e6", TOOL, []),
        ("netft.csv --orientation-file netft-poses.csv", TOOL, []),
        ("torque-in-ncm.csv --torque-unit Ncm", (1.18, (10, -20, 61)), []),
        ("torque-origin.csv", (1.24, None), ["com_behind_sensor"]),
        ("slow-log.csv", TOOL, []),
        ("untimed-log.csv", TOOL, []),
        ("no-stops.csv", TOOL, ["never_still"]),
        ("jittery-orientation.csv", (1.79, None), ["poor_poses"]),
        ("kuka-abc.csv", TOOL, []),
        ("kuka-abc.csv --columns roll=C,pitch=B,yaw=A", TOOL, []),
        ("kuka-abc.csv --columns roll=A,pitch=B,yaw=C --angles kuka", TOOL, []),
        ("moving-axes.csv --angles moving-xyz", TOOL, []),
        ("accelerometer.csv --gravity-points-up", TOOL, []),
        ("preset-too-heavy.csv --preset-mass-kg 1.3", (1.1, None), []),
        (f"ur-base.csv --wrench-in-base-frame {FIX}", (1.05, (0, 3, 55)), ["wrench_base_rotated"]),
        ("rtde.csv", (0.15, None), ["unknown_preset"]),
        ("rtde.csv --preset-mass-kg 1", (1.15, None), []),
        (MATRICES, TOOL, []),
        ("cable-spring.csv", (1.88, None), ["cable_drag"]),
        ("warm-up.csv", (0.42, None), ["drift"]),
        ("loose-part.csv", (2.8, None), ["payload_changed"]),
    ],
)
def test_an_accepted_case_has_the_true_tool_and_only_its_own_warnings(
    fit_case, command, tool, named
):
    status, text, _, warnings = fit_case(command)
    assert status == 0, text
    assert set(warnings) - {"drift"} <= set(named) <= set(warnings)
    calibration, (mass_kg, com_mm) = load_calibration("cal.yaml"), tool
    assert calibration.total_mass_kg == pytest.approx(mass_kg, rel=0.03, abs=0.02)
    if com_mm:
        assert 1e3 * calibration.total_com_m == pytest.approx(com_mm, abs=2.0)


@pytest.mark.parametrize(
    ("command", "named", "said"),
    [
        ("counts.csv", ["implausible_scale"], ["--counts-per-N"]),
        (f"torque-in-ncm.csv {FIX}", ["torque_units"], ["--torque-unit Ncm", "--torque-unit Nmm"]),
        ("dead-channel.csv", ["dead_channel"], ["tx is 0"]),
        ("kuka-abc.csv --columns roll=A,pitch=B,yaw=C", ["angle_convention"], ["yaw=A"]),
        (f"kuka-abc.csv --columns roll=A,pitch=B,yaw=C {FIX}", ["angle_convention"], []),
        ("moving-axes.csv", ["angle_convention"], ["--angles moving-xyz"]),
        (
            f"accelerometer.csv {FIX}",
            ["reaction_sign", "gravity_sign", "precompensated_sensor"],
            ["--gravity-points-up"],
        ),
        (
            f"preset-too-heavy.csv {FIX}",
            ["reaction_sign", "base_tilt", "precompensated_sensor"],
            ["--preset-mass-kg", "--push-test"],
        ),
        ("ur-base.csv --wrench-in-base-frame", ["wrench_base_rotated"], ["0.0 0.0 180.0"]),
        (f"unrelated-poses.csv {FIX}", ["poor_fit"], ["belongs to its orientation"]),
        ("narrow.csv", ["poor_poses"], [r"Mass +1\.2\d+ +0\.0\d+ +kg"]),
        ("cable-spring-strong.csv", ["cable_drag"], []),
    ],
)
def test_a_rejected_case_has_exactly_its_causes(fit_case, command, named, said):
    status, text, errors, warnings = fit_case(command)
    assert (status, errors) == (1, named), text
    assert "mounting_rotation" not in warnings
    assert all(re.search(pattern, text) for pattern in said), text
    assert not Path("cal.yaml").exists()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("jittery-orientation.csv", "3 poses"),
        ("zero-gravity.csv", "no gravity"),
        ("tared-each-pose.csv", r"tared \(zeroed\) at every pose"),
        ("named-poses.csv", r"\[outlier_pose\] Pose P6:"),
    ],
)
def test_a_case_is_told_in_its_own_terms(fit_case, name, said):
    text = fit_case(name)[1]
    assert re.search(said, text), text


def test_what_an_rtde_log_leaves_of_a_tool_is_not_exported_as_its_total(fit_case, ft_payload):
    assert "Mass difference only" in fit_case("rtde.csv")[1]
    status, text = ft_payload("export", "cal.yaml", "--to", "ur", "--flange-to-sensor", *[0] * 6)
    assert (status, "preset_mass_kg" in text) == (2, True), text


def test_compensate_keeps_the_names_of_poses(fit_case, ft_payload):
    fit_case("named-poses.csv")
    assert ft_payload("compensate", "cal.yaml", CASES / "named-poses.csv", "-o", "out.csv")[0] == 0
    assert re.findall(r"P\d+", Path("out.csv").read_text()) == [f"P{k}" for k in range(12)]
