from pathlib import Path

import pytest

from auto_calibrate.ros.options import (
    ONE_SHOT_GROUPS,
    SimulatedSensorOptions,
    as_text,
    declarations_of,
    parameter_values,
    parse_tool_shape,
)
from ft_payload_estimator.errors import InputError

CONFIG = Path(__file__).resolve().parents[3] / "ros2_ws/src/auto_calibrate/config"


def values(tmp_path, text, **arguments):
    file = tmp_path / "cell.yaml"
    file.write_text(text)
    return parameter_values(ONE_SHOT_GROUPS, arguments, str(file))


def test_no_two_groups_share_a_name():
    groups = (*ONE_SHOT_GROUPS, SimulatedSensorOptions)
    assert len(declarations_of(groups)) == sum(len(group.declarations()) for group in groups)


def test_every_default_can_be_typed_as_it_is_shown():
    declared = declarations_of(ONE_SHOT_GROUPS)
    typed = parameter_values(ONE_SHOT_GROUPS, {n: as_text(d.default) for n, d in declared.items()})
    assert typed == {k: v for group in ONE_SHOT_GROUPS for k, v in group().as_mapping().items()}


@pytest.mark.parametrize("name", ["ur_builtin_sensor.yaml", "external_sensor.yaml"])
def test_the_examples_load(name):
    loaded = parameter_values(ONE_SHOT_GROUPS, {}, str(CONFIG / name))
    assert parse_tool_shape(loaded["tool_shape"]) is not None


@pytest.mark.parametrize(
    "layout", ["{}", "/**: {{ros__parameters: {}}}", "cell: {{any_node: {{ros__parameters: {}}}}}"]
)
def test_an_argument_overrides_the_file_whichever_node_that_names(tmp_path, layout):
    text = layout.format("{max_force_N: 40, max_tilt_deg: 30}")
    loaded = values(tmp_path, text, max_tilt_deg="45", tool="007", gravity_base="[9.8, 0, 0]")
    assert loaded == {
        "max_force_N": 40.0,
        "max_tilt_deg": 45.0,
        "tool": "007",
        "gravity_base": [9.8, 0.0, 0.0],
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("group: arm\ndryrun: true", "line 2: unknown parameter 'dryrun'. Did you mean 'dry_run'"),
        ("velocity_scaling: 0", "velocity_scaling: must be from 0.001 to 1"),
        ("velocity_scaling: 10", "velocity_scaling: must be from 0.001 to 1"),
        ("dry_run: maybe", "true or false"),
        ("/**:\n  ros__parameters:\n    group: arm\n  dry_run: true", "'dry_run' stands outside"),
        ("a: {ros__parameters: {group: x}}\nb: {ros__parameters: {group: y}}", "several nodes"),
        ("", "holds no parameters"),
        ("tool_shape: box 100 80 160", "Give metres"),
        ("tool_shape: box 0.1 nan 0.1", "Give metres"),
        ("tool_shape: cone 0.1 0.2", "is no shape"),
        ("tool_shape: sphere 0.1 at 0 0", "is no shape"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        values(tmp_path, text)


def test_a_shape_stands_on_the_sensor_unless_it_is_placed():
    assert parse_tool_shape("cylinder 0.05 0.2").centre(1.0) == (0.0, 0.0, 0.1)
    assert parse_tool_shape("sphere 0.05").centre(-1.0) == (0.0, 0.0, -0.05)
    assert parse_tool_shape("box .1, .1, .2 at 0.1 0 0").centre(-1.0) == (0.1, 0.0, 0.0)
    assert parse_tool_shape("none") is None
