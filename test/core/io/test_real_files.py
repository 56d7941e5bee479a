"""Public recordings, as they were published."""

import numpy as np
import pytest

from ft_payload_estimator import FitOptions, fit, load_calibration, read_samples
from ft_payload_estimator.estimation import pose_means

AXIA = ("--columns", "fx,fy,fz,tx,ty,tz", "--orientation-columns", "x,y,z,qx,qy,qz,qw")
GAMMA_VALUES, AXIA_VALUES = (0.93366, [0.28, 0.05, 43.90]), (1.10169, [-0.10, -0.35, 51.92])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gamma-24/samples.csv", GAMMA_VALUES),
        ("gamma-24/original.csv", GAMMA_VALUES),
        ("axia80-7/samples.csv", AXIA_VALUES),
        ("axia80-7/original_wrench.txt", AXIA_VALUES),
    ],
)
def test_the_rigid_fit_gives_the_reference_values(ft_payload, recordings, name, expected):
    options = ()
    if name.endswith(".txt"):
        turns = recordings / "axia80-7/original_pose.txt"
        options = (*AXIA, "--orientation-file", turns, "--wrench-in-base-frame")
    assert ft_payload("fit", recordings / name, *options)[0] == 0
    assert (
        ft_payload("fit", recordings / name, "-o", "c.yaml", "--model", "rigid", *options)[0] == 0
    )
    calibration = load_calibration("c.yaml")
    assert round(calibration.mass_kg, 5) == expected[0]
    assert (1e3 * calibration.com_sensor_m).round(2).tolist() == expected[1]


@pytest.mark.parametrize(("run", "peak_N"), [("baseline", 1.6), ("vibrations", 3.2)])
def test_two_files_at_different_rates_compensate(ft_payload, recordings, run, peak_N):
    ft_payload("fit", recordings / "gamma-24/original.csv", "-o", "c.yaml", "--model", "rigid")
    wrench, turns = (recordings / f"gamma-motion/{run}_{s}.csv" for s in ("wrench", "orientations"))
    assert (
        ft_payload("compensate", "c.yaml", wrench, "--orientation-file", turns, "-o", "o")[0] == 0
    )
    rows = np.loadtxt("o", delimiter=",", skiprows=1)
    assert len(rows) == len(wrench.read_text().splitlines()) - 1
    smooth = [np.convolve(rows[:, axis], np.full(28, 1 / 28), "valid") for axis in (1, 2, 3)]
    assert np.linalg.norm(smooth, axis=0).max() == pytest.approx(peak_N, abs=0.1)


def test_a_ros1_bag_matches_its_csv(recordings, file):
    pytest.importorskip("rosbags")
    expected = np.loadtxt(recordings / "ur10e-taps/wrench.csv", delimiter=",", skiprows=1)
    turns = file("qx,qy,qz,qw\n" + "0,0,0,1\n" * len(expected))
    samples = read_samples(recordings / "ur10e-taps/wrench_taps.bag", orientation_file=turns)
    assert np.allclose(samples.wrench, expected[:, 1:], atol=1e-6)
    assert np.allclose(samples.t - samples.t[0], expected[:, 0], atol=1e-5)


def causes(calibration):
    return {finding.code for finding in calibration.findings}


def lwr(folder):
    counts = {"counts_per_N": 1e6, "counts_per_Nm": 1e6}
    poses, columns = folder / "original_poses.txt", "fx,fy,fz,tx,ty,tz"
    return read_samples(
        folder / "original_force.txt", columns=columns, orientation_file=poses, **counts
    )


def test_a_poor_recording_in_counts_gives_its_mass_and_is_not_passed_in_silence(recordings):
    samples = lwr(recordings / "lwr-24")
    assert len(pose_means(samples)) == 24
    assert fit(samples, FitOptions(model="rigid")).mass_kg == pytest.approx(0.470, rel=0.02)
    assert causes(fit(samples)) & {"bias_step", "poor_fit", "cable_drag"}


def test_an_untimed_log_is_fitted_at_its_brief_rests_with_an_interval_that_holds(recordings):
    """The reference is a fit of all rows, most of them in motion. No rigid tool explains them."""
    samples = lwr(recordings / "lwr-log")
    calibration = fit(samples)
    assert len(pose_means(samples)) == 5
    assert abs(calibration.mass_kg - 0.852) < min(calibration.ci95.mass_kg, 0.03)
    assert causes(calibration) & {"poor_fit", "cable_drag"}


def test_a_slow_smoothed_log_gives_its_holds_and_their_narrow_range(recordings):
    path = recordings / "axia80-10hz/original.txt"
    samples = read_samples(path, columns="t,fx,fy,fz,tx,ty,tz,qx,qy,qz,qw")
    calibration = fit(samples)
    assert len(pose_means(samples)) == 12
    assert calibration.mass_kg == pytest.approx(1.155, rel=0.02)
    assert "poor_poses" in causes(calibration)


def test_an_rtde_log_is_read_as_it_is_and_has_one_pose(recordings):
    samples = read_samples(recordings / "ur-rtde/original_first_rows.csv")
    assert (len(samples), len(pose_means(samples))) == (39, 1)
    assert samples.angles[0] == pytest.approx([-0.0051, -2.2187, 2.2194], abs=1e-4)
    assert np.linalg.norm(samples.wrench[0, :3]) == pytest.approx(0.4671, abs=1e-4)
    assert [f.code for f in fit(samples).findings if f.blocking] == ["poor_poses"]
