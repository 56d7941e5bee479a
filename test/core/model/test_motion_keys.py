"""What a calibration file holds of motion."""

import pytest

from ft_payload_estimator import Calibration, InputError
from support.calibrations import rigid

PLAIN = rigid().to_mapping()


def test_the_keys_are_absent_unless_measured_and_read_back():
    assert not Calibration.from_mapping(PLAIN).is_dynamic
    assert not {"inertia_com_kgm2", "wrench_delay_s", "sensor_origin_m"} & set(PLAIN)
    for more in (
        {"inertia_com_kgm2": [0.003, 0.004, 0.002, 0.0001, 0.0, -0.0002], "wrench_delay_s": -0.002},
        {"partial_inertia_kgm2": {"iyy": {"value": 0.004, "ci95": 0.001}}},
        {"sensor_origin_m": [0.0, 0.0, 0.1]},
    ):
        loaded = Calibration.from_mapping(PLAIN | more)
        assert loaded.is_dynamic and not loaded.extra
        assert loaded.to_mapping() == PLAIN | more


def test_a_users_own_key_of_a_like_name_stays():
    own = {"inertia_kgm2": [1, 2, 3], "wrench_delay_ms": 4}
    assert Calibration.from_mapping(PLAIN | own).extra == own


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"inertia_com_kgm2": [0.003, 0.004, 0.002]}, "6 numbers"),
        ({"inertia_com_kgm2": [0.003, 0.0, 0.0, 0.004, 0.0, 0.002]}, "The order is"),
        ({"inertia_com_kgm2": [3000, 4000, 2000, 0, 0, 0]}, "kg·m²"),
        ({"wrench_delay_s": 18}, "in seconds"),
        ({"partial_inertia_kgm2": {"Iyy": {"value": 0.004, "ci95": 0.0}}}, "'iyy'"),
    ],
)
def test_impossible_values_are_refused(more, cause):
    with pytest.raises(InputError, match=cause):
        Calibration.from_mapping(PLAIN | more)
