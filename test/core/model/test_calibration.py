"""What a calibration does to a wrench, and its plain values."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Calibration, FitOptions, InputError, Samples, fit
from ft_payload_estimator.model import Conventions
from support.pose_runs import typical_run

PLAIN = {
    "mass_kg": 2,
    "com_sensor_m": [0.0, 0.0, 0.1],
    "force_bias_N": [1.0, 2.0, 3.0],
    "torque_bias_Nm": [0.1, 0.2, 0.3],
}
QUATERNIONS = Rotation.random(20000, 0).as_quat()


@pytest.fixture(scope="module")
def run():
    return typical_run(3, "industrial")


@pytest.fixture(scope="module")
def fitted(run):
    return fit(run.samples, run.options)


def test_a_reading_worked_out_by_hand():
    x_down = Rotation.from_euler("y", 90, degrees=True).as_quat()
    reading = [1 + 19.6133, 2, 3, 0.1, 0.2 + 1.96133, 0.3]
    calibration = Calibration.from_mapping(PLAIN)
    assert calibration.predict(x_down) == pytest.approx(reading)
    assert calibration.compensate(reading, [5.0, 0.0, 0.0]) == pytest.approx(np.zeros(6))


def test_under_every_convention_at_once_only_the_push_remains(fitted):
    conventions = Conventions((0.0, 9.8, 0.0), True, "ty", "Nmm", True, "wxyz", True, (9, 40, -70))
    calibration = replace(fitted, conventions=conventions)
    raw = calibration.predict(QUATERNIONS)
    assert np.abs(calibration.compensate(raw, QUATERNIONS)).max() < 1e-9
    pushed = calibration.compensate(raw + np.array([3.0, 4.0, 0, 0, 0, 2000.0]), QUATERNIONS)
    assert np.linalg.norm(pushed.reshape(-1, 2, 3), axis=2) == pytest.approx(
        np.tile([5.0, 2.0], (len(QUATERNIONS), 1))
    )
    with pytest.raises(InputError, match="whole orientation"):
        calibration.compensate(raw[0], [0.0, 0.0, 1.0])


def test_a_nan_stays_in_its_row(fitted):
    raw = np.zeros((3, 6))
    raw[1, 0] = np.nan
    assert np.isnan(fitted.compensate(raw, QUATERNIONS[0])).any(axis=1).tolist() == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("wrench", "orientation", "words"),
    [
        (np.zeros(5), QUATERNIONS[0], "rows of 6"),
        (np.zeros((3, 6)), QUATERNIONS[:2], "3 wrenches but 2"),
        (np.zeros(6), np.zeros(4), "zero"),
        (np.zeros((2, 6)), [QUATERNIONS[0], [np.nan] * 4], "orientation 1"),
        ("text", QUATERNIONS[0], "numbers"),
    ],
)
def test_compensate_names_bad_input(fitted, wrench, orientation, words):
    with pytest.raises(InputError, match=words):
        fitted.compensate(wrench, orientation)


def test_rebiasing_moves_only_the_bias(fitted):
    change = np.array([15.0, -2.0, 1.0, 0.1, 0.0, -0.2])
    rest = Samples(fitted.predict(QUATERNIONS[:1]) + change, QUATERNIONS[:1])
    new = replace(fitted, bias_valid=False).rebiased(rest)
    assert new.bias_valid
    assert np.abs(new.predict(QUATERNIONS) - fitted.predict(QUATERNIONS) - change).max() < 1e-9


def test_plain_values_round_trip_and_keep_unknown_keys(fitted):
    values = {**fitted.to_mapping(), "note": "mine"}
    again = Calibration.from_mapping(values)
    assert again.to_mapping() == values
    assert np.array_equal(again.predict(QUATERNIONS), fitted.predict(QUATERNIONS))


@pytest.mark.parametrize(
    ("change", "where"),
    [
        ({"format": 2}, "format"),
        ({"mass_kg": "2"}, "mass_kg"),
        ({"mass_kg": float("nan")}, "mass_kg"),
        ({"com_sensor_m": [0, 0]}, "com_sensor_m"),
        ({"corrections": {"load": []}}, "corrections.gravity_shift_base"),
        ({"conventions": {"reaction_sing": True}}, "conventions"),
        ({"conventions": {"gravity_base": [0, 0, -1]}}, "conventions.gravity_base"),
        ({"diagnostics": {"rank": "full"}}, "diagnostics.rank"),
        ({"findings": [{"code": 3}]}, "findings"),
        ({"bias_valid": "no"}, "bias_valid"),
    ],
)
def test_a_bad_value_is_named(change, where):
    with pytest.raises(InputError) as caught:
        Calibration.from_mapping(PLAIN | change, "cal.yaml")
    assert caught.value.where == f"cal.yaml: {where}"


@pytest.mark.parametrize("change", [{"mass_kg": -0.3}, {"diagnostics": {"rank": 9}}])
def test_a_negative_mass_or_low_rank_is_not_accepted_even_without_findings(change):
    assert Calibration.from_mapping(PLAIN).accepted
    assert not Calibration.from_mapping(PLAIN | change).accepted


def test_a_preset_centre_needs_its_mass():
    with pytest.raises(InputError, match="preset_mass_kg"):
        FitOptions(preset_com_m=(0.0, 0.0, 0.1))
