"""Public recordings, as they were published."""

import numpy as np
import pytest

from ft_payload_estimator import load_calibration, read_samples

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
