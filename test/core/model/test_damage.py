"""A calibration file that was cut, misspelt or typed in other units."""

from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from ft_payload_estimator import Calibration, FitOptions, InputError, fit
from ft_payload_estimator.io import dump_yaml
from ft_payload_estimator.model import check_whole
from support.pose_runs import typical_run

RELEASED = (Path(__file__).parents[1] / "io/format1/calibration.yaml").read_text()
BY_HAND = {
    "mass_kg": 1.2,
    "com_sensor_m": [0.01, -0.02, 0.061],
    "force_bias_N": [1.0, 2.0, 3.0],
    "torque_bias_Nm": [0.1, 0.2, 0.3],
}
PASTED = {key: yaml.safe_load(RELEASED)[key] for key in BY_HAND}


def written(kind):
    if kind == "released":
        return RELEASED
    calibration = fit(typical_run(0, "ideal").samples, FitOptions(model=kind.split()[-1]))
    values = replace(calibration, push_test={"passed": True}).to_mapping()
    if kind == "released rigid":
        values["corrections"] = values.pop("corrections")
    return dump_yaml(values)


@pytest.mark.parametrize("kind", ["released", "released rigid", "auto", "rigid"])
def test_a_file_cut_at_any_line_is_damaged(kind):
    lines = written(kind).splitlines(keepends=True)
    check_whole(yaml.safe_load("".join(lines)))
    for count in range(1, len(lines)):
        with pytest.raises(
            (InputError, yaml.YAMLError), match=r"is damaged|end of stream|stream end"
        ):
            check_whole(yaml.safe_load("".join(lines[:count])))


@pytest.mark.parametrize(
    "document",
    [
        BY_HAND,
        PASTED,
        {"format": 1, **BY_HAND},
        {"format": 1, **BY_HAND, "diagnostics": {"rank": 10}},
        {"format": 1, **PASTED, "conventions": {"reaction_sign": True}},
        {"format": 1, **PASTED, "operator": "night shift"},
        BY_HAND | {"connections": "M8, 6 pins", "mass_g": 1200, "notes": {"mass_kg": 1.3}, 7: 1},
        BY_HAND | {"gravity_base": [0, 0, -9.80665], "comment": None, "tool": "gripper"},
        yaml.safe_load(RELEASED) | {"conventions_old": {"reaction_sign": False}},
    ],
)
def test_hand_written_files_and_own_keys_load(document):
    check_whole(document)
    again = Calibration.from_mapping(document).to_mapping()
    assert again.keys() >= document.keys()


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("conventions", "Conventions"),
        ("conventions", "convention"),
        ("conventions", "setup"),
        ("corrections", "corections"),
        ("precompensated", "pre-compensated"),
        ("precompensated", "preset"),
        ("bias_valid", "bias_vaild"),
        ("findings", "FINDINGS"),
        ("force_bias_N", "force_bias_n"),
        ("com_sensor_m", "com_sensor_mm"),
    ],
)
def test_a_misspelt_key_is_named_with_the_nearest(key, typed):
    document = {typed if k == key else k: v for k, v in yaml.safe_load(RELEASED).items()}
    with pytest.raises(InputError, match=f"{typed}: unknown key. Did you mean '{key}'"):
        Calibration.from_mapping(document)


def test_a_convention_outside_its_section_is_refused():
    with pytest.raises(InputError, match=r"reaction_sign: .*Indent"):
        Calibration.from_mapping(BY_HAND | {"conventions": None, "reaction_sign": True})


def test_a_centre_in_millimetres_is_refused_unless_the_result_was_rejected():
    in_mm = BY_HAND | {"com_sensor_m": [10, -20, 61]}
    with pytest.raises(InputError, match=r"com_sensor_m: is 65 m .*millimetres"):
        Calibration.from_mapping(in_mm)
    rejected = in_mm | {"findings": [{"code": "torque_units", "blocking": True}]}
    assert not Calibration.from_mapping(rejected).accepted


def test_a_small_difference_to_a_preset_may_lie_far_away():
    preset = {"mass_kg": 3.0, "com_sensor_m": [0, 0, 0], "total_com_m": [0, 0, 0.1]}
    document = BY_HAND | {"mass_kg": 0.06, "com_sensor_m": [0, 0, 5.1], "precompensated": preset}
    assert Calibration.from_mapping(document).accepted
    with pytest.raises(InputError, match="total_com_m"):
        Calibration.from_mapping(
            document | {"precompensated": preset | {"total_com_m": [0, 0, 99]}}
        )


def test_a_fitted_difference_may_lie_far_away_but_not_in_millimetres():
    fitted = yaml.safe_load(RELEASED) | {"precompensated": None, "mass_kg": 0.06}
    assert Calibration.from_mapping(fitted | {"com_sensor_m": [0, 0, 2.5]}).accepted
    with pytest.raises(InputError, match="millimetres"):
        Calibration.from_mapping(fitted | {"com_sensor_m": [10, -20, 61]})


def test_a_released_file_is_written_again_as_it_was():
    document = yaml.safe_load(RELEASED)
    assert Calibration.from_mapping(document).to_mapping() == document
