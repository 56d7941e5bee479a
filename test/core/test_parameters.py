"""Declared parameters take values as NumPy and ROS hand them over."""

import numpy as np
import pytest

from ft_payload_estimator import FitOptions, InputError
from ft_payload_estimator.parameters import Declaration


@pytest.mark.parametrize(
    ("default", "given", "expected"),
    [
        ((0.0,), np.array([0, 0, -10]), (0.0, 0.0, -10.0)),
        ((0.0,), [np.int64(1), np.float32(0.5)], (1.0, 0.5)),
        (0.0, np.array(2), 2.0),
        (0, np.uint8(3), 3),
        (False, np.True_, True),
        ("", np.str_("y"), "y"),
    ],
)
def test_numpy_values_become_plain_ones(default, given, expected):
    assert repr(Declaration(default, "").checked("name", given)) == repr(expected)


@pytest.mark.parametrize("given", [np.eye(3), np.array(9.8), np.ones(3, bool), np.full(3, np.nan)])
def test_an_array_that_is_no_vector_of_numbers_is_refused(given):
    with pytest.raises(InputError, match="gravity_base"):
        FitOptions(gravity_base=given)


def test_true_stands_for_the_y_axis_only_when_it_comes_from_ros():
    declared = FitOptions.declarations()
    assert declared["mirrored_axis"].from_ros(True) == "y"
    assert declared["reaction_sign"].from_ros(True) is True
    with pytest.raises(InputError, match="one of"):
        FitOptions(mirrored_axis=True)


def test_a_choice_may_be_typed_in_any_letter_case():
    options = FitOptions(model="Rigid", torque_unit="nmm", mirrored_axis="Fz")
    assert (options.model, options.torque_unit, options.mirrored_axis) == ("rigid", "Nmm", "fz")
