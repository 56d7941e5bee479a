"""Wrenches and orientations that were logged apart."""

import numpy as np
import pytest

from ft_payload_estimator import InputError, fit, read_samples
from support.calibrations import MASS, reading
from support.sample_files import degrees_apart, poses, swing, table

WRENCH, TURN = "fx,fy,fz,tx,ty,tz", "qx,qy,qz,qw"
FAST, SLOW = np.arange(0, 13, 0.01), np.arange(0.003, 13, 0.04)
WRENCHES, TURNS = reading(swing(FAST).as_quat()), swing(SLOW).as_quat()


def assert_is_the_swing(samples, start=0.0):
    assert len(samples) == len(FAST)
    assert degrees_apart(samples.orientation, swing(samples.t - start).as_quat()).max() < 0.5
    assert fit(samples).mass_kg == pytest.approx(MASS, rel=1e-3)


def test_by_time_across_units_and_quaternion_signs(file):
    signs = np.where(np.arange(len(SLOW)) % 2, 1, -1)[:, None]
    wrench = file(table(f"t,{WRENCH}", FAST, WRENCHES))
    turns = file(table(f"time_ms,tx,ty,tz,{TURN}", 1e3 * SLOW, TURNS[:, :3], TURNS * signs), "q")
    assert_is_the_swing(read_samples(wrench, orientation_file=turns))


def test_a_gap_in_motion_is_left_out_and_one_at_rest_is_bridged(file):
    kept = ~(((SLOW > 1.1) & (SLOW < 1.9)) | ((SLOW > 4.1) & (SLOW < 4.9)))
    turns = file(table(f"t,{TURN}", SLOW[kept], TURNS[kept]), "q")
    t = read_samples(file(table(f"t,{WRENCH}", FAST, WRENCHES)), orientation_file=turns).t
    assert not ((t > 1.25) & (t < 1.75)).any()
    assert ((t > 4.005) & (t < 4.995)).sum() == 99


def test_by_row_needs_equal_rows(file):
    true = poses()
    wrench = file(table(WRENCH, true.wrench))
    samples = read_samples(wrench, orientation_file=file(table(TURN, true.orientation), "q"))
    assert np.array_equal(samples.orientation, true.orientation)
    with pytest.raises(InputError, match="8 wrenches cannot be paired by row with 7"):
        read_samples(wrench, orientation_file=file(table(TURN, true.orientation[1:]), "q"))


def test_stamps_of_zero_pair_nothing_by_time(file):
    turns = file(table(f"t,{TURN}", 0 * SLOW, TURNS), "q")
    with pytest.raises(InputError, match="t that advances"):
        read_samples(file(table(f"t,{WRENCH}", 0 * FAST, WRENCHES)), orientation_file=turns)


def test_different_clocks_are_named(file):
    true = poses()
    wrench = file(table(f"t,{WRENCH}", np.arange(8), true.wrench))
    turns = file(table(f"t,{TURN}", 500 + np.arange(8), true.orientation), "q")
    with pytest.raises(InputError, match=r"few times match.*500.000 to 507.000.*--pair-by row"):
        read_samples(wrench, orientation_file=turns)
    assert len(read_samples(wrench, orientation_file=turns, pair_by="row")) == 8


def test_a_plotjuggler_export_has_a_row_for_each_message(file):
    names = [f"/ft/wrench/{q}/{a}" for q in ("force", "torque") for a in "xyz"]
    names += [f"/tcp/pose/orientation/{a}" for a in (*"xyzw", "roll", "pitch", "yaw")]
    values = np.full((len(FAST) + len(SLOW), 14), np.nan)
    values[:, 0] = np.r_[FAST, SLOW]
    values[: len(FAST), 1:7], values[len(FAST) :, 7:11] = WRENCHES, TURNS
    text = table(",".join(["__time", *names]), values[np.argsort(values[:, 0])])
    assert_is_the_swing(read_samples(file(text.replace("nan", ""))))


def stamps(t):
    return [(100 + int(ms) // 1000, int(ms) % 1000 * 10**6) for ms in np.round(1e3 * t)]


def test_ros2_topic_echo_with_csv(file):
    def echoed(t, values, name):
        rows = zip(stamps(t), values.tolist(), strict=True)
        return file(
            "".join(f"{s},{n},ft,{str(v)[1:-1].replace(' ', '')}\n" for (s, n), v in rows), name
        )

    turns = echoed(SLOW, np.c_[np.ones((len(SLOW), 3)), TURNS], "pose.csv")
    samples = read_samples(echoed(FAST, WRENCHES, "wrench.csv"), orientation_file=turns)
    assert_is_the_swing(samples, 100)


def test_ros2_topic_echo_as_it_prints(file):
    vector = "\n    x: {}\n    y: {}\n    z: {}"
    message = "header:\n  stamp:\n    sec: {}\n    nanosec: {}\n  frame_id: ''\nwrench:\n"
    message += f"  force:{vector}\n  torque:{vector}\n---\n"
    rows = zip(stamps(FAST), WRENCHES.tolist(), strict=True)
    text = "".join(message.format(*stamp, *wrench) for stamp, wrench in rows)
    turns = file(table(f"t,{TURN}", 100 + SLOW, TURNS), "q")
    assert_is_the_swing(read_samples(file(text), orientation_file=turns), 100)
    with pytest.raises(InputError, match=r"line 42: .* cut off"):
        read_samples(file("\n".join(text.splitlines()[:41])), orientation_file=turns)
