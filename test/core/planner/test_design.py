"""Designs without an arm, and the commands that make and judge them."""

import json
import re

import numpy as np
import pytest
from scipy.spatial import Delaunay

from auto_calibrate.cli.main import main
from auto_calibrate.planner import TourOptions, design_pose_set
from auto_calibrate.poses import Pose, load_pose_set
from ft_payload_estimator.model import angle_deg, sphere, tilt_deg
from support.optimal_design import efficiency, gravity_of

TWO_AXES = "poses: [{roll_deg: 0}, {roll_deg: 50}, {roll_deg: -50}, {pitch_deg: 20}]"


@pytest.mark.parametrize(
    ("count", "tilt"),
    [(5, 30), (24, 30), (9, 60), (20, 60), (13, 61), (8, 90), (5, 180), (16, 150)],
)
def test_a_design_is_efficient_and_within_its_limit(count, tilt):
    pose_set = design_pose_set(TourOptions(poses=count, max_tilt_deg=tilt))
    assert len(pose_set.poses) == count
    assert pose_set.poses[0] == Pose(0, 0)
    assert efficiency(pose_set.poses, tilt) >= (0.80 if tilt <= 60 else 0.95)
    everything = gravity_of(pose_set.poses + pose_set.validation)
    assert tilt_deg(everything).max() <= tilt + 1e-6
    assert (angle_deg(everything[:, None], everything) < 2).sum() == len(everything)
    assert (np.abs(everything[:count, :2]).min(axis=1) > 0.2).sum() >= 2


def test_a_design_predicts_better_than_a_ring_when_gains_are_fitted():
    def variance(gravity):
        rows, fresh = (np.c_[np.ones(len(g)), g] for g in (gravity, sphere(500, 60)))
        return np.trace(np.linalg.solve(rows.T @ rows, fresh.T @ fresh))

    turn = np.linspace(0, 2 * np.pi, 15, endpoint=False)
    rim = np.c_[0.75**0.5 * np.cos(turn), 0.75**0.5 * np.sin(turn), np.full(15, 0.5)]
    ring = np.vstack([[0, 0, 1], rim])
    assert variance(gravity_of(design_pose_set(TourOptions(poses=16)).poses)) < 0.7 * variance(ring)


@pytest.mark.parametrize(("count", "tilt"), [(5, 30), (9, 60), (18, 80)])
def test_validation_poses_lie_between_the_others(count, tilt):
    pose_set = design_pose_set(TourOptions(poses=count, max_tilt_deg=tilt, validation_poses=3))
    fitted, held_out = gravity_of(pose_set.poses), gravity_of(pose_set.validation)
    assert len(held_out) == 3
    assert (Delaunay(fitted[:, :2]).find_simplex(held_out[:, :2]) >= 0).all()
    assert angle_deg(held_out[:, None], fitted).min() > tilt / 5


@pytest.mark.parametrize(
    ("tilt", "roll", "pitch"),
    [(60, (-20, 35), (-180, 180)), (90, (0, 25), (-40, 10)), (170, (-180, 180), (-15, 15))],
)
def test_roll_and_pitch_limits_are_kept_and_used(tilt, roll, pitch):
    options = TourOptions(max_tilt_deg=tilt, roll_limits_deg=roll, pitch_limits_deg=pitch)
    pose_set = design_pose_set(options)
    angles = np.array([(p.roll_deg, p.pitch_deg) for p in pose_set.poses + pose_set.validation])
    low, high = np.transpose([roll, pitch])
    assert ((low <= angles) & (angles <= high)).all()
    assert (np.ptp(angles, axis=0) > 0.7 * np.minimum(high - low, 2 * tilt)).all()


def test_plan_repeats_itself_and_check_agrees_with_it(tmp_path, capsys):
    texts = []
    for seed in (3, 3, 4):
        path = tmp_path / "set.yaml"
        words = f"plan --poses 12 --max-tilt-deg 50 --seed {seed} -o".split()
        assert main([*words, str(path)]) == 0
        texts.append(path.read_text().partition("poses:")[2])
    assert texts[0] == texts[1] != texts[2]
    capsys.readouterr()
    assert main(["check", str(path), "--plot", str(tmp_path / "set.png")]) == 0
    said = capsys.readouterr().out
    stated = float(re.search(r"D-efficiency: +([\d.]+)", said)[1])
    assert stated == pytest.approx(efficiency(load_pose_set(path).poses, 50), abs=0.01)
    for words in ("10 of 10", "condition number", "expected accuracy", "weakest direction"):
        assert words in said
    assert (tmp_path / "set.png").read_bytes().startswith(b"\x89PNG")


def test_check_names_what_a_lopsided_set_lacks(tmp_path, capsys):
    (tmp_path / "set.yaml").write_text(TWO_AXES)
    assert main(["check", str(tmp_path / "set.yaml")]) == 0
    said = capsys.readouterr().out
    assert re.search(r"along \(-?0.0\d, 1.00, -?0.0\d\)", said)
    assert abs(int(re.search(r"best pose to add:.*pitch (-?\d+)", said)[1])) > 40
    assert "No pose both rolls and pitches" in said


def test_check_does_not_judge_joint_values(tmp_path, capsys):
    (tmp_path / "set.yaml").write_text("poses: [{joints: [0]}, {joints: [1]}, {joints: [2]}]")
    assert main(["check", str(tmp_path / "set.yaml")]) == 0
    assert "not known without the arm" in capsys.readouterr().out


def test_check_prints_the_schema(capsys):
    assert main(["check", "--schema"]) == 0
    assert "poses" in json.loads(capsys.readouterr().out)["properties"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("plan --poses 2 -o OLD", "--poses: must be from"),
        ("plan --max-tilt-deg 1.05 -o OLD", "--max-tilt-deg: must be from"),
        ("plan --max-tilt-deg nan -o OLD", "finite"),
        ("plan --roll-limits-deg 10 40 -o OLD", "leaves out the reference"),
        ("plan --roll-limits-deg 0 0 --pitch-limits-deg -1 1 -o OLD", "room for only"),
        ("plan --max-tilt-deg 6 -o OLD", "differ too little"),
        ("check standard --max-tilt-deg 45", r"line \d+.*beyond max_tilt_deg"),
        ("check standard --plot OLD", "End its name"),
        ("check missing.yaml", "missing.yaml"),
    ],
)
def test_bad_input_exits_2_and_overwrites_nothing(words, message, tmp_path, capsys):
    old = tmp_path / "old.yaml"
    old.write_text(TWO_AXES)
    assert main([str(old) if word == "OLD" else word for word in words.split()]) == 2
    assert re.search(message, capsys.readouterr().err)
    assert old.read_text() == TWO_AXES
