"""Pose-set files: what loads, and what each mistake is told."""

import json
from math import pi
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from auto_calibrate.planner import widest_tilt_deg
from auto_calibrate.poses import (
    SCHEMA,
    Pose,
    PoseSet,
    load_pose_set,
    pose_set_to_yaml,
    shipped_names,
    shipped_text,
)
from ft_payload_estimator import InputError

STORED = Path(__file__).parent / "data" / "pose_set_format_1.yaml"
GOOD = """format: 1
poses:
  - {roll_deg: 0, pitch_deg: 0}
  - {roll_deg: 50, pitch_deg: 10}
  - {roll_deg: -20, pitch_deg: 45}
"""


def load(tmp_path, text):
    (tmp_path / "set.yaml").write_text(text)
    return load_pose_set(tmp_path / "set.yaml")


def test_a_stored_format_1_set_opens_whole():
    poses = (
        Pose(0, 0),
        Pose(45.5, -20),
        Pose(-30, 40, yaw_deg=15),
        Pose(0, -50),
        Pose(None, None, joints=(0.1, -1.5, 1.5, -1.0, 1.2, 0.3)),
        Pose(10, 20, joints=(0, -pi / 2, pi / 2, -pi / 4, pi / 2, pi)),
    )
    assert load_pose_set(STORED) == PoseSet("stored", poses, (Pose(-20, -10),), "up", True)


@pytest.mark.parametrize("source", [STORED, *shipped_names()])
def test_a_written_set_reads_back(source, tmp_path):
    pose_set = load_pose_set(source)
    assert load(tmp_path, pose_set_to_yaml(pose_set)) == pose_set


def test_joints_by_name_and_states_are_read_and_written(tmp_path):
    pose_set = load(tmp_path, GOOD + "  - {state: 'a: b'}\n  - joints_deg: {'no': 90, b: -180}")
    named = Pose(None, None, joints=(pi / 2, -pi), joint_names=("no", "b"))
    assert pose_set.poses[3:] == (Pose(None, None, state="a: b"), named)
    assert load(tmp_path, pose_set_to_yaml(pose_set)) == pose_set


def test_the_reference_may_be_in_any_letter_case(tmp_path):
    assert load(tmp_path, GOOD + "reference: Up").reference == "up"


def test_the_shipped_sets_keep_their_tilts_and_have_validation():
    sets = {name: load_pose_set(name) for name in shipped_names()}
    assert set(sets) == {"quick", "standard", "precise", "confined"}
    for name, pose_set in sets.items():
        assert pose_set.name == name
        assert pose_set.validation
        assert widest_tilt_deg(pose_set) <= (30 if name == "confined" else 60)
    assert len(sets["quick"].poses) < len(sets["standard"].poses) < len(sets["precise"].poses)


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ("  - {rol_deg: 5, pitch_deg: 30}", "Did you mean 'roll_deg'"),
        ("  - {roll: 5, pitch_deg: 30}", "Did you mean 'roll_deg'"),
        ("validaton: []", "Did you mean 'validation'"),
        ("  - {roll_deg: 5, roll_deg: 30}", "repeated"),
        ("poses: []", "repeated from line 2"),
        ("  - {roll_deg: 50, pitch_deg: 10, yaw_deg: 90}", "duplicate pose.*line 4"),
        ("  - {roll_deg: 130, pitch_deg: -170}", "duplicate pose.*line 4"),
        ("validation: [{roll_deg: -20, pitch_deg: 45}]", "duplicate pose.*line 5"),
        ("  - {roll_deg: 0.785, pitch_deg: 0}", "radians.*45°"),
        ("validation: [{roll_deg: 0.5, pitch_deg: -0.5}]", "radians"),
        ("  - {roll_deg: 30,5, pitch_deg: 0}", "decimals with a point"),
        ("  - {roll_deg:30, pitch_deg: 0}", "space after the colon"),
        ("  - {roll_deg: 30°, pitch_deg: 0}", "must be a number"),
        ("  - {roll_deg: true}", "must be a number"),
        ("  - {roll_deg: .nan}", "must be a number"),
        ("  - {roll_deg: 600}", "from -180 to 180"),
        ("  - {joints: [0, -90, 90, 0, 0, 0]}", "degrees go in joints_deg"),
        ("  - {joints: [0, 1], yaw_deg: 5}", "already settles yaw_deg"),
        ("  - {joints: 3}", "joints must be a list"),
        ("  - [30, 40]", "not a pose"),
        ("reference: left", "down or up"),
        ("  - {}", "not a pose"),
        ("  - {joints: [0, a]}", "joints must be a number"),
        ("  - {joints_deg: []}", "joints_deg must be a list"),
        ("  - {joints: {elbow: 90}}", "degrees go in joints_deg"),
        ("  - {joints: {elbow: a}}", "joints must be a number"),
        ("  - {joints: {}}", "joints must be a list"),
        ("  - {state: up, joints: [0]}", "state already settles joints"),
        ("  - {state: }", "state must be text"),
        ("name: [a]", "name must be text"),
        ("keep_order: 1", "true or false"),
    ],
)
def test_a_mistake_is_named_with_its_line(added, words, tmp_path):
    with pytest.raises(InputError, match=words) as caught:
        load(tmp_path, GOOD + added)
    assert caught.value.where.endswith("set.yaml, line 6")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("poses:\n- {yaw_deg: 0}\n- {yaw_deg: 90}\n- {yaw_deg: 180}", "line 3.*only in yaw"),
        ("poses:\n- {roll_deg: 0}\n- {roll_deg: 1.0}\n- {pitch_deg: 1.5}", "line 3.*radians"),
        ("poses:\n- {roll_deg: 0}\n- {roll_deg: 40}", "line 1.*too few"),
        ("poses:\n- {joints: [1]}\n- {joints: [1]}", "line 3.*duplicate"),
        ("poses:\n- {joints: {a: 1, b: 2}}\n- {joints: {b: 2, a: 1}}", "line 3.*duplicate"),
        ("poses:\n- {state: up}\n- {state: up}", "line 3.*duplicate"),
        ("poses: 7", "must be a list"),
        ("name: empty", "no poses"),
        ("poses:", "line 1.*no poses"),
        ("poses: []", "line 1.*no poses"),
        ("pose: []", "Did you mean 'poses'"),
        ("", "not a pose set"),
        ("format: 2\nshapes: []", "line 1.*format 2.*update"),
        ("poses:\n" + "- {roll_deg: 9}\n" * 201, "limit is 200"),
    ],
)
def test_a_useless_set_is_refused(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        load(tmp_path, text)


def test_a_wrong_name_gets_a_suggestion_and_a_file_needs_no_suffix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="Did you mean 'standard'"):
        load_pose_set("standrad")
    Path("quick").write_text(GOOD)
    assert len(load_pose_set("./quick").poses) == len(load_pose_set(Path("quick")).poses) == 3
    assert len(load_pose_set("quick").poses) > 3


def test_the_published_schema_is_one():
    Draft7Validator.check_schema(json.loads(shipped_text(SCHEMA)))
