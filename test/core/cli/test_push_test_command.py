"""The push test from a recorded file."""

from dataclasses import replace
from pathlib import Path

import pytest

from ft_payload_estimator import load_calibration
from support.mistakes import simple
from support.pushes import POINT, pushed
from support.sample_files import text_of


def negated(samples):
    return replace(samples, wrench=-samples.wrench)


def test_a_passed_test_is_recorded_and_a_failed_one_writes_nothing(ft_payload, file):
    ft_payload("fit", file(text_of(simple().samples)), "-o", "cal.yaml")
    before = Path("cal.yaml").read_text()
    wrong, right = (file(text_of(s), n) for s, n in ((negated(pushed()), "a"), (pushed(), "b")))
    status, text = ft_payload("push-test", "cal.yaml", wrong, "-o", "cal.yaml")
    assert (status, Path("cal.yaml").read_text()) == (1, before)
    assert "Every push reads reversed" in text
    assert (
        ft_payload("push-test", "cal.yaml", right, "-o", "cal.yaml", "--push-point-m", *POINT)[0]
        == 0
    )
    assert load_calibration("cal.yaml").push_test["torque_origin_confirmed"]


def test_pushes_let_fit_apply_the_reaction_sign(ft_payload, file):
    samples, pushes = (
        file(text_of(negated(simple().samples))),
        file(text_of(negated(pushed())), "p"),
    )
    assert ft_payload("fit", samples, "--push-test", pushes, "-o", "cal.yaml")[0] == 0
    calibration = load_calibration("cal.yaml")
    assert calibration.conventions.changed() == {"reaction_sign": True}
    assert calibration.push_test["passed"]
    assert calibration.mass_kg == pytest.approx(1.2, rel=0.03)


def test_pushes_that_read_right_keep_fit_from_negating_a_negative_mass(ft_payload, file):
    samples, pushes = file(text_of(negated(simple().samples))), file(text_of(pushed()), "p")
    status, text = ft_payload("fit", samples, "--push-test", pushes, "--fix-conventions")
    assert status == 1
    assert "error [precompensated_sensor]" in text
    assert "error [reaction_sign]" not in text


def test_a_file_without_the_pushes_is_bad_input(ft_payload, file):
    samples, pushes = file(text_of(simple().samples)), file(text_of(pushed()[:300]), "one.csv")
    status, text = ft_payload("fit", samples, "--push-test", pushes)
    assert status == 2
    assert "one.csv: 2 pushes were expected (down, +x), and 1 found" in text
