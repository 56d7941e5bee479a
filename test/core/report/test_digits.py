import math

import pytest

from ft_payload_estimator.report import with_interval


@pytest.mark.parametrize(
    ("value", "half_width", "text"),
    [
        (1.17702, 0.02908, "1.177 ± 0.029"),
        (61.43, 2.24, "61.4 ± 2.2"),
        (1.23456, 0.0996, "1.23 ± 0.10"),
        (-0.004, 1.5, "0.0 ± 1.5"),
        (1242702.3, 37281.0, "1243000 ± 37000"),
        (1.2, None, "1.20000"),
        (1.2, math.inf, "1.20000 ± unknown"),
    ],
)
def test_a_value_ends_where_its_interval_does(value, half_width, text):
    assert with_interval(value, half_width) == text
